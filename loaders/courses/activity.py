"""Count a log's events by course, week and actor, which is what the graph's periods hold."""

from collections import Counter

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import run_starts, to_offsets
from pathloom.analyses.data.events import Events
from pathloom.cypher.periods import Activity

_QUARTER_HOUR_US = 900_000_000
"""Every time zone is a whole number of these from UTC, so none of them spans two weeks."""


def activity_of(events: Events, column: str, timezone: str) -> Activity:
    """The events of each actor in each week of each course. It is quickest on events in their order."""
    activity: Activity = Counter()
    if not len(events):
        return activity
    course = events.keys[column]
    week = np.zeros(len(events), dtype=np.int32)
    mondays = [None]
    if events.time_us is not None:
        quarter, distinct = pd.factorize(events.time_us // _QUARTER_HOUR_US)
        instants = pd.DatetimeIndex((distinct * _QUARTER_HOUR_US).view("datetime64[us]"), tz="UTC")
        days = instants.tz_convert(timezone).tz_localize(None).floor("D")
        week_of_quarter, first_days = pd.factorize(days - pd.to_timedelta(days.day_of_week, unit="D"))
        week = week_of_quarter.astype(np.int32)[quarter]
        mondays = list(pd.DatetimeIndex(first_days).date)
    offsets = to_offsets(run_starts(course.codes) | run_starts(week) | run_starts(events.actor.codes))
    first = offsets[:-1]
    cells = zip(
        course.take(first).to_list(),
        [mondays[number] for number in week[first].tolist()],
        events.actor.take(first).to_list(),
        strict=True,
    )
    for cell, count in zip(cells, np.diff(offsets).tolist(), strict=True):
        activity[cell] += count
    return activity
