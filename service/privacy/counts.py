"""Counts by actor and cell, which can be added and subtracted. A cell is a state or an edge."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pathloom.analyses.core.arrays import Floats, Ints, narrow, run_starts, stable_order, to_offsets
from pathloom.service.privacy.footprints import Keys

NIL = 1e-9
"""Weighted counts are fractions, so what cancels leaves rounding errors."""
# Large odd multipliers, which mix two 64-bit hashes into one key. The products wrap around.
_FOR_ENTRIES = np.uint64(0x9E3779B97F4A7C15)
_FOR_EDGES = np.uint64(0xC2B2AE3D27D4EB4F)


def edge_keys(sources: Keys, targets: Keys, *, directed: bool) -> Keys:
    if not directed:
        sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
    return sources * _FOR_EDGES + targets


@dataclass(frozen=True, slots=True, eq=False)
class Cells:
    """The cells that someone adds to, in the order of their keys."""

    keys: Keys
    totals: Floats
    offsets: Ints
    actors: Keys
    """Those of cell i lie from `offsets[i]` up to `offsets[i + 1]`."""

    @property
    def support(self) -> Ints:
        """How many actors each cell rests on."""
        return np.diff(self.offsets)


@dataclass(frozen=True, eq=False)
class Counts:
    """An entry for each actor and cell whose value is not zero, in the order of `entries`."""

    actors: Keys
    cells: Keys
    values: Floats

    @classmethod
    def of(cls, actors: Keys, cells: Keys, values: NDArray[Any]) -> Self:
        """Entries may come in any order. Those of one actor and cell are added up."""
        entries = actors * _FOR_ENTRIES + cells
        order = np.argsort(entries)
        opens = run_starts(entries[order])
        sums = np.bincount(np.cumsum(opens) - 1, values[order])
        kept = np.abs(sums) > NIL
        chosen = order[opens][kept]
        return cls(actors[chosen], cells[chosen], sums[kept].astype(np.float64))

    @classmethod
    def sum(cls, added: Sequence["Counts"], subtracted: Sequence["Counts"] = ()) -> Self:
        """The sum of some counts, less some others. Entries that cancel are dropped."""
        parts = [*added, *subtracted]
        none = np.empty(0, dtype=np.uint64)
        return cls.of(
            np.concatenate([none, *(part.actors for part in parts)]),
            np.concatenate([none, *(part.cells for part in parts)]),
            np.concatenate([[], *(part.values for part in added), *(-part.values for part in subtracted)]),
        )

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def entries(self) -> Keys:
        """One key for each pair of actor and cell, in ascending order."""
        return self.actors * _FOR_ENTRIES + self.cells

    @cached_property
    def people(self) -> frozenset[int]:
        return frozenset(pd.unique(self.actors).tolist())

    @cached_property
    def by_cell(self) -> Cells:
        place, keys = pd.factorize(self.cells, sort=True)
        order = stable_order(place)
        offsets = to_offsets(run_starts(place[order]))
        totals = np.bincount(place, np.abs(self.values), len(keys)).astype(np.float64)
        return Cells(keys, totals, offsets, self.actors[order])

    def within(self, cells: frozenset[int]) -> "Counts":
        """The counts of only these cells."""
        if cells.issuperset(self.by_cell.keys.tolist()):
            return self
        kept = np.isin(self.cells, np.fromiter(cells, dtype=np.uint64))
        return Counts(self.actors[kept], self.cells[kept], self.values[kept])

    def places_of(self, part: "Counts") -> Ints | None:
        """Where each entry of `part` is here, or None unless all of them are, and are no larger."""
        if not 0 < len(part) <= len(self):
            return None
        places = np.minimum(np.searchsorted(self.entries, part.entries), len(self) - 1)
        found = (self.entries[places] == part.entries) & (part.values <= self.values[places] + NIL)
        return places if found.all() else None

    def arrays(self, prefix: str) -> dict[str, NDArray[Any]]:
        """The arrays that `from_arrays` reads. Each key is written once, to save space."""
        stored = {f"{prefix}_values": narrow(self.values)}
        for name, keys in (("actors", self.actors), ("cells", self.cells)):
            place, distinct = pd.factorize(keys)
            stored |= {f"{prefix}_{name}": distinct, f"{prefix}_{name}_at": narrow(place)}
        return stored

    @classmethod
    def from_arrays(cls, stored: dict[str, NDArray[Any]], prefix: str) -> Self:
        actors = stored[f"{prefix}_actors"][stored[f"{prefix}_actors_at"]]
        cells = stored[f"{prefix}_cells"][stored[f"{prefix}_cells_at"]]
        return cls(actors, cells, stored[f"{prefix}_values"].astype(np.float64))
