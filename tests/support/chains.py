"""Networks of simulated chains, whose order and entropy are known."""

import numpy as np
import pandas as pd

import pathloom


def walks(tables, length, rng):
    """A walk for each of the `tables`, whose rows give the next state after every path of one length."""
    count, contexts, size = tables.shape
    context, steps = rng.integers(contexts, size=count), []
    for _ in range(length):
        cumulative = tables[np.arange(count), context].cumsum(axis=1)[:, :-1]
        steps.append((cumulative < rng.random((count, 1))).sum(axis=1))
        context = (context * size + steps[-1]) % contexts
    return pd.DataFrame(
        {
            "actor": np.repeat(np.arange(count), length),
            "action": np.array(list("ABCDEFGHI"))[np.transpose(steps).ravel()],
        }
    )


def planted(order, *, seed, size=3, actors=200, length=30, **options):
    """The network of actors who all follow one random chain of this order."""
    rng = np.random.default_rng(seed)
    table = rng.dirichlet(np.full(size, 2.0), size**order)
    log = walks(np.broadcast_to(table, (actors, *table.shape)), length, rng)
    return pathloom.build_network(log, actor="actor", action="action", **options)
