"""What a report by course has written and said. This module is light, and all of it has passed the gate."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Finding:
    """One thing that a page says on its first screen."""

    course: str | None
    """The course's id, or None if it is about the whole faculty."""
    text: str
    trust: str
    """How far to trust it, in a plain sentence or two."""
    kind: str
    """An alert's kind, an analysis's name, "last-term", "absent", "unusual" (among courses) or "quiet"."""
    week: date | None
    """The Monday of the week in which it began, or that it is about."""
    anchor: str
    """The id of the element of the same page that holds its evidence."""
    new: bool = False
    """Whether it came to light in the week that the page reports."""
    alert: str | None = None
    """The id of the alert behind it, if there is one."""


@dataclass(frozen=True, slots=True)
class Page:
    """One page of a report. It needs no other file."""

    course: str | None
    """The course's id, or None for the faculty's page."""
    path: Path
    subject: str
    """A line for a mail's subject, such as "STAT101: the week of 26 October 2026"."""
    week: date | None
    """The Monday of the last complete week that it reports, if there is one."""
    findings: tuple[Finding, ...]
    running: bool = True
    """False for a course that has ended or has not begun, whose teacher needs no weekly mail."""
    rewritten: bool = True
    """False if the file held just this already, and was left as it was."""
    rests_on: tuple[str, ...] | None = None
    """The ids of the courses whose numbers it shows, or None if it may show those of any."""
