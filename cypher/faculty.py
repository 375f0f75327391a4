"""Read all of a dataset's courses at once, for a report by course. Only the privacy gate calls these."""

from collections.abc import Sequence

from pathloom.course_key import CourseKey
from pathloom.cypher.database import Database, Row


def read_course_weeks(database: Database, dataset: Row) -> list[Row]:
    """For each `course`: how many students are `enrolled`, the ids of the `unenrolled`, and its `weeks`.

    A week is [Monday as text, complete, learners, those of them without an enrolment, events, staff events].
    """
    nobody = list(CourseKey.stored(dataset).system_users)
    return database.read("faculty/courses", dataset=dataset["name"], nobody=nobody)


def read_course_networks(database: Database, wanted: Sequence[Row]) -> dict[str, Row]:
    """By handle, what the statement `faculty/networks` gives."""
    return {row["handle"]: row for row in database.read("faculty/networks", networks=list(wanted))}


def read_compared_edges(
    database: Database, handles: Sequence[str], edges: Sequence[tuple[str, str]]
) -> dict[str, list[Row]]:
    """By handle, those of the edges on which a network was compared with the others."""
    rows = database.read("faculty/steps", handles=list(handles), edges=[list(edge) for edge in edges])
    return {row["handle"]: row["edges"] for row in rows}


def read_absent(database: Database, dataset: str, wanted: Sequence[Row]) -> dict[str, int]:
    """By course, how many enrolled students were active `since` one Monday, but `not_since` a later one."""
    rows = database.read("faculty/absent", dataset=dataset, courses=list(wanted))
    return {row["course"]: row["absent"] for row in rows}
