"""Which sessions and actors a load must write, drop or renumber."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pathloom.analyses.core.arrays import (
    Ints,
    offsets_of,
    positions_in_runs,
    ranks_in_runs,
    run_numbers,
    run_starts,
)
from pathloom.analyses.data.days import local_days, mondays
from pathloom.analyses.data.events import Events
from pathloom.analyses.data.sessions import Sessions, cut_sessions
from pathloom.cypher.database import Row
from pathloom.cypher.datasets import prefixed
from pathloom.loaders.events.ingest.merge import FRESH, Known
from pathloom.loaders.events.ingest.packing import Pulled, batches


@dataclass(frozen=True, slots=True, eq=False)
class Changes:
    events: Events
    starts: Ints
    lengths: Ints
    index: Ints
    """Of the sessions to write, listed by actor."""
    dropped: list[str]
    actors_with_dropped: list[str]
    renumbered: list[list[Any]]
    weeks: list[int]
    """The weeks in which the sessions begin that are written or dropped."""
    actors: dict[str, Row]
    """The properties to set on each actor who is new or changes."""
    session_change: int
    event_change: int
    sessions: Sessions
    """All that were compared, also those that stay as they are."""

    def written(self) -> Iterator[Events]:
        """The events of the sessions to write, in parts that each have whole actors."""
        firsts = np.flatnonzero(run_starts(self.events.actor.codes[self.starts]))
        bounds = np.append(firsts, len(self.starts))
        for actors in batches(np.diff(offsets_of(self.lengths)[bounds])):
            part = slice(bounds[actors.start], bounds[actors.stop])
            yield self.events.take(positions_in_runs(self.starts[part], self.lengths[part]))


def plan_changes(known: Known, pulled: Pulled, existing: dict[str, Row], gap: float | None) -> Changes:
    """The sessions and actors that a load must write, drop or renumber.

    `pulled` holds each actor's stored sessions from some index on, and `known` what they become.
    """
    sessions = cut_sessions(replace(known.events, rows=known.stored_as), gap)
    events = replace(sessions.events, rows=None)
    stored_as = sessions.events.rows
    assert stored_as is not None
    starts = sessions.offsets[:-1]
    lengths = np.diff(sessions.offsets)
    actor = events.actor.codes[starts]
    names = events.actor.names

    old_offsets = offsets_of(pulled.lengths)
    old_actor = pulled.events.actor.take(old_offsets[:-1])
    old_names = old_actor.names
    before = _totals(old_names, old_actor.codes, pulled.lengths)
    after = _totals(names, actor, lengths)

    # An actor's sessions are numbered by their start, so that later events renumber nothing.
    by_actor = np.lexsort(
        (np.zeros_like(starts) if events.time_us is None else events.time_us[starts], actor)
    )
    untouched = np.array(
        [existing.get(n, {}).get("sessions", 0) - before.get(n, (0, 0))[0] for n in names], dtype=np.int64
    )
    index = np.empty(len(starts), dtype=np.int64)
    index[by_actor] = ranks_in_runs(actor[by_actor])
    index += untouched[actor]

    same_as = _unchanged(stored_as, sessions.offsets, old_offsets)
    kept = np.flatnonzero(same_as != FRESH)
    moved = kept[index[kept] != pulled.index[same_as[kept]]]
    dropped = np.setdiff1d(np.arange(len(pulled.lengths)), same_as[kept])
    written = by_actor[same_as[by_actor] == FRESH]

    touched = {names[code] for code in np.unique(actor[np.concatenate([written, moved])])}
    actors_with_dropped = [old_names[code] for code in np.unique(old_actor.codes[dropped])]
    touched.update(actors_with_dropped)
    described = {name: values.to_list() for name, values in events.attributes.items()}
    attributes = {
        id_: prefixed(
            "attr_", {name: values[code] for name, values in described.items() if values[code] is not None}
        )
        for code, id_ in enumerate(names if described else ())
    }
    actors = {}
    for id_ in dict.fromkeys((*names, *old_names)):
        stored = existing.get(id_, {})
        incoming = attributes.get(id_, {})
        if id_ in touched or not incoming.items() <= stored.items():
            counts = zip(("sessions", "events"), after.get(id_, (0, 0)), before.get(id_, (0, 0)), strict=True)
            actors[id_] = incoming | {name: stored.get(name, 0) + now - then for name, now, then in counts}
    firsts = (events.take(starts[written]), pulled.events.take(old_offsets[dropped]))
    return Changes(
        events=events,
        starts=starts[written],
        lengths=lengths[written],
        index=index[written],
        dropped=[pulled.handles[session] for session in dropped],
        actors_with_dropped=actors_with_dropped,
        renumbered=[[pulled.handles[same_as[session]], int(index[session])] for session in moved],
        weeks=np.unique(mondays(np.concatenate([local_days(part) for part in firsts]))).tolist(),
        actors=actors,
        session_change=len(starts) - len(pulled.lengths),
        event_change=len(events) - len(pulled.events),
        sessions=sessions,
    )


def _totals(names: list[str], actor: Ints, lengths: Ints) -> dict[str, tuple[int, int]]:
    """Each actor's sessions and events."""
    sessions, events = (
        np.bincount(actor, by, len(names)).astype(np.int64).tolist() for by in (None, lengths)
    )
    return dict(zip(names, zip(sessions, events, strict=True), strict=True))


def _unchanged(stored_as: Ints, offsets: Ints, old_offsets: Ints) -> Ints:
    """For each session, the stored one that has exactly its events in its order, or FRESH."""
    starts = offsets[:-1]
    lengths = np.diff(offsets)
    if len(old_offsets) == 1 or not len(starts):
        return np.full(len(starts), FRESH)
    first = stored_as[starts]
    old = run_numbers(old_offsets)[first]
    in_step = stored_as == np.arange(len(stored_as)) + np.repeat(first - starts, lengths)
    same = (
        (first == old_offsets[old])
        & (lengths == np.diff(old_offsets)[old])
        & np.logical_and.reduceat(in_step, starts)
    )
    return np.where(same, old, FRESH)
