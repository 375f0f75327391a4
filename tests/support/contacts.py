"""Contacts simulated from the block model, with planted blocks."""

from itertools import combinations, permutations

import numpy as np
import pandas as pd


def planted_contacts(sizes=(14, 10, 7), *, directed=False, seed=0):
    """Intervals (`i`, `j`, `start`, `end`, in seconds) and each actor's block, by id."""
    rng = np.random.default_rng(seed)
    blocks = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    within, between, mu, window, rows = 0.02, 0.001, 0.2, 1000.0, []
    for i, j in permutations(range(len(blocks)), 2) if directed else combinations(range(len(blocks)), 2):
        nu, clock = within if blocks[i] == blocks[j] else between, 0.0
        while (start := clock + rng.exponential(1 / nu)) < window:
            clock = min(start + rng.exponential(1 / mu), window)
            rows.append((f"s{i:03}", f"s{j:03}", start, clock))
    ids = [f"s{i:03}" for i in range(len(blocks))]
    return pd.DataFrame(rows, columns=["i", "j", "start", "end"]).round(4), pd.Series(blocks, ids)
