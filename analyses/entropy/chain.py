"""A network read as a Markov chain."""

import math
from dataclasses import dataclass

import numpy as np

from pathloom.analyses.core.arrays import Bools, Floats, Ints, reachable, rownorm
from pathloom.analyses.network.model import Network, of_transitions
from pathloom.errors import InputError
from pathloom.notes import Note

MEASURES = ("entropy_rate", "stationary_entropy", "redundancy")
_NO_STEPS = {
    "co_occurrence": "which states occur together, in any order",
    "attention": "all that follows a state, and not only the next step",
}


@dataclass(frozen=True, slots=True, eq=False)
class Chain:
    """A network's transition probabilities, and whether its states are all connected."""

    probabilities: Floats
    used: Bools
    """The states on some edge. The others, such as those that only another group has, take no part."""
    obstacle: str | None
    """Why not every state leads to every other, if so."""
    notes: tuple[str, ...]

    @staticmethod
    def of(network: Network) -> "Chain":
        _require_steps(of_transitions(network))
        totals = network.weights.sum(axis=1)
        if not totals.any():
            raise InputError("The network has no transitions, so there is no chain to describe.")
        notes: list[str] = []
        if (network.estimator.options.window or 1) > 1:
            notes.append(Note("The network has windows, so a step leads from one window to the next."))
        if np.abs(totals[totals > 0] - 1).max() > 1e-5:
            notes.append(Note("The weights are not probabilities, so each row was divided by its sum."))
        used, obstacle = connection(network.weights, network.states)
        return Chain(rownorm(network.weights), used, obstacle, tuple(notes))


def _require_steps(network: Network) -> None:
    """Entropy and passage times describe a walk, so a row's weights must be in proportion to its steps."""
    options = network.estimator.options
    if options.method in _NO_STEPS:
        raise InputError(
            f"Entropy and passage times need the chance of each next step, and the method {options.method} "
            f"weighs {_NO_STEPS[options.method]}. Build the network with the method relative."
        )
    for scaling in options.scaling:
        if scaling in ("rank", "minmax", "betweenness"):
            raise InputError(
                f"Entropy and passage times need the chance of each next step, which the scaling {scaling} "
                "distorts. Build the network without it."
            )


def connection(weights: Floats, states: tuple[str, ...]) -> tuple[Bools, str | None]:
    """The states on some edge, and what keeps them from being strongly connected."""
    left = weights.sum(axis=1) > 0
    entered = weights.sum(axis=0) > 0
    used = left | entered
    names = np.array(states, dtype=object)
    if (used & ~left).any():
        return used, Note("Nothing follows {states:5}", states=list(names[used & ~left]))
    if (used & ~entered).any():
        return used, Note("Nothing leads to {states:5}", states=list(names[used & ~entered]))
    parts = len(set(classes(reachable(weights))[used].tolist()))
    if parts > 1:
        return used, Note("The states form {parts:,} parts that do not all lead to each other", parts=parts)
    return used, None


def classes(reach: Bools) -> Ints:
    """Each state's strongly connected class, named by its first member."""
    return np.asarray((reach & reach.T).argmax(axis=1))


def stationary_of(probabilities: Floats) -> Floats:
    """The π with πP = π, for an irreducible chain or a stack of them. Periodic chains are fine."""
    size = probabilities.shape[-1]
    system = np.eye(size) - np.swapaxes(probabilities, -1, -2) + 1
    return np.asarray(np.maximum(np.linalg.solve(system, np.ones(size)), 0))


def unit_of(base: float) -> str:
    """The name of the unit of entropy in this base, such as bits."""
    if math.isclose(base, math.e, rel_tol=1e-3):
        return "nats"
    return "bits" if base == 2 else f"base-{base:g} digits"
