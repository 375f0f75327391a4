"""How many past states the next one depends on."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from pathloom.analyses.arrays import Floats, Ints
from pathloom.analyses.memory.likelihood import ClassicFit, Fit, fit_classic, fit_orders
from pathloom.analyses.memory.paths import Paths
from pathloom.analyses.memory.tables import Tables
from pathloom.analyses.network.model import Network
from pathloom.analyses.options.memory import OrderOptions
from pathloom.analyses.parallel import generator, spread
from pathloom.analyses.result import Result, verb
from pathloom.analyses.validation.engine import ROUNDING, monte_carlo_p
from pathloom.errors import InputError

if TYPE_CHECKING:
    from pathloom.analyses.plots.drawing import Drawing

_BLOCK_REPLICATES = 125
_TESTED = ("g2", "df", "p_permutation", "p_asymptotic", "null_mean", "null_sd")


@dataclass(frozen=True, eq=False, repr=False)
class OrderTest(Result):
    """Arrays from order 1 to `max_order`, each against the order below, and NaN where there is no test."""

    options: OrderOptions
    g2: Floats
    df: Ints
    p_permutation: Floats
    p_asymptotic: Floats
    """The χ² approximation, which is far too small where paths are sparse. It decides nothing."""
    null_mean: Floats
    null_sd: Floats
    fit: Fit
    classic: ClassicFit

    @property
    def optimal_order(self) -> int:
        """The highest order that is needed, with all those below it."""
        return int(np.cumprod(self.p_permutation < self.options.alpha).sum())

    @property
    def at_least(self) -> bool:
        """Whether the next order was not tested, so that the memory may be longer."""
        return bool(np.isnan(np.append(self.p_permutation, np.nan)[self.optimal_order]))

    def facts(self) -> dict[str, Any]:
        chosen = {"aic_order": self.fit.aic_order, "bic_order": self.fit.bic_order}
        return {"optimal_order": self.optimal_order, "at_least": self.at_least, **chosen}

    def headline(self) -> str:
        return (
            f"{describe_order(self.optimal_order, self.at_least)} "
            f"({self.options.iterations:,} permutations, seed {self.options.seed})."
        )

    def to_frame(self) -> pd.DataFrame:
        orders = np.arange(1, len(self.g2) + 1)
        tests = pd.DataFrame({"order": orders, **{name: getattr(self, name) for name in _TESTED}})
        tests["needed"] = orders <= self.optimal_order
        return tests.merge(self.fit.to_frame(), how="outer").astype(
            {"df": "Int64", "dof": "Int64", "needed": "boolean"}
        )

    def preview(self) -> pd.DataFrame:
        return self.to_frame()[["order", "g2", "df", "null_mean", "p_permutation", "aic", "bic"]].astype(
            float
        )

    def drawing(self) -> "Drawing":
        from pathloom.analyses.plots.memory import draw_order_test

        return draw_order_test(self.to_frame())


def describe_order(order: int, at_least: bool) -> str:
    if not order:
        return (
            "The order cannot be tested: no paths branch"
            if at_least
            else "Order 0: the next state was not found to depend on the current one"
        )
    past = "the current state" if order == 1 else f"the last {order} states"
    if at_least:
        return f"Order at least {order}: the next state depends on {past}, and perhaps on more"
    return f"Order {order}: the next state depends on {past}, and no longer memory was found"


def _shuffle(tables: Sequence[Tables], block: tuple[int, int, int, int]) -> Floats:
    seed, index, first, replicates = block
    return tables[index].shuffled_g2(replicates, generator(seed, index, first))


def order_of_paths(paths: Paths, options: OrderOptions) -> OrderTest:
    replicates = options.iterations
    if (1 + replicates) * options.alpha <= 1:
        raise InputError(
            f"{replicates} permutations can never give a p-value below {options.alpha:g}. "
            f"Set iterations to at least {int(1 / options.alpha)}."
        )
    layers = paths.layers(options.max_order)
    fit, classic = fit_orders(paths, layers), fit_classic(paths, layers)
    tables = [Tables.of(layer, shorter) for shorter, layer in pairwise(layers)]
    del layers

    blocks = [
        (options.seed, index, first, min(_BLOCK_REPLICATES, replicates - first))
        for index, table in enumerate(tables)
        for first in range(0, replicates, _BLOCK_REPLICATES)
        if table.df
    ]
    null = np.full((options.max_order, replicates), np.nan)
    for (_, index, first, size), drawn in zip(
        blocks, spread(_shuffle, tables, blocks, "Permuting"), strict=True
    ):
        null[index, first : first + size] = drawn

    g2, p = np.full((2, options.max_order), np.nan)
    df = np.zeros(options.max_order, dtype=np.int64)
    for index, table in enumerate(tables):
        g2[index], df[index] = table.g2, table.df
        if table.df:
            # G² is a difference of two large sums, so it is their size that sets the rounding.
            hits = null[index] >= table.g2 - ROUNDING * max(table.observed, 1)
            p[index] = monte_carlo_p(hits.sum(), replicates)
    notes = []
    if not df.all():
        notes.append(
            f"Order {df.argmin() + 1} cannot be tested: too few paths of {df.argmin() + 2} states branch."
        )
    return OrderTest(
        options=options,
        g2=g2,
        df=df,
        p_permutation=p,
        p_asymptotic=np.where(df > 0, chdtrc(np.maximum(df, 1), g2), np.nan),
        null_mean=null.mean(axis=1),
        null_sd=null.std(axis=1, ddof=1),
        fit=fit,
        classic=classic,
        notes=tuple(notes),
    )


def run_order_test(network: Network, options: OrderOptions) -> OrderTest:
    """Test each order against the one below, by G² and permutations of the last state of every path.

    The test reads the network's sequences, whatever its method, and leaves Start and End out.
    """
    return order_of_paths(Paths.of(network), options)


markov_order_test = verb("markov_order_test", run_order_test, OrderOptions)
