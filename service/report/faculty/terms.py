"""Which week is reported, which courses are this term's, and which course is another's last term."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from itertools import pairwise

from pathloom.analyses.alerts.alert import Alert
from pathloom.service.privacy.alerts import alerts_of_course
from pathloom.service.privacy.course_pages import ShownCourse
from pathloom.service.privacy.course_weeks import BETWEEN_TERMS, Week, run_starts
from pathloom.service.report.wording import reading_order

WEEK = timedelta(weeks=1)
LONGEST_SILENCE = 4 * WEEK
"""A course that has had no taught week for longer is taken to have ended."""
_STRAGGLERS = 0.1
"""A week with less than this share of the busiest week's students lies before or after the teaching."""
_SEASON = re.compile(
    r"(?<![^\W\d_])(?:(?:spring|summer|autumn|fall|winter)(?:[ _-]?\d{2}(?!\d))?"
    r"|(?:semester|sem|term|period)[ _-]?\d?(?!\d)|(?:ws|ss|wise|sose|ht|vt|sp|fa)(?=[ _-]?\d{2}(?!\d))"
    r"[ _-]?\d{2}(?:/\d{2})?)(?![^\W\d_])"
)


@dataclass(slots=True, eq=False)
class Term:
    """One course's latest run of teaching."""

    course: ShownCourse
    weeks: list[Week]
    """Every week from its first to its last, or to the reported week while it runs."""
    alerts: list[Alert] = field(default_factory=list)
    """Those of these weeks that still stand, newest first."""
    running: bool = False
    before: "Term | None" = None
    """The same course's last term."""

    @property
    def course_ids(self) -> tuple[str, ...]:
        """Its course's id, and that of its last term if that is another."""
        return tuple(dict.fromkeys(term.course.id for term in (self, self.before) if term))

    @property
    def shares_id(self) -> bool:
        """Whether its last term has the same id, so that the shares of activities are of both."""
        return self.before is not None and self.before.course.id == self.course.id

    @property
    def start(self) -> date | None:
        return self.weeks[0].monday if self.weeks else self.course.begun

    @property
    def end(self) -> date | None:
        return self.weeks[-1].monday if self.weeks else self.course.begun


def terms_of(courses: Sequence[ShownCourse], alerts: Sequence[Alert]) -> tuple[date | None, list[Term]]:
    """The Monday of the week to report, and the courses in the natural order of their names."""
    week = max((course.weeks[-1].monday for course in courses if course.weeks), default=None)
    begun = max((course.begun for course in courses if course.begun), default=None)
    if week and begun and begun - week > LONGEST_SILENCE:
        week = None  # the first week of a new term is under way
    terms = [_latest_term(_readable(course), week or begun) for course in courses]
    _link_last_terms(terms)
    if now := week or begun:
        _mark_running(terms, now)
    for term in terms:
        if term.running and term.weeks and week:
            term.weeks = _every_week(term.course.weeks, term.weeks[0].monday, week)
        _add_alerts(term, alerts_of_course(alerts, term.course.id, term.course.name))
    return week, sorted(terms, key=lambda term: (reading_order(term.course.name), term.course.id))


def _readable(course: ShownCourse) -> ShownCourse:
    """Without a table of courses a name is an id, and a bare number would not read as a course."""
    return replace(course, name=f"Course {course.name}") if course.name.isdecimal() else course


def _every_week(weeks: Sequence[Week], first: date, last: date) -> list[Week]:
    stored = {week.monday: week for week in weeks}
    mondays = (first + number * WEEK for number in range((last - first) // WEEK + 1))
    return [stored.get(monday) or Week(monday, missing=True) for monday in mondays]


def _latest_term(course: ShownCourse, now: date | None) -> Term:
    """A course's latest run, without the weeks in which it was prepared or only stragglers came.

    If the course keeps its id from term to term, the run before is its last term. That has only weeks, as
    what the students do is counted for the whole course.
    """
    least = max(_STRAGGLERS * max((week.fewest for week in course.weeks), default=0), 1)
    taught = [week.monday for week in course.weeks if week.most >= least]
    runs = [
        _every_week(course.weeks, start, max(monday for monday in taught if monday < following))
        for start, following in pairwise([*run_starts(taught), date.max])
    ]
    if not runs or (now and course.begun == now and now - taught[-1] > BETWEEN_TERMS):
        runs.append([])  # its first week is under way
    term = Term(course, runs[-1])
    if earlier := [run for run in runs[:-1] if len(run) * WEEK >= LONGEST_SILENCE]:
        term.before = Term(replace(course, activities=[], enrolled=None), earlier[-1])
    return term


def _same_course(term: Term) -> str:
    """What stays the same from term to term: its code, or else its name without the term and the year."""
    course = term.course
    if course.code:
        return course.code.casefold()
    if course.name == f"Course {course.id}":
        return ""  # an id such as 2026 is no year
    name = course.name.casefold()
    if course.term and len(course.term) > 2:
        name = re.sub(rf"{re.escape(course.term.casefold())}(?:[ _-]?\d{{2}}(?!\d))?", " ", name)
    year = term.start.year if term.start else 0
    name = re.sub(rf"(?<!\d)(?:{year - 1}|{year}|{year + 1})(?:[/-](?:20)?\d\d)?(?!\d)", " ", name)
    return re.sub(r"[\W_]+", "", _SEASON.sub(" ", name))


def _link_last_terms(terms: Sequence[Term]) -> None:
    """A course's last term is the latest of the same code that was over when it began."""
    runs = defaultdict(list)
    for term in terms:
        if term.start and term.end and (key := _same_course(term)):
            runs[key].append((term.start, term.end, term))
    for same in runs.values():
        for start, _, term in same:
            earlier = [run for run in same if run[1] <= start + WEEK and start - run[0] > LONGEST_SILENCE]
            if earlier:
                term.before = max(earlier, key=lambda run: run[0])[2]


def _mark_running(terms: Sequence[Term], now: date) -> None:
    succeeded = {term.before for term in terms}
    waiting = [term for term in terms if term.end and term not in succeeded]
    for term in waiting:
        term.running = term.end is not None and now - term.end <= LONGEST_SILENCE
    # A course whose export has long been missing is still of this term, if its table says so.
    starts = {term.course.term: term.start for term in waiting if term.running and term.course.term}
    for term in waiting:
        start = starts.get(term.course.term or "")
        term.running |= bool(start and term.start and abs(term.start - start) <= LONGEST_SILENCE)


def _add_alerts(term: Term, alerts: Sequence[Alert]) -> None:
    """Give a term its alerts, and mark a week of which only some days came as missing."""
    if not term.weeks:
        return
    first = term.weeks[0].monday
    endings = [alert.week for alert in alerts if alert.ended and alert.week > first and not alert.until]
    if endings and all(week.missing for week in term.weeks if week.monday >= max(endings)):
        term.running = False
        term.weeks = [week for week in term.weeks if week.monday < max(endings)]
    last = date.max if term.running else term.weeks[-1].monday
    standing = [alert for alert in alerts if not alert.resolved and first <= alert.week <= last]
    term.alerts = [replace(alert, course_name=term.course.name) for alert in standing]
    holes = {alert.week for alert in term.alerts if alert.kind == "no-data"}
    term.weeks = [Week(week.monday, missing=True) if week.monday in holes else week for week in term.weeks]
