"""Centralities, communities, cliques and pruning against NetworkX, exact arithmetic and brute force."""

from fractions import Fraction
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import pathloom
from pathloom.analyses.structure.communities import modularity
from support.networks import edges, from_counts, network

pytestmark = pytest.mark.notes("All events belong to one actor", "Nothing ever follows")

counts = (
    st.integers(2, 7)
    .flatmap(lambda size: arrays(np.int64, (size, size), elements=st.integers(0, 4), fill=st.nothing()))
    .filter(lambda matrix: matrix.any())
)
TIES = [[0, 1, 2, 1, 0], [3, 2, 3, 4, 1], [1, 2, 2, 3, 2], [1, 0, 4, 0, 1], [1, 1, 3, 1, 1]]


def exact_graph(matrix):
    """The relative network without loops, with lengths as fractions, so that equal paths are equal."""
    graph = nx.DiGraph()
    graph.add_nodes_from(range(len(matrix)))
    for i, j in zip(*np.nonzero(matrix), strict=True):
        if i != j:
            total, count = int(matrix[i].sum()), int(matrix[i, j])
            graph.add_edge(i, j, length=Fraction(total, count), weight=count / total)
    return graph


@given(counts)
@pytest.mark.notes("cannot reach others")
def test_paths_and_pagerank_match_networkx(matrix):
    found, graph = pathloom.centralities(from_counts(matrix)), exact_graph(matrix)
    between = nx.betweenness_centrality(graph, weight="length", normalized=False)
    linked = graph.subgraph(node for node in graph if graph.degree(node))
    close = nx.closeness_centrality(linked.reverse(), distance="length", wf_improved=True)
    np.testing.assert_allclose(found["betweenness"], list(between.values()), atol=1e-12)
    np.testing.assert_allclose(
        found["closeness_out"] * (len(linked) - 1), [float(close.get(node) or np.nan) for node in graph]
    )
    np.testing.assert_allclose(found["pagerank"], list(nx.pagerank(graph, tol=1e-14, max_iter=500).values()))


def test_equal_paths_stay_equal_despite_rounding():
    assert pathloom.centralities(from_counts(TIES))["betweenness"].tolist() == [0, 0.5, 3, 1.5, 0]


@pytest.mark.notes("cannot reach others")
def test_a_heavy_edge_is_a_short_one():
    assert pathloom.centralities(network(*["ABC"] * 9, "AC")).loc["B", "betweenness"] == 1


@pytest.mark.notes("Each row of this network sums to", "cannot reach others")
def test_misleading_measures_are_left_out_or_explained():
    chain = network("ABCD", "AABCD")
    assert "out_strength" not in pathloom.centralities(chain)
    assert "out_strength" in pathloom.centralities(network("ABCD", "AB", method="frequency"))
    notes = "".join(pathloom.centralities(chain, measures="OutStrength,closeness").attrs["notes"])
    assert "does not measure activity" in notes
    assert "cannot reach" in notes
    constant = pathloom.centralities(
        network("ABCABAC", "CBA"), measures="diffusion", loops=True, normalize=True
    )
    assert constant["diffusion"].isna().all()


def partitions(items):
    if not items:
        yield []
        return
    for rest in partitions(items[1:]):
        yield [[items[0]], *rest]
        for at in range(len(rest)):
            yield [*rest[:at], [items[0], *rest[at]], *rest[at + 1 :]]


@given(counts, st.sampled_from([0.5, 1, 2]))
def test_optimal_is_the_best_of_all_partitions(matrix, resolution):
    net, both = from_counts(matrix, method="frequency"), (matrix + matrix.T).astype(float)
    scores = []
    for blocks in partitions(list(range(len(matrix)))):
        labels = np.empty(len(matrix), dtype=int)
        for number, block in enumerate(blocks):
            labels[block] = number
        scores.append(modularity(both, labels, resolution))
    assert pathloom.communities(net, resolution=resolution).modularity == pytest.approx(
        max(scores), abs=1e-10
    )


@pytest.mark.parametrize("method", ["auto", "fast_greedy", "louvain", "leiden"])
def test_planted_communities_are_found(method):
    planted = np.repeat(np.arange(4), 6)
    matrix = np.random.default_rng(1).poisson(np.where(planted[:, None] == planted, 5, 0.3))
    np.fill_diagonal(matrix, 0)
    found = pathloom.communities(from_counts(matrix, method="frequency"), method=method)
    assert found.membership.tolist() == (planted + 1).tolist()
    blocks = [set(np.flatnonzero(planted == block)) for block in range(4)]
    assert found.modularity == pytest.approx(
        nx.community.modularity(nx.from_numpy_array(matrix + matrix.T), blocks)
    )


