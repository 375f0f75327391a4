"""Look up a column of the events by the name that a user gives it."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pandas as pd

from pathloom.analyses.core.arrays import Ints
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.events import Events
from pathloom.errors import InputError, unknown

PERIODS = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m", "year": "%Y"}
"""Columns that every timed log has, on the clock of its time zone. Weeks are ISO weeks."""
KEPT_HINT = "A load stores only the columns that its options keep and attr name."


def column_names(events: Events) -> list[str]:
    periods = [] if events.time_us is None else PERIODS
    return [
        *events.keys,
        *events.columns,
        *events.attributes,
        *events.other_columns,
        "actor",
        "action",
        *periods,
    ]


def spelled(name: str, known: Sequence[str], hint: str) -> str:
    """A column's name as the data spell it. Case is forgiven."""
    alike = [name] if name in known else [other for other in known if other.casefold() == name.casefold()]
    if not alike:
        raise unknown("column", name, known, hint)
    return alike[0]


def event_column(events: Events, name: str) -> Coded:
    """A key, kept column, actor attribute or period, with one value for each event."""
    name = spelled(name, column_names(events), KEPT_HINT)
    if name in events.keys:
        return events.keys[name]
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
