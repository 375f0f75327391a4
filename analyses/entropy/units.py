"""The transitions of a network, counted for each independent unit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from pathloom.analyses.core.arrays import Ints
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.network.model import Network


@dataclass(frozen=True, slots=True, eq=False)
class UnitCounts:
    """The counts of transitions of each independent unit that has any."""

    counts: csr_array
    """Units × the K² cells."""
    labels: Coded
    table: object | None
    """Where the labels are only row numbers: the table within which they name the same unit."""

    @staticmethod
    def of(network: Network, unit: str) -> "UnitCounts":
        sequences = network.sequences
        labels = sequences.unit_labels(unit)
        nameless = labels is None or (unit == "actor" and sequences.events.anonymous)
        if labels is None:
            labels = Coded.of(list(map(str, sequences.numbers.tolist())))
        tally = network.estimator.tally(sequences, labels.codes)
        shape = (tally.n_units, tally.size**2)
        active = np.flatnonzero(np.diff(tally.offsets))
        counts = csr_array((tally.values, tally.cells[tally.columns], tally.offsets), shape=shape)
        return UnitCounts(
            counts[active], Coded(active, labels.labels), sequences.family if nameless else None
        )

    def __len__(self) -> int:
        return len(self.labels)


def shared_numbers(groups: Sequence[UnitCounts]) -> tuple[list[Ints], int] | None:
    """Each group's units, numbered across all groups, and how many there are. None if none is shared."""
    pooled = Coded.concat([units.labels for units in groups]).compact()
    sizes = [len(units) for units in groups]
    tables = [units.table for units in groups]
    table_of_unit = np.repeat([tables.index(table) for table in tables], sizes)
    distinct, numbers = np.unique(table_of_unit * len(pooled.labels) + pooled.codes, return_inverse=True)
    if len(distinct) == len(numbers):
        return None
    return np.split(numbers, np.cumsum(sizes)[:-1]), len(distinct)


def sum_column_runs(counts: csr_array, width: int) -> csr_array:
    """Each run of `width` columns added up, such as the cells of each source."""
    totals = csr_array(
        (counts.data, counts.indices // width, counts.indptr),
        (counts.shape[0], counts.shape[1] // width),
        copy=True,
    )
    totals.sum_duplicates()
    return totals