@pytest.mark.parametrize("method", ["auto", "fast_greedy", "louvain", "leiden"])
def test_a_ring_of_equal_edges_gets_the_same_labels_every_time(method):
    first, again = (pathloom.communities(network(ring), method=method) for ring in ("ABCDEFA", "DEFABCD"))
    assert first.membership.tolist() == again.membership.tolist()
    assert first.modularity == pytest.approx(1 / 6)


@given(counts, st.integers(2, 4), st.booleans())
def test_cliques_are_all_the_linked_sets(matrix, size, either):
    found = pathloom.cliques(
        from_counts(matrix, method="frequency"), size=size, threshold=2, either_direction=either
    )
    join = any if either else all
    expected = [
        list(members)
        for members in combinations(range(len(matrix)), size)
        if all(join([matrix[a, b] >= 2, matrix[b, a] >= 2]) for a, b in combinations(members, 2))
    ]
    assert found.members.tolist() == expected


def test_too_many_cliques_are_refused():
    with pytest.raises(pathloom.InputError, match="Raise the threshold"):
        pathloom.cliques(from_counts(np.ones((40, 40), dtype=int)), size=8)


@given(
    counts,
    st.sampled_from([{"threshold": 0.4}, {"method": "lowest", "lowest": 0.5}, {"method": "disparity"}]),
)
def test_pruning_splits_nothing_and_changes_no_weight(matrix, options):
    net = from_counts(matrix)
    pruned = pathloom.prune(net, **options)
    assert edges(pruned).items() <= edges(net).items()
    parts = [
        nx.number_connected_components(nx.from_numpy_array(n.weights + n.weights.T)) for n in (net, pruned)
    ]
    assert parts[0] == parts[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lowest": 0.5}, "Set method to lowest"),
        ({"alpha": 0.2}, "Set method to disparity"),
        ({"method": "lowest", "threshold": 0.4}, "threshold belongs to the method threshold, not lowest"),
    ],
)
def test_an_option_of_another_method_of_pruning_is_refused(options, message):
    with pytest.raises(pathloom.InputError, match=message):
        pathloom.prune(network("ABA", "BAB"), **options)


def test_a_misspelt_edge_betweenness_is_not_taken_for_betweenness():
    with pytest.raises(pathloom.InputError, match="Did you mean 'edge_betweenness'"):
        pathloom.centralities(network("ABA", "BAB"), measures="edge_betweeness")


def test_communities_print_moodles_events_by_their_short_names():
    net = pathloom.build_network([[r"\core\event\course_viewed", r"\mod_quiz\event\attempt_viewed"] * 2])
    assert pathloom.communities(net).summary().splitlines()[1] == "1: 'course viewed', 'quiz: attempt viewed'"


def test_pruning_rules():
    net = from_counts([[0, 90, 6, 4], [50, 0, 50, 0], [50, 50, 0, 0], [0, 0, 0, 0]], method="frequency")
    assert set(edges(net)) - set(edges(pathloom.prune(net, threshold=10))) == {"s00>s02"}
    assert len(edges(pathloom.prune(net, threshold=10, connected=False))) == 5
    # (1 - 0.9)² = 0.01 is the only share that chance does not explain.
    assert edges(pathloom.prune(net, method="disparity", connected=False)) == {"s00>s01": 90}


@pytest.mark.parametrize("density", [0.08, 0.3, 1])
def test_betweenness_among_many_states_and_ties_matches_networkx(density):
    rng = np.random.default_rng(1)
    matrix = rng.integers(1, 4, (23, 23)) * (rng.random((23, 23)) < density)
    expected = nx.betweenness_centrality(exact_graph(matrix), weight="length", normalized=False)
    found = pathloom.centralities(from_counts(matrix), measures="betweenness")["betweenness"]
    np.testing.assert_allclose(found, list(expected.values()), atol=1e-11)


def test_headlines_count_one_and_none():
    net = network("AA")
    assert net.headline() == "Relative network of 1 state and 1 edge, from 1 sequence."
    assert pathloom.cliques(net, size=5).headline() == "0 cliques of 5 states."
