"""Clusters against planted kinds, SciPy, scikit-learn and brute force."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score, silhouette_samples

import pathloom
from pathloom.analyses.clusters.hierarchy import agglomerate
from pathloom.analyses.core.parallel import running_on
from support.kinds import log_of_kinds, network_of_kinds, network_of_log
from support.networks import network


def recovery(result, kinds=3):
    return adjusted_rand_score(result.to_frame()["actor"].astype(int) % kinds, result.assignments)


@pytest.mark.parametrize("method", ["pam", "ward.D2", "average"])
def test_planted_kinds_and_their_number_are_recovered(method):
    result = pathloom.build_clusters(network_of_kinds(), dissimilarity="cosine", method=method)
    assert (result.k, result.selection["k"].tolist()) == (3, [1, 2, 3, 4, 5, 6])
    assert recovery(result) > 0.95


@pytest.mark.notes("This sorts sequences", "lay equally near to the centres of several clusters")
def test_whole_actors_are_recovered_where_their_short_sessions_are_not():
    net = network_of_kinds(sessions=12, length=5, uneven=True)
    by_actor = pathloom.build_clusters(net, unit="actor")
    assert (by_actor.k, len(by_actor.to_frame()), recovery(by_actor)) == (3, 90, 1)
    assert recovery(pathloom.build_clusters(net, k=3)) < 0.5


@pytest.mark.parametrize("method", ["pam", "ward.D2"])
@pytest.mark.notes("are too many for a full distance matrix")
def test_a_sample_finds_what_the_full_matrix_does_and_says_so(method):
    net, options = (
        network_of_kinds(actors=900),
        {"k": 3, "dissimilarity": "cosine", "method": method, "seed": 1},
    )
    full = pathloom.build_clusters(net, **options)
    with pytest.warns(pathloom.PathloomWarning) as caught:
        sampled = pathloom.build_clusters(net, sample_size=150, **options)
    assert "too many for a full distance matrix" in str(caught[0].message)
    assert (full.sampled, sampled.sampled, np.isfinite(sampled.silhouettes).sum()) == (False, True, 150)
    assert recovery(sampled) > 0.95
    if method == "pam":
        nearest = pathloom.dissimilarities(net, dissimilarity="cosine")[sampled.medoids].min(axis=0)
        assert sampled.cost == pytest.approx(nearest.sum())
        assert sampled.cost < 1.1 * full.cost
    with running_on(lambda work, shared, blocks, label: (work(shared, block) for block in blocks)):
        alone = pathloom.build_clusters(net, sample_size=150, **options)
    assert np.array_equal(alone.assignments, sampled.assignments)


@pytest.mark.notes("The clusters are largely about length")
def test_no_swap_improves_the_medoids_and_the_silhouettes_are_scikit_learns():
    net = network_of_kinds(actors=40, length=8, uneven=True)
    result = pathloom.build_clusters(net, k=4, dissimilarity="lv")
    matrix = pathloom.dissimilarities(net, dissimilarity="lv")
    swaps = [[*kept, other] for kept in combinations(result.medoids, 3) for other in range(40)]
    assert result.cost == min(matrix[swap].min(axis=0).sum() for swap in swaps)
    assert result.assignments[result.medoids].tolist() == [1, 2, 3, 4]
    assert result.silhouettes == pytest.approx(
        silhouette_samples(matrix, result.assignments, metric="precomputed")
    )


@pytest.mark.parametrize(
    ("ours", "theirs", "power"),
    [
        *((name, name, 1) for name in ("single", "complete", "average")),
        *(("mcquitty", "weighted", 1), ("ward.D2", "ward", 1)),
        *(("ward.D", "ward", 2), ("median", "median", 2), ("centroid", "centroid", 2)),
    ],
)
def test_merge_heights_are_scipys_where_nothing_ties(ours, theirs, power):
    distances = pdist(np.random.default_rng(1).normal(size=(80, 3)))
    heights = agglomerate(squareform(distances**power), ours).heights
    assert heights == pytest.approx(linkage(distances, theirs)[:, 2] ** power)


def test_tied_merges_take_the_lowest_indices():
    matrix = squareform(np.random.default_rng(2).integers(1, 4, 30 * 29 // 2)).astype(float)
    groups, expected = {i: [i] for i in range(30)}, []
    while len(groups) > 1:
        _, a, b = min((matrix[np.ix_(groups[a], groups[b])].max(), a, b) for a, b in combinations(groups, 2))
        groups[a] += groups.pop(b)
        expected.append([a, b])
    assert agglomerate(matrix, "complete").merges.tolist() == expected


@pytest.mark.notes("lay equally near to the centres of several clusters")
def test_the_networks_of_the_clusters_add_up_to_the_whole():
    net = network_of_log(log_of_kinds(), method="frequency", start=True, end=True)
    result = pathloom.build_clusters(net, k=3)
    assert list(result.networks) == ["Cluster 1", "Cluster 2", "Cluster 3"]
    assert [own.n_sequences for own in result.networks.values()] == result.sizes.tolist()
    assert np.array_equal(sum(own.weights for own in result.networks.values()), net.weights)


@pytest.mark.notes("The clusters are largely about length")
def test_clusters_of_length_are_named_as_such():
    result = pathloom.build_clusters(network_of_kinds(1, uneven=True), k=2, dissimilarity="hamming")
    assert any("largely about length" in note for note in result.notes)


@pytest.mark.notes("Nothing ever follows", "The state is missing")
def test_the_distribution_counts_states_by_position():
    result = pathloom.build_clusters(network("AAB", "AAA", "A-A", "CCC", "CCB"), k=2)
    assert result.distribution().to_numpy().tolist() == [
        *([1, 1, "A", 3, 3], [1, 2, "A", 2, 2], [1, 3, "A", 2, 3], [1, 3, "B", 1, 3]),
        *([2, 1, "C", 2, 2], [2, 2, "C", 2, 2], [2, 3, "B", 1, 2], [2, 3, "C", 1, 2]),
    ]


@pytest.mark.notes("lay equally near to the centres of several clusters")
def test_events_and_groups_are_taken_too():
    log = log_of_kinds()
    events = pathloom.read_events(log, actor="actor", action="action")
    assert recovery(pathloom.build_clusters(events, dissimilarity="cosine")) > 0.95
    assert list(pathloom.build_clusters(network_of_log(log, by="kind"), k=2)) == ["k0", "k1", "k2"]


@pytest.mark.parametrize(
    ("kind", "estimator", "shows"),
    [
        ("sequences", "auto", "Sorted from the start"),
        ("networks", "auto", "Cluster 2"),
        ("selection", "auto", "Silhouette"),
        ("covariates", "auto", "Odds ratio"),
        ("covariates", "chisq", "score (mean ± sd)"),
    ],
)
@pytest.mark.notes("A cluster has fewer than")
def test_plots(kind, estimator, shows):
    net = network_of_kinds(2, actors=30)
    result = pathloom.build_clusters(net, max_k=2, covariates=["score", "kind"], estimator=estimator)
    assert shows in result.drawing_of(kind).svg()


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (("AB", "BA"), {}, "need more units"),
        (("AB", "AB", "AB"), {}, "all are alike"),
        (("AB", "AB", "BA", "BA"), {"k": 3}, "only 2 differ"),
        (("AB", "BA", "BB"), {"k": 1}, "greater than or equal to 2"),
        (("AB", "BA", "BB"), {"q": 3}, "q needs the dissimilarity"),
        (("AB", "BA", "BB"), {"unit": "team"}, "no column named 'team'"),
        (pd.DataFrame(), {}, "or events from read_events, not a DataFrame"),
    ],
)
@pytest.mark.notes("Nothing ever follows")
def test_bad_input_names_its_cause(data, options, message):
    with pytest.raises(pathloom.InputError, match=message):
        pathloom.build_clusters(network(*data) if isinstance(data, tuple) else data, **options)


@pytest.mark.notes("and may be only outliers")
def test_a_cluster_of_outliers_is_pointed_out():
    result = pathloom.build_clusters(network(*["ABAB", "ABAA"] * 30, "CCCC"), k=2, method="single")
    assert result.sizes.tolist() == [60, 1]
    assert any("may be only outliers" in note for note in result.notes)


def test_a_plain_mapping_of_networks_is_clustered_group_by_group():
    groups = {
        "early": network("ABAB", "ABAB", "CCCC", "CCCC"),
        "late": network("ABAB", "CCCC", "CCCC", "CCCC"),
    }
    found = pathloom.build_clusters(groups, k=2)
    assert {name: clusters.sizes.tolist() for name, clusters in found.items()} == {
        "early": [2, 2],
        "late": [1, 3],
    }


@pytest.mark.parametrize("analysis", [pathloom.build_clusters, pathloom.build_mmm])
def test_the_groups_of_a_survey_are_refused_in_words(analysis):
    answers = pd.DataFrame(np.random.default_rng(1).normal(size=(40, 3)), columns=list("abc"))
    survey = pathloom.read_survey(answers.assign(cohort=["x", "y"] * 20), keep="cohort")
    with pytest.raises(pathloom.InputError, match="associations in a survey"):
        analysis(pathloom.build_network(survey, method="cor", by="cohort"))
