"""The results of a bootstrap: an interval for each edge, and whether the edge is stable."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Bools, Floats
from pathloom.analyses.core.plot_options import PlotKeywords
from pathloom.analyses.core.result import Kinds, Result
from pathloom.analyses.core.wording import counted, units_of
from pathloom.analyses.network.model import BaseNetwork
from pathloom.analyses.validation.options import BootstrapOptions
from pathloom.errors import InputError, unknown

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap(Result):
    """An interval for each edge, and whether the edge is stable.

    The arrays are states × states, with the source in the row.
    """

    network: BaseNetwork
    """The network that was analysed."""
    options: BootstrapOptions
    """The options that were used, with the seed if there is one."""
    n_units: int
    """The number of units, such as actors, that were resampled."""
    mean: Floats
    """Each weight's mean over the resamples."""
    sd: Floats
    """Each weight's standard deviation over the resamples, which is its standard error."""
    ci_lower: Floats
    """The lower end of each weight's interval."""
    ci_upper: Floats
    """The upper end of each weight's interval."""
    instability: Floats
    """The share of resamples in which an edge changed too much. It is no test of significance."""
    edge_threshold: float | None
    """The weight that an edge had to keep, if `inference` was threshold."""
    not_assessable: str | None
    """The reason why the data allow no verdict on stability, or None if they do."""

    @property
    def states(self) -> tuple[str, ...]:
        """The states, in the order of the rows and columns."""
        return self.network.states

    @property
    def weights(self) -> Floats:
        """The weights of the full data."""
        return self.network.weights

    @property
    def stable(self) -> Bools:
        """Whether each edge is stable. None is, if the result is not assessable."""
        return self._meets_criterion() & (self.not_assessable is None)

    def _meets_criterion(self) -> Bools:
        return (self.instability < self.options.alpha) & (self.weights > 0)

    @property
    def pruned(self) -> BaseNetwork:
        """The network of the stable edges."""
        return self.network.with_edges(self.stable)

    def headline(self) -> str:
        if self.not_assessable:
            return f"Whether edges are stable is not assessable: {self.not_assessable}."
        stable = self.stable[self.network.edges()]
        return (
            f"{stable.sum():,} of {counted(len(stable), 'edge is', 'edges are')} stable, in "
            f"{self.options.iterations:,} "
            f"resamples of {units_of(self.n_units, self.options.unit)} (seed {self.options.seed})."
        )

    def to_frame(self) -> pd.DataFrame:
        names = ("mean", "sd", "ci_lower", "ci_upper", "instability", "stable")
        return self.network.edge_frame(**{name: getattr(self, name) for name in names})

    def preview(self) -> pd.DataFrame:
        frame = self.to_frame().drop(columns=["mean", "sd"])
        return frame.sort_values(["stable", "weight"], ascending=False, kind="stable")

    def plot_kinds(self) -> Kinds:
        from pathloom.analyses.validation.plots import draw_intervals

        return {
            "network": lambda: self.network.drawing(edges=self.to_frame()),
            "intervals": lambda: draw_intervals(self.to_frame().assign(directed=self.network.directed)),
        }

    def plot_intervals(self, **options: Unpack[PlotKeywords]) -> "Figure":
        """The heaviest edges, each with its interval."""
        return self.plot("intervals", **options)


@dataclass(frozen=True, eq=False, repr=False)
class SignedBootstrap(Bootstrap):
    """The bootstrap of a survey's network, in which an edge is stable if its interval excludes zero.

    `instability` is twice the share of resamples on the rarer side of zero. A weight of zero counts for both
    sides.
    """

    inclusion: Floats
    """The share of replicates in which an edge is not zero."""
    n_discarded: int
    """The number of resamples that could not be fitted, and were left out."""
    edge_draws: Floats
    """The weights in each resample: a row for each, and a column for each of the network's `cells`."""
    centrality_draws: Mapping[str, Floats]
    """For each centrality, its values in each resample: a row for each, and a column for each variable."""

    def _meets_criterion(self) -> Bools:
        return (self.ci_lower > 0) | (self.ci_upper < 0)

    def headline(self) -> str:
        if self.not_assessable:
            return super().headline()
        stable = self.stable[self.network.edges()]
        drawn = (
            f"{len(self.edge_draws):,} resamples of {units_of(self.n_units, self.options.unit)} "
            f"(seed {self.options.seed})"
        )
        if not len(stable):
            most = self.inclusion.max()
            return f"The network has no edges. The likeliest pair has one in {most:.0%} of {drawn}."
        return (
            f"{stable.sum():,} of {counted(len(stable), 'edge has', 'edges have')} an interval that excludes "
            f"zero, in {drawn}."
        )

    def to_frame(self) -> pd.DataFrame:
        return super().to_frame().assign(inclusion=self.inclusion[self.network.edges()])

    def preview(self) -> pd.DataFrame:
        frame = self.to_frame().drop(columns=["mean", "sd", "instability"])
        return frame.sort_values("weight", ascending=False, key=abs, kind="stable")

    def state_frame(self) -> pd.DataFrame:
        """The percentile interval of each centrality, over the replicates in which it is defined."""
        tail = tail_share(self.options, self.n_units)
        columns: dict[str, Floats] = {}
        for name, draws in self.centrality_draws.items():
            lower, upper = pd.DataFrame(draws).quantile([tail, 1 - tail]).to_numpy()
            columns |= {f"{name}_ci_lower": lower, f"{name}_ci_upper": upper}
        return self.network.state_frame(**columns)

    def edge_difference(self, first: tuple[str, str], second: tuple[str, str]) -> float:
        """The p-value for the difference between two edges, each named by its two ends."""
        cells = self.network.cells
        column = np.cumsum(cells).reshape(cells.shape) - 1
        ends = [tuple(sorted(map(self._index_of, edge))) for edge in (first, second)]
        if not all(cells[pair] for pair in ends):
            raise InputError(f"An edge joins two different variables; got {first} and {second}.")
        return float(two_sided_p(self.edge_draws[:, column[ends[0]]] - self.edge_draws[:, column[ends[1]]]))

    def centrality_difference(self, measure: str, first: str, second: str) -> float:
        """The p-value for the difference between two variables in a centrality."""
        if measure not in self.centrality_draws:
            raise unknown("centrality", measure, self.centrality_draws)
        draws = self.centrality_draws[measure]
        differences = draws[:, self._index_of(first)] - draws[:, self._index_of(second)]
        differences = differences[~np.isnan(differences)]
        return float(two_sided_p(differences)) if len(differences) else np.nan

    def _index_of(self, name: str) -> int:
        if name not in self.states:
            raise unknown(self.network.node, name, self.states)
        return self.states.index(name)


def two_sided_p(draws: Floats) -> Floats:
    """Twice the share of the draws on the rarer side of zero, for each column."""
    return np.asarray(np.minimum(1, 2 * np.minimum((draws <= 0).mean(axis=0), (draws >= 0).mean(axis=0))))


def tail_share(options: BootstrapOptions, n_units: int) -> float:
    """The share of the replicates that lies beyond each end of an interval.

    For an expanded interval it is so small that the interval is as wide as Student's t interval.
    """
    if options.ci_method != "expanded":
        return options.alpha / 2
    from scipy.special import ndtr, stdtrit

    return float(ndtr(math.sqrt(n_units / (n_units - 1)) * stdtrit(n_units - 1, options.alpha / 2)))
