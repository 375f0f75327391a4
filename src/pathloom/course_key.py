"""How a log names its courses, and which facts about a course or an enrolment are numbers.

The analyses and the graph must agree on both, and neither imports the other.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

NO_COURSE = "(none)"
"""The course of an event that happened outside any course."""

_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?", re.ASCII)
_LABEL_COLUMN = re.compile(
    r"(actor|course|role|term|semester|period|code|name|number)$|^id$|[ _.]id$|(course|user|student)id$",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class CourseKey:
    """The column of a log that holds each event's course."""

    column: str | None = None
    """None if the log has no courses."""
    moodle: bool = False
    """Whether the log is Moodle's own table, in which some ids stand for no course and for no person."""

    @staticmethod
    def of(keys: Collection[str], reading: Mapping[str, Any]) -> "CourseKey":
        """From the names of a log's key columns and the facts of its reading."""
        source = str(reading.get("course", "")).casefold()
        column = next((key for key in keys if key.casefold() in ("course", source)), None)
        return CourseKey(
            column, source == "courseid" and str(reading.get("action")).casefold() == "eventname"
        )

    @staticmethod
    def stored(dataset: Mapping[str, Any]) -> "CourseKey":
        """From the properties of a Dataset node."""
        return CourseKey(dataset.get("course_column"), dataset.get("moodle_ids", False))

    def properties(self) -> dict[str, Any]:
        """What a dataset's first log sets on its node. Later loads do not change it."""
        return {"course_column": self.column, "moodle_ids": self.moodle}

    @property
    def outside(self) -> tuple[str, ...]:
        """The values of the column that mean no course."""
        return (NO_COURSE, "0") if self.moodle else (NO_COURSE,)

    @property
    def system_users(self) -> tuple[str, ...]:
        """The ids that are no people: Moodle's guest, and its scheduled tasks."""
        return ("1", "0", "-1") if self.moodle else ()

    def is_named(self, name: str) -> bool:
        """Whether an option means this column. `course` does, whatever the log calls the column."""
        return self.column is not None and name.casefold() in ("course", self.column.casefold())


def holds_labels(column: str) -> bool:
    """Whether a column's values are names even where they look like numbers, as the term 2026.10 does."""
    return bool(_LABEL_COLUMN.search(column))


def stored_value(column: str, text: str) -> str | int | float:
    """A value as the graph holds it: a number, if that number is written exactly so.

    Examples
    --------
    >>> [stored_value("grade", text) for text in ("4", "3.5", "007", "pass")], stored_value("term", "2026")
    ([4, 3.5, '007', 'pass'], '2026')
    """
    if holds_labels(column) or not _NUMBER.fullmatch(text):
        return text
    number = float(text) if "." in text else int(text)
    return number if str(number) == text else text
