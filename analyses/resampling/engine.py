"""The one resampling engine: whole units are redrawn, and every option of the network is applied again."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from pathloom.analyses.core.arrays import Floats, Ints
from pathloom.analyses.core.parallel import generator, spread
from pathloom.analyses.network.model import Network
from pathloom.analyses.network.tally import Tally
from pathloom.analyses.resampling.options import ResamplingOptions
from pathloom.errors import InputError

Plan = TypeVar("Plan")
T = TypeVar("T")

ROUNDING = 1e-12
"""A replicate this close to a statistic, relatively, has reached it."""
_BATCH_VALUES = 1 << 21
_BATCH_REPLICATES = 64


class Finisher(Protocol):
    """The half of an estimator that workers need."""

    @property
    def directed(self) -> bool: ...

    def finish(self, sums: Floats, tally: Tally) -> Floats: ...


@dataclass(frozen=True, slots=True)
class Batch:
    """Some replicates, with a random stream of their own."""

    seed: int
    number: int
    replicates: int

    def bits(self, units: int) -> NDArray[np.uint32]:
        raw = generator(self.seed, self.number).bit_generator.random_raw(-(-self.replicates * units // 2))
        return np.asarray(raw).view(np.uint32)[: self.replicates * units].reshape(self.replicates, units)


@dataclass(frozen=True, eq=False)
class Sample:
    """The units of a network. Weights come as a row for each replicate and a column for each tallied cell."""

    signed: ClassVar[bool] = False
    fallible: ClassVar[bool] = False
    """Whether a replicate may lose every edge, or fail to fit and be NaN. It then agrees with nothing."""

    tally: Tally
    estimator: Finisher

    @staticmethod
    def of(network: Network, unit: str) -> "Sample":
        units = network.cases_for(unit).units(unit)
        require_units(int(units.max()) + 1, unit)
        tally = network.tally(unit, units)
        if not len(tally.cells):
            raise InputError("The network has no transitions, so there is nothing to resample.")
        return Sample(tally, network.estimator)

    @property
    def size(self) -> int:
        return self.tally.size

    @property
    def n_cells(self) -> int:
        return len(self.tally.cells)

    @property
    def least_units(self) -> int:
        """Fewer cannot give a network that means anything."""
        return 1

    @property
    def drawn_values(self) -> int:
        """The numbers that it takes to draw one replicate."""
        return self.tally.n_units // 2

    def dense(self, by_cell: Floats | Ints, fill: float = 0.0) -> Floats:
        """Spread values for the cells, or a stack of them, over the K × K matrix."""
        return self.tally.dense(by_cell, fill)

    @cached_property
    def _total(self) -> Floats:
        return self.tally.total()

    @cached_property
    def _counts(self) -> NDArray[np.int32] | None:
        """The tally's values, if they are whole and no resample can overflow them."""
        values = self.tally.values
        small = 255 * self._total.max(initial=0) < 2**31
        return counts if small and np.array_equal(counts := values.astype(np.int32), values) else None

    @property
    def _rows(self) -> tuple[Ints, Ints, NDArray[Any], int]:
        values = self.tally.values if self._counts is None else self._counts
        return self.tally.offsets, self.tally.columns, values, len(self.tally.cells)

    def _weighted(self, weights: NDArray[np.uint8]) -> Floats:
        from pathloom.analyses.resampling import kernels  # numba takes half a second to import

        return np.ascontiguousarray(kernels.weighted_sums(weights, *self._rows).T, dtype=np.float64)

    def finish(self, sums: Floats) -> Floats:
        """Weights from sums of any shape whose last axis is the tally's."""
        return self.estimator.finish(sums.reshape(-1, sums.shape[-1]), self.tally).reshape(
            *sums.shape[:-1], -1
        )

    def fitted(self, sums: Floats) -> tuple[Floats, dict[str, Floats]]:
        """The weights, and the `fitted_measures` of each replicate."""
        return self.finish(sums), {}

    def estimate(self) -> Floats:
        return self.finish(self._total)

    def drawn(self, batch: Batch) -> Floats:
        """The sums of samples drawn with replacement."""
        from pathloom.analyses.resampling import kernels

        return self._weighted(kernels.multiplicities(batch.bits(self.tally.n_units)))

    def dealt(self, batch: Batch, bins: Ints, strata: Ints | None = None) -> Floats:
        """The sums of each bin, once the units' `bins` are shuffled within `strata` (offsets)."""
        from pathloom.analyses.resampling import kernels

        strata = np.array([0, len(bins)]) if strata is None else strata
        return self.binned(
            kernels.shuffles(batch.bits(len(bins)), bins.astype(np.uint8), strata), int(bins.max()) + 1
        )

    def binned(self, bins: NDArray[np.uint8], n_bins: int) -> Floats:
        """The sums of each bin: replicates × bins × cells."""
        from pathloom.analyses.resampling import kernels

        # Only for counts: a difference of fractions would leave slivers for zeros.
        if n_bins == 2 and self._counts is not None:
            second = self._weighted(bins)
            return np.stack([self._total - second, second], axis=1)
        return np.asarray(kernels.binned_sums(bins, n_bins, *self._rows), dtype=np.float64)

    def replicate(
        self,
        work: Callable[[Plan, Batch], T],
        plan: Plan,
        options: ResamplingOptions,
        label: str,
        *,
        values: int,
    ) -> Iterator[T]:
        """Run `work` on every batch of replicates, each of which holds so many `values`."""
        return spread(work, plan, batches_of(options.seed, options.iterations, self.width(values)), label)

    def width(self, values: int) -> int:
        """How many replicates make a batch, if each holds so many values."""
        return int(np.clip(_BATCH_VALUES // max(values, self.drawn_values), 1, _BATCH_REPLICATES))


def batches_of(seed: int, replicates: int, width: int, first: int = 0) -> list[Batch]:
    """Batches of at most `width` replicates, numbered from `first`."""
    starts = enumerate(range(0, replicates, width), first)
    return [Batch(seed, number, min(width, replicates - start)) for number, start in starts]


def require_units(count: int, unit: str) -> None:
    if count < 2:
        finer = " With unit=sequence, its sequences are resampled instead." if unit != "sequence" else ""
        raise InputError(f"There is only one unit ({unit}), and resampling needs at least two.{finer}")


def monte_carlo_p(hits: Floats | Ints, replicates: Floats | Ints | int) -> Floats:
    return np.asarray((1 + hits) / (1 + replicates), dtype=np.float64)
