"""Read a column of times, whatever its type."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pathloom.analyses.core.arrays import Ints
from pathloom.analyses.core.parallel import side_by_side
from pathloom.errors import InputError
from pathloom.loaders.tables.cells import Column, decoded, is_text, to_coded
from pathloom.loaders.tables.options import TimedTableOptions, option
from pathloom.loaders.times import clocks
from pathloom.loaders.times.counted import counted_times
from pathloom.loaders.times.reading import UNREADABLE, Times
from pathloom.loaders.times.spelled import spelled_times

_NUMERIC = re.compile(r"[-+]?(\d*[.,]?\d+([eE][-+]?\d+)?|\d{1,3}([.,\s'’]\d{3})+([.,]\d+)?)")
_ROWS_AT_ONCE = 1 << 17
_EARLIEST, _LATEST = (np.datetime64(year, "us").astype(np.int64) for year in ("1700", "2260"))


def read_times(
    column: Column,
    where: str,
    options: TimedTableOptions,
    previous: Mapping[str, Any],
    *,
    moodle: bool = False,
) -> Times:
    """Read a column as times.

    `previous` tells how the dataset's last file was read, and `moodle` that Moodle wrote the dates.
    """
    times = _read(decoded(column), where, options, previous, moodle)
    if len(column) and not _EARLIEST <= times.micros.min() <= times.micros.max() <= _LATEST:
        times.micros = np.where(
            (times.micros < _EARLIEST) | (times.micros > _LATEST), UNREADABLE, times.micros
        )
    return times


def _read(
    column: Column, where: str, options: TimedTableOptions, previous: Mapping[str, Any], moodle: bool
) -> Times:
    kind = column.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        zone = getattr(kind, "tz", None)
        return Times(_micros(column, zone, safe=False), not zone, "typed times")
    pattern = options.time_format
    # A dataset whose clock times went through strptime has them in the year 1900.
    bare_pattern = pattern in clocks.PATTERNS and previous.get("times") != f"the pattern {pattern}"
    if pattern and not bare_pattern:
        return _by_pattern(column, pattern)
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        return counted_times(column, where, options, previous)
    if not is_text(column):
        coded = to_coded(column)
        column = coded.labels.take(pa.array(coded.codes, mask=coded.codes < 0))
    sample = _sample(column)
    if sum(bool(_NUMERIC.fullmatch(text)) for text in sample) > len(sample) / 2:
        return counted_times(column, where, options, previous)
    if clocks.are_bare(sample):
        counts = clocks.what_it_counts(column, where, pattern, previous)
        if counts == clocks.MINUTES:
            return clocks.elapsed_times(column)
        times = spelled_times(column, where, options, previous, moodle)
        times.settled |= {"clock": counts} if counts else {}
        return times
    for zone in (None, "UTC"):
        try:
            pa.array(sample).cast(pa.timestamp("us", zone))
            return Times(_micros(column, zone, safe=True), not zone, "ISO 8601")
        except pa.ArrowInvalid:
            continue
    return spelled_times(column, where, options, previous, moodle)


def _sample(column: Column) -> list[str]:
    """A few values that are not empty."""
    first = [text.strip() for text in column[:25].to_pylist() if text and text.strip()]
    if len(first) > 12:
        return first
    return [text.strip() for text in column.filter(pc.not_equal(column, ""))[:25].to_pylist()]


def _micros(column: Column, zone: str | None, *, safe: bool) -> Ints:
    """Microseconds since 1970, from typed times or ISO 8601 text."""
    micros = np.empty(len(column), dtype=np.int64)

    def convert(start: int) -> None:
        stamps = column[start : start + _ROWS_AT_ONCE].cast(pa.timestamp("us", zone), safe=safe)
        micros[start : start + _ROWS_AT_ONCE] = stamps.cast(pa.int64()).fill_null(UNREADABLE)

    side_by_side(convert, range(0, len(column), _ROWS_AT_ONCE), len(column))
    return micros


def _by_pattern(column: Column, pattern: str) -> Times:
    coded = to_coded(column)
    try:
        stamps = pd.to_datetime(pd.Index(coded.names), format=pattern, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        raise InputError(f"{option('time_format', pattern)} is not a usable pattern: {error}.") from None
    micros = stamps.as_unit("us").tz_localize(None).to_numpy().view(np.int64)
    return Times(coded.lookup(micros, UNREADABLE), "%z" not in pattern.lower(), f"the pattern {pattern}")
