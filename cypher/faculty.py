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
