"""Join tables of courses and of enrolments to events in memory, as their loads do in the graph."""

from dataclasses import replace

from pathloom.analyses.data.courses import CourseFacts, Facts, Pair
from pathloom.analyses.data.events import Events
from pathloom.errors import InputError, listing
from pathloom.loaders.common.matching import StoredIds
from pathloom.loaders.common.pseudonyms import KeySource
from pathloom.loaders.courses.options import CourseOptions, EnrolmentOptions
from pathloom.loaders.courses.read import read_courses, read_enrolments
from pathloom.loaders.tables.sources import Source


def with_course_facts(
    events: Events, courses: Source | None, enrolments: Source | None, key: KeySource
) -> Events:
    """The events with the facts of these tables, and with the notes on reading them."""
    course_key = events.facts.key
    logged = events.keys[course_key.column].compact().names if course_key.column else []
    known: dict[str, Facts] = {id_: {} for id_ in logged if id_ not in course_key.outside}
    notes = list(events.origin.notes)
    if courses is not None:
        described = read_courses(courses, CourseOptions(), known)
        known |= {id_: {"name": id_, **facts} for id_, facts in described.facts.items()}
        notes += described.origin.notes

    enrolled: dict[Pair, Facts] = {}
    if enrolments is not None:
        options = EnrolmentOptions(course_id=None if known or course_key.column else "course")
        names = [events.origin.names.get(id_, id_) for id_ in events.actor.names]
        listed = read_enrolments(enrolments, options, known, names)
        given = list(dict.fromkeys(actor for actor, _ in listed.facts))
        secret = key() if events.origin.key_fingerprint else None
        # The log's own names are at hand here, so a table is matched to them before they become pseudonyms.
        id_of_name = dict(zip(names, events.actor.names, strict=True))
        spelled = StoredIds({name: {} for name in names}, None).of(given)
        hidden = StoredIds({id_: {} for id_ in events.actor.names}, secret).of(given)
        id_of = {
            name: id_of_name.get(like, id_) for name, like, id_ in zip(given, spelled, hidden, strict=True)
        }
        enrolled = {(id_of[actor], course): facts for (actor, course), facts in listed.facts.items()}
        notes += listed.origin.notes
    tables = [("load-courses", courses), ("load-enrolments", enrolments)]
    facts = CourseFacts(
        course_key, known, enrolled, {job: table for job, table in tables if table is not None}
    )
    if enrolled and not facts.join(events.actor, events.keys).enrolled().any():
        raise InputError(
            f"No event has an enrolment. The table has the actors {listing(given, 3)} in the courses "
            f"{listing(dict.fromkeys(course for _, course in enrolled), 3)}, and the log has "
            f"{listing(names, 3)} in {listing(logged, 3) or 'no column of courses'}. Name the columns that "
            "have the log's ids actor and course."
        )
    return replace(events, course_facts=facts, origin=replace(events.origin, notes=tuple(notes)))
