"""A network of signed associations between variables."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, Self, Unpack

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Bools, Floats
from pathloom.analyses.core.plot_options import PlotKeywords
from pathloom.analyses.core.result import Kinds
from pathloom.analyses.data.surveys import Survey
from pathloom.analyses.network.model import NOT_TRANSITIONS, BaseNetwork
from pathloom.analyses.structure.measures import Measurer
from pathloom.analyses.structure.options import PathOptions
from pathloom.analyses.surveys.glasso import Penalty, ebic_path
from pathloom.analyses.surveys.options import AssociationEstimatorOptions
from pathloom.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from pathloom.analyses.core.drawing import Drawing

_KINDS = {"glasso": "EBICglasso", "cor": "Correlation", "pcor": "Partial correlation"}


def describe_edges(weights: Floats) -> str:
    """A phrase that says how many of these weights are edges, and how many of those are negative."""
    count = np.count_nonzero(weights)
    negative = np.count_nonzero(weights < 0)
    if count < 2:
        return f"one {'negative' if negative else 'positive'} edge" if count else "no edges"
    return f"{count:,} edges, " + (f"{negative:,} of them negative" if negative else "all positive")


@dataclass(frozen=True, eq=False, repr=False)
class AssociationNetwork(BaseNetwork):
    """A network of the signed associations between a survey's variables.

    Its `states` are the variables. `weights` are symmetric, with a zero diagonal.
    """

    signed: ClassVar[bool] = True
    node: ClassVar[str] = "variable"

    options: AssociationEstimatorOptions
    """The options that were used."""
    n: int
    """The number of complete responses."""
    n_cases: int
    """The independent cases that EBIC counts: the actors who gave those responses."""
    correlations: Floats
    """The correlations that the network was estimated from."""
    theta: Floats
    """The estimated inverse of the correlations."""
    predictability: Floats
    """The share of each variable's variance that the others explain."""
    dropped: Mapping[str, str]
    """The columns that are not variables, each with the reason."""
    n_incomplete: int
    """The number of responses that were left out for a missing answer."""
    penalty: Penalty | None
    """The lasso's penalties and its choice among them, or None for the other methods."""
    source: Survey | None
    """The complete responses, unless it is pruned or only their correlations were given."""

    @property
    def variables(self) -> tuple[str, ...]:
        """The names of the variables, in order."""
        return self.states

    @property
    def method(self) -> str:
        """How the weights were estimated, which is "glasso", "pcor" or "cor"."""
        return self.options.method

    @property
    def directed(self) -> bool:
        """Whether an edge has a direction."""
        return False

    @property
    def n_edges(self) -> int:
        """How many edges the network has."""
        return int(np.count_nonzero(self.weights)) // 2

    @property
    def cases(self) -> Survey:
        if self.source is None:
            raise InputError(
                "A pruned network, or one from a matrix, cannot be resampled: it holds no responses."
            )
        return self.source

    @property
    def cells(self) -> Bools:
        return ~np.tri(len(self.states), dtype=bool)

    def with_edges(self, kept: Bools) -> Self:
        return replace(self, weights=np.where(kept, self.weights, 0.0), source=None, notes=())

    @property
    def sequences(self) -> NoReturn:
        """A refusal. Every analysis of transitions starts by asking for this, `estimator` or `counts`."""
        raise InputError(NOT_TRANSITIONS)

    estimator = counts = sequences

    def fitted_measures(self) -> dict[str, Floats]:
        return {"predictability": self.predictability}

    @cached_property
    def _measurer(self) -> Measurer:
        return Measurer(self.weights[None], PathOptions(), directed=False, signed=True)

    @property
    def strength(self) -> Floats:
        """Of each variable: the sum of the sizes of its edges."""
        return np.asarray(self._measurer.strength()[0])

    @property
    def expected_influence(self) -> Floats:
        """Of each variable: the sum of its edges, with their signs."""
        return np.asarray(self._measurer.expected_influence()[0])

    @property
    def closeness(self) -> Floats:
        """Of each variable: how near it is to the others, where strong edges are short."""
        return np.asarray(self._measurer.closeness()[0])

    @property
    def betweenness(self) -> Floats:
        """Of each variable: how many shortest paths between others pass through it."""
        return np.asarray(self._measurer.betweenness()[0])

    @property
    def _penalty(self) -> Penalty:
        if self.penalty is None:
            raise InputError(f"Only the method glasso has a penalty, and this network is {self.method}.")
        return self.penalty

    @property
    def gamma(self) -> float:
        """How much the EBIC favours fewer edges."""
        return self.options.gamma

    @property
    def lambda_path(self) -> Floats:
        """The penalties that were tried."""
        return self._penalty.lambdas

    @property
    def lambda_index(self) -> int:
        """The position of the chosen penalty among them."""
        return self._penalty.index

    @property
    def lambda_(self) -> float:
        """The chosen penalty."""
        return float(self.lambda_path[self.lambda_index])

    @property
    def ebic(self) -> float:
        """The extended Bayesian information criterion. Smaller is better."""
        return self._penalty.ebic

    @property
    def converged(self) -> bool:
        """Whether the fit met its test of convergence."""
        return self.penalty is None or self.penalty.converged

    @cached_property
    def ebic_path(self) -> Floats:
        """EBIC at every penalty. The fit needs only a part of the path, so this is solved on demand."""
        return ebic_path(self.correlations, self.n_cases, self.lambda_path, self.gamma)

    def facts(self) -> dict[str, Any]:
        chosen = (
            {"lambda": self.lambda_, "lambda_index": self.lambda_index, "ebic": self.ebic}
            if self.penalty
            else {}
        )
        return super().facts() | {"n_edges": self.n_edges, "converged": self.converged, **chosen}

    def headline(self) -> str:
        chosen = f" (gamma {self.gamma:g}, lambda {self.lambda_:.3g})" if self.penalty else ""
        edges = describe_edges(self.weights[self.cells])
        return (
            f"{_KINDS[self.method]} network of {len(self.states):,} variables and {edges}, from {self.n:,} "
            f"responses{chosen}."
        )

    def to_frame(self) -> pd.DataFrame:
        return self.edge_frame(correlation=self.correlations)

    def preview(self) -> pd.DataFrame:
        return self.to_frame().sort_values("weight", ascending=False, key=abs, kind="stable")

    def drawing(self, states: pd.DataFrame | None = None, edges: pd.DataFrame | None = None) -> "Drawing":
        from pathloom.analyses.surveys.plots import draw_associations

        states = self.state_frame() if states is None else states
        edges = self.edge_frame() if edges is None else edges
        return draw_associations(states.assign(r_squared=self.predictability), edges)

    def panel_size(self) -> str:
        return f"n = {self.n:,}"

    def plot_kinds(self) -> Kinds:
        return super().plot_kinds() | ({"path": self._path} if self.penalty else {})

    def plot_path(self, **options: Unpack[PlotKeywords]) -> "Figure":
        """EBIC against the penalty."""
        return self._path().plot(**options)

    def _path(self) -> "Drawing":
        from pathloom.analyses.surveys.plots import draw_path

        return draw_path(self.lambda_path, self.ebic_path, self.lambda_index)
