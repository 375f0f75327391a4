"""Descriptions against R's chisq.test, TraMineR, codyna, Nestimate and tna."""

import json

import numpy as np
import pytest

import pathloom
from support.shared import assert_matches, shared


def values(name, case_id):
    cases = json.loads(shared(f"reference/views/{name}.json").read_text(encoding="utf-8"))["cases"]
    return next(case["values"] for case in cases if case["id"] == case_id)


@pytest.fixture(scope="module")
def net():
    log = shared("data/group_regulation_long.csv.gz")
    return pathloom.build_network(log, actor="Actor", action="Action", time="Time", gap=900, course="none")


def test_frequencies_by_group(net):
    expected = values("frequencies", "states_by_achiever")
    found = pathloom.state_frequencies(net, by="Achiever", seed=1, iterations=20, adjust="none")
    assert list(found.groups) == expected.pop("groups")
    assert_matches({name: getattr(found, name) for name in expected}, expected)


def test_the_distribution(net):
    expected = values("frequencies", "distribution")
    frame = pathloom.state_distribution(net).to_frame().query("position in @expected['positions']")
    shares = frame.pivot_table("share", "state", "position", fill_value=0)
    assert_matches(shares, expected["share_state_by_position"])
    for name in ("running", "entropy_norm"):
        assert_matches(frame.groupby("position")[name].first(), expected[name], label=name)


def test_the_indices(net):
    table = pathloom.sequence_table(net, favourable="consensus").to_frame()
    expected = values("indices", "indices")
    assert_matches(table.head(12), expected["first_12"])
    assert_matches(table[list(expected["mean"])].mean(), expected["mean"])
    codyna = {
        "length": "valid_n",
        "states": "unique_states",
        "mean_spell": "mean_spell_duration",
        "longest_spell": "max_spell_duration",
        "diversity": "simpson_diversity",
        "repeat_rate": "self_loop_tendency",
    }
    assert_matches(table.head(12).rename(columns=codyna), values("indices", "indices_codyna")["first_12"])


def test_optimal_matching(net):
    distances = pathloom.dissimilarities(net, dissimilarity="om", substitution="rates")
    expected = values("indices", "om_trate")
    assert_matches(distances[:6, :6], expected["first_6"])
    assert_matches(distances[np.triu_indices(len(distances), 1)].mean(), expected["mean"])


@pytest.mark.parametrize("case_id", ["edge_betweenness", "edge_betweenness_tna"])
def test_edge_betweenness(net, case_id):
    assert_matches(pathloom.edge_betweenness(net).weights, values("structure", case_id)["edge_betweenness"])


def test_the_summary_under_tnas_conventions(net):
    """tna counts loops, takes weights as lengths, and swaps the two standard deviations of strength."""
    ours = pathloom.network_summary(net, loops=True, invert=False)
    same = {
        "Node Count": ours.n_states,
        "Edge Count": ours.n_edges,
        "Network Density": min(ours.n_edges / (9 * 8), 1),  # it counts loops as edges, but not as possible
        "Mean Distance": ours.mean_distance,
        "Mean Out-Strength": ours.mean_strength,
        "Mean In-Strength": ours.mean_strength,
        "SD Out-Strength": ours.sd_in_strength,
        "SD In-Strength": ours.sd_out_strength,
        "Mean Out-Degree": ours.mean_degree,
        "SD Out-Degree": ours.sd_out_degree,
        "Centralization (Out-Degree)": ours.centralization_out,
        "Centralization (In-Degree)": ours.centralization_in,
        "Reciprocity": ours.reciprocity,
    }
    assert_matches(same, values("structure", "summary"))


def test_the_summary_under_our_own_rules(net):
    expected = values("own_rules", "summary")
    assert expected.pop("edges") == pathloom.network_summary(net, loops=True).n_edges
    assert_matches(pathloom.network_summary(net).facts(), expected)
