"""Put events in order and cut them into sessions."""

from dataclasses import dataclass

import numpy as np

from pathloom.analyses.core.arrays import Bools, Floats, Ints, to_offsets
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.events import Events
from pathloom.analyses.data.streams import GapCut as GapCut
from pathloom.analyses.data.streams import falls_and_ties, follows_silence, order_by_stream, stream_codes
from pathloom.errors import InputError
from pathloom.notes import Note

MOST_CUT = 2 / 3
"""The share of neighbouring pairs that a gap may cut without having been asked for."""
_FEWEST_CUTS = 3
"""The fewest cuts at which the default gap is refused. One or two pauses do not show the pace of a log."""


@dataclass(frozen=True, slots=True, eq=False)
class Sessions:
    """Events in order. Session i is the events from `offsets[i]` up to `offsets[i + 1]`."""

    events: Events
    offsets: Ints
    streams: int
    """How many sessions there would be without the gap: one for each key."""
    ties: int
    """Neighbours with the same time and order, which only their row order tells apart."""
    gap: float | None

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def cut(self) -> GapCut:
        return GapCut(self.gap, len(self) - self.streams, len(self.events) - self.streams)

    def require_fitting_gap(self) -> None:
        """Refuse the default gap where it cuts most of a log. It suits clicks, not weekly observations."""
        cut = self.cut
        if (
            self.events.gap_assumed
            and cut.gap is not None
            and cut.share > MOST_CUT
            and cut.cuts >= _FEWEST_CUTS
        ):
            raise InputError(
                f"The default gap of {cut.gap:g} s would cut {cut.cuts:,} of {counted(cut.pairs, 'pair')} of "
                f"neighbouring events ({cut.share:.0%}) in {self.events.origin.name}, so they would be no "
                "transitions. Set gap='none' (--gap none) to keep each actor's events in one sequence, or "
                f"name the silence that ends a session, such as 8h, 7d or {cut.gap:g}."
            )

    def notes(self) -> list[str]:
        """What a reader should know about how the order and the cuts were decided."""
        return [] if self.events.indicators else tie_notes(self.ties, self.cut.pairs)


def tie_notes(ties: int, pairs: int) -> list[str]:
    """A note, if row order decided some of a log's pairs of neighbouring events."""
    if not ties:
        return []
    return [
        Note(
            "In the whole log, row order decided which event came first in {pairs} of neighbours "
            "({share:.1%}). If the log has a column that orders them, name it as the order.",
            pairs=counted(ties, "tied pair"),
            share=ties / pairs,
        )
    ]


def cut_sessions(events: Events, gap: float | None) -> Sessions:
    """Sort by key, time, order and row, and cut wherever a silence is longer than `gap` seconds.

    A key is the tuple of the actor and the key columns, the last of them the most significant. The
    result depends on the labels alone, not on their codes, so stored and loose events give the same one.
    """
    # Most logs are in order of time already, so a stable sort by stream is enough. The full sort is slower.
    events, starts = _by_stream(events)
    falls, tied = falls_and_ties(_clocks(events), starts)
    if falls:
        events = events.take(np.lexsort((*reversed(_clocks(events)), np.cumsum(starts))))
        _, tied = falls_and_ties(_clocks(events), starts)

    streams = int(np.count_nonzero(starts))
    if gap is not None and events.time_us is not None:
        starts[1:] |= follows_silence(starts, events.time_us, events.durations_us(), gap)
    return Sessions(events, to_offsets(starts), streams, tied, gap)


def _by_stream(events: Events) -> tuple[Events, Bools]:
    """The events stream by stream, with actors and keys in natural order, and where each stream starts."""
    stream = stream_codes(
        *(key.in_natural_order() for key in (*reversed([*events.keys.values()]), events.actor))
    )
    order, starts = order_by_stream(stream)
    del stream
    # A stream has one actor and one of each key, so those are looked up only for its first event.
    offsets = to_offsets(starts)
    first = events.take(order[offsets[:-1]])
    first = first.with_actors(first.actor.in_natural_order())

    def repeated(column: Coded) -> Coded:
        return Coded(np.repeat(column.codes, np.diff(offsets)), column.labels)

    keys = {name: repeated(key.in_natural_order()) for name, key in first.keys.items()}
    return events.take(order, actor=repeated(first.actor), keys=keys, attributes=first.attributes), starts


def _clocks(events: Events) -> list[Ints | Floats]:
    """The columns that order a stream's events, the most significant first."""
    return [clock for clock in (events.time_us, events.order) if clock is not None]
