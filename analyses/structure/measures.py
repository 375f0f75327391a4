"""The formulas of the centralities, for a stack of weight matrices at once."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from pathloom.analyses.core.arrays import PATH_TOLERANCE, Floats, divide, reachable, rownorm
from pathloom.analyses.structure.options import PathOptions

DAMPING = 0.85
_RSP_BETA = 0.01
SIGNED_FROM_WEIGHTS = ("strength", "expected_influence", "closeness", "betweenness")


class Measurer:
    """The centralities of a stack of weight matrices, which share their shortest paths between measures.

    Each measure is a method that returns replicates × states, with NaN where it is undefined.
    """

    def __init__(
        self, weights: Floats, options: PathOptions, *, directed: bool, signed: bool = False
    ) -> None:
        """If `signed`, every measure but expected influence reads the sizes of the weights."""
        self.size = weights.shape[-1]
        self.off_diagonal = ~np.eye(self.size, dtype=bool)
        self.with_signs = weights if options.loops else weights * self.off_diagonal
        self.weights = np.abs(self.with_signs) if signed else self.with_signs
        self.unfitted = np.isnan(weights.sum(axis=(1, 2)))[:, None] if signed else None
        self.options = options
        self.directed = directed

    def measure(self, names: Sequence[str]) -> dict[str, Floats]:
        found = {name: getattr(self, name)() for name in names}
        if self.unfitted is None:
            return found
        return {name: np.where(self.unfitted, np.nan, scores) for name, scores in found.items()}

    @cached_property
    def lengths(self) -> Floats:
        edge = (self.weights > 0) & self.off_diagonal
        with np.errstate(divide="ignore", over="ignore"):
            return np.where(edge, 1 / self.weights if self.options.invert else self.weights, np.inf)

    @cached_property
    def distances(self) -> Floats:
        return _distances(self.lengths)

    def in_strength(self) -> Floats:
        return np.asarray(np.einsum("bij->bj", self.weights))

    def out_strength(self) -> Floats:
        return np.asarray(np.einsum("bij->bi", self.weights))

    def strength(self) -> Floats:
        return self.out_strength()

    def expected_influence(self) -> Floats:
        return np.asarray(np.einsum("bij->bi", self.with_signs))

    def closeness_in(self) -> Floats:
        return closeness(self.distances.mT, self.options)

    def closeness_out(self) -> Floats:
        return closeness(self.distances, self.options)

    def closeness(self) -> Floats:
        return closeness(_distances(np.minimum(self.lengths, self.lengths.mT)), self.options)

    def betweenness(self) -> Floats:
        from pathloom.analyses.core import shortest_paths  # numba takes half a second to import

        no_edges = np.zeros((0, 0, 0))
        scores: Floats = shortest_paths.betweenness(self.lengths, self.distances, PATH_TOLERANCE, no_edges)
        return scores if self.directed else scores / 2

    def edge_betweenness(self) -> Floats:
        """Replicates × states × states."""
        from pathloom.analyses.core import shortest_paths

        return shortest_paths.edge_betweenness(self.lengths, PATH_TOLERANCE, directed=self.directed)

    def betweenness_rsp(self) -> Floats:
        """Simple randomised-shortest-path betweenness (Kivimäki et al., 2016), rounded and starting at 1.

        With Z the expected visits of the damped walk, a walk from s to t leaves i on average
        (Z[s, i] / Z[s, t] - Z[t, i] / Z[t, t]) · Z[i, t] times. That is summed over the pairs with a path.
        """
        walk = rownorm(self.weights) * np.exp(divide(-_RSP_BETA, self.weights, empty=0.0))
        system = np.eye(self.size) - walk
        defined = np.linalg.slogdet(system).sign > 0
        if self.options.unreachable == "ignore":
            defined &= (self.weights.sum(axis=2) > 0).all(axis=1)
        system[~defined] = np.eye(self.size)
        visits = np.linalg.inv(system)
        if (visits < 1e-9).any():  # rounding must not turn "never" into a tiny number, whose inverse is huge
            visits *= reachable(self.weights)
        inverse = divide(1.0, visits, empty=0.0)
        sources = np.count_nonzero(visits, axis=1)  # of each target, itself included
        inverse[:, ~self.off_diagonal] *= 1 - sources
        scores = np.rint(np.einsum("bij,bji->bi", visits @ inverse.mT, visits))
        return np.where(defined[:, None], scores - scores.min(axis=1, keepdims=True) + 1, np.nan)

    def diffusion(self) -> Floats:
        reached = np.zeros((*self.weights.shape[:2], 1))
        with np.errstate(over="ignore", invalid="ignore"):
            for _ in range(self.size):
                reached = self.weights @ (1 + reached)
        return np.where(np.isfinite(reached).all(axis=1), reached[..., 0], np.nan)

    def clustering(self) -> Floats:
        """Zhang and Horvath's weighted clustering coefficient."""
        both = (self.weights + self.weights.mT) * self.off_diagonal
        triangles = np.einsum("bij,bij->bi", both @ both, both)
        # Twice the sum over pairs of edges, formed without the subtraction that would lose a light edge.
        pairs = 2 * np.einsum("bij,bij->bi", both[..., 1:], np.cumsum(both, axis=2)[..., :-1])
        return divide(triangles, pairs, empty=np.nan)

    def pagerank(self) -> Floats:
        system = np.eye(self.size) - DAMPING * rownorm(self.weights).mT
        return rownorm(np.linalg.solve(system, np.ones(self.size)))


def _distances(lengths: Floats) -> Floats:
    from pathloom.analyses.core import shortest_paths

    return np.asarray(shortest_paths.distances(np.ascontiguousarray(lengths)))


def closeness(distances: Floats, options: PathOptions) -> Floats:
    """One over the summed distance from each row's state to the others.

    Where it reaches only some, that is multiplied by the square of their share, which is Wasserman and
    Faust's closeness on the same scale. States on no edge, such as those of another group, are not counted.
    """
    reached = np.isfinite(distances)
    plain = divide(1.0, np.where(reached, distances, 0).sum(axis=-1), empty=np.nan)
    if options.unreachable == "ignore" or reached.all():
        return plain
    n_reached = reached.sum(axis=-1) - 1
    linked = (n_reached > 0) | (reached.sum(axis=-2) > 1)
    n_others = linked.sum(axis=-1, keepdims=True) - 1
    return plain * divide(n_reached, n_others, empty=0.0) ** 2


def has_equal_paths(lengths: Floats, distances: Floats) -> bool:
    """Whether any two states are joined by more than one shortest path."""
    slack = 1 + PATH_TOLERANCE
    tails, heads = np.nonzero(np.isfinite(lengths) & (lengths <= distances * slack))
    for far in distances:
        on_path = np.isfinite(far[tails]) & (far[tails] + lengths[tails, heads] <= far[heads] * slack)
        if on_path.sum() >= np.isfinite(far).sum():  # a tree has one edge fewer than states
            return True
    return False
