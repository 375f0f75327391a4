"""Look up a column of the events by the name that a user gives it."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Ints
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.events import Events
from pathloom.errors import InputError, unknown

PERIODS = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m", "year": "%Y"}
"""Columns that every timed log has, on the clock of its time zone. Weeks are ISO weeks."""


def column_names(events: Events) -> list[str]:
    periods = [] if events.time_us is None else PERIODS
    facts = events.facts
    names = [
        *events.keys,
        *facts.enrolment_columns,
        *_log_columns(events),
        *facts.course_columns,
        *["course"] * bool(facts.key.column),
        "actor",
        "action",
        *periods,
    ]
    return list(dict.fromkeys(names))


def _log_columns(events: Events) -> list[str]:
    return [*events.columns, *events.attributes, *events.other_columns]


def spelled(name: str, known: Sequence[str], hint: str) -> str:
    """A column's name as the data spell it. Case is forgiven."""
    alike = [name] if name in known else [other for other in known if other.casefold() == name.casefold()]
    if not alike:
        raise unknown("column", name, known, hint)
    return alike[0]


def event_column(events: Events, name: str) -> Coded:
    """A key, kept column, period, or fact of an enrolment, actor or course, with one value for each event.

    Where tables share a name, the most specific comes first. `enrolment.NAME`, `actor.NAME` and
    `course.NAME` choose the table.
    """
    known = column_names(events)
    if name not in known and (qualified := _qualified_column(events, name)) is not None:
        return qualified
    name = spelled(name, known, "A load stores only the columns that its options keep and attr name.")
    facts = events.facts
    if name in events.keys:
        return events.keys[name]
    if name in facts.enrolment_columns:
        return _enrolment_column(events, name)
    if name not in _log_columns(events) and name in facts.course_columns:
        return events.joined_facts().course_column(name)
    if name == "course" and name not in events.columns and facts.key.column:
        return events.keys[facts.key.column]
    return _log_column(events, name)


def _qualified_column(events: Events, text: str) -> Coded | None:
    table, _, name = text.partition(".")
    facts = events.facts
    tables = {
        "enrolment": (facts.enrolment_columns, "load-enrolments"),
        "course": (facts.course_columns, "load-courses"),
        "actor": (list(events.attributes), "load-actors"),
    }
    if not name or table not in tables or text.casefold() in map(str.casefold, _log_columns(events)):
        return None
    known, command = tables[table]
    name = spelled(name, known, f"`pathloom {command}` adds such facts.")
    if table == "actor":
        return events.attributes[name].take(events.actor.codes)
    joined = events.joined_facts()
    return joined.course_column(name) if table == "course" else joined.enrolment_column(name)


def _enrolment_column(events: Events, name: str) -> Coded:
    """A fact of the enrolments. An event without an enrolment has the log's own value, if there is one."""
    joined = events.joined_facts()
    values = joined.enrolment_column(name)
    general = next((other for other in _log_columns(events) if other.casefold() == name.casefold()), None)
    if general is None:
        return values
    both = Coded.concat([values, _log_column(events, general)])
    specific, otherwise = np.split(both.codes, 2)
    return Coded(np.where(joined.enrolled(), specific, otherwise), both.labels)


def _log_column(events: Events, name: str) -> Coded:
    if name in events.columns:
        return events.columns[name]
    if name in events.attributes:
        return events.attributes[name].take(events.actor.codes)
    if name in events.other_columns and events.rows is not None:
        return events.other_columns[name].take(events.rows)
    if name in PERIODS:
        days, distinct = pd.factorize(events.local_times().tz_localize(None).floor("D"), sort=True)
        return Coded.of(list(pd.DatetimeIndex(distinct).strftime(PERIODS[name]))).take(days)
    return events.actor if name == "actor" else events.action


def times_of(events: Events, needed_by: str) -> Ints:
    if events.time_us is None:
        raise InputError(f"{needed_by} needs times, and these events have none.")
    return events.time_us


def instant(events: Events, text: str, *, end_of_day: bool = False) -> int:
    """An ISO date or time in microseconds, read on the events' clock unless it has an offset."""
    moment = datetime.fromisoformat(text)
    if end_of_day and len(text) <= len("2026-09-01"):
        moment += timedelta(days=1)
    return microseconds(moment, events.timezone)


def microseconds(moment: datetime, timezone: str) -> int:
    """Microseconds since 1970 UTC. A moment without an offset is read in this time zone."""
    return round(moment.replace(tzinfo=moment.tzinfo or ZoneInfo(timezone)).timestamp() * 1e6)
