"""Whether learners behave differently after some point in time, with all points and edges tried at once.

A unit's residuals sum to zero over its periods. So each is its own control, and those who join or leave
cannot fake a change. Two tests must both pass. Shuffling each unit's sequences in time knows how rare an edge
is, but takes a learner who drifts for a change in everyone. Flipping the units' signs allows for drift, but
is too sure of rare edges.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from scipy.special import ndtr

from pathloom.analyses.comparison.flips import random_signs
from pathloom.analyses.comparison.scores import Sparse
from pathloom.analyses.core.arrays import Bools, Floats, Ints, divide, offsets_of
from pathloom.analyses.core.parallel import spread
from pathloom.analyses.resampling.engine import Batch, batches_of, monte_carlo_p
from pathloom.analyses.trends.counts import PeriodCounts, membership

Plan = TypeVar("Plan")

_BATCH_VALUES = 1 << 21
_ENOUGH_REACHED = 100
"""Once so many replicates have reached the largest statistic, its p-value is known well enough."""


@dataclass(frozen=True, eq=False)
class Cuts:
    """The evidence for a change at each cut. Arrays are periods × edges, for a cut just before the period."""

    sequences: PeriodCounts
    """A row for each sequence, in the order of their units."""
    min_units: int

    @cached_property
    def _unit(self) -> Ints:
        return np.unique(self.sequences.unit, return_inverse=True)[1]

    @cached_property
    def _residuals(self) -> Sparse:
        return self.sequences.residuals()

    @cached_property
    def _shape(self) -> tuple[int, int, int]:
        """Units, periods and edges."""
        return int(self._unit.max()) + 1, len(self.sequences.periods), len(self.sequences.targets)

    @cached_property
    def _by_period(self) -> Sparse:
        """The residuals of each unit in each period: (periods × edges) × units."""
        units, periods, edges = self._shape
        entries = self._residuals.tocoo()
        place = self.sequences.period[entries.row].astype(np.int64) * edges + entries.col
        return Sparse((entries.data, (place, self._unit[entries.row])), (periods * edges, units))

    @cached_property
    def score(self) -> Floats:
        """The sum of the residuals from each cut on."""
        return _from_each_on(self._by_period.sum(axis=1).reshape(self._shape[1:]), axis=0)

    @cached_property
    def _shuffled_scale(self) -> Floats:
        """One over the score's standard deviation under shuffling, or 0 where too few units add to it."""
        units, periods, _ = self._shape
        slots = self.sequences.period.astype(np.int64) * units + self._unit
        later = _from_each_on(np.bincount(slots, minlength=periods * units).reshape(periods, units), axis=0)
        total = later[0]
        sampling = divide(later * (total - later), total * (total - 1), empty=0.0)
        squares = membership(self._unit, units) @ self._residuals.power(2)
        enough = (sampling > 0).astype(np.float64) @ squares.sign() >= self.min_units
        return np.where(enough, divide(1.0, np.sqrt(sampling @ squares), empty=0.0), 0.0)

    @cached_property
    def _flipped_scale(self) -> Floats:
        """The same under random signs."""
        units, periods, edges = self._shape
        later = Sparse((edges, units))
        squares = np.zeros((periods, edges))
        for period in range(periods - 1, 0, -1):
            later = later + self._by_period[period * edges : (period + 1) * edges]
            squares[period] = later.power(2).sum(axis=1)
        return np.where(self.tested & (squares > 1e-12), divide(1.0, np.sqrt(squares), empty=0.0), 0.0)

    @property
    def tested(self) -> Bools:
        return self._shuffled_scale > 0

    @cached_property
    def z(self) -> Floats:
        """The score in standard deviations under shuffling. It is 0 where an edge is not tested."""
        return self.score * self._shuffled_scale

    @property
    def lone_p_values(self) -> Floats:
        """Of each cut and edge, had it been the only one tried: the larger of the two normal tails."""
        scale = np.minimum(self._shuffled_scale, self._flipped_scale)
        return np.asarray(2 * ndtr(-np.abs(self.score) * scale))

    def shuffled_p_values(self, seed: int, replicates: int) -> Floats:
        """The share of shuffles whose largest statistic, over all cuts and edges, reaches each one's."""
        strata = offsets_of(np.bincount(self._unit))
        plan = (self._residuals, self.sequences.period, strata, self._shuffled_scale)
        width = _width(max(len(self._unit), self.score.size))
        return _among_maxima(np.abs(self.z), _shuffled_maxima, plan, batches_of(seed, replicates, width))

    def flipped_p_values(self, seed: int, replicates: int) -> Floats:
        """The same under random signs."""
        plan = (self._by_period, self._flipped_scale)
        batches = batches_of(seed, replicates, _width(max(self._by_period.shape)), first=replicates)
        return _among_maxima(np.abs(self.score) * self._flipped_scale, _flipped_maxima, plan, batches)


def _from_each_on(values: Floats | Ints, axis: int) -> Floats:
    return np.flip(np.cumsum(np.flip(values, axis), axis, dtype=np.float64), axis)


def _width(values: int) -> int:
    return int(np.clip(_BATCH_VALUES // values, 4, 128))


def _shuffled_maxima(plan: tuple[Sparse, Ints, Ints, Floats], batch: Batch) -> Floats:
    from pathloom.analyses.resampling import kernels  # numba takes half a second to import

    residuals, period, strata, scale = plan
    dealt = kernels.shuffles(batch.bits(len(period)), period.astype(np.uint8), strata)
    rows = (residuals.indptr.astype(np.int64), residuals.indices.astype(np.int32), residuals.data)
    sums = kernels.binned_sums(dealt, len(scale), *rows, residuals.shape[1])
    return np.asarray(np.abs(_from_each_on(sums, axis=1) * scale).max(axis=(1, 2)))


def _flipped_maxima(plan: tuple[Sparse, Floats], batch: Batch) -> Floats:
    by_period, scale = plan
    sums = (by_period @ random_signs(batch, by_period.shape[1])).reshape(*scale.shape, -1)
    return np.asarray(np.abs(_from_each_on(sums, axis=0) * scale[..., None]).max(axis=(0, 1)))


def _among_maxima(
    observed: Floats, draw: Callable[[Plan, Batch], Floats], plan: Plan, batches: list[Batch]
) -> Floats:
    threshold = observed * (1 - 1e-9)
    drawn: Iterator[Floats] = spread(draw, plan, batches, "Looking for changes")
    maxima = np.zeros(0)
    for more in drawn:
        maxima = np.append(maxima, more)
        if np.count_nonzero(maxima >= threshold.max()) >= _ENOUGH_REACHED:
            break
    return monte_carlo_p(len(maxima) - np.searchsorted(np.sort(maxima), threshold), len(maxima))
