"""Responses simulated from a known network of partial correlations."""

import numpy as np
import pandas as pd

NAMES = ["plan", "monitor", "reflect", "worry", "avoid", "delay"]
EDGES = {(0, 1): 0.4, (1, 2): 0.4, (0, 2): 0.3, (3, 4): 0.4, (4, 5): -0.4, (3, 5): -0.3}
"""Two triangles, of which one is held together by negative edges."""


def planted_weights(edges=EDGES):
    weights = np.zeros((len(NAMES), len(NAMES)))
    for (i, j), weight in edges.items():
        weights[i, j] = weights[j, i] = weight
    return weights


def planted_survey(n=400, *, edges=EDGES, seed=0):
    covariance = np.linalg.inv(np.eye(len(NAMES)) - planted_weights(edges))
    rows = np.random.default_rng(seed).normal(size=(n, len(NAMES))) @ np.linalg.cholesky(covariance).T
    return pd.DataFrame(rows, columns=NAMES).round(4)


def two_groups(n=300):
    """Group b lacks the edge between plan and monitor."""
    without = {pair: weight for pair, weight in EDGES.items() if pair != (0, 1)}
    parts = [
        planted_survey(n, seed=1).assign(cohort="a"),
        planted_survey(n, edges=without, seed=2).assign(cohort="b"),
    ]
    return pd.concat(parts, ignore_index=True)
