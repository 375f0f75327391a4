"""Edge betweenness against NetworkX, its test between groups, and the intervals of centralities."""

import networkx as nx
import numpy as np
import pytest

import pathloom
from support.networks import from_counts, log_of, network


@pytest.mark.parametrize("method", ["frequency", "co_occurrence"])
def test_it_is_networkxs_also_where_paths_tie(method):
    counts = np.random.default_rng(3).choice([0, 0, 1, 2, 4], (7, 7))
    net = from_counts(counts.tolist(), method=method)
    graph = nx.DiGraph() if net.directed else nx.Graph()
    graph.add_weighted_edges_from(
        (i, j, round(120 / net.weights[i, j])) for i, j in zip(*net.edges(), strict=True) if i != j
    )
    expected = np.zeros((7, 7))
    for edge, value in nx.edge_betweenness_centrality(graph, normalized=False, weight="weight").items():
        expected[edge] = value
    expected = expected if net.directed else expected + expected.T
    assert pathloom.edge_betweenness(net).weights == pytest.approx(expected)
    assert from_counts(counts.tolist(), method=method, scaling="betweenness").weights == pytest.approx(
        expected
    )
    assert pathloom.centralities(net, measures="edge_betweenness")[
        "edge_betweenness"
    ].to_numpy() == pytest.approx(expected[net.edges()])


def test_groups_that_take_other_routes_differ():
    forward, backward = "ABCD" * 9 + "A", "DCBA" * 9 + "D"
    log = log_of(*[forward + "DCBA"] * 15, *[backward + "ABCD"] * 15, side=["a"] * 15 + ["b"] * 15)
    groups = pathloom.edge_betweenness(pathloom.build_network(log, actor="actor", action="action", by="side"))
    test = pathloom.permutation(groups, seed=1, iterations=200)
    assert test.diff == pytest.approx(groups["a"].weights - groups["b"].weights)
    assert test.significant[0, 1]


def test_what_cannot_be_resampled_says_so():
    net = network("ABCA", "ACBA")
    with pytest.raises(pathloom.InputError, match="holds only weights"):
        pathloom.bootstrap_network(pathloom.edge_betweenness(net, invert=False))
    with pytest.raises(pathloom.InputError, match="scaling betweenness"):
        pathloom.permutation(net, net, measures="edge_betweenness")


def test_the_interval_of_a_strength_is_that_of_a_sum_over_learners():
    """B's in-strength counts the steps A → B, so its resamples are sums of the learners' counts."""
    steps = np.random.default_rng(1).integers(1, 9, 80)
    net = network(*("AB" * count + "A" for count in steps), method="frequency")
    row = pathloom.centrality_intervals(net, measures="in_strength", seed=1).to_frame().iloc[1]
    margin = 1.99 * steps.std(ddof=1) * np.sqrt(80)
    assert row["value"] == steps.sum()
    assert [row["value"] - row["ci_lower"], row["ci_upper"] - row["value"]] == pytest.approx(
        [margin] * 2, rel=0.1
    )


@pytest.mark.notes("The intervals are not assessable")
def test_a_few_learners_give_no_interval():
    assert (
        pathloom.centrality_intervals(network("ABCA", "ACBA"), iterations=20)
        .to_frame()["ci_lower"]
        .isna()
        .all()
    )
