"""A few times that lie far in the future, as a mistyped year or a device's wrong clock puts them."""

import numpy as np

from pathloom.analyses.core.arrays import Bools, Ints
from pathloom.loaders.times.reading import DAY

_MONTH = 31 * DAY
_FEW = 2
_FEW_SHARE = 0.05
_SMALL_FILE = 20
_LONG_LOG = 10_000


def far_ahead(micros: Ints, now: int, stored_until: int | None) -> Bools | None:
    """Which times are strays, or None if none is. Lying in the future is not enough, if all do."""
    if not len(micros) or micros.max() <= now + DAY:
        return None
    most = min(max(_FEW, int(_FEW_SHARE * len(micros))), (len(micros) - 1) // 2)
    if len(micros) > _LONG_LOG and _runs_steadily(micros, now):
        return None
    times = np.sort(micros)
    if stored_until is not None and len(micros) <= _SMALL_FILE:
        if stored_until <= now:
            most = len(micros)
        times = np.sort(np.append(times, stored_until))
    silences = np.diff(times)
    longest_before = np.maximum.accumulate(np.append(0, silences))[:-1]
    least = np.where(times[:-1] > now + DAY, 366 * DAY, _MONTH)
    # In a handful of rows, a long silence is no surprise.
    ahead = 2 * 366 * DAY if stored_until is None and len(micros) < _SMALL_FILE else DAY
    leaps = (times[1:] > now + ahead) & (silences > np.maximum(least, 3 * longest_before))
    leaps[: max(len(leaps) - most, 0)] = False
    if not leaps.any():
        return None
    stray = micros > times[leaps.argmax()]
    return stray if stray.any() else None


def _runs_steadily(micros: Ints, now: int) -> bool:
    """Whether no month of silence ends in the future, judged by counting days and not by sorting the log."""
    start = max(now - _MONTH, int(micros.min()))
    days = np.flatnonzero(np.bincount((micros[micros >= start] - start) // DAY))
    return bool(np.diff(days, prepend=0).max() < _MONTH // DAY)
