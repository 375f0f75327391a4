"""Merge a new export with the events that are known, so that each event counts once.

An event is known by its actor, keys, time, order, action, id and kept columns. Exports overlap, and one
export can hold the same row twice for two real events, so each such row counts as often as it does in the
export that has it most.
"""

from dataclasses import dataclass, replace

import numpy as np

from pathloom.analyses.core.arrays import Bools, Ints, ranks_in_runs, tuple_codes
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.events import Events, concat_events
from pathloom.errors import InputError
from pathloom.loaders.events.ingest.resaved import require_same_precision
from pathloom.loaders.tables.options import option

FRESH = -1


@dataclass(frozen=True, slots=True, eq=False)
class Known:
    """Events whose ties are in order, and for each its place among the stored ones, or FRESH if it is new
    or changed."""

    events: Events
    stored_as: Ints

    def take(self, index: Ints | Bools) -> "Known":
        return Known(self.events.take(index), self.stored_as[index])


@dataclass(frozen=True, slots=True)
class Merged:
    known: Known
    kept: Ints
    """For each of its events, the position among the known events and then the new ones."""
    added: int
    updated: int
    """Events that were there, and gained or changed a kept value."""


def merge(known: Known, new: Events, conflicts: str) -> Merged:
    """Add the new events to the known ones, so that each counts once.

    `conflicts` settles an event that is known but for a kept value: "error", "update" or "add".
    """
    if not len(known.events):
        return Merged(Known(new, np.full(len(new), FRESH, dtype=np.int32)), np.arange(len(new)), len(new), 0)
    both = concat_events([known.events, new])
    n_old = len(known.events)
    require_same_precision(both, n_old, new.origin.name)
    near = np.arange(len(both))
    if both.time_us is not None and new.time_us is not None:
        near = np.flatnonzero((both.time_us >= new.time_us.min()) & (both.time_us <= new.time_us.max()))
    events = both.take(near)
    is_old = near < n_old
    clocks = [clock for clock in (events.time_us, events.order) if clock is not None]
    moment = tuple_codes(events.actor.codes, *(key.codes for key in events.keys.values()), *clocks)
    if events.time_us is None:
        _require_same_start(events, moment, is_old, new.origin.name)

    old, twin = _twins(events, moment, is_old, conflicts, new.origin.name)
    both, updated = _with_newer_values(both, near[old], near[twin])
    stored_as = np.concatenate([known.stored_as, np.full(len(new), FRESH, dtype=np.int32)])
    stored_as[updated] = FRESH

    # Only the order inside a moment matters, as sessions are sorted by everything else.
    placed = near[_placed(moment, is_old, old, twin)]
    elsewhere = np.ones(len(both), dtype=bool)
    elsewhere[near] = False
    kept = np.concatenate([np.flatnonzero(elsewhere), placed])
    return Merged(Known(both, stored_as).take(kept), kept, len(new) - len(twin), len(updated))


def _pairs(group: Ints, old: Bools, new: Bools) -> tuple[Ints, Ints]:
    """Within each group, pair the r-th old event with the r-th new one."""
    sides = []
    for side in (old, new):
        at = np.flatnonzero(side)
        at = at[np.argsort(group[at], kind="stable")]
        sides.append((at, group[at] * len(group) + ranks_in_runs(group[at])))
    _, left, right = np.intersect1d(sides[0][1], sides[1][1], assume_unique=True, return_indices=True)
    return sides[0][0][left], sides[1][0][right]


def _twins(events: Events, moment: Ints, is_old: Bools, conflicts: str, file: str) -> tuple[Ints, Ints]:
    """The old events that the new export has too, and the new event that matches each."""
    ids = [] if events.ids is None else [events.ids.codes]
    shared = [
        c.codes
        for c in events.columns.values()
        if (c.codes[is_old] >= 0).any() and (c.codes[~is_old] >= 0).any()
    ]
    # Events are matched in three passes, from the strictest identity to the loosest, each among those that
    # are still free. All passes also need the same moment (actor, keys, time and order) and the same action.
    identities = [(*ids, *shared), (*ids,), ()]
    free = np.ones(len(events), dtype=bool)
    found = []
    for strictness, identity in enumerate(identities):
        if strictness and len(identity) == len(identities[strictness - 1]):
            continue
        old, twin = _pairs(tuple_codes(moment, events.action.codes, *identity), free & is_old, free & ~is_old)
        apart = np.zeros(len(old), dtype=bool) if events.ids is None else _clash(events.ids, old, twin)
        identified = np.zeros(len(old), dtype=bool) if events.ids is None else events.ids.codes[old] >= 0
        for name, column in events.columns.items():
            clash = _clash(column, old, twin) & ~apart & ~identified
            if clash.any() and conflicts == "error":
                raise _conflict(events, name, old[clash], twin[clash], file)
            apart |= clash & (conflicts == "add")
        found.append((old[~apart], twin[~apart]))
        free[np.concatenate(found[-1])] = False
    return np.concatenate([old for old, _ in found]), np.concatenate([twin for _, twin in found])


