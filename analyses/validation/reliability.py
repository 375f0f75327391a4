"""Whether two halves of the data give the same network."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pathloom.analyses.arrays import Bools, Floats, Ints, is_constant
from pathloom.analyses.network.model import BaseNetwork
from pathloom.analyses.options.validation import ReliabilityOptions
from pathloom.analyses.result import Result, verb
from pathloom.analyses.validation.agreement import METRICS, agreement, mean_and_sd
from pathloom.analyses.validation.engine import Block, Sample
from pathloom.analyses.wording import counted, units_of

if TYPE_CHECKING:
    from pathloom.analyses.plots.drawing import Drawing


@dataclass(frozen=True, slots=True)
class Spread:
    """The mean and standard deviation of a metric over the replicates."""

    mean: float
    sd: float


@dataclass(frozen=True, eq=False, repr=False)
class Reliability(Result):
    options: ReliabilityOptions
    n_units: int
    correlation: Spread
    mean_abs_dev: Spread
    median_abs_dev: Spread
    max_abs_dev: Spread
    draws: Floats
    """A row for each split, with the four metrics in the order above."""

    def headline(self) -> str:
        if np.isnan(self.correlation.mean):
            return (
                "Split-half reliability is not assessable: in every split, a half has one weight in all "
                "its cells."
            )
        return (
            f"The networks of two random parts correlate at {self.correlation.mean:.3f} on average, over "
            f"{len(self.draws):,} splits of {units_of(self.n_units, self.options.unit)} (seed "
            f"{self.options.seed})."
        )

    def to_frame(self) -> pd.DataFrame:
        mean, sd = mean_and_sd(self.draws)
        return pd.DataFrame({"metric": METRICS, "mean": mean, "sd": sd})

    def histograms(self) -> pd.DataFrame:
        """The distribution of each metric, in bins: metric, low, high, count."""
        frames = []
        for metric, draws in zip(METRICS, self.draws.T, strict=True):
            counts, limits = np.histogram(draws[~np.isnan(draws)].round(9), bins=30)
            frames.append(
                pd.DataFrame({"metric": metric, "low": limits[:-1], "high": limits[1:], "count": counts})
            )
        return pd.concat(frames, ignore_index=True)

    def drawing(self) -> "Drawing":
        from pathloom.analyses.plots.validation import draw_reliability

        return draw_reliability(self.histograms())


def _split(plan: tuple[Sample, Ints, Bools], block: Block) -> Floats:
    sample, sides, cells = plan
    halves = sample.dense(sample.finish(sample.dealt(block, sides))).reshape(block.replicates, 2, -1)
    halves = halves if cells.all() else np.compress(cells.ravel(), halves, axis=2)
    return agreement(halves[:, 0], halves[:, 1], "pearson")


def split_half(network: BaseNetwork, options: ReliabilityOptions) -> Reliability:
    """Split the units at random many times, and compare the two networks over all their cells."""
    sample = network.sample(options.unit)
    n_units = sample.tally.n_units
    first = min(max(round(n_units * options.split), 1), n_units - 1)
    sides = np.repeat([0, 1], [first, n_units - first])
    blocks = sample.replicate(
        _split, (sample, sides, network.cells), options, "Splitting", values=2 * network.weights.size
    )
    draws = np.concatenate(list(blocks))
    undefined, notes = np.isnan(draws[:, 0]), []
    if undefined.any() and sample.fallible and not is_constant(network.weights[network.cells]):
        draws[undefined, 0] = 0
        notes.append(
            f"In {counted(undefined.sum(), 'split')} a half had no edges or no fit, which counts as no "
            f"agreement."
        )
    elif undefined.any():
        notes.append(
            f"{counted(undefined.sum(), 'split has', 'splits have')} no correlation, as all cells of one "
            f"half were equal."
        )
    spreads = {
        name: Spread(float(m), float(s)) for name, m, s in zip(METRICS, *mean_and_sd(draws), strict=True)
    }
    return Reliability(options, n_units, **spreads, draws=draws, notes=tuple(notes))


network_reliability = verb("network_reliability", split_half, ReliabilityOptions)
