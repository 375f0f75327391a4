"""Sets of states that lead to each other more than to the rest."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pathloom.analyses.arrays import Floats, Ints, number_by_first_member
from pathloom.analyses.network.model import BaseNetwork
from pathloom.analyses.options.structure import CommunityOptions
from pathloom.analyses.parallel import generator
from pathloom.analyses.result import Result, verb
from pathloom.analyses.structure import partitions
from pathloom.analyses.wording import counted
from pathloom.errors import InputError

if TYPE_CHECKING:
    from pathloom.analyses.plots.drawing import Drawing

OPTIMAL_BY_DEFAULT = 14
OPTIMAL_AT_MOST = 17
WEAK_MODULARITY = 0.3


@dataclass(frozen=True, eq=False, repr=False)
class Communities(Result):
    network: BaseNetwork
    method: str
    membership: Ints
    """Each state's community, numbered from 1 in the order of the states."""
    modularity: float
    modularity_directed: float

    def headline(self) -> str:
        return describe_communities(int(self.membership.max()), self.method, self.modularity)

    def to_frame(self) -> pd.DataFrame:
        return self.network.state_frame(community=self.membership)

    def preview(self) -> pd.DataFrame:
        return self.to_frame().groupby("community")["state"].agg(", ".join).reset_index(name="states")

    def drawing(self) -> "Drawing":
        return self.network.drawing(states=self.to_frame())


def describe_communities(count: int, method: str, quality: float) -> str:
    weak = " That is weak: the states do not fall into clear sets." if quality < WEAK_MODULARITY else ""
    return f"{counted(count, 'community', 'communities')} ({method}), with modularity {quality:z.3f}.{weak}"


def modularity_matrix(matrix: Floats, resolution: float) -> Floats:
    shares = matrix / matrix.sum()
    return np.asarray(shares - resolution * np.outer(shares.sum(axis=1), shares.sum(axis=0)))


def modularity(matrix: Floats, membership: Ints, resolution: float = 1.0) -> float:
    return float(modularity_matrix(matrix, resolution)[membership[:, None] == membership].sum())


def tying_weights(network: BaseNetwork, negative: str) -> Floats:
    """Modularity needs weights that are not negative."""
    return np.abs(network.weights) if negative == "absolute" else network.weights.clip(0)


def find_communities(network: BaseNetwork, options: CommunityOptions) -> Communities:
    """Partition the states by modularity, on the weights added to their transpose."""
    ties = tying_weights(network, options.negative)
    if not ties.any():
        kind = "positive edges" if network.weights.any() else "edges"
        raise InputError(f"The network has no {kind}, so it has no communities.")
    both = ties + ties.T
    gain, size = modularity_matrix(both, options.resolution), len(network.states)
    method = options.method
    if method == "auto":
        method = "optimal" if size <= OPTIMAL_BY_DEFAULT else "fast_greedy"
    if method == "optimal" and size > OPTIMAL_AT_MOST:
        raise InputError(
            f"optimal is for at most {OPTIMAL_AT_MOST} states, not {size:,}. Use leiden or fast_greedy."
        )
    if method == "optimal":
        labels = partitions.optimal(gain)
    elif method == "fast_greedy":
        labels = partitions.fast_greedy(gain, both > 0)
    else:
        labels = partitions.louvain(gain, generator(options.seed), refine=method == "leiden")
    return score_partition(network, labels, method, options.resolution, options.negative)


def score_partition(
    network: BaseNetwork, labels: Ints, method: str, resolution: float, negative: str = "absolute"
) -> Communities:
    membership, weights = number_by_first_member(labels) + 1, tying_weights(network, negative)
    both, directed = (modularity(matrix, membership, resolution) for matrix in (weights + weights.T, weights))
    notes = []
    if count := np.count_nonzero(network.weights[network.edges()] < 0):
        how = f"{counted(count, 'negative edge is', 'negative edges are')} left out"
        if negative == "absolute":
            edges = counted(count, "negative edge counts by its", "negative edges count by their")
            how = f"{edges} size, as a reversed item belongs with its scale"
        other = "ignore" if negative == "absolute" else "absolute"
        notes.append(f"The {how}. For the other way, set negative to {other}.")
    return Communities(network, method, membership, both, directed, notes=tuple(notes))


communities = verb("communities", find_communities, CommunityOptions)
