"""Courses and enrolments in the graph."""

from collections.abc import Iterable, Mapping, Sequence

from pathloom.cypher.database import Database, Row, Transaction
from pathloom.cypher.datasets import reader
from pathloom.cypher.groups import describe_groups
from pathloom.cypher.networks import list_stored_networks

Pair = tuple[str, str]
"""The ids of an actor and of a course."""


def read_courses(source: Database | Transaction, dataset: str) -> list[Row]:
    """The properties of every course, by id."""
    return list(reader(source)("courses/list", dataset=dataset)[0]["courses"])


def read_enrolments(
    source: Database | Transaction, dataset: str, courses: Sequence[str] | None = None
) -> dict[Pair, Row]:
    """The properties of the enrolments in these courses, or in all."""
    return {
        (actor, row["course"]): properties
        for row in reader(source)("courses/enrolments", dataset=dataset, courses=courses)
        for actor, properties in zip(row["actors"], row["enrolments"], strict=True)
    }


def count(source: Database | Transaction, dataset: str) -> Row:
    """How many `courses` and `enrolments` a dataset has."""
    return reader(source)("courses/count", dataset=dataset)[0]


def ensure_courses(tx: Transaction, dataset: str, ids: Iterable[str]) -> None:
    """Create the courses that are new. Each is named by its id until a table names it."""
    tx.run("courses/ensure", dataset=dataset, ids=sorted(set(ids)))


def store_courses(tx: Transaction, dataset: str, courses: Mapping[str, Row]) -> None:
    """Set the properties of these courses, and show their networks under their new names."""
    ensure_courses(tx, dataset, courses)
    tx.run("courses/describe", dataset=dataset, courses=[[id_, values] for id_, values in courses.items()])
    describe_groups(tx, dataset, list_stored_networks(tx, dataset))


def store_enrolments(
    tx: Transaction, dataset: str, enrolments: Mapping[Pair, Row], removed: Sequence[Pair]
) -> None:
    """Give these enrolments exactly these properties. Their actors must exist."""
    ensure_courses(tx, dataset, (course for _, course in enrolments))
    rows = [[*pair, values] for pair, values in enrolments.items()]
    tx.run("courses/enrol", dataset=dataset, enrolments=rows, removed=[list(pair) for pair in removed])
