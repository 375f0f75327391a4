"""How far units' own transition probabilities lie from the typical unit's.

Row i of a unit is drawn from Dirichlet(κ_i·m_i), and κ and m are fitted by maximum likelihood.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pathloom.analyses.clusters.habits import MOST_KAPPA, DirichletRows
from pathloom.analyses.comparison.scores import Sparse
from pathloom.analyses.core.arrays import Floats, Ints
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.network.estimator import Estimator
from pathloom.analyses.network.options import EstimatorOptions
from pathloom.analyses.network.tally import Tally

_FIRST_KAPPA = 20.0
"""Where the search starts. From a large κ it can miss a maximum, as the likelihood is flat out there."""
_SETTLED = 1e-7


def transitions_of(sequences: Sequences, units: Ints) -> Tally:
    """Each unit's plain counts of transitions, whatever the method of the network."""
    return Estimator(EstimatorOptions()).tally(sequences, units)


def summed_by_family(hits: Sparse, family: Ints, n_families: int) -> Sparse:
    """Rows × families: the sum of each row's hits in the cells of each family."""
    sums = Sparse((hits.data, family[hits.indices], hits.indptr), (hits.shape[0], n_families), copy=True)
    sums.sum_duplicates()
    return sums


@dataclass(frozen=True, eq=False)
class Shrinkage:
    """The fit to a tally of transitions, which must have at least one."""

    tally: Tally
    kappa: Floats
    """Of each state. It is at its upper bound where units do not differ, or cannot be seen to."""
    typical: Floats
    """Of each of the tally's cells: m."""

    @staticmethod
    def of(tally: Tally) -> "Shrinkage":
        rows = DirichletRows(tally, smooth=0.0)
        start = np.full(len(rows.first_cells), _FIRST_KAPPA)
        habits = rows.of_shares(np.ones((tally.n_units, 1)), start, _SETTLED)
        kappa = np.full(tally.size, MOST_KAPPA)
        kappa[tally.cells[rows.first_cells] // tally.size] = habits.kappa
        return Shrinkage(tally, kappa, habits.means[:, 0])

    @property
    def icc(self) -> Floats:
        """Of each state: the correlation between two departures of one unit."""
        return 1 / (1 + self.kappa)

    @cached_property
    def sources(self) -> Ints:
        """Of each cell."""
        return self.tally.cells // self.tally.size

    @cached_property
    def counts(self) -> Sparse:
        """Units × cells."""
        return self.tally.matrix()

    @cached_property
    def departures(self) -> Sparse:
        """Units × states."""
        return summed_by_family(self.counts, self.sources, self.tally.size)
