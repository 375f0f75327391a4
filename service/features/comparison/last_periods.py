"""Which two periods `changes` compares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pandas as pd

from pathloom.analyses.network.options import NetworkOptions
from pathloom.cypher.database import Row
from pathloom.service.engine.building import active_days
from pathloom.service.engine.calendar import last_covered_day
from pathloom.service.engine.revision import Revision

_FREQUENCIES = {"day": "D", "week": "W", "month": "M"}
_SHORTEST_EXPORT = timedelta(hours=12)
_INSTANT = timedelta(microseconds=1)


@dataclass(frozen=True, slots=True)
class LastPeriods:
    """The last two periods that have events."""

    period: str
    starts: Sequence[datetime]
    """When each begins. There are fewer than two if the log has no two periods."""
    end: datetime | None = None
    """When the latest ends, if events follow it."""
    unfinished: bool = False
    """Whether the latest is still going on. It is taken only where no two periods are complete."""
    notes: tuple[str, ...] = ()


def last_periods(revision: Revision, period: str, like: NetworkOptions) -> LastPeriods:
    if not revision.dataset.get("timed") or not revision.dataset["events"]:
        return LastPeriods(period, [])
    if period != "export":
        return _of_calendar(revision, period, like)
    loads = [load for load in revision.loads if "last_event" in load]
    if starts := _starts_of_exports(loads):
        return LastPeriods(period, starts)
    note = "The newest exports do not follow one another in time, so a period is a week."
    weeks = _of_calendar(revision, "week", like)
    return replace(weeks, notes=(note, *weeks.notes))


def _starts_of_exports(loads: Sequence[Row]) -> list[datetime] | None:
    """An export's period begins where the exports that end before it end, in whatever order they came.

    None if the last two are no periods, as with a file for each course, or one with a few stray events.
    """
    by_end = {load["last_event"]: load for load in sorted(loads, key=lambda load: load["added"])}
    ends = sorted(by_end)
    first = min(load["first_event"] for load in loads)
    is_long = ends[-1] - first > timedelta(weeks=1)
    for before, end in pairwise(ends[-3:]):
        load = by_end[end]
        is_mostly_earlier = before - load["first_event"] > end - before
        is_all_new = load["added"] >= 0.9 * (load["rows"] - load["rejected"])
        if (is_mostly_earlier and is_all_new) or (is_long and end - before < _SHORTEST_EXPORT):
            return None
    return [first, *(end + _INSTANT for end in ends[:-1])][-2:]


def _of_calendar(revision: Revision, period: str, like: NetworkOptions) -> LastPeriods:
    days = pd.DatetimeIndex(active_days(revision, like).astype("datetime64[D]"))
    periods = days.to_period(_FREQUENCIES[period]).unique()
    covered = last_covered_day(revision.dataset, revision.loads)
    zone = ZoneInfo(revision.dataset["timezone"])
    starts = [datetime.combine(one.start_time.date(), time.min, zone) for one in periods]
    complete = sum(
        covered is not None and (one + 1).start_time.date() <= covered + timedelta(days=1) for one in periods
    )
    if complete == len(periods):
        return LastPeriods(period, starts[-2:])
    if complete >= 2:
        note = (
            f"The {period} from {starts[complete]:%Y-%m-%d} is left out, as the log does not reach its end."
        )
        return LastPeriods(period, starts[complete - 2 : complete], starts[complete], notes=(note,))
    note = f"The log does not reach the end of the latest {period}."
    return LastPeriods(period, starts[-2:], unfinished=True, notes=(note,))
