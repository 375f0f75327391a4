"""Enrolments, with their roles and grades, are kept for as long as their course has an event.

The dataset lists the courses that have had events past retention, or a table would enrol everyone again.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime

from pathloom.cypher import courses, periods
from pathloom.cypher.database import Database, Row, Transaction
from pathloom.cypher.datasets import find_dataset
from pathloom.cypher.writer import Writer

_EXPIRED = "expired_courses"


def noting_expired(dataset: Row, ids: Iterable[str]) -> Row:
    """The settings that add these courses to the dataset's list. Empty if it has them all."""
    known = set(dataset.get(_EXPIRED, ()))
    return {} if known.issuperset(ids := set(ids)) else {_EXPIRED: sorted(known | ids)}


def note_expired(database: Database, name: str, by_key: Mapping[str, Iterable[str]]) -> None:
    """List the courses of events that were too old to load. `by_key` has the values of each of their keys."""
    with Writer(database, name) as writer:
        dataset = find_dataset(database, name) or {}
        if settings := noting_expired(dataset, by_key.get(dataset.get("course_column", ""), ())):
            writer.run("datasets/settings", dataset=name, settings=settings)


def closed_courses(database: Database, dataset: Row | None) -> set[str]:
    """The courses that take no enrolments, as all their events are past retention. New events open them."""
    if not dataset or _EXPIRED not in dataset or (dataset.get("events") and "course_column" not in dataset):
        return set()
    going_on = {one["id"] for one in courses.read_courses(database, dataset["name"]) if "first_day" in one}
    return set(dataset[_EXPIRED]) - going_on


def ending_courses(database: Database, name: str, until: datetime, among: Sequence[str]) -> dict[str, int]:
    """The number of enrolments of each course that keeps no event once those before `until` are gone."""
    rows = database.read("trim/ended", dataset=name, until=until, courses=list(among) or None)
    return {row["course"]: row["enrolments"] for row in rows}


def unenrol(tx: Transaction, name: str, ids: Collection[str], named: Collection[str]) -> int:
    """Delete these courses' enrolments, and the actors who have nothing else. Returns their number."""
    gone = tx.run("trim/unenrol", dataset=name, courses=list(ids), named=list(named))[0]["ids"]
    tx.run("forget/hide", dataset=name, ids=gone)
    if not courses.count(tx, name)["enrolments"]:
        periods.apply_roles(tx, name, None)
    tx.run("courses/prune", dataset=name)
    return len(gone)
