"""Cliques, closeness and randomised shortest paths against their definitions, also with dead ends."""

from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import pathloom
from support.networks import from_counts, network

pytestmark = pytest.mark.notes("All events belong to one actor")

sparse_counts = (
    st.integers(2, 6)
    .flatmap(lambda size: arrays(np.int64, (size, size), elements=st.sampled_from([0, 0, 0, 1, 2, 5])))
    .filter(lambda matrix: matrix.any())
)


def expected_departures(weights):
    """Summed over the pairs with a path, from one absorbing chain for each: no formula for all at once.

    A walk that stops at the target has the weight Π p·exp(-β/w) of its steps (Kivimäki et al., 2016).
    """
    size = len(weights)
    weights = weights * (1 - np.eye(size))
    step = np.zeros((size, size))
    for i, j in zip(*np.nonzero(weights), strict=True):
        step[i, j] = weights[i, j] / weights[i].sum() * np.exp(-0.01 / weights[i, j])
    graph = nx.from_numpy_array(weights, create_using=nx.DiGraph)
    total = np.zeros(size)
    for source, target in permutations(range(size), 2):
        if nx.has_path(graph, source, target):
            stopping = step * (np.arange(size) != target)[:, None]
            walks = np.linalg.inv(np.eye(size) - stopping)
            total += walks[source] * walks[:, target] / walks[source, target] * (np.arange(size) != target)
    return total


@given(sparse_counts)
@pytest.mark.notes("Nothing ever follows")
def test_randomised_shortest_paths_count_only_pairs_with_a_path(matrix):
    net = from_counts(matrix)
    found = pathloom.centralities(net, measures="betweenness_rsp")["betweenness_rsp"].to_numpy()
    exact = expected_departures(net.weights)
    # The measure is rounded and then shifted, so all its errors lie within one unit of each other.
    assert np.ptp(found - exact) <= 1 + 1e-6
    assert found.min() == 1


@pytest.mark.notes("Nothing ever follows")
def test_randomised_shortest_paths_along_a_line():
    """A is left on the way to B, C and D; B on the way from A or B to C or D; and so on."""
    found = pathloom.centralities(network("ABCD"), measures="betweenness_rsp")
    assert found["betweenness_rsp"].tolist() == [1 + 3, 1 + 4, 1 + 3, 1]


def test_randomised_shortest_paths_with_a_state_that_is_never_entered():
    """A is left on the way from A and from C to B, B on the way to A, and C on the way to both."""
    net = network("CABAB")
    assert expected_departures(net.weights) == pytest.approx([2, 1, 2])
    assert pathloom.centralities(net, measures="betweenness_rsp")["betweenness_rsp"].tolist() == [2, 1, 2]


@pytest.mark.notes("Nothing ever follows", "cannot reach others")
def test_a_state_that_reaches_few_is_not_the_closest():
    line = network("ABCD")
    found = pathloom.centralities(line, measures="closeness_out")["closeness_out"]
    assert found[:3].tolist() == pytest.approx([1 / 6, (2 / 3) ** 2 / 3, (1 / 3) ** 2])
    as_tna = pathloom.centralities(line, measures="closeness_out", unreachable="ignore")["closeness_out"]
    assert as_tna[:3].tolist() == pytest.approx([1 / 6, 1 / 3, 1])


def test_a_state_of_another_group_changes_no_closeness():
    alone = pathloom.centralities(network("ABCA"), measures="closeness_in")
    among = pathloom.centralities(network("ABCA", state_list=list("ABCD")), measures="closeness_in")
    assert among["closeness_in"][:3].tolist() == alone["closeness_in"].tolist()
    assert not among.attrs["notes"]


@given(sparse_counts, st.integers(2, 4), st.integers(0, 7))
def test_summed_cliques_are_those_of_networkx(matrix, size, threshold):
    net = from_counts(matrix, method="frequency")
    found = pathloom.cliques(net, size=size, threshold=threshold, sum_weights=True)
    pairs = combinations(range(len(matrix)), 2)
    graph = nx.Graph((a, b) for a, b in pairs if matrix[a, b] + matrix[b, a] >= max(threshold, 1))
    expected = [sorted(clique) for clique in nx.enumerate_all_cliques(graph) if len(clique) == size]
    assert found.members.tolist() == sorted(expected)


def test_two_light_edges_link_a_pair_only_when_summed():
    net = from_counts([[9, 1], [7, 3]])
    assert len(pathloom.cliques(net, threshold=0.8, sum_weights=True)) == 1
    assert len(pathloom.cliques(net, threshold=0.8, either_direction=True)) == 0
    with pytest.raises(pathloom.InputError, match="not both"):
        pathloom.cliques(net, sum_weights=True, either_direction=True)


def test_an_undirected_edge_is_not_added_to_itself():
    net = network("AB", "AB", method="co_occurrence")
    assert [len(pathloom.cliques(net, threshold=least, sum_weights=True)) for least in (2, 3)] == [1, 0]


def test_repeats_alone_make_no_clear_communities():
    result = pathloom.communities(from_counts(np.ones((6, 6), dtype=int) + 20 * np.eye(6, dtype=int)))
    assert result.modularity == pytest.approx(21 / 26 - 1 / 6)
    assert result.modularity_without_loops == pytest.approx(-1 / 6)
    assert "That is weak" in result.headline()


def test_long_names_are_shown_whole():
    names = ["A submission has been submitted.", "A file has been uploaded.", "Course module viewed"]
    net = pathloom.build_network([[names[at] for at in (0, 1, 0, 1, 2, 2, 2, 2, 0)], *[[names[2]] * 200]])
    assert all(name in pathloom.communities(net).summary() for name in names)
    for figure in (
        pathloom.plot_centralities(pathloom.centralities(net, measures="in_strength")),
        pathloom.passage_times(net).plot(),
        pathloom.transition_entropy(net).plot(),
    ):
        assert {label.get_text().replace("\n", " ") for label in figure.axes[0].get_yticklabels()} == set(
            names
        )