def _clash(column: Coded, old: Ints, twin: Ints) -> Bools:
    before = column.codes[old]
    after = column.codes[twin]
    return np.asarray((before != after) & (before >= 0) & (after >= 0))


def _conflict(events: Events, name: str, old: Ints, twin: Ints, file: str) -> InputError:
    before, after = events.columns[name].take(np.array([old[0], twin[0]])).to_list()
    first = events.take(old[:1])
    when = "" if first.time_us is None else f" at {first.local_times()[0]:%Y-%m-%d %H:%M:%S}"
    return InputError(
        f"In {file}, {counted(len(old), 'row matches', 'rows match')} a stored event in all but the column "
        f"{name!r}. For one, "
        f"{first.action.to_list()[0]!r}{when} is stored with {before!r} and arrives with {after!r}. Use "
        f"{option('conflicts', 'update')} if the value has changed, or {option('conflicts', 'add')} if they "
        "are other events."
    )


def _with_newer_values(events: Events, old: Ints, twin: Ints) -> tuple[Events, Ints]:
    changed = np.zeros(len(old), dtype=bool)

    def newer(column: Coded) -> Coded:
        differs = (column.codes[twin] >= 0) & (column.codes[twin] != column.codes[old])
        changed[differs] = True
        codes = column.codes.copy()
        codes[old[differs]] = codes[twin[differs]]
        return Coded(codes, column.labels)

    columns = {name: newer(column) for name, column in events.columns.items()}
    ids = None if events.ids is None else newer(events.ids)
    return replace(events, columns=columns, ids=ids), old[changed]


def _placed(moment: Ints, is_old: Bools, old: Ints, twin: Ints) -> Ints:
    """The events that remain, with the ties of each moment in their best order.

    An export that has more of a moment than is known, and all that is known, gives the order. Otherwise its
    new events follow the known ones, except those that it lists before any known one.
    """
    size = len(moment)
    position = np.arange(size)
    matched = np.zeros(size, dtype=bool)
    matched[old] = matched[twin] = True
    added = ~is_old & ~matched
    unmatched_old = is_old & ~matched
    covered = (np.bincount(moment[added], minlength=size) > 0) & (
        np.bincount(moment[unmatched_old], minlength=size) == 0
    )
    first_twin = np.full(size, size)
    np.minimum.at(first_twin, moment[twin], twin)
    early = added & ~covered[moment] & (position < first_twin[moment]) & (first_twin[moment] < size)

    place = position - 2 * size * early
    place[old] = np.where(covered[moment[old]], twin, old)
    remaining = np.flatnonzero(is_old | added)
    return remaining[np.argsort(place[remaining], kind="stable")]


def _require_same_start(events: Events, moment: Ints, is_old: Bools, file: str) -> None:
    """Refuse an export without times whose sequences begin differently from the stored ones.

    Without times, rows that continue a stored sequence look the same as rows that repeat part of it. So an
    export must tell each sequence from its start, as it is stored.
    """
    old, new = _pairs(moment, is_old, ~is_old)
    differs = events.action.codes[old] != events.action.codes[new]
    if events.ids is not None:
        differs &= (events.ids.codes[old] < 0) | (events.ids.codes[new] < 0)
    if differs.any():
        actor = events.actor.take(old[differs][:1]).to_list()[0]
        raise InputError(
            f"{file} has no times, and its sequence for actor {actor!r} differs from the stored one, so it "
            f"is not clear how they fit together. Give both a column for {option('session')} or "
            f"{option('time')}, or load this file into another dataset."
        )
