"""The multi-order model: one layer for each length of memory, and the network of the order that fits best."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

import numpy as np
import pandas as pd

from pathloom.analyses.core.plot_options import PlotKeywords
from pathloom.analyses.core.result import Kinds
from pathloom.analyses.core.wording import counted
from pathloom.analyses.markov.finding import POOLING
from pathloom.analyses.markov.graph import PathNetwork, first_numbers, path_tables
from pathloom.analyses.markov.likelihood import ClassicFit, Fit, fit_classic, fit_orders
from pathloom.analyses.markov.options import MogenOptions
from pathloom.analyses.markov.paths import Paths
from pathloom.analyses.network.model import Network
from pathloom.errors import InputError
from pathloom.notes import Note

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_USUAL_MAX_ORDER = 5


@dataclass(frozen=True, eq=False, repr=False)
class MultiOrder(PathNetwork):
    """The fit of each Markov order, and the network whose nodes are all the paths of `order` states."""

    options: MogenOptions
    """The options that were used."""
    fit: Fit
    """The log-likelihood, AIC and BIC of each order."""
    classic: ClassicFit
    """The same table as the R package Nestimate scores it."""
    optimal_order: int
    """The order that the criterion chooses from `fit`, with everyone pooled."""
    order: int
    """The order of the network: the one asked for, or else the optimal one and at least 1."""

    @property
    def lrt_order(self) -> int:
        """The order that likelihood-ratio tests choose from `classic`."""
        return self.classic.lrt_order(self.options.lrt_alpha)

    def headline(self) -> str:
        found = (
            f"{self.options.criterion.upper()} chooses order {self.optimal_order} among 0 to "
            f"{len(self.fit.dof) - 1}, to predict {counted(self.fit.n_events, 'event')} with everyone "
            f"pooled. The network of order {self.order} has {counted(self.n_nodes, 'node')} and "
            f"{counted(self.n_edges, 'edge')}."
        )
        return f"{found} {POOLING}" if self.optimal_order else found

    def preview(self) -> pd.DataFrame:
        return self.fit.to_frame()

    def plot_kinds(self) -> Kinds:
        from pathloom.analyses.markov.plots import draw_criteria

        return super().plot_kinds() | {"criteria": lambda: draw_criteria(self.fit.to_frame())}

    def plot_criteria(self, **options: Unpack[PlotKeywords]) -> "Figure":
        """AIC and BIC against the order."""
        return self.plot("criteria", **options)


def _reachable_order(paths: Paths) -> int:
    """The highest order, up to 5, that can score at least half of the transitions.

    All orders are compared on the events that the highest can score, so a higher one would waste the data.
    """
    scored = np.cumsum(np.bincount(paths.depth)[::-1])[::-1][1 : _USUAL_MAX_ORDER + 1]
    return int((2 * scored >= scored[0]).sum())


def fit_multi_order(network: Network, options: MogenOptions) -> MultiOrder:
    """Fit every order up to `max_order`, choose one, and build its network.

    Start and End take no part in the choice, and are in the network if they are in its parent.
    """
    paths = Paths.of(network)
    layers = paths.layers(options.max_order or max(_reachable_order(paths), options.order or 1))
    fit = fit_orders(paths, layers)
    classic = fit_classic(paths, layers)
    optimal = fit.bic_order if options.criterion == "bic" else fit.aic_order
    order = options.order or max(optimal, 1)
    notes = []
    if 4 * fit.n_events < layers[1].counts.sum():
        notes.append(
            Note(
                "Only {events} late enough in a sequence to compare the orders up to {highest}. A lower "
                "max_order uses more.",
                events=counted(fit.n_events, "event comes", "events come"),
                highest=len(layers) - 1,
            )
        )

    marked = Paths.of(network, markers=True)
    if len(marked) > len(paths) or order >= len(layers):
        layers = marked.layers(order)
    if order >= len(layers):
        raise InputError(
            f"No sequence has {order + 1} states in a row. Set order to {len(layers) - 1} or less."
        )
    top = layers[order]
    first = first_numbers(layers)
    steps = first[order] + np.arange(len(top))
    targets = first[order - 1] + top.suffix
    tables = path_tables(marked, layers[: order + 1], steps, targets, top.probabilities(top.counts))
    return MultiOrder(*tables, options, fit, classic, optimal, order, notes=tuple(notes))
