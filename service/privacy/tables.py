"""A table of counts as the gate judges it and remembers it: a network, or one side of a comparison."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import narrow, ranks_in_runs
from pathloom.service.privacy.counts import Counts, edge_keys
from pathloom.service.privacy.footprints import Footprint, Keys, keys_of, packed, unpacked
from pathloom.service.privacy.suppression import Statuses


def _no_keys() -> Keys:
    return np.empty(0, dtype=np.uint64)


def _no_statuses() -> Statuses:
    return np.empty(0, dtype=np.int8)


@dataclass(frozen=True, slots=True)
class Label:
    """The identity of a table: which result it is, and which build of it."""

    name: str
    revision: int
    """Of the dataset, when the table was counted."""
    split: str = ""
    """Shared by the groups of one split, which have no event in common."""
    stamp: str = ""
    """That of the stored network, which gets a new one whenever it is built."""


@dataclass(frozen=True, slots=True)
class Guess:
    """All that is known of who is behind a table that has no footprint."""

    actors: int
    filter: list[str]
    survey: bool


@dataclass(eq=False)
class Table:
    """Each actor's visits to states and steps along edges, and what a reader knows of each cell."""

    label: Label
    states: Keys
    """All that it lists, also those that nobody visits."""
    visits: Counts
    steps: Counts = field(default_factory=lambda: Counts.sum([]))
    sources: Keys = field(default_factory=_no_keys)
    """The source of each of `steps.cells`."""
    targets: Keys = field(default_factory=_no_keys)
    counting: str = ""
    directed: bool = True
    guess: Guess | None = None
    absent: Keys = field(default_factory=_no_keys)
    """Edges that were counted, but that a threshold removed."""
    barred: Keys = field(default_factory=_no_keys)
    """States and edges that are secret whatever their actors."""
    state_statuses: Statuses = field(default_factory=_no_statuses)
    """What a reader knows of each of `visits.cells`. It is filled in when the table is judged."""
    edge_statuses: Statuses = field(default_factory=_no_statuses)

    @classmethod
    def of_footprint(cls, label: Label, footprint: Footprint) -> Self:
        states = footprint.states
        directed = bool(footprint.directed)
        actors = footprint.actors
        visits = Counts.of(
            actors, states, footprint.visit_offsets, footprint.visit_states, footprint.visit_counts
        )
        used = np.zeros(len(states) ** 2, dtype=bool)
        used[footprint.step_cells] = True
        rows, columns = np.divmod(np.flatnonzero(used), len(states))
        edges = edge_keys(states[rows], states[columns], directed=directed)
        edge_of_entry = narrow(np.cumsum(used) - used)[footprint.step_cells]
        steps = Counts.of(actors, edges, footprint.step_offsets, edge_of_entry, footprint.step_counts)
        sources, targets = _ends(steps, edges, states[rows], states[columns])
        return cls(label, states, visits, steps, sources, targets, str(footprint.counting), directed)

    @classmethod
    def guessed(
        cls,
        label: Label,
        guess: Guess,
        frames: tuple[pd.DataFrame, pd.DataFrame],
        *,
        counting: str,
        directed: bool,
        min_actors: int,
    ) -> Self:
        """A table for a result that has no footprint, from the `actors` of each state and edge alone.

        Each cell is taken to rest on the first so many of the same people. That is the worst case, since
        cells that are withheld together then rest on no more people than the largest of them.
        """
        states, edges = frames
        listed = keys_of(states["state"])
        visits = _of_same_people(states, listed, min_actors)
        ends = keys_of(edges["source"]), keys_of(edges["target"])
        keys = edge_keys(*ends, directed=directed)
        steps = _of_same_people(edges, keys, min_actors)
        sources, targets = _ends(steps, keys, *ends)
        return cls(label, listed, visits, steps, sources, targets, counting, directed, guess)

    @classmethod
    def sum(cls, groups: Sequence["Table"]) -> Self:
        """The sum of some groups of one split."""
        first = groups[0]
        steps = Counts.sum([table.steps for table in groups])
        edges = zip(*((table.steps.cells, table.sources, table.targets) for table in groups), strict=True)
        return cls(
            replace(first.label, name=first.label.split, split=""),
            np.unique(np.concatenate([table.states for table in groups])),
            Counts.sum([table.visits for table in groups]),
            steps,
            *_ends(steps, *map(np.concatenate, edges)),
            first.counting,
            first.directed,
        )

    @cached_property
    def listed(self) -> frozenset[int]:
        return frozenset(self.states.tolist())

    @property
    def actors(self) -> int:
        return self.guess.actors if self.guess else len(self.visits.actors)

    @cached_property
    def events(self) -> float:
        return float(self.visits.values.sum())

    def to_bytes(self) -> bytes:
        about = {
            "label": asdict(self.label),
            "counting": self.counting,
            "directed": self.directed,
            "guess": self.guess and asdict(self.guess),
        }
        return packed(
            about=np.array(json.dumps(about)),
            **{name: getattr(self, name) for name in _ARRAYS},
            **self.visits.arrays("visits"),
            **self.steps.arrays("steps"),
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        stored = unpacked(data)
        about = json.loads(str(stored["about"]))
        return cls(
            label=Label(**about["label"]),
            visits=Counts.from_arrays(stored, "visits"),
            steps=Counts.from_arrays(stored, "steps"),
            counting=about["counting"],
            directed=about["directed"],
            guess=about["guess"] and Guess(**about["guess"]),
            **{name: stored[name] for name in _ARRAYS},
        )


_ARRAYS = ("states", "sources", "targets", "state_statuses", "edge_statuses")


def _ends(steps: Counts, edges: Keys, sources: Keys, targets: Keys) -> tuple[Keys, Keys]:
    """The two ends of each of `steps.cells`, given some edges in any order, with their ends."""
    order = np.argsort(edges)
    edge = order[np.searchsorted(edges, steps.cells, sorter=order)]
    return sources[edge], targets[edge]


def _of_same_people(frame: pd.DataFrame, cells: Keys, min_actors: int) -> Counts:
    """Counts in which each row of a frame is a cell, and the first few people share its `count` evenly."""
    counted = frame.reindex(columns=["actors", "count"])
    actors = counted["actors"].fillna(0).to_numpy(np.int64)
    sizes = np.minimum(actors, min_actors)
    row = np.repeat(np.arange(len(frame)), sizes)
    people = ranks_in_runs(row)
    totals = counted["count"].fillna(counted["actors"]).to_numpy(np.float64)
    return Counts.of(people.astype(np.uint64), cells, np.arange(len(row) + 1), row, totals[row] / sizes[row])
