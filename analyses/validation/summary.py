"""The mean, standard deviation and interval of many replicates, gathered a batch at a time."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from pathloom.analyses.core.arrays import Floats
from pathloom.errors import InputError

MAX_VALUES = 1 << 28
"""How many replicate values may be held at once: 2 GiB."""
MOST_DRAWS = 50_000_000
"""The same for a bootstrap that keeps every replicate, as of a survey or of centralities: 400 MB."""
_SORT_VALUES = 1 << 22


@dataclass(frozen=True, slots=True, eq=False)
class Estimate:
    """A mean, sd and central interval: numbers, or arrays by state or by cell."""

    mean: Any
    sd: Any
    lower: Any
    upper: Any

    def columns(self, prefix: str = "") -> dict[str, Any]:
        return {prefix + name: getattr(self, name) for name in ("mean", "sd", "lower", "upper")}


class Summary:
    """A running summary of replicates, which gives their exact quantiles without holding them all.

    It keeps only the lowest and highest values of each cell: 1,000 replicates of 500 × 500 would take 2 GB.
    Sums are taken around `centre`, a value like the replicates. Each end of the interval leaves out `tail`.
    """

    def __init__(self, centre: Floats, replicates: int, tail: float) -> None:
        self.centre = centre
        self.replicates = replicates
        self.rank = tail * (replicates - 1)  # of each end of the interval, counted from that end
        self.keep = min(math.floor(self.rank) + 2, replicates)
        room = min(max(4 * self.keep, 2 * self.keep + 64, _SORT_VALUES // centre.size), replicates)
        if centre.size * room > MAX_VALUES:
            raise InputError(
                f"The intervals of {centre.size:,} values from {replicates:,} iterations need "
                f"{centre.size * room / 2**27:.1f} GiB of memory, and the limit is {MAX_VALUES // 2**27} "
                "GiB. Lower iterations, or use fewer states."
            )
        self.values = np.empty((centre.size, room))
        self.filled = 0
        self.errors = np.zeros(centre.shape)
        self.squares = np.zeros(centre.shape)

    def add(self, batch: Floats) -> None:
        """Add a batch of up to 64 replicates."""
        errors = batch - self.centre
        self.errors += errors.sum(axis=0)
        self.squares += np.einsum("b...,b...->...", errors, errors)
        if self.filled + len(batch) > self.values.shape[1]:
            # Make room. The `keep` lowest and the `keep` highest values so far always stay.
            self.values[:, : self.filled].sort()
            self.values[:, self.keep : 2 * self.keep] = self.values[:, self.filled - self.keep : self.filled]
            self.filled = 2 * self.keep
        self.values[:, self.filled : self.filled + len(batch)] = batch.reshape(len(batch), -1).T
        self.filled += len(batch)

    def estimate(self) -> Estimate:
        ordered = self.values[:, : self.filled]
        ordered.sort()
        # Each end is interpolated between the two values on either side of its rank.
        below = math.floor(self.rank)
        part = self.rank % 1
        lower, upper = (
            (end[:, below] + part * (end[:, below + 1] - end[:, below])).reshape(self.centre.shape)[()]
            for end in (ordered, ordered[:, ::-1])
        )
        scatter = np.maximum(self.squares - self.errors**2 / self.replicates, 0)
        mean = self.centre + self.errors / self.replicates
        return Estimate(mean, np.sqrt(scatter / (self.replicates - 1)), lower, upper)
