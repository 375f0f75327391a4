"""What the alerts need of each course, from the kept counts and the table of courses."""

import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa

from pathloom.analyses.alerts.attendance import Course
from pathloom.analyses.network.options import NetworkOptions
from pathloom.course_key import CourseKey
from pathloom.cypher.courses import read_courses
from pathloom.cypher.database import Database, Row
from pathloom.errors import InputError, listing
from pathloom.loaders.tables.options import TimedTableOptions
from pathloom.loaders.times.column import read_times
from pathloom.loaders.times.reading import UNREADABLE
from pathloom.service.engine.building import weekly_counts
from pathloom.service.engine.revision import Revision

_END_COLUMN = re.compile(r"attr(course)?(end|ends|enddate|endday|endat|endson|lastday|dateend)")
_NO_END = (None, "", 0, "0")
"""Moodle's own table has 0 for a course without an end."""


def watched_courses(
    revision: Revision, options: NetworkOptions
) -> tuple[dict[str | None, Course], list[str]]:
    """Each course by its id, or the whole dataset as the course None if it has no courses; and any notes."""
    listed, staff_events = revision.read(_pull_courses)
    if not staff_events:
        return {None: Course(weekly_counts(revision, options)[None])}, []
    last_days, notes = last_days_of(listed, revision.dataset["timezone"])
    by_course = weekly_counts(revision, options.but(by=(CourseKey.stored(revision.dataset).column,)))
    courses: dict[str | None, Course] = {
        id_: Course(counts, last_days.get(id_), staff_events.get(id_, {}))
        for id_, counts in by_course.items()
        if id_ in listed
    }
    return courses, notes


def _pull_courses(database: Database, dataset: Row) -> tuple[dict[str, Row], dict[str, dict[date, int]]]:
    staff_events: defaultdict[str, dict[date, int]] = defaultdict(dict)
    for row in database.read("alerts/weeks", dataset=dataset["name"], by_session=False):
        staff_events[row["course"]][row["monday"].to_native()] = row["staff_events"]
    return {course["id"]: course for course in read_courses(database, dataset["name"])}, staff_events


def last_days_of(courses: Mapping[str, Row], timezone: str) -> tuple[dict[str, date], list[str]]:
    """When each course ends, by a column of its table such as `enddate`; and a note on any that is no date.

    `courses` has the properties of each Course node, by its id.
    """
    names = {name for course in courses.values() for name in course}
    column = min(
        (name for name in names if _END_COLUMN.fullmatch(re.sub(r"[\W_]", "", name.lower()))), default=""
    )
    texts = {id_: str(course[column]) for id_, course in courses.items() if course.get(column) not in _NO_END}
    if not texts:
        return {}, []
    where = f"The column {column.removeprefix('attr_')!r} of the courses"
    advice = "Write each as 2026-12-13, or a course that has ended is reported as missing data."
    try:
        times = read_times(pa.array(texts.values()), where, TimedTableOptions(), {})
    except InputError:
        return {}, [f"{where} could not be read as dates, such as {next(iter(texts.values()))!r}. {advice}"]
    is_read = times.micros != UNREADABLE
    moments = pd.to_datetime(np.where(is_read, times.micros, 0), unit="us", utc=True)
    days = np.where(times.local, moments.date, moments.tz_convert(timezone).date)
    unread = [text for text, read in zip(texts.values(), is_read, strict=True) if not read]
    notes = [f"{where} has values that are no dates: {listing(unread)}. {advice}"] if unread else []
    return {id_: day for id_, day, read in zip(texts, days, is_read, strict=True) if read}, notes
