"""A network read as a Markov chain."""

import math
from dataclasses import dataclass

import numpy as np

from pathloom.analyses.arrays import Bools, Floats, Ints, reachable, rownorm
from pathloom.analyses.network.model import Network
from pathloom.errors import InputError, listing


@dataclass(frozen=True, slots=True, eq=False)
class Chain:
    probabilities: Floats
    used: Bools
    """The states on some edge. The others, such as those that only another group has, take no part."""
    obstacle: str | None
    """Why not every state leads to every other, if so."""
    notes: tuple[str, ...]

    @staticmethod
    def of(network: Network) -> "Chain":
        totals = network.weights.sum(axis=1)
        if not totals.any():
            raise InputError("The network has no transitions, so there is no chain to describe.")
        notes = []
        if np.abs(totals[totals > 0] - 1).max() > 1e-5:
            notes.append("The weights are not probabilities, so each row was divided by its sum.")
        used, obstacle = connection(network.weights, network.states)
        return Chain(rownorm(network.weights), used, obstacle, tuple(notes))


def connection(weights: Floats, states: tuple[str, ...]) -> tuple[Bools, str | None]:
    """The states on some edge, and what keeps them from being strongly connected."""
    left, entered = weights.sum(axis=1) > 0, weights.sum(axis=0) > 0
    used, names = left | entered, np.array(states, dtype=object)
    if (used & ~left).any():
        return used, f"Nothing follows {listing(names[used & ~left], most=5)}"
    if (used & ~entered).any():
        return used, f"Nothing leads to {listing(names[used & ~entered], most=5)}"
    parts = len(set(classes(reachable(weights))[used].tolist()))
    return used, f"The states form {parts:,} parts that do not all lead to each other" if parts > 1 else None


def classes(reach: Bools) -> Ints:
    """Each state's strongly connected class, named by its first member."""
    return np.asarray((reach & reach.T).argmax(axis=1))


def stationary_of(probabilities: Floats) -> Floats:
    """The π with πP = π, for an irreducible chain or a stack of them. Periodic chains are fine."""
    size = probabilities.shape[-1]
    system = np.eye(size) - np.swapaxes(probabilities, -1, -2) + 1
    return np.asarray(np.maximum(np.linalg.solve(system, np.ones(size)), 0))


def unit_of(base: float) -> str:
    if math.isclose(base, math.e, rel_tol=1e-3):
        return "nats"
    return "bits" if base == 2 else f"base-{base:g} digits"
