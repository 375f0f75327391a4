"""Optimal matching against the plain recurrence, and against the edit distances that it generalises."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import pathloom
from support.networks import network

TEXTS = ["".join(np.random.default_rng(n).choice(list("ABC"), 1 + n % 9)) for n in range(21)]
COSTS = pd.DataFrame([[0, 0.3, 5], [0.3, 0, 1.1], [5, 1.1, 0]], index=list("CAB"), columns=list("CAB"))


@cache
def cheapest(a, b, indel=0.7):
    if not a or not b:
        return indel * len(a + b)
    return min(
        cheapest(a[1:], b) + indel, cheapest(a, b[1:]) + indel, cheapest(a[1:], b[1:]) + COSTS[a[0]][b[0]]
    )


def test_own_costs_are_matched_to_the_states_by_name():
    found = pathloom.dissimilarities(network(*TEXTS), dissimilarity="om", costs=COSTS, indel=0.7)
    assert found == pytest.approx(np.array([[cheapest(a, b) for b in TEXTS] for a in TEXTS]))
    assert not found.diagonal().any()


@pytest.mark.notes("The state is missing")
def test_a_constant_cost_gives_lcs_also_across_missing_states():
    net = network(*TEXTS, "A-BC", "B--A")
    constant = pathloom.dissimilarities(net, dissimilarity="om", substitution="constant")
    assert np.array_equal(constant, pathloom.dissimilarities(net, dissimilarity="lcs"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"costs": COSTS.iloc[:2, :2]}, "no row for 'B'"),
        ({"costs": COSTS + np.tri(3, k=-1)}, "must be symmetric"),
        ({"costs": -COSTS}, "negative"),
        ({"costs": COSTS, "substitution": "constant"}, "not both"),
        ({"indel": 2, "dissimilarity": "lv"}, "needs the dissimilarity om"),
    ],
)
def test_wrong_costs_are_refused(options, message):
    with pytest.raises(pathloom.InputError, match=message):
        pathloom.dissimilarities(network(*TEXTS), **{"dissimilarity": "om", **options})
