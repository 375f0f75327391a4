"""Sets of states that lead to each other more than to the rest."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Floats, Ints, number_by_first_member
from pathloom.analyses.core.naming import short_name
from pathloom.analyses.core.parallel import generator
from pathloom.analyses.core.result import ROWS_SHOWN, Result
from pathloom.analyses.core.wording import counted
from pathloom.analyses.network.model import BaseNetwork
from pathloom.analyses.structure import partitions
from pathloom.analyses.structure.options import CommunityOptions
from pathloom.errors import InputError, listing
from pathloom.notes import Note, Plain

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing

OPTIMAL_BY_DEFAULT = 14
OPTIMAL_AT_MOST = 17
WEAK_MODULARITY = 0.3


@dataclass(frozen=True, eq=False, repr=False)
class Communities(Result):
    """A partition of a network's states into communities, and how clearly it sets them apart."""

    network: BaseNetwork
    """The network that was analysed."""
    method: str
    """The algorithm that found the partition."""
    membership: Ints
    """Each state's community, numbered from 1 in the order of the states."""
    modularity: float
    """The share of the weight within communities, less the share expected by chance. Direction is ignored."""
    modularity_directed: float
    """The modularity of the same partition on the directed weights."""
    modularity_without_loops: float
    """The modularity without self-loops, which raise it for any partition. Below 0.3 it is weak."""

    def headline(self) -> str:
        count = int(self.membership.max())
        return describe_communities(count, self.method, self.modularity, self.modularity_without_loops)

    def to_frame(self) -> pd.DataFrame:
        return self.network.state_frame(community=self.membership)

    def preview(self) -> pd.DataFrame:
        return self.to_frame().groupby("community")["state"].agg(", ".join).reset_index(name="states")

    def summary(self) -> str:
        """A line for each community, since a table would cut its list of states short."""
        names = self.to_frame()["state"].map(short_name)
        listed = names.groupby(self.membership).agg(lambda states: listing(states, most=30))
        lines = [f"{number}: {states}" for number, states in listed.head(ROWS_SHOWN).items()]
        if len(listed) > ROWS_SHOWN:
            lines.append(f"… and {len(listed) - ROWS_SHOWN:,} more")
        return "\n".join([self.headline(), *lines, *(f"Note: {note}" for note in self.notes)])

    def drawing(self) -> "Drawing":
        return self.network.drawing(states=self.to_frame())


def describe_communities(count: int, method: str, quality: float, without_loops: float | None) -> str:
    text = f"{counted(count, 'community', 'communities')} ({method}), with modularity {quality:z.3f}"
    if without_loops is not None and round(without_loops, 3) != round(quality, 3):
        text += f", or {without_loops:z.3f} without self-loops"
    if (quality if without_loops is None else without_loops) < WEAK_MODULARITY:
        return f"{text}. That is weak: they are not clearly set apart."
    return f"{text}."


def modularity_matrix(matrix: Floats, resolution: float) -> Floats:
    """Each cell's share of the weight, less the share that chance would give it."""
    shares = matrix / matrix.sum()
    return np.asarray(shares - resolution * np.outer(shares.sum(axis=1), shares.sum(axis=0)))


def modularity(matrix: Floats, membership: Ints, resolution: float = 1.0) -> float:
    return float(modularity_matrix(matrix, resolution)[membership[:, None] == membership].sum())


def nonnegative_weights(network: BaseNetwork, negative: str) -> Floats:
    """The weights for modularity: a negative weight counts by its size, or as zero."""
    return np.abs(network.weights) if negative == "absolute" else network.weights.clip(0)


def find_communities(network: BaseNetwork, options: CommunityOptions) -> Communities:
    """Partition the states by modularity, on the weights added to their transpose."""
    weights = nonnegative_weights(network, options.negative)
    if not weights.any():
        kind = "positive edges" if network.weights.any() else "edges"
        raise InputError(f"The network has no {kind}, so it has no communities.")
    both = weights + weights.T
    gain = modularity_matrix(both, options.resolution)
    size = len(network.states)
    method = options.method
    if method == "auto":
        method = "optimal" if size <= OPTIMAL_BY_DEFAULT else "fast_greedy"
    if method == "optimal" and size > OPTIMAL_AT_MOST:
        raise InputError(
            f"The method optimal takes at most {OPTIMAL_AT_MOST} states, not {size:,}. Use leiden or "
            "fast_greedy."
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
    """The result for a given partition, with its modularities."""
    membership = number_by_first_member(labels) + 1
    weights = nonnegative_weights(network, negative)
    undirected = modularity(weights + weights.T, membership, resolution)
    directed = modularity(weights, membership, resolution)
    between = (weights + weights.T) * ~np.eye(len(weights), dtype=bool)
    without_loops = modularity(between, membership, resolution) if between.any() else 0.0
    notes = []
    if count := np.count_nonzero(network.weights[network.edges()] < 0):
        how = f"{counted(count, 'negative edge is', 'negative edges are')} left out"
        if negative == "absolute":
            edges = counted(count, "negative edge counts by its", "negative edges count by their")
            how = f"{edges} size, as a reversed item belongs with its scale"
        other = Plain("ignore" if negative == "absolute" else "absolute")
        notes.append(
            Note("The {how}. For the other way, set negative to {other}.", how=Plain(how), other=other)
        )
    return Communities(network, method, membership, undirected, directed, without_loops, notes=tuple(notes))
