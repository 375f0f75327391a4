"""Days and weeks on a log's own clock, as numbers of days since 1970 began."""

import numpy as np

from pathloom.analyses.core.arrays import Ints
from pathloom.analyses.data.events import Events

_FIRST_MONDAY = 4


def local_days(events: Events) -> Ints:
    """The day of each event. In a log without times, all are on the first Monday."""
    if events.time_us is None:
        return np.full(len(events), _FIRST_MONDAY)
    return events.local_times().tz_localize(None).to_numpy().view(np.int64) // 86_400_000_000


def mondays(days: Ints) -> Ints:
    """The first day of each day's week."""
    return days - (days - _FIRST_MONDAY) % 7
