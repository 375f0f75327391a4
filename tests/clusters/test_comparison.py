"""The tests of clusters, where there is one kind and where there are several."""

import numpy as np
import pytest

import pathloom
from support.kinds import network_of_kinds
from support.networks import network


def false_positives(test, dissimilarity):
    """The share of 500 edges with p ≤ 0.05 where there is one kind. Its standard error is about 0.01."""
    p_values = []
    for seed in range(20):
        net = network_of_kinds(1, actors=150, length=15, uneven=True, pull=0.3, seed=seed)
        clusters = pathloom.build_clusters(net, k=2, dissimilarity=dissimilarity)
        p_values += (
            pathloom.compare_clusters(clusters, test=test, iterations=199, seed=seed).to_frame()["p"].tolist()
        )
    return np.mean(np.array(p_values) <= 0.05)


@pytest.mark.parametrize("dissimilarity", ["cosine", "lv"])
def test_the_split_test_keeps_its_level(dissimilarity):
    assert 0.02 < false_positives("split", dissimilarity) < 0.08


def test_the_circular_test_does_not():
    assert false_positives("circular", "cosine") > 0.12


@pytest.mark.parametrize("build", [pathloom.build_clusters, pathloom.build_mmm])
def test_the_planted_differences_are_found_with_their_direction(build):
    clusters = build(network_of_kinds(2, sessions=4, length=12), k=2, unit="actor", seed=1)
    result = pathloom.compare_clusters(clusters, seed=1, adjust="holm")
    [test] = result.values()
    planted = np.roll(np.eye(5), 1, axis=1) - np.roll(np.eye(5), 2, axis=1)
    assert np.array_equal(
        np.sign(test.diff) * test.significant, planted if clusters.assignments[0] == 1 else -planted
    )
    assert result.agreement > 0.95
    tested = list(result.networks.values())
    assert np.array_equal(tested[0].weights, test.weights_a)
    assert sum(own.counts.sum() for own in tested) == 90 * 2 * 11


def test_the_tested_half_has_no_say_in_the_clusters_that_are_tested():
    halves = [(first, second) for first in ("AAAA", "BBBB") for second in ("CDCD", "CCDD") for _ in range(10)]
    net = network(*(first + second for first, second in halves))
    clusters = pathloom.build_clusters(net, k=2, dissimilarity="hamming")
    [test] = pathloom.compare_clusters(clusters, seed=1).values()
    assert test.states == ("A", "B", "C", "D")
    assert not test.weights_a[:2].any()
    assert np.array_equal(test.weights_a, test.weights_b)


def test_halves_are_shuffled_only_among_those_that_begin_alike():
    apart = pathloom.build_clusters(network(*["AAAAACAC", "BBBBBAAA"] * 20), k=2)
    alike = pathloom.build_clusters(network(*["AAAAACAC", "BBBBAAAA"] * 20), k=2)
    assert pathloom.compare_clusters(apart, seed=1).to_frame()["p"].min() == 1
    assert pathloom.compare_clusters(alike, seed=1).to_frame()["p"].min() < 0.001


def test_permutation_refuses_clusters_and_the_circular_test_says_what_it_is():
    clusters = pathloom.build_clusters(network_of_kinds(2), k=2)
    for arguments in ([clusters.networks], [dict(clusters.networks)], list(clusters.networks.values())):
        with pytest.raises(pathloom.InputError, match="Use compare_clusters"):
            pathloom.permutation(*arguments)
    circular = pathloom.compare_clusters(clusters, test="circular", seed=1)
    assert "circular" in circular.notes[0]
    assert np.array_equal(
        circular["Cluster 1 vs Cluster 2"].weights_a, clusters.networks["Cluster 1"].weights
    )
    other = pathloom.permutation(clusters.networks["Cluster 1"], network_of_kinds(1, seed=2), unit="sequence")
    assert other.n_units == (clusters.sizes[0], 90)


def test_what_cannot_be_tested_is_refused():
    with pytest.raises(pathloom.InputError, match="only one kind"):
        pathloom.compare_clusters(pathloom.build_mmm(network("AB", "BA"), k=1))
    with pytest.raises(pathloom.InputError, match="too short to test"):
        pathloom.compare_clusters(pathloom.build_clusters(network("AB", "BA", "AB", "BB"), k=2))
