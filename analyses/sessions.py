"""Put events in order and cut them into sessions."""

from dataclasses import dataclass, replace

import numpy as np

from pathloom.analyses.arrays import Bools, Ints, run_starts, stable_order, to_offsets, tuple_codes
from pathloom.analyses.events import Events
from pathloom.analyses.wording import counted


@dataclass(frozen=True, slots=True, eq=False)
class Sessions:
    """Events in order. Session i is the events from `offsets[i]` up to `offsets[i + 1]`."""

    events: Events
    offsets: Ints
    streams: int
    """How many sessions there would be without the gap: one for each key."""
    ties: int
    """Neighbours with the same time and order, which only their row order tells apart."""

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def notes(self) -> list[str]:
        """What a reader should know about how the order and the cuts were decided."""
        if not self.ties or self.events.indicators:
            return []
        share = self.ties / (len(self.events) - self.streams)
        return [
            f"Row order decided which event came first in {counted(self.ties, 'tied pair')} of neighbours "
            f"({share:.1%}). If the log has a column that orders them, name it as the order."
        ]


def cut_sessions(events: Events, gap: float | None) -> Sessions:
    """Sort by key, time, order and row, and cut wherever a step is longer than `gap` seconds.

    A key is the tuple of the actor and the key columns, the last of them the most significant. The
    result depends on the labels alone, not on their codes, so stored and loose events give the same one.
    """
    events = events.with_actors(events.actor.in_natural_order())
    events = replace(events, keys={name: key.in_natural_order() for name, key in events.keys.items()})
    stream = events.actor.codes
    if events.keys:
        stream = tuple_codes(*(key.codes for key in reversed([*events.keys.values()])), stream)

    # NumPy sorts 16 bits by radix.
    few = not events.keys and len(events.actor.labels) <= 2**16
    order = stream.astype(np.uint16).argsort(kind="stable") if few else stable_order(stream)
    events = events.take(order)
    stream = stream[order] if events.keys else events.actor.codes
    starts = run_starts(stream)
    falls, tied = _steps(events, starts)
    if falls:
        clocks = [clock for clock in (events.order, events.time_us) if clock is not None]
        events = events.take(np.lexsort((*clocks, stream)))
        _, tied = _steps(events, starts)

    streams = int(np.count_nonzero(starts))
    if gap is not None and events.time_us is not None:
        starts[1:] |= np.diff(events.time_us) > round(gap * 1e6)
    return Sessions(events, to_offsets(starts), streams, tied)


def _steps(events: Events, starts: Bools) -> tuple[bool, int]:
    """Whether time and order ever fall inside a key in this arrangement, and how often they both tie."""
    clocks = [clock for clock in (events.time_us, events.order) if clock is not None]
    tied = ~starts[1:]
    for clock in clocks:
        if (tied & (clock[1:] < clock[:-1])).any():
            return True, 0
        tied &= clock[1:] == clock[:-1]
    return False, int(np.count_nonzero(tied)) if clocks else 0
