"""Merge many exports in turn, in a time that does not grow with the square of their number.

Each export meets only the earlier events that it could repeat or join: those of its own actors, near its
own times.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pathloom.analyses.core.arrays import Ints, positions_in_runs
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.events import NO_COURSE, Events, concat_events
from pathloom.loaders.events.ingest.merge import FRESH, Known, Merged

_MINUTE = 60_000_000
_MINUTE_BITS = 33
"""Enough for all the minutes from the year 1 to 9999."""
_DROPPED = -1


def merge_in_turn(
    known: Known, files: list[Events], merge_one: Callable[[Known, Events], Merged], reach: float | None
) -> Known:
    """What `merge_one` leaves of the known events and each file in turn. `files` is emptied.

    Events that lie more than `reach` seconds outside a file's times make no difference to it. With None,
    any of its actors' events may.
    """
    if len(files) < 2:
        return merge_one(known, files.pop()).known if files else known
    pile = _Pile(known, files, reach)
    while files:
        file = files.pop(0)
        earlier = pile.near_next(file)
        pile.update(earlier, len(file), merge_one(pile.numbered(earlier), file))
    return pile.remaining()


class _Pile:
    """The events of all files, one file after another, and what has become of those that are merged."""

    def __init__(self, known: Known, files: list[Events], reach: float | None) -> None:
        self._events = events = concat_events([known.events, *files] if len(known.events) else files)
        self._merged = len(known.events)
        """The position of the next file's first event."""
        self._stored_as = np.full(len(events), FRESH, dtype=np.int32)
        self._stored_as[: self._merged] = known.stored_as
        self._rank = np.arange(len(events), dtype=np.int32)
        """Each event's place in the order that settles ties, or `_DROPPED` for a repeat."""
        shared = {file.origin.facts.get("shared_key", "").casefold() for file in files}
        self._keys_of_sittings = [name for name in events.keys if name.casefold() in shared]
        """The keys in which a merge may give an event the course of its sitting."""
        # A sitting may be of any length.
        has_sittings = any(NO_COURSE in events.keys[name].names for name in self._keys_of_sittings)
        self._minutes = np.zeros(len(events), dtype=np.int64)
        self._reach = 0
        if events.time_us is not None and reach is not None and not has_sittings:
            self._minutes = (events.time_us - events.time_us.min()) // _MINUTE
            self._reach = int(reach // 60) + 1
        keys = events.actor.codes.astype(np.int64) << _MINUTE_BITS | self._minutes
        self._by_actor = np.argsort(keys)
        self._keys = keys[self._by_actor]

    def near_next(self, file: Events) -> Ints:
        """The positions of the merged events that the next file could repeat or join, in their order."""
        own = slice(self._merged, self._merged + len(file))
        actors = np.unique(self._events.actor.codes[own]).astype(np.int64) << _MINUTE_BITS
        first = max(self._minutes[own].min() - self._reach, 0)
        end = min(self._minutes[own].max() + self._reach + 1, 2**_MINUTE_BITS)
        starts, ends = np.searchsorted(self._keys, [actors + first, actors + end])
        near = self._by_actor[positions_in_runs(starts, ends - starts)]
        near = near[near < self._merged]
        near = near[self._rank[near] != _DROPPED]
        return np.asarray(near[np.argsort(self._rank[near])])

    def numbered(self, positions: Ints) -> Known:
        """Some events with only their own labels. None is `FRESH`, so a merge marks those that it changes."""
        events = self._events.take(positions, attributes={})
        ids = None if events.ids is None or events.ids.codes.max(initial=-1) < 0 else events.ids.compact()
        events = replace(
            events,
            actor=events.actor.compact(),
            action=events.action.compact(),
            ids=ids,
            keys={name: key.compact() for name, key in events.keys.items()},
            columns={name: column.compact() for name, column in events.columns.items()},
        )
        return Known(events, positions.astype(np.int32))

    def update(self, earlier: Ints, size: int, merged: Merged) -> None:
        """Take over the merge of the next file, of `size` events, with the `earlier` ones."""
        positions = np.append(earlier, np.arange(self._merged, self._merged + size))
        ranks = self._rank[positions]
        self._rank[positions] = _DROPPED
        kept = positions[merged.kept]
        self._rank[kept] = ranks[: len(kept)]

        fresh = merged.known.stored_as == FRESH
        self._stored_as[kept[fresh]] = FRESH
        events = merged.known.events
        for name in self._keys_of_sittings:
            _overwrite(self._events.keys[name], kept[fresh], events.keys[name].take(fresh))
        if (changed := fresh & (kept < self._merged)).any():
            for name, column in events.columns.items():
                _overwrite(self._events.columns[name], kept[changed], column.take(changed))
            if self._events.ids is not None and events.ids is not None:
                _overwrite(self._events.ids, kept[changed], events.ids.take(changed))
        self._merged += size

    def remaining(self) -> Known:
        kept = np.flatnonzero(self._rank != _DROPPED)
        order = np.full(len(self._rank), _DROPPED, dtype=np.int32)
        order[self._rank[kept]] = kept
        del kept, self._by_actor, self._keys, self._minutes
        return Known(self._events, self._stored_as).take(order[order != _DROPPED])


def _overwrite(column: Coded, positions: Ints, values: Coded) -> None:
    column.codes[positions] = values.compact().on(column.labels).codes
