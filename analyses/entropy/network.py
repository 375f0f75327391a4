"""The entropy rate, taken apart edge by edge."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, get_args

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Floats, divide
from pathloom.analyses.core.result import Result
from pathloom.analyses.entropy.chain import unit_of
from pathloom.analyses.entropy.options import EntropyNetworkOptions, Scaling
from pathloom.analyses.entropy.rate import Entropy, measure_entropy
from pathloom.analyses.network.model import Network, cell_frame

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing

SCALINGS: tuple[str, ...] = get_args(Scaling)


@dataclass(frozen=True, eq=False, repr=False)
class EntropyNetwork(Result):
    """The entropy of a network, edge by edge.

    Matrices are states × states, with the source in the row. A cell without an edge is 0, and an undefined
    matrix is NaN. `to_frame()` has a row for each edge.
    """

    entropy: Entropy
    """The entropy of the whole network and of its states."""
    scaling: str
    """The name of the matrix that `weights` and the plot use."""
    contribution: Floats
    """What each edge adds to the entropy rate, which is their sum."""
    share: Floats
    """The contribution as a percentage."""
    surprisal: Floats
    """Minus the logarithm of each step's probability: the rarer the step, the higher."""
    surprisal_chance: Floats
    """The surprisal over that of equally likely states. Above 1, a step is rarer than by chance."""
    production: Floats
    """Each edge's entropy production, which is positive where more flows this way than back."""
    n_oneway_pairs: int
    """Edges with no way back. Their true production is infinite, and they are counted as 0."""

    @property
    def states(self) -> tuple[str, ...]:
        """The states, in the order of the rows and columns."""
        return self.entropy.states

    @property
    def weights(self) -> Floats:
        """The matrix that `scaling` chose, with the source in the row."""
        return np.asarray(getattr(self, self.scaling))

    @property
    def production_rate(self) -> float | None:
        """The summed entropy production: 0 if the process looks the same backwards. None if undefined."""
        return None if np.isnan(self.production).any() else max(float(self.production.sum()), 0.0)

    def facts(self) -> dict[str, Any]:
        return {"production_rate": self.production_rate, "n_oneway_pairs": self.n_oneway_pairs}

    def headline(self) -> str:
        if self.production_rate is None:
            return self.entropy.headline()
        bound = "at least " if self.n_oneway_pairs else ""
        return (
            f"{self.entropy.headline()} The entropy production is {bound}{self.production_rate:.3f} "
            f"{unit_of(self.entropy.base)} a step."
        )

    def to_frame(self) -> pd.DataFrame:
        probabilities = self.entropy.probabilities
        rows, columns = np.nonzero(probabilities)
        scaled = {name: getattr(self, name) for name in SCALINGS}
        return cell_frame(self.states, (rows, columns), probability=probabilities, **scaled)

    def preview(self) -> pd.DataFrame:
        return self.to_frame().sort_values(self.scaling, ascending=False, kind="stable")

    def plotted_network(self) -> Network:
        return self.entropy.network

    def drawing(self) -> "Drawing":
        from pathloom.analyses.entropy.plots import draw_entropy_network

        return draw_entropy_network(self.entropy.to_frame(), self.to_frame(), self.scaling)


def split_entropy(network: Network, options: EntropyNetworkOptions) -> EntropyNetwork:
    """What each edge adds to the entropy rate, how surprising it is, and how far it is from reversible."""
    entropy = measure_entropy(network, options)
    nats = np.log(options.base)
    edge = entropy.probabilities > 0
    flow = entropy.stationary[:, None] * entropy.probabilities
    surprisal = np.log(divide(1.0, entropy.probabilities, empty=1.0)) / nats
    production = flow * np.log(divide(np.where(flow > 0, flow, flow.T), flow.T, empty=1.0)) / nats
    return EntropyNetwork(
        entropy=entropy,
        scaling=options.scaling,
        contribution=flow * surprisal,
        share=divide(100 * flow * surprisal, entropy.entropy_rate, empty=np.nan),
        surprisal=surprisal,
        surprisal_chance=surprisal * entropy.per_max,
        production=production if entropy.weighting == "stationary" else np.full_like(flow, np.nan),
        n_oneway_pairs=int((edge & ~edge.T).sum()),
        notes=entropy.notes,
    )
