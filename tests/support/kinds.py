"""Logs whose actors are of planted kinds."""

import numpy as np
import pandas as pd

import pathloom
from pathloom.analyses.simulation import walk


def log_of_kinds(kinds=3, *, actors=90, sessions=1, length=30, uneven=False, states=5, pull=0.6, seed=1):
    """Actor i is of kind i % kinds, which with the chance `pull` steps so many states ahead, plus one."""
    rng = np.random.default_rng(seed)
    favoured = np.array([np.roll(np.eye(states), kind + 1, axis=1) for kind in range(kinds)])
    actor = np.repeat(np.arange(actors), sessions)
    lengths = rng.geometric(1 / length, len(actor)) if uneven else np.full(len(actor), length)
    first = rng.integers(states, size=len(actor))
    codes = walk(pull * favoured + (1 - pull) / states, actor % kinds, first, lengths, rng)
    session = np.repeat(np.arange(len(actor)), lengths)
    return pd.DataFrame(
        {
            "actor": actor[session],
            "session": session,
            "action": np.array(list("ABCDEFGHIJKL"))[codes],
            "kind": np.char.mod("k%d", actor[session] % kinds),
            "score": (rng.normal(size=actors) + np.arange(actors) % kinds).round(3)[actor[session]],
        }
    )


def network_of_log(log, **options):
    return pathloom.build_network(log, actor="actor", session="session", action="action", **options)


def network_of_kinds(*kinds, **shape):
    return network_of_log(log_of_kinds(*kinds, **shape))
