"""How far a dataset's log has come, on the dataset's clock."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from pathloom.errors import InputError

Properties = Mapping[str, Any]
"""Those of a Dataset or a Load."""


def day_of(as_of: str | date | None) -> date | None:
    """The date that is to stand in for today."""
    if isinstance(as_of, datetime):
        return as_of.date()
    if as_of is None or isinstance(as_of, date):
        return as_of
    with suppress(ValueError):
        if 1900 <= (day := date.fromisoformat(str(as_of).strip())).year < 9999:
            return day
    raise InputError(f"as_of is a date such as 2026-10-26; got {as_of!r}.")


def monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())


def today_in(dataset: Properties) -> date:
    return datetime.now(ZoneInfo(dataset["timezone"])).date()


def last_covered_day(
    dataset: Properties, loads: Sequence[Properties], as_of: date | None = None
) -> date | None:
    """The last day whose events are taken to be all there, or None if there are no timed events.

    It is the day of the last event if a load of it ran after that day, as exports end with a day. Otherwise
    it is the day before. So three events after Sunday midnight complete the old week, and not the new one.
    """
    ends = [(load["last_event"], load["at"]) for load in loads if "last_event" in load]
    if not dataset.get("timed") or not ends:
        return None
    zone = ZoneInfo(dataset["timezone"])
    one_day = timedelta(days=1)
    covered = max(min(end.astimezone(zone).date(), at.astimezone(zone).date() - one_day) for end, at in ends)
    last = max(end for end, _ in ends).astimezone(zone).date()
    return min(max(covered, last - one_day), as_of or date.max, today_in(dataset) - one_day)


def last_complete_week(
    dataset: Properties, loads: Sequence[Properties], as_of: date | None = None
) -> date | None:
    """The Monday of the last week that is covered to its Sunday: the last `complete` Period."""
    day = last_covered_day(dataset, loads, as_of)
    return None if day is None else monday_of(day - timedelta(days=6))
