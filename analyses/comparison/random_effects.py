"""Pool one estimate from each of many groups, whose true values vary around a mean."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtr, stdtrit

from pathloom.analyses.core.arrays import Floats, Ints, divide

_GRID = np.append(0.0, np.geomspace(1e-5, 4.0, 24))
"""Where τ² is first looked for, as a multiple of the estimates' squared range."""
_HALVINGS = 36
_MOST_REFITS = 50
"""Of a column's groups, at most this many are left out in turn. A fit takes time for every group."""


@dataclass(frozen=True, eq=False)
class RandomEffects:
    """The normal model of a meta-analysis, fitted by restricted maximum likelihood (REML) for each column.

    Both arrays are groups × columns. A group whose estimate or variance is NaN takes no part in that column,
    and a column with fewer than two groups gives NaN.

    Examples
    --------
    >>> pooled = RandomEffects(np.array([[0.0], [1.0], [2.0]]), np.full((3, 1), 0.25))
    >>> print(pooled.mean, pooled.tau2.round(3), pooled.shrunk.ravel().round(3))
    [1.] [0.75] [0.25 1.   1.75]
    """

    estimates: Floats
    variances: Floats

    @cached_property
    def _values(self) -> tuple[Floats, Floats]:
        """The estimates and variances, where a group that takes no part is infinitely uncertain."""
        present = np.isfinite(self.estimates) & (self.variances > 0) & np.isfinite(self.variances)
        return np.where(present, self.estimates, 0.0), np.where(present, self.variances, np.inf)

    @cached_property
    def n_groups(self) -> Ints:
        """Of each column: how many groups take part."""
        return np.asarray(np.isfinite(self._values[1]).sum(axis=0))

    def _fit(self, tau2: Floats) -> tuple[Floats, Floats, Floats]:
        """At this τ²: each group's weight, their sum, and each group's distance from the weighted mean."""
        estimates, variances = self._values
        weights = 1 / (variances + tau2)
        total = weights.sum(axis=0)
        total[self.n_groups < 2] = np.nan
        return weights, total, estimates - (weights * estimates).sum(axis=0) / total

    def _deviance(self, tau2: Floats) -> Floats:
        weights, total, residuals = self._fit(tau2)
        logs = np.log(np.where(weights > 0, weights, 1.0)).sum(axis=0)
        return np.asarray(np.log(total) - logs + (weights * residuals**2).sum(axis=0))

    def _rising(self, tau2: Floats) -> Floats:
        """The derivative of the deviance."""
        weights, total, residuals = self._fit(tau2)
        squares = weights**2
        return np.asarray(total - squares.sum(axis=0) / total - (squares * residuals**2).sum(axis=0))

    @cached_property
    def tau2(self) -> Floats:
        """Of each column: the variance of the groups' true values.

        The deviance may have several minima, so a grid finds the lowest before its derivative is bisected.
        """
        grid = _GRID[:, None] * np.ptp(self._values[0], axis=0) ** 2
        best = np.nan_to_num([self._deviance(row) for row in grid]).argmin(axis=0)
        columns = np.arange(grid.shape[1])
        low = grid[np.maximum(best - 1, 0), columns]
        high = grid[np.minimum(best + 1, len(grid) - 1), columns]
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            past = self._rising(middle) >= 0
            high = np.where(past, middle, high)
            low = np.where(past, low, middle)
        return np.where(self.n_groups < 2, np.nan, low)

    @cached_property
    def mean(self) -> Floats:
        """Of each column: the mean of the groups' true values."""
        weights, total, _ = self._fit(self.tau2)
        return np.asarray((weights * self._values[0]).sum(axis=0) / total)

    @cached_property
    def standard_error(self) -> Floats:
        """Of each column's mean."""
        return np.asarray(self._fit(self.tau2)[1] ** -0.5)

    @cached_property
    def _own_share(self) -> Floats:
        return np.where(np.isfinite(self._values[1]), self.tau2 * self._fit(self.tau2)[0], np.nan)

    @property
    def shrunk(self) -> Floats:
        """Groups × columns: each estimate, drawn towards the mean as far as it is uncertain."""
        return np.asarray(self.mean + self._own_share * (self.estimates - self.mean))

    @property
    def shrunk_error(self) -> Floats:
        """Groups × columns: the standard error of `shrunk`."""
        own = self._own_share
        return np.asarray(np.sqrt(own * self.variances + ((1 - own) * self.standard_error) ** 2))

    def expected_range(self, alpha: float) -> tuple[Floats, Floats]:
        """Of each column: where a new group's true value is expected to lie."""
        margin = stdtrit(self.n_groups - 2, 1 - alpha / 2) * np.sqrt(self.tau2 + self.standard_error**2)
        return self.mean - margin, self.mean + margin

    def outlier_p_values(self) -> Floats:
        """Groups × columns: the chance of an estimate as far from the other groups as this one.

        An outlier inflates τ² until it no longer looks like one. So a group that lies at all far out is held
        against a fit without it, with Student's tail for how little a few groups say about τ².
        """
        estimates, variances = self._values
        spread = np.sqrt(np.maximum(variances + self.tau2 - self.standard_error**2, 0))
        z = divide(np.abs(estimates - self.mean), spread, empty=np.nan)
        z[np.isinf(variances)] = np.nan
        # Among so many, one that is less far out than these hardly widens τ².
        farthest = -np.sort(-np.nan_to_num(z), axis=0)[:_MOST_REFITS][-1]
        groups, columns = np.nonzero((z > 1.5) & (z >= farthest))
        at_once = max((1 << 20) // len(estimates), 1)
        for start in range(0, len(groups), at_once):
            group, column = groups[start : start + at_once], columns[start : start + at_once]
            without = variances[:, column]
            without[group, np.arange(len(group))] = np.inf
            others = RandomEffects(estimates[:, column], without)
            spread = np.sqrt(variances[group, column] + others.tau2 + others.standard_error**2)
            z[group, column] = np.abs(estimates[group, column] - others.mean) / spread
        return np.asarray(2 * stdtr(self.n_groups - 2, -z))
