"""Look up a column of the events by the name that a user gives it."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from pathloom.analyses.arrays import Ints
from pathloom.analyses.coded import Coded
from pathloom.analyses.events import Events
from pathloom.errors import InputError, unknown

PERIODS = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m", "year": "%Y"}
"""Columns that every timed log has, on the clock of its time zone. Weeks are ISO weeks."""


def column_names(events: Events) -> list[str]:
    periods = [] if events.time_us is None else PERIODS
    return [*events.keys, *events.columns, *events.attributes, *events.spare, "actor", "action", *periods]


def event_column(events: Events, name: str) -> Coded:
    """A key, kept column, actor attribute or period, with one value for each event. Case is forgiven."""
    known = column_names(events)
    if name not in known:
        alike = [other for other in known if other.casefold() == name.casefold()]
        if not alike:
            raise unknown("column", name, known, "A load keeps only the columns that keep or attr names.")
        name = alike[0]
    if name in events.keys:
        return events.keys[name]
    if name in events.columns:
        return events.columns[name]
    if name in events.attributes:
        return events.attributes[name].take(events.actor.codes)
    if name in events.spare and events.rows is not None:
        return events.spare[name].take(events.rows)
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
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=ZoneInfo(events.timezone))
    return int(np.rint(moment.timestamp() * 1e6))
