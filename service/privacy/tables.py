"""A table of counts as the gate judges it and remembers it: a network, or one side of a comparison."""

import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import run_numbers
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
    """The source of each of `steps.by_cell`."""
    targets: Keys = field(default_factory=_no_keys)
    counting: str = ""
    directed: bool = True
    guess: Guess | None = None
    absent: Keys = field(default_factory=_no_keys)
    """Edges that were counted, but that a threshold removed."""
    barred: Keys = field(default_factory=_no_keys)
    """States and edges that are secret whatever their actors."""
    state_statuses: Statuses = field(default_factory=_no_statuses)
    """What a reader knows of each of `visits.by_cell`. It is filled in when the table is judged."""
    edge_statuses: Statuses = field(default_factory=_no_statuses)

    @classmethod
    def of_footprint(cls, label: Label, footprint: Footprint) -> Self:
        states = footprint.states
        directed = bool(footprint.directed)
        visitors = footprint.actors[run_numbers(footprint.visit_offsets.astype(np.int64))]
        visits = Counts.of(visitors, states[footprint.visit_states], footprint.visit_counts)
        walkers = footprint.actors[run_numbers(footprint.step_offsets.astype(np.int64))]
        rows, columns = np.divmod(footprint.step_cells.astype(np.int64), len(states))
        steps, sources, targets = _edges(
            walkers, states[rows], states[columns], footprint.step_counts, directed=directed
        )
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
        people, row, shares = _same_people(states, min_actors)
        listed = keys_of(states["state"])
        visits = Counts.of(people, listed[row], shares)
        people, row, shares = _same_people(edges, min_actors)
        ends = keys_of(edges["source"])[row], keys_of(edges["target"])[row]
        steps, sources, targets = _edges(people, *ends, shares, directed=directed)
        return cls(label, listed, visits, steps, sources, targets, counting, directed, guess)

    @cached_property
    def listed(self) -> frozenset[int]:
        return frozenset(self.states.tolist())

    @property
    def actors(self) -> int:
        return self.guess.actors if self.guess else len(self.visits.people)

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


def _edges(
    actors: Keys, sources: Keys, targets: Keys, values: np.ndarray, *, directed: bool
) -> tuple[Counts, Keys, Keys]:
    """The counts, and the two ends of each of their cells."""
    cells = edge_keys(sources, targets, directed=directed)
    steps = Counts.of(actors, cells, values)
    place, distinct = pd.factorize(cells, sort=True)
    entry = np.empty(len(distinct), dtype=np.int64)
    entry[place] = np.arange(len(cells))  # any entry of a cell has its ends
    entry = entry[np.searchsorted(distinct, steps.by_cell.keys)]
    return steps, sources[entry], targets[entry]


def _same_people(frame: pd.DataFrame, min_actors: int) -> tuple[Keys, np.ndarray, np.ndarray]:
    """Entries for the rows of a frame: a person, the row, and that person's even share of its `count`."""
    counted = frame.reindex(columns=["actors", "count"])
    actors = counted["actors"].fillna(0).to_numpy(np.int64)
    sizes = np.minimum(actors, min_actors)
    row = np.repeat(np.arange(len(frame)), sizes)
    people = np.arange(len(row)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    totals = counted["count"].fillna(counted["actors"]).to_numpy(np.float64)
    return people.astype(np.uint64), row, totals[row] / sizes[row]
