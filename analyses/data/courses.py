"""Facts about courses, and about each person in a course, that come with a log but are no part of it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Bools, Ints
from pathloom.analyses.data.coded import Coded
from pathloom.course_key import CourseKey

Facts = Mapping[str, str]
Pair = tuple[str, str]
"""The ids of an actor and of a course."""

ROLE = "role"
_STAFF_ROLES = {
    *("teacher", "editingteacher", "noneditingteacher", "coteacher", "instructor", "lecturer", "professor"),
    *("tutor", "ta", "teachingassistant", "assistant", "aide", "grader", "marker", "proctor", "facilitator"),
    *("manager", "coursecreator", "coordinator", "designer", "coursedesigner", "contentdeveloper"),
    *("coursebuilder", "admin", "administrator", "staff", "faculty", "mentor", "observer", "guest"),
    *("trainer", "trainerin", "dozent", "dozentin", "lehrer", "lehrerin", "tutorin", "gast"),
    *("enseignant", "enseignantnonéditeur", "tuteur", "gestionnaire", "profesor", "gestor", "invitado"),
    *("profesorsinpermisodeedición", "docente", "docent", "opettaja", "lärare"),
}
_MOODLE_FRONT_PAGE = "1"


@cache
def is_staff(role: str) -> bool:
    """Whether a role, or one of a list of roles, is known not to be a learner's.

    Examples
    --------
    >>> [is_staff(role) for role in ("Non-editing teacher", "TaEnrollment", "Student, Tutor", "student")]
    [True, True, True, False]
    """
    # An LTI role ends in #Instructor, and one of Canvas in Enrollment.
    words = (re.sub(r".*#|[\W_]+", "", part) for part in re.split("[,;|/]", role.casefold()))
    return any(word.removesuffix("enrollment") in _STAFF_ROLES for word in words)


@dataclass(frozen=True, eq=False)
class CourseFacts:
    """The courses and the enrolments of a log. They go by ids, so they fit any part of its events."""

    key: CourseKey
    courses: Mapping[str, Facts] = field(default_factory=dict)
    """By a course's id, its `name` and its other facts."""
    enrolments: Mapping[Pair, Facts] = field(default_factory=dict)
    """By actor and course, the `role` and the other facts."""
    tables: Mapping[str, object] = field(default_factory=dict, repr=False)
    """The files or frames that were joined in memory, by the name of the job that would load each."""

    @property
    def names(self) -> dict[str, str]:
        """The name of each course that has one, by its id."""
        return {id_: facts["name"] for id_, facts in self.courses.items() if "name" in facts}

    @cached_property
    def course_columns(self) -> list[str]:
        return sorted({name for facts in self.courses.values() for name in facts})

    @cached_property
    def enrolment_columns(self) -> list[str]:
        return sorted({name for facts in self.enrolments.values() for name in facts})

    def join(self, actor: Coded, keys: Mapping[str, Coded]) -> "Joined":
        """The facts of the events that have these actors and keys."""
        if self.key.column is not None and self.key.column in keys:
            course = keys[self.key.column]
        else:
            # A log that names no courses is of one course, if the tables know only one.
            known = {*self.courses, *(course for _, course in self.enrolments)}
            course = Coded.constant(known.pop() if len(known) == 1 else None, len(actor))
        width = len(course.labels) + 1
        codes = actor.codes.astype(np.int64) * width + course.codes + 1
        pair_of_event, distinct = pd.factorize(codes)
        actors = Coded(distinct // width, actor.labels).to_list()
        courses = Coded(distinct % width - 1, course.labels).to_list("")
        return Joined(self, list(zip(actors, courses, strict=True)), pair_of_event)


@dataclass(frozen=True, slots=True, eq=False)
class Joined:
    """Facts joined to events. Each method has one value for each event."""

    facts: CourseFacts
    pairs: list[Pair]
    """The distinct actors and courses of the events."""
    pair_of_event: Ints

    def course_column(self, name: str) -> Coded:
        values = [self.facts.courses.get(course, {}).get(name) for _, course in self.pairs]
        return Coded.of(values).take(self.pair_of_event)

    def enrolment_column(self, name: str) -> Coded:
        values = [self.facts.enrolments.get(pair, {}).get(name) for pair in self.pairs]
        return Coded.of(values).take(self.pair_of_event)

    def enrolled(self) -> Bools:
        return self._by_event([pair in self.facts.enrolments for pair in self.pairs])

    def staff(self) -> Bools:
        """Whether the actor has a staff role in the course, or is a system user without an enrolment."""
        enrolments = self.facts.enrolments
        system_users = self.facts.key.system_users
        return self._by_event(
            [
                is_staff(enrolments[pair].get(ROLE, "")) if pair in enrolments else pair[0] in system_users
                for pair in self.pairs
            ]
        )

    def unenrolled(self) -> Bools:
        """Whether the event is in a course in which its actor has no enrolment."""
        key = self.facts.key
        enrolments = self.facts.enrolments
        open_to_all = {*key.outside}
        if key.moodle and all(course != _MOODLE_FRONT_PAGE for _, course in enrolments):
            open_to_all.add(_MOODLE_FRONT_PAGE)
        return self._by_event([pair not in enrolments and pair[1] not in open_to_all for pair in self.pairs])

    def _by_event(self, by_pair: list[bool]) -> Bools:
        return np.array(by_pair, dtype=bool)[self.pair_of_event]
