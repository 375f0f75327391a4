"""Counts by actor and cell, which can be added and subtracted. A cell is a state or an edge."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pathloom.analyses.core.arrays import (
    Bools,
    Floats,
    Ints,
    narrow,
    offsets_of,
    positions_in_runs,
    run_numbers,
    run_starts,
    stable_order,
    to_offsets,
)
from pathloom.service.privacy.footprints import Keys

NIL = 1e-9
"""Weighted counts are fractions, so what cancels leaves rounding errors."""
_FOR_EDGES = np.uint64(0xC2B2AE3D27D4EB4F)
"""A large odd multiplier, which mixes two 64-bit hashes into one key. The product wraps around."""
_BLOCK_ENTRIES = 1_000_000
"""About how many entries are added up at a time, which bounds the memory."""


def edge_keys(sources: Keys, targets: Keys, *, directed: bool) -> Keys:
    if not directed:
        sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
    return sources * _FOR_EDGES + targets


@dataclass(frozen=True, eq=False)
class Counts:
    """A sparse matrix of actors by cells, in compressed rows, and in the narrowest types that hold it.

    Actor i adds `values[offsets[i]:offsets[i + 1]]` to the cells that `columns` holds there. In what `of` and
    `sum` return, actors, cells and each row's columns ascend, and no row, cell or value is empty.
    """

    actors: Keys
    cells: Keys
    offsets: Ints
    columns: NDArray[Any]
    values: NDArray[Any]

    @staticmethod
    def of(actors: Keys, cells: Keys, offsets: NDArray[Any], columns: Ints, values: NDArray[Any]) -> "Counts":
        """From compressed rows in any order. The values of an actor or a cell that is repeated are added."""
        return Counts.sum([Counts(actors, cells, offsets.astype(np.int64), columns, values)])

    @staticmethod
    def sum(added: Sequence["Counts"], subtracted: Sequence["Counts"] = ()) -> "Counts":
        """The sum of some counts, less some others. Entries that cancel are dropped."""
        parts = [*added, *subtracted]
        none = np.empty(0, dtype=np.uint64)
        actors = np.unique(np.concatenate([none, *(part.actors for part in parts)]))
        cells = np.unique(np.concatenate([none, *(part.cells for part in parts)]))
        empty = np.empty(0, dtype=np.uint8)
        blocks = [(empty, empty, empty)]
        for block in _sum_in_blocks(parts, len(added), actors, cells):
            blocks.append((np.diff(block.indptr), narrow(block.indices), narrow(block.data)))
        lengths, columns, values = map(np.concatenate, zip(*blocks, strict=True))
        used = np.zeros(len(cells), dtype=bool)
        used[columns] = True
        if not used.all():
            columns = narrow(np.cumsum(used) - used)[columns]
        return Counts(actors[lengths > 0], cells[used], offsets_of(lengths[lengths > 0]), columns, values)

    def __len__(self) -> int:
        return len(self.values)

    def equals(self, other: "Counts") -> bool:
        return all(np.array_equal(getattr(self, name), getattr(other, name)) for name in _ARRAYS)

    @cached_property
    def people(self) -> frozenset[int]:
        return frozenset(self.actors.tolist())

    @cached_property
    def support(self) -> Ints:
        """How many actors each cell rests on."""
        return np.bincount(self.columns, minlength=len(self.cells))

    @cached_property
    def totals(self) -> Floats:
        """The sum of each cell's absolute values."""
        return np.bincount(self.columns, np.abs(self.values), len(self.cells)).astype(np.float64)

    def actors_of(self, chosen: Bools) -> Keys:
        """The actors of the chosen cells, one cell after another."""
        entries = np.flatnonzero(chosen[self.columns])
        entries = entries[stable_order(self.columns[entries])]
        return self.actors[np.searchsorted(self.offsets, entries, side="right") - 1]

    def within(self, cells: frozenset[int]) -> "Counts":
        """The counts of only these cells."""
        if cells.issuperset(self.cells.tolist()):
            return self
        kept = np.isin(self.cells, np.fromiter(cells, dtype=np.uint64))[self.columns]
        return Counts.of(self.actors, self.cells, self.offsets, self.columns, self.values * kept)

    def places_of(self, part: "Counts") -> Ints | None:
        """Where each entry of `part` is here, or None unless all of them are, and are no larger."""
        if not 0 < len(part) <= len(self):
            return None
        rows = _places(part.actors, self.actors)
        columns = _places(part.cells, self.cells)
        if rows is None or columns is None:
            return None
        lengths = self.offsets[rows + 1] - self.offsets[rows]
        candidates = positions_in_runs(self.offsets[rows], lengths)
        width = np.int64(len(self.cells))
        found = _places(
            run_numbers(part.offsets) * width + columns[part.columns],
            run_numbers(offsets_of(lengths)) * width + self.columns[candidates],
        )
        if found is None or (part.values > self.values[candidates[found]] + NIL).any():
            return None
        return candidates[found]

    def arrays(self, prefix: str) -> dict[str, NDArray[Any]]:
        """The arrays that `from_arrays` reads."""
        return {f"{prefix}_{name}": getattr(self, name) for name in _ARRAYS}

    @staticmethod
    def from_arrays(stored: dict[str, NDArray[Any]], prefix: str) -> "Counts":
        return Counts(*(stored[f"{prefix}_{name}"] for name in _ARRAYS))


_ARRAYS = [field.name for field in fields(Counts)]


def _places(wanted: NDArray[Any], ascending: NDArray[Any]) -> Ints | None:
    """Where each wanted value is among the others, or None if one is missing."""
    places = np.minimum(np.searchsorted(ascending, wanted), len(ascending) - 1)
    return places if np.array_equal(ascending[places], wanted) else None


def _sum_in_blocks(parts: Sequence[Counts], n_added: int, actors: Keys, cells: Keys) -> Iterator[csr_array]:
    """The first `n_added` parts less the others, as matrices on these cells, for some actors at a time."""
    rows_of = [np.searchsorted(actors, part.actors) for part in parts]
    columns_of = [np.searchsorted(cells, part.cells).astype(np.int32) for part in parts]
    entries = np.zeros(len(actors), dtype=np.int64)
    for part, rows in zip(parts, rows_of, strict=True):
        np.add.at(entries, rows, np.diff(part.offsets))
    for first, end in pairwise(to_offsets(run_starts(offsets_of(entries)[:-1] // _BLOCK_ENTRIES))):
        terms = []
        for number, (part, rows, columns) in enumerate(zip(parts, rows_of, columns_of, strict=True)):
            own = np.flatnonzero((rows >= first) & (rows < end))
            lengths = part.offsets[own + 1] - part.offsets[own]
            at = positions_in_runs(part.offsets[own], lengths)
            sign = 1.0 if number < n_added else -1.0
            terms.append(
                (np.repeat(rows[own] - first, lengths), columns[part.columns[at]], sign * part.values[at])
            )
        row, column, value = map(np.concatenate, zip(*terms, strict=True))
        block = csr_array((value, (row, column)), shape=(end - first, len(cells)))
        block.data[np.abs(block.data) <= NIL] = 0
        block.eliminate_zeros()
        yield block
