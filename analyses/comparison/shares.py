"""Each group's share of each cell, with the uncertainty that comes from its units having habits."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from pathloom.analyses.comparison.scores import Sparse
from pathloom.analyses.core.arrays import Floats, Ints, divide, run_numbers


@dataclass(frozen=True, eq=False)
class GroupShares:
    """From a row for each unit in each group or period. Every property is groups × cells.

    Examples
    --------
    Two learners take an edge always and two never, so their 40 departures are worth only three.

    >>> hits, trials = Sparse(np.array([[10.0], [10], [0], [0]])), Sparse(np.full((4, 1), 10.0))
    >>> shares = GroupShares(hits, trials, np.array([0]), np.zeros(4, dtype=int), 1)
    >>> print(shares.share, shares.effective_trials.round(1))
    [[0.5]] [[3.]]
    """

    row_hits: Sparse
    """Rows × cells."""
    row_trials: Sparse
    """Rows × families."""
    family: Ints
    """Of each cell. The cells of one family share their trials."""
    group: Ints
    """Of each row."""
    n_groups: int

    def _summed(self, matrix: Sparse, values: Floats | None) -> Floats:
        columns = matrix.shape[1]
        slot = self.group[run_numbers(matrix.indptr)].astype(np.int64) * columns + matrix.indices
        sums = np.bincount(slot, values, self.n_groups * columns)
        return sums.reshape(self.n_groups, columns).astype(np.float64)

    @cached_property
    def hits(self) -> Floats:
        return self._summed(self.row_hits, self.row_hits.data)

    @cached_property
    def trials(self) -> Floats:
        return self._summed(self.row_trials, self.row_trials.data)[:, self.family]

    @cached_property
    def makers(self) -> Floats:
        """How many units have a hit."""
        return self._summed(self.row_hits, None)

    @cached_property
    def units(self) -> Floats:
        """How many units have a trial."""
        return self._summed(self.row_trials, None)[:, self.family]

    @cached_property
    def share(self) -> Floats:
        return divide(self.hits, self.trials, empty=np.nan)

    @cached_property
    def _trials_of_hits(self) -> Floats:
        """For each stored hit, its row's trials in its family."""
        hits = self.row_hits
        if not hits.nnz:
            return np.zeros(0)
        return np.asarray(self.row_trials[run_numbers(hits.indptr), self.family[hits.indices]])

    @cached_property
    def _squared_trials(self) -> Floats:
        return self._summed(self.row_trials, self.row_trials.data**2)[:, self.family]

    @cached_property
    def design_effect(self) -> Floats:
        """How many times as much the group's own units vary as independent trials would, and at least 1."""
        hits, share = self.row_hits, np.nan_to_num(self.share)
        squares = self._summed(hits, hits.data**2) + share**2 * self._squared_trials
        squares -= 2 * share * self._summed(hits, hits.data * self._trials_of_hits)
        binomial = (self.units - 1) * self.trials * share * (1 - share)
        return np.maximum(divide(self.units * squares, binomial, empty=1.0), 1)

    @cached_property
    def effective_trials(self) -> Floats:
        """How many independent trials the group's are worth.

        A few units, or one who has most of the trials, hide how far they vary. So their trials are taken to
        be at least as alike as those of one unit are in all groups together, by the method of moments.
        """
        hits, share = self.row_hits, np.nan_to_num(self.share)
        typical_trials = divide(self._squared_trials, self.trials, empty=0.0)
        pearson = self._summed(hits, hits.data**2 / self._trials_of_hits) - share * self.hits
        variance = share * (1 - share)
        freedom = np.maximum(self.units - 1, 0)
        excess = (pearson - variance * freedom).sum(axis=0)
        room = (variance * (self.trials - typical_trials - freedom)).sum(axis=0)
        alike = np.clip(divide(excess, room, empty=0.0), 0, 1)
        return self.trials / np.maximum(self.design_effect, 1 + (typical_trials - 1) * alike)

    def interval(self, alpha: float) -> tuple[Floats, Floats]:
        """Wilson's interval on the effective trials, with Student's quantile. It is NaN for a lone unit."""
        quantile = stdtrit(np.arange(self.units.max(initial=0) + 1) - 1, 1 - alpha / 2)
        return wilson(
            self.share, self.effective_trials, quantile[self.units.astype(np.int64)].astype(np.float64)
        )


def wilson(share: Floats, trials: Floats, quantile: Floats | float) -> tuple[Floats, Floats]:
    """Wilson's interval for a share of independent trials. It is NaN where there are none."""
    prior = divide(quantile**2, trials, empty=np.nan)
    centre = share + prior / 2
    margin = np.sqrt(prior * share * (1 - share) + prior**2 / 4)
    return np.maximum((centre - margin) / (1 + prior), 0), np.minimum((centre + margin) / (1 + prior), 1)
