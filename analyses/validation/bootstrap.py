"""How precisely each edge is known."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pathloom.analyses.arrays import Bools, Floats, Ints
from pathloom.analyses.network.model import BaseNetwork
from pathloom.analyses.options.validation import BootstrapOptions
from pathloom.analyses.result import Result, verb
from pathloom.analyses.validation.engine import ROUNDING, Block, Sample, monte_carlo_p, plural

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from pathloom.analyses.plots.drawing import Drawing

FEW_UNITS = 50
_SORT_VALUES = 1 << 22


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap(Result):
    """K × K matrices, where row = from."""

    network: BaseNetwork
    options: BootstrapOptions
    n_units: int
    mean: Floats
    sd: Floats
    ci_lower: Floats
    ci_upper: Floats
    instability: Floats
    """How often an edge left its range. It measures precision, and is no test of significance."""
    edge_threshold: float | None

    @property
    def states(self) -> tuple[str, ...]:
        return self.network.states

    @property
    def weights(self) -> Floats:
        return self.network.weights

    @property
    def stable(self) -> Bools:
        return (self.instability < self.options.alpha) & (self.weights > 0)

    @property
    def pruned(self) -> BaseNetwork:
        """The network of the stable edges."""
        return self.network.with_edges(self.stable)

    def headline(self) -> str:
        stable = self.stable[self.network.edges()]
        return (
            f"{stable.sum():,} of {len(stable):,} edges are stable, in {self.options.iterations:,} "
            f"resamples of {plural(self.n_units, self.options.unit)} (seed {self.options.seed})."
        )

    def to_frame(self) -> pd.DataFrame:
        names = ("mean", "sd", "ci_lower", "ci_upper", "instability", "stable")
        return self.network.edge_frame(**{name: getattr(self, name) for name in names})

    def preview(self) -> pd.DataFrame:
        frame = self.to_frame().drop(columns=["mean", "sd"])
        return frame.sort_values(["stable", "weight"], ascending=False, kind="stable")

    def drawing(self) -> "Drawing":
        return self.network.drawing(edges=self.to_frame())

    def plot_intervals(self) -> "Figure":
        """The heaviest edges, each with its interval."""
        from pathloom.analyses.plots.edges import draw_intervals

        return draw_intervals(self.to_frame().assign(directed=self.network.directed)).figure()


@dataclass(frozen=True, slots=True)
class _Plan:
    sample: Sample
    estimate: Floats
    low: Floats
    high: Floats
    """A replicate at or beyond `low` or `high` is a hit."""


def _draw(plan: _Plan, block: Block) -> tuple[Floats, Floats, Floats, Ints]:
    weights = plan.sample.finish(plan.sample.drawn(block))
    errors = weights - plan.estimate
    hits = ((weights <= plan.low) | (weights >= plan.high)).sum(axis=0)
    return weights, errors.sum(axis=0), np.einsum("bc,bc->c", errors, errors), hits


class _Tails:
    """Exact outer quantiles of every cell, from only the lowest and highest of its replicates.

    All 1,000 replicates of 500 × 500 cells would take 2 GB.
    """

    def __init__(self, cells: int, replicates: int, share: float) -> None:
        self.rank = share * (replicates - 1)
        self.keep = min(math.floor(self.rank) + 2, replicates)
        room = min(max(4 * self.keep, 2 * self.keep + 64, _SORT_VALUES // cells), replicates)
        self.values, self.filled = np.empty((cells, room)), 0

    def add(self, replicates: Floats) -> None:
        if self.filled + len(replicates) > self.values.shape[1]:
            self.values[:, : self.filled].sort()
            self.values[:, self.keep : 2 * self.keep] = self.values[:, self.filled - self.keep : self.filled]
            self.filled = 2 * self.keep
        self.values[:, self.filled : self.filled + len(replicates)] = replicates.T
        self.filled += len(replicates)

    def limits(self) -> tuple[Floats, Floats]:
        ordered = self.values[:, : self.filled]
        ordered.sort()
        below, part = math.floor(self.rank), self.rank % 1
        lower, upper = (
            end[:, below] + part * (end[:, below + 1] - end[:, below]) for end in (ordered, ordered[:, ::-1])
        )
        return lower, upper


def few_units(count: int, unit: str) -> list[str]:
    note = f"With only {plural(count, unit)}, the intervals are narrower than they should be."
    return [note] if count < FEW_UNITS else []


def bootstrap(network: BaseNetwork, options: BootstrapOptions) -> Bootstrap:
    """Resample whole units with replacement, for an interval and an instability for every edge."""
    if network.signed:
        from pathloom.analyses.validation.signed import signed_bootstrap  # which builds on this module

        return signed_bootstrap(network, options)
    sample = network.sample(options.unit)
    estimate, replicates = sample.estimate(), options.iterations
    edge_threshold = None
    if options.inference == "stability":
        low, high = options.consistency_range
        plan = _Plan(sample, estimate, estimate * low * (1 + ROUNDING), estimate * high * (1 - ROUNDING))
    else:
        edge_threshold = options.edge_threshold
        if edge_threshold is None:
            edge_threshold = float(np.quantile(estimate[estimate > 0], 0.1)) if estimate.any() else 0.0
        plan = _Plan(
            sample, estimate, np.array(np.nextafter(edge_threshold * (1 - ROUNDING), -1)), np.array(np.inf)
        )

    tails = _Tails(len(estimate), replicates, options.alpha / 2)
    totals = np.zeros((3, len(estimate)))
    for weights, *sums in sample.replicate(_draw, plan, options, "Resampling", values=len(estimate)):
        tails.add(weights)
        totals += np.array(sums)
    errors, squares, hits = totals
    lower, upper = tails.limits()
    if options.ci_method == "basic":
        lower, upper = 2 * estimate - upper, 2 * estimate - lower

    dense, n_units = sample.dense, sample.tally.n_units
    notes = few_units(n_units, options.unit)
    if (1 + replicates) * options.alpha <= 1:
        notes.append(f"{replicates} replicates are too few for any edge to be found stable.")
    return Bootstrap(
        network=network,
        options=options,
        n_units=n_units,
        mean=dense(estimate + errors / replicates),
        sd=dense(np.sqrt(np.maximum(squares - errors**2 / replicates, 0) / (replicates - 1))),
        ci_lower=dense(lower),
        ci_upper=dense(upper),
        instability=dense(monte_carlo_p(hits, replicates), fill=1.0),
        edge_threshold=edge_threshold,
        notes=tuple(notes),
    )


bootstrap_network = verb("bootstrap_network", bootstrap, BootstrapOptions)
