"""Streams of events, and the silences in them. A stream is the events of one actor that share all keys.

These functions take plain columns, so that both the event table and its sessions can use them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Bools, Floats, Ints, gather, run_starts, stable_runs, tuple_codes
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.coded import Coded

_BLOCK = 1 << 16
"""Differences are taken in blocks of this many events, which stay in the cache."""


@dataclass(frozen=True, slots=True)
class GapCut:
    """What a gap did to a timed log. A pair is two neighbouring events with the same actor and keys."""

    gap: float | None
    cuts: int
    pairs: int

    @property
    def share(self) -> float:
        return self.cuts / max(self.pairs, 1)

    def summary(self) -> str:
        if self.gap is None:
            return "There is no gap: no silence ends a session."
        if not self.pairs:
            return f"The gap is {self.gap:g} s."
        return (
            f"The gap of {self.gap:g} s cut {self.cuts:,} of {counted(self.pairs, 'pair')} of neighbouring "
            f"events ({self.share:.0%})."
        )


def stream_codes(*keys: Coded) -> Ints:
    """A number below 2**31 for each tuple of the keys, rising with their codes from the first on."""
    if len(keys) == 1:
        return keys[0].codes
    if math.prod(len(key.labels) + 1 for key in keys) >= 2**31:
        return tuple_codes(*(key.codes for key in keys))
    codes = np.add(keys[0].codes, 1, dtype=np.int32)
    for key in keys[1:]:
        codes *= len(key.labels) + 1
        codes += key.codes
        codes += 1
    return codes


def order_by_stream(stream: Ints) -> tuple[Ints, Bools]:
    """The order that brings each stream's events together and keeps their order, and where each starts."""
    if stream.max(initial=0) >= 2**16:
        return stable_runs(stream)
    order = stream.astype(np.uint16).argsort(kind="stable")  # NumPy sorts 16 bits by radix
    return order.astype(np.int32), run_starts(gather(stream, order))


def falls_and_ties(clocks: Sequence[Ints | Floats], starts: Bools) -> tuple[bool, int]:
    """Whether the clocks ever go back within a stream and, if not, how many neighbours tie on all of them.

    `starts` marks each stream's first event. A later clock counts only where the earlier ones tie.
    """
    if not clocks:
        return False, 0
    tied = ~starts[1:]
    for clock in clocks:
        if (tied & (clock[1:] < clock[:-1])).any():
            return True, 0
        tied &= clock[1:] == clock[:-1]
    return False, int(np.count_nonzero(tied))


def follows_silence(starts: Bools, time_us: Ints, durations_us: Ints | None, gap: float) -> Bools:
    """For each event but the first, whether over `gap` seconds of silence precede it.

    The events are in order, and `starts` marks each stream's first.
    """
    gap_us = round(gap * 1e6)
    if durations_us is None:
        parts = (np.diff(time_us[at : at + _BLOCK + 1]) > gap_us for at in range(0, len(time_us) + 1, _BLOCK))
        return np.concatenate(list(parts))
    # Events may overlap, so a silence runs from the latest end so far to the earliest beginning to come.
    stream = np.cumsum(starts)
    begins = time_us + np.minimum(durations_us, 0)
    ends = time_us + np.maximum(durations_us, 0)
    busy_until = pd.Series(ends).groupby(stream).cummax().to_numpy()
    busy_from = pd.Series(begins[::-1]).groupby(stream[::-1]).cummin().to_numpy()[::-1]
    return np.asarray(busy_from[1:] - busy_until[:-1] > gap_us)


def measure_gap(stream: Ints, time_us: Ints, durations_us: Ints | None, gap: float | None) -> GapCut:
    """How many pairs a gap would cut among events in any order."""
    order, starts = order_by_stream(stream)
    pairs = len(stream) - int(np.count_nonzero(starts))
    if gap is None:
        return GapCut(None, 0, pairs)
    falls, _ = falls_and_ties([time_us[order]], starts)
    if falls:
        order = np.lexsort((time_us, stream))
    durations_us = None if durations_us is None else durations_us[order]
    cuts = follows_silence(starts, time_us[order], durations_us, gap) & ~starts[1:]
    return GapCut(gap, int(np.count_nonzero(cuts)), pairs)
