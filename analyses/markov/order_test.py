"""How many past states the next one depends on."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from pathloom.analyses.core.arrays import Floats, Ints, divide
from pathloom.analyses.core.parallel import generator, spread
from pathloom.analyses.core.result import Result
from pathloom.analyses.markov.finding import Memory
from pathloom.analyses.markov.likelihood import ClassicFit, Fit, fit_classic, fit_orders
from pathloom.analyses.markov.options import OrderOptions
from pathloom.analyses.markov.paths import Layer, Paths
from pathloom.analyses.markov.tables import Tables
from pathloom.analyses.markov.within import evidence_within
from pathloom.analyses.network.model import Network
from pathloom.analyses.resampling.engine import ROUNDING, monte_carlo_p
from pathloom.errors import InputError
from pathloom.notes import Note

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing

_BATCH_REPLICATES = 125
_CLOSE_CALL_DRAWS = 20_000
_TEST_COLUMNS = ("g2", "df", "p_permutation", "p_asymptotic", "null_mean", "null_sd", "p_within")
_SKIPPED_ORDER_DIVISOR = 5
"""An order may be needed though the one below is not. It is then tested within sequences only, at
alpha divided by this."""


@dataclass(frozen=True, eq=False, repr=False)
class OrderTest(Result):
    """The test of each Markov order against the one below, with everyone pooled and within actors.

    The arrays run from order 1 to `max_order`, and are NaN where there is no test.
    """

    options: OrderOptions
    """The options that were used, with the seed."""
    g2: Floats
    """The likelihood-ratio statistic G² of the pooled paths."""
    df: Ints
    """The degrees of freedom of G²: 0 where there is no test."""
    p_permutation: Floats
    """The p-value of the pooled test."""
    p_asymptotic: Floats
    """The χ² approximation, which is far too small where paths are sparse. It decides nothing."""
    null_mean: Floats
    """The mean of G² over the permutations."""
    null_sd: Floats
    """The standard deviation of G² over the permutations."""
    p_within: Floats
    """The p-value of the test within actors, for the orders that the pooled test finds."""
    within_scope: tuple[str | None, ...]
    """Where the test within actors rearranged steps: in each sequence, or each actor if those are short."""
    within_order: int
    """The highest order that both tests find. Unlike `optimal_order`, habits do not raise it."""
    fit: Fit
    """The log-likelihood, AIC and BIC of each order, from order 0."""
    classic: ClassicFit
    """The same table as the R package Nestimate scores it."""

    @property
    def optimal_order(self) -> int:
        """The highest order that the pooled paths need, with all those below it."""
        return int(np.cumprod(self.p_permutation < self.options.alpha).sum())

    @property
    def at_least(self) -> bool:
        """Whether the order after `optimal_order` was not tested, so that the pooled order may be higher."""
        return bool(np.isnan(np.append(self.p_permutation, np.nan)[self.optimal_order]))

    @property
    def within_at_least(self) -> bool:
        """Whether the order after `within_order` could not be tested."""
        pooled = np.append(self.p_permutation, np.nan)[self.within_order]
        within = np.append(self.p_within, np.nan)[self.within_order]
        return bool(np.isnan(pooled) or (pooled < self.options.alpha and np.isnan(within)))

    @property
    def memory(self) -> Memory:
        """The two orders found, which `describe()` puts into words."""
        return Memory(self.optimal_order, self.at_least, self.within_order, self.within_at_least)

    def facts(self) -> dict[str, Any]:
        within = {"within_order": self.within_order, "within_at_least": self.within_at_least}
        chosen = {"aic_order": self.fit.aic_order, "bic_order": self.fit.bic_order}
        return {**within, "optimal_order": self.optimal_order, "at_least": self.at_least, **chosen}

    def headline(self) -> str:
        drawn = f"From {self.options.iterations:,} permutations (seed {self.options.seed})."
        return f"{self.memory.describe()}{self.close_call(self.options.max_order)} {drawn}"

    def close_call(self, max_order: int) -> str:
        """A further sentence, if the test within actors of an order up to this one lies near alpha."""
        alpha = self.options.alpha
        for order, p in enumerate(self.p_within[:max_order], 1):
            if alpha / 2 < p < 2 * alpha:
                return f" Whether order {order} is needed is a close call (p = {p:.2g})."
        return ""

    def to_frame(self) -> pd.DataFrame:
        orders = np.arange(1, len(self.g2) + 1)
        tests = pd.DataFrame({"order": orders, **{name: getattr(self, name) for name in _TEST_COLUMNS}})
        tests["within_scope"] = self.within_scope
        tests["needed"] = orders <= self.optimal_order
        return tests.merge(self.fit.to_frame(), how="outer").astype(
            {"df": "Int64", "dof": "Int64", "needed": "boolean"}
        )

    def preview(self) -> pd.DataFrame:
        shown = ["order", "g2", "df", "null_mean", "p_permutation", "p_within", "aic", "bic"]
        return self.to_frame()[shown].astype(float)

    def drawing(self) -> "Drawing":
        from pathloom.analyses.markov.plots import draw_order_test

        return draw_order_test(self.to_frame())


def _shuffle(tables: Sequence[Tables], batch: tuple[int, int, int, int]) -> Floats:
    """G² of a batch of random tables, for the order at `index`."""
    seed, index, first, replicates = batch
    return tables[index].shuffled_g2(replicates, generator(seed, index, first))


def _test_within(
    paths: Paths, layers: Sequence[Layer], p_pooled: Floats, excess: Floats, options: OrderOptions
) -> tuple[Floats, tuple[str | None, ...], int]:
    """The p-value and scope of each order that the pooled test finds, and the highest order that holds."""
    p_within = np.full(options.max_order, np.nan)
    scopes: list[str | None] = [None] * options.max_order
    found = 0
    for index, pooled in enumerate(p_pooled):
        level = options.alpha if found == index else options.alpha / _SKIPPED_ORDER_DIVISOR
        if not pooled < level:
            continue
        if evidence := evidence_within(paths, layers, index + 1, excess[index], across=found == index):
            rng = generator(options.seed, index)
            p_within[index] = evidence.p_value(options.iterations, rng)
            if level / 4 < p_within[index] < 3 * level:  # a close call is not left to the seed
                p_within[index] = evidence.p_value(max(options.iterations, _CLOSE_CALL_DRAWS), rng)
            scopes[index] = evidence.scope
        elif found == index and (paths.actors == paths.actors[0]).all():  # one actor's paths pool no one
            p_within[index] = pooled
            scopes[index] = "actor"
        if p_within[index] < level:
            found = index + 1
    return p_within, tuple(scopes), found


def order_of_paths(paths: Paths, options: OrderOptions) -> OrderTest:
    """Run the pooled test and the test within actors on these paths."""
    replicates = options.iterations
    if (1 + replicates) * options.alpha <= 1:
        raise InputError(
            f"{replicates} permutations can never give a p-value below {options.alpha:g}. "
            f"Set iterations to at least {int(1 / options.alpha)}."
        )
    layers = paths.layers(options.max_order)
    fit = fit_orders(paths, layers)
    classic = fit_classic(paths, layers)
    tables = [Tables.of(layer, shorter) for shorter, layer in pairwise(layers)]

    batches = [
        (options.seed, index, first, min(_BATCH_REPLICATES, replicates - first))
        for index, table in enumerate(tables)
        for first in range(0, replicates, _BATCH_REPLICATES)
        if table.df
    ]
    null = np.full((options.max_order, replicates), np.nan)
    for (_, index, first, size), drawn in zip(
        batches, spread(_shuffle, tables, batches, "Permuting"), strict=True
    ):
        null[index, first : first + size] = drawn

    g2, p = np.full((2, options.max_order), np.nan)
    df = np.zeros(options.max_order, dtype=np.int64)
    for index, table in enumerate(tables):
        g2[index] = table.g2
        df[index] = table.df
        if table.df:
            # G² is a difference of two large sums, so it is their size that sets the rounding.
            hits = null[index] >= table.g2 - ROUNDING * max(table.observed, 1)
            p[index] = monte_carlo_p(hits.sum(), replicates)
    null_mean = null.mean(axis=1)
    # The share of each G² that chance does not explain.
    excess = np.clip(1 - divide(null_mean, g2, empty=1.0), 0.01, 1)
    p_within, within_scope, within_order = _test_within(paths, layers, p, excess, options)
    notes = []
    if not df.all():
        notes.append(
            Note(
                "Order {order} cannot be tested: too few paths of {length} states branch.",
                order=int(df.argmin()) + 1,
                length=int(df.argmin()) + 2,
            )
        )
    return OrderTest(
        options=options,
        g2=g2,
        df=df,
        p_permutation=p,
        p_asymptotic=np.where(df > 0, chdtrc(np.maximum(df, 1), g2), np.nan),
        null_mean=null_mean,
        null_sd=null.std(axis=1, ddof=1),
        p_within=p_within,
        within_scope=within_scope,
        within_order=within_order,
        fit=fit,
        classic=classic,
        notes=tuple(notes),
    )


def run_order_test(network: Network, options: OrderOptions) -> OrderTest:
    """Test each order against the one below: with everyone pooled, and then within actors.

    The pooled test uses G² and permutations of the last state of every path. People's habits alone can make
    it significant, so each order that it finds is tested again against rearrangements of each actor's steps.
    The test reads the network's sequences, whatever its method, and leaves Start and End out.
    """
    return order_of_paths(Paths.of(network), options)
