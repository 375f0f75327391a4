"""Times without a date: those of a clock, which starts again at midnight, and those of a recording."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pathloom.analyses.core.arrays import Bools, Floats, Ints
from pathloom.loaders.tables.cells import Column, to_coded
from pathloom.loaders.times.reading import DAY, SECOND, TIMES_OF_DAY, UNREADABLE, Times

HOUR = 3_600 * SECOND
HOURS, MINUTES, ASSUMED_HOURS = "hours", "minutes", "assumed hours"
"""What the first of two fields, as in 01:10, counts. `Times.settled` holds it as "clock"."""
PATTERNS = {"%H:%M": HOURS, "%M:%S": MINUTES, "%M:%S.%f": MINUTES}
ONE_DAY = "The times have no date, so they were all taken to be on one day."
_FIELDS = r"^(?:(?P<first>\d{1,3}):)?(?P<middle>\d{1,4}):(?P<last>\d\d?(?:[.,]\d+)?)$"
_LONGEST_RECORDING = 3
"""In hours. A later time in three fields shows that a column is of clock times."""


def are_bare(sample: Sequence[str]) -> bool:
    """Whether most of these times are only digits and colons."""
    return sum(bool(re.match(_FIELDS, text)) for text in sample) > len(sample) / 2


def _fields(texts: pa.Array) -> tuple[Floats, Floats, Floats]:
    """The three numbers of each time. The first is NaN if there are two, and all are if it is no time."""
    found = pc.extract_regex(texts, _FIELDS)

    def numbers(name: str) -> Floats:
        digits = pc.replace_substring(pc.struct_field(found, name), ",", ".")
        digits = pc.if_else(pc.equal(digits, ""), None, digits)
        return np.asarray(digits.cast(pa.float64()).fill_null(np.nan))

    return numbers("first"), numbers("middle"), numbers("last")


def earlier_clock(reading: Mapping[str, Any]) -> str | None:
    """What a dataset's times without a date count. A reading that does not say took them for a clock's."""
    return reading.get("clock") or (HOURS if reading.get("times") == TIMES_OF_DAY else None)


def what_it_counts(column: Column, where: str, pattern: str | None, previous: Mapping[str, Any]) -> str:
    """What a time such as 01:10 counts, by the pattern, earlier files, the column's name or the values."""
    if pattern:
        return PATTERNS[pattern]
    if previous.get("clock") in (HOURS, MINUTES):
        return str(previous["clock"])
    first, middle, last = _fields(to_coded(column).labels)
    short = np.isnan(first) & ~np.isnan(middle)
    name = re.sub(r"[\W_]+", "", where.partition(" of ")[0].lower())
    no_clock = (short & ((middle * 60 + last > 24 * 60) | (last % 1 > 0))).any()
    undecided = earlier_clock(previous) is None
    if undecided and (no_clock or re.search("(?<!h)(mmss|minsec)", name)):
        return MINUTES
    if undecided and not short.any() and (first > 24).any():
        return MINUTES
    if "hhmm" in name or (first >= _LONGEST_RECORDING).any():
        return HOURS
    return ASSUMED_HOURS if short.any() else ""


def elapsed_times(column: Column) -> Times:
    """Minutes and seconds since a recording began, perhaps after hours."""
    values = to_coded(column)
    hours, minutes, seconds = _fields(values.labels)
    valid = (seconds < 60) & (np.isnan(hours) | (minutes < 60))
    total = np.where(valid, (np.nan_to_num(hours) * 60 + minutes) * 60 + seconds, 0)
    micros = np.where(valid, np.rint(total * SECOND).astype(np.int64), UNREADABLE)
    return Times(values.lookup(micros, UNREADABLE), False, "minutes and seconds", {"clock": MINUTES})


def unwound(micros: Ints, starts: Bools) -> Ints | None:
    """Clock times that run on where the clock starts again, or None if it never does.

    `starts` marks the first time of each stream. A step back counts as a turn of the clock only if that
    makes it a short step forward, and all streams then run one way. Without AM and PM, a turn is 12 hours.
    """
    turns = [(DAY, 1, 6 * HOUR), (DAY, -1, HOUR)]
    if micros.min() >= HOUR and micros.max() < 13 * HOUR:
        turns.append((DAY // 2, 1, 2 * HOUR))
    for period, direction, longest in turns:
        steps = direction * np.diff(micros, prepend=micros[0])
        back = (steps < 0) & ~starts
        turned_back = (steps >= period - longest) & ~starts
        if back.any() and (steps[back] + period <= longest).all() and not turned_back.any():
            count = np.cumsum(back.astype(np.int64))
            count -= np.maximum.accumulate(np.where(starts, count, 0))
            return np.asarray(micros + period * (count if direction > 0 else count.max() - count))
    return None
