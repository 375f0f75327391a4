"""The fitted block model of contacts, with its tables and plots."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from pathloom.analyses.contacts.adjacency import Adjacency, ordered_adjacency
from pathloom.analyses.contacts.dyads import Dyads
from pathloom.analyses.contacts.options import SearchOptions
from pathloom.analyses.core.arrays import Bools, Floats, Ints, divide
from pathloom.analyses.core.plot_options import PlotKeywords
from pathloom.analyses.core.result import Kinds, Result
from pathloom.analyses.core.wording import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from pathloom.analyses.core.drawing import Drawing


@dataclass(frozen=True, eq=False, repr=False)
class BlockModel(Result):
    """A fitted exponential stochastic block model of contacts.

    Blocks are numbered from 1 by falling size. The rates are blocks × blocks, with the sender's in the row.
    """

    options: SearchOptions
    """The options that were used, with the seed."""
    actors: tuple[str, ...]
    """The actors' ids, in the order of the rows."""
    dyads: Dyads
    """Each pair's numbers and lengths of contacts and of times apart."""
    time_unit: str
    """The unit of the lengths. Rates are per this unit."""
    tau: Floats
    """Each actor's probability of each block."""
    labels: Ints
    """Each actor's most probable block."""
    lambda_: Floats
    """The share of actors in each block."""
    mu: Floats
    """The rate at which a contact ends."""
    nu: Floats
    """The rate at which a pair that is apart meets."""
    mu_estimated: Bools
    """False where no contact ended between the members of two blocks, so `mu` is a placeholder."""
    nu_estimated: Bools
    """False where no time apart ended between the members of two blocks, so `nu` is a placeholder."""
    elbo_trace: Floats
    """The lower bound on the log-likelihood (ELBO) after each iteration."""
    converged: bool
    """Whether the fit met its test of convergence."""
    start: str
    """The kind of start that led to this fit, such as spectral."""
    icl_by_k: Mapping[int, float]
    """The integrated classification likelihood (ICL) at each number of blocks. Higher is better."""
    adjusted_icl_by_k: Mapping[int, float]
    """ICL with the contacts' likelihood divided by the `dispersion`. It chooses the number of blocks."""
    dispersion: float
    """How many times more the pairs' numbers of meetings vary than their blocks allow."""
    elbo_by_k: Mapping[int, float]
    """The final ELBO at each number of blocks."""
    selected: bool
    """Whether ICL chose the number of blocks."""

    @property
    def k(self) -> int:
        """The number of blocks."""
        return len(self.lambda_)

    @property
    def elbo(self) -> float:
        """The evidence lower bound that the fit reached."""
        return self.elbo_by_k[self.k]

    @property
    def icl(self) -> float:
        """The integrated classification likelihood (ICL) of this fit. Higher is better."""
        return self.icl_by_k[self.k]

    @property
    def n_iter(self) -> int:
        """How many iterations the fit took."""
        return len(self.elbo_trace)

    @property
    def at_boundary(self) -> bool:
        """Whether ICL chose the most blocks that were tried, so that more might have scored higher."""
        return self.selected and self.k == max(self.icl_by_k)

    @property
    def probability(self) -> Floats:
        """Of each actor: the probability of their likeliest block."""
        return np.asarray(self.tau.max(axis=1))

    @property
    def sizes(self) -> Ints:
        """How many actors each block has."""
        return np.bincount(self.labels - 1, minlength=self.k)

    @property
    def n_occupied(self) -> int:
        """How many blocks have an actor."""
        return int(np.count_nonzero(self.sizes))

    def headline(self) -> str:
        how = describe_choice(self.selected, self.at_boundary, max(self.icl_by_k))
        return (
            f"{len(self.actors):,} actors in {counted(self.k, 'block')} ({how}), with "
            f"ELBO {self.elbo:,.1f} and ICL {self.icl:,.1f} (seed {self.options.seed}). "
            f"Times are in {self.time_unit}."
        )

    def facts(self) -> dict[str, Any]:
        derived = ("k", "n_occupied", "elbo", "icl", "n_iter", "at_boundary")
        return super().facts() | {name: getattr(self, name) for name in derived}

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"actor": self.actors, "block": self.labels, "probability": self.probability})

    def block_frame(self) -> pd.DataFrame:
        certainty = divide(np.bincount(self.labels - 1, self.probability, self.k), self.sizes, empty=np.nan)
        blocks = np.arange(1, self.k + 1)
        return pd.DataFrame(
            {"block": blocks, "actors": self.sizes, "share": self.lambda_, "mean_probability": certainty}
        )

    def rate_frame(self) -> pd.DataFrame:
        """A row for each pair of blocks; if undirected, those with source ≤ target. NaN is not estimated."""
        cells = np.nonzero(np.tri(self.k, dtype=bool).T | self.options.directed)
        mu = np.where(self.mu_estimated, self.mu, np.nan)[cells]
        nu = np.where(self.nu_estimated, self.nu, np.nan)[cells]
        rates = {"mu": mu, "nu": nu, "mean_on": 1 / mu, "mean_off": 1 / nu, "share_on": nu / (mu + nu)}
        blocks = {"source": cells[0] + 1, "target": cells[1] + 1}
        return pd.DataFrame({**blocks, **rates, "actors": self._rate_actors()[cells]})

    def _rate_actors(self) -> Ints:
        """How many actors have a contact from one block to the other."""
        (source, target) = self.dyads.met()
        k = self.k
        source_block = self.labels[source] - 1
        target_block = self.labels[target] - 1
        sends, receives = np.zeros((2, len(self.actors), k), dtype=bool)
        sends[source, target_block] = receives[target, source_block] = True
        if not self.options.directed:
            sends = receives = sends | receives
        sending, receiving, either = (
            np.array([marks[self.labels == block + 1].sum(axis=0) for block in range(k)])
            for marks in (sends, receives, sends | receives)
        )
        return np.where(np.eye(k, dtype=bool), either, sending + receiving.T)

    def curve_frame(self) -> pd.DataFrame:
        """The best fit at each number of blocks that was tried."""
        curves = {"icl": self.icl_by_k, "adjusted_icl": self.adjusted_icl_by_k, "elbo": self.elbo_by_k}
        return pd.DataFrame(curves).rename_axis("k").reset_index()

    def adjacency(self, least: int = 1, most_bins: int = 400) -> Adjacency:
        """Who met whom, ordered by block, in bins of at least so many actors."""
        return ordered_adjacency(self.dyads, self.labels, least, most_bins)

    def preview(self) -> pd.DataFrame:
        within = self.rate_frame().query("source == target")
        means = {f"{name}_within": within[name].to_numpy() for name in ("mean_on", "mean_off")}
        return self.block_frame().assign(**means)

    def plot_kinds(self) -> Kinds:
        from pathloom.analyses.contacts.plots import draw_adjacency, draw_icl, draw_model, draw_rates

        parts: Kinds = {
            "rates": lambda: draw_rates(self.rate_frame(), self.time_unit, directed=self.options.directed),
            "adjacency": lambda: draw_adjacency(self.adjacency()),
            "icl": lambda: draw_icl(self.curve_frame(), self.k),
        }

        def whole() -> "Drawing":
            curve = parts["icl"]() if len(self.icl_by_k) > 1 else None
            return draw_model(parts["rates"](), parts["adjacency"](), curve)

        return {"model": whole, **parts}

    def plot_rates(self, **options: Unpack[PlotKeywords]) -> "Figure":
        """The mean lengths of contact and of time apart, for each pair of blocks."""
        return self.plot("rates", **options)

    def plot_icl(self, **options: Unpack[PlotKeywords]) -> "Figure":
        """ICL against the number of blocks."""
        return self.plot("icl", **options)

    def plot_adjacency(self, **options: Unpack[PlotKeywords]) -> "Figure":
        """Who met whom, with the actors ordered by block."""
        return self.plot("adjacency", **options)


def describe_choice(selected: bool, at_boundary: bool, most: int) -> str:
    """How the number of blocks came about."""
    if at_boundary:
        return "the most that were tried, so there may be more"
    return f"chosen by ICL from 1 to {most}" if selected else "set beforehand"
