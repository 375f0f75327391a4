"""Sufficient statistics: what each unit adds to each cell of the weight matrix."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from pathloom.analyses.core.arrays import Floats, Ints, offsets_of, run_numbers

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, slots=True, eq=False)
class Tally:
    """A sparse units × cells matrix, in compressed rows.

    Unit u adds `values[offsets[u]:offsets[u + 1]]` to the cells that `columns` holds there. Only the cells
    that some unit touches have a column; `cells` gives their flat positions in the K × K matrix, ascending.
    """

    size: int
    cells: Ints
    offsets: Ints
    columns: Ints
    values: Floats

    @staticmethod
    def of_rows(size: int, offsets: Ints, flat: Ints, values: Floats) -> "Tally":
        """A tally from compressed rows whose columns are still flat positions."""
        touched = np.zeros(size * size, dtype=bool)
        touched[flat] = True
        column_of = np.cumsum(touched, dtype=np.int32) - 1
        return Tally(size, np.flatnonzero(touched), offsets, column_of[flat], values)

    @staticmethod
    def of_terms(size: int, n_units: int, unit: Ints, flat: Ints, values: Floats | None) -> "Tally":
        """A tally from single terms, each with a unit and a flat cell. A term adds 1, or its value."""
        # A key packs the unit above the cell, so sorted keys are already in the order of compressed rows.
        bits = (size * size).bit_length()
        keys = unit.astype(np.int64) << bits | flat
        if values is None and n_units << bits <= len(keys):  # counting beats sorting
            counts = np.bincount(keys)
            keys = np.flatnonzero(counts)
            sums = counts[keys].astype(np.float64)
        elif values is None:
            keys, counts = np.unique(keys, return_counts=True)
            sums = counts.astype(np.float64)
        else:
            keys, inverse = np.unique(keys, return_inverse=True)
            sums = np.bincount(inverse, values).astype(np.float64)
        offsets = offsets_of(np.bincount(keys >> bits, minlength=n_units))
        return Tally.of_rows(size, offsets, keys & ((1 << bits) - 1), sums)

    @property
    def n_units(self) -> int:
        return len(self.offsets) - 1

    def matrix(self) -> "csr_array":
        """Units × `cells`. It shares this tally's arrays."""
        from scipy.sparse import csr_array  # SciPy takes a while to import

        return csr_array((self.values, self.columns, self.offsets), (self.n_units, len(self.cells)))

    def total(self) -> Floats:
        """The sum over all units, for each of `cells`."""
        return np.bincount(self.columns, self.values, len(self.cells)).astype(np.float64)

    def support(self) -> Ints:
        """How many units touch each of `cells`."""
        return np.bincount(self.columns, minlength=len(self.cells))

    def signs(self) -> "Tally":
        """The same tally, with 1 wherever a unit adds anything."""
        return replace(self, values=np.ones(len(self.values)))

    def merged(self, units: Ints) -> "Tally":
        """The tally of other units, where `units` numbers the one that each of these belongs to."""
        if np.array_equal(units, np.arange(self.n_units)):
            return self
        of_entry = units[run_numbers(self.offsets)]
        return Tally.of_terms(
            self.size, int(units.max()) + 1, of_entry, self.cells[self.columns], self.values
        )

    def at(self, cells: Ints) -> Floats:
        """Units × the given cells, as a dense matrix. The cells are flat positions, ascending."""
        matrix = np.zeros((self.n_units, len(cells)))
        wanted = np.isin(self.cells, cells)[self.columns]
        places = np.searchsorted(cells, self.cells)[self.columns[wanted]]
        matrix[run_numbers(self.offsets)[wanted], places] = self.values[wanted]
        return matrix

    def dense(self, by_cell: Floats | Ints, fill: float = 0.0) -> Floats:
        """Spread values for `cells`, or a stack of them, over the K × K matrix."""
        stack = by_cell.shape[:-1]
        if len(self.cells) == self.size**2:
            return by_cell.astype(np.float64).reshape(*stack, self.size, self.size)
        matrix = np.full((*stack, self.size**2), fill)
        matrix[..., self.cells] = by_cell
        return matrix.reshape(*stack, self.size, self.size)
