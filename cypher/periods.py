"""The weeks of each course, kept equal to what its stored sessions hold.

A Period lists its actors and the events of each. So a load adds only what it has changed, and a change of
roles or a `forget` needs to read no session.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date, timedelta
from itertools import pairwise

from pathloom.course_key import CourseKey
from pathloom.cypher import courses
from pathloom.cypher.database import Database, Row, Transaction
from pathloom.cypher.datasets import MAX_NAME, reader
from pathloom.cypher.sessions import epoch

Activity = Counter[tuple[str, date | None, str]]
"""Numbers of events by course, Monday and actor. A log without times has None for the Monday."""
Week = tuple[str, date]
"""A course and a Monday."""

LONGEST_SILENCE = 26
"""The most weeks without events that get periods. A longer gap lies between two runs of a course."""
_WEEK = timedelta(weeks=1)


def read_activity(source: Database | Transaction, dataset: Row, ids: Sequence[str]) -> Activity:
    """The activity in these actors' stored sessions."""
    column = CourseKey.stored(dataset).column
    rows = reader(source)("periods/count", dataset=dataset["name"], ids=list(ids), key=f"key_{column}")
    return Counter(
        {
            (row["course"], row["monday"] and row["monday"].to_native(), actor): events
            for row in rows
            for actor, events in zip(row["actors"], row["events"], strict=True)
        }
    )


def add(tx: Transaction, name: str, change: Activity) -> None:
    """Add events to a dataset's periods, or with negative numbers take them away. Call `publish` first."""
    _update(tx, _dataset(tx, name), change, ())


def prune(tx: Transaction, name: str, change: Activity) -> None:
    """Remove the courses that a change has left empty, once it is made in both periods and sessions."""
    if min(change.values(), default=0) < 0:
        tx.run("courses/prune", dataset=name)


def recount(tx: Transaction, name: str, ids: Sequence[str]) -> None:
    """Count these actors again, after they or some of their events were deleted. Call `publish` first."""
    dataset = _dataset(tx, name)
    if "course_column" in dataset:
        _update(tx, dataset, read_activity(tx, dataset, ids), ids)
    tx.run("courses/prune", dataset=name)


def apply_roles(tx: Transaction, name: str, course_ids: Collection[str] | None) -> None:
    """Count again who is a learner in each week of these courses, or of all."""
    dataset = _dataset(tx, name)
    if course_ids is None:
        course_ids = [course["id"] for course in courses.read_courses(tx, name)]
    _store(tx, dataset, _read(tx, name, _weeks_of(tx, name, course_ids)))


def _dataset(tx: Transaction, name: str) -> Row:
    return dict(tx.run("datasets/find", dataset=name)[0]["dataset"])


def _update(tx: Transaction, dataset: Row, change: Activity, cleared: Sequence[str]) -> None:
    """Take the `cleared` actors out of every period, and then add the change."""
    name = dataset["name"]
    outside = CourseKey.stored(dataset).outside
    by_week: defaultdict[Week, dict[str, int]] = defaultdict(dict)
    seen = set()
    for (course, monday, actor), events in change.items():
        if events and course not in outside and len(course) <= MAX_NAME:
            seen.add(course)
            if monday:
                by_week[course, monday][actor] = events
    courses.ensure_courses(tx, name, seen)
    if not dataset["timed"]:
        return

    gone = dict.fromkeys(cleared, True)
    holding = tx.run("periods/holding", dataset=name, actors=gone) if gone else []
    weeks = _read(tx, name, {*by_week, *((row["course"], row["monday"].to_native()) for row in holding)})
    for week, stored in weeks.items():
        events_of = Counter({actor: events for actor, events in stored.items() if actor not in gone})
        events_of.update(by_week.get(week, {}))
        weeks[week] = +events_of

    existing = _weeks_of(tx, name, {course for course, _ in weeks})
    active = {week for week, has_events in existing.items() if has_events and week not in weeks}
    wanted = _with_silent_weeks(active | {week for week, events_of in weeks.items() if events_of})
    _store(
        tx, dataset, {week: weeks.get(week, {}) for week in wanted if week in weeks or week not in existing}
    )
    spans = sorted({course for course, _ in weeks})
    tx.run(
        "periods/trim", dataset=name, weeks=[list(week) for week in existing.keys() - wanted], courses=spans
    )
    tx.run("periods/complete", dataset=name, epoch=epoch(dataset["timezone"]))


def _with_silent_weeks(active: set[Week]) -> set[Week]:
    weeks = set(active)
    for (course, monday), (next_course, next_monday) in pairwise(sorted(active)):
        apart = (next_monday - monday) // _WEEK
        if course == next_course and apart <= LONGEST_SILENCE + 1:
            weeks.update((course, monday + step * _WEEK) for step in range(1, apart))
    return weeks


def _weeks_of(tx: Transaction, name: str, course_ids: Collection[str]) -> dict[Week, bool]:
    """The stored weeks of these courses, and whether each has events."""
    return {
        (row["course"], monday.to_native()): has_events
        for row in tx.run("periods/list", dataset=name, courses=list(course_ids))
        for monday, has_events in row["weeks"]
    }


def _read(tx: Transaction, name: str, weeks: Iterable[Week]) -> dict[Week, Mapping[str, int]]:
    """For each of these weeks, the stored events of each actor."""
    found: dict[Week, Mapping[str, int]] = {week: {} for week in weeks}
    for row in tx.run("periods/read", dataset=name, weeks=[list(week) for week in found]):
        found[row["course"], row["monday"].to_native()] = dict(zip(row["actors"], row["events"], strict=True))
    return found


def _store(tx: Transaction, dataset: Row, weeks: Mapping[Week, Mapping[str, int]]) -> None:
    """Write these periods. Their `actors` and `events` leave the staff out, as a network does."""
    name = dataset["name"]
    uses_roles = "facts_revision" in dataset and courses.count(tx, name)["enrolments"] > 0
    enrolments = (
        courses.read_enrolments(tx, name, list({course for course, _ in weeks})) if uses_roles else {}
    )
    system_users = CourseKey.stored(dataset).system_users if uses_roles else ()

    def is_staff(actor: str, course: str) -> bool:
        return (
            bool(enrolments[actor, course]["staff"])
            if (actor, course) in enrolments
            else actor in system_users
        )

    rows = []
    for (course, monday), events_of in weeks.items():
        actors = sorted(events_of)
        learners = [actor for actor in actors if not is_staff(actor, course)] if uses_roles else actors
        events = sum(events_of[actor] for actor in learners)
        year, number, _ = monday.isocalendar()
        values = {
            "period": f"{year}-W{number:02}",
            "last_day": monday + timedelta(days=6),
            "actors": len(learners),
            "events": events,
            "staff_events": sum(events_of.values()) - events,
            "unenrolled": sum((actor, course) not in enrolments for actor in learners)
            if uses_roles
            else None,
            "actor_ids": actors,
            "actor_events": [events_of[actor] for actor in actors],
        }
        rows.append([course, monday, values])
    tx.run("periods/store", dataset=name, periods=rows)
