"""Patterns and their comparison, against codyna, Nestimate and planted truths."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import pathloom
from support.networks import log_of, network
from support.regulation import regulation, view_case
from support.shared import assert_matches


def rows_of(result, joined):
    frame = result.to_frame()
    return frame.set_index(frame["pattern"].map("->".join)).loc[joined]


@pytest.mark.parametrize(
    ("case_id", "options"),
    [("ngram_3", {"lengths": 3}), ("ngram_2_to_5", {"lengths": range(2, 6)}), ("gapped_1", {"gaps": 1})],
)
def test_counts_support_and_lift_are_codynas(case_id, options):
    values = view_case("patterns", case_id)["values"]
    found = pathloom.discover_patterns(regulation(), min_actors=1, limit=20_000, iterations=2, **options)
    top = values["top"]
    expected = {"times": top["frequency"], "sequences": top["count"]}
    expected |= {name: top[name] for name in ("length", "support", "lift")}
    assert_matches(rows_of(found, top["pattern"]), expected)
    frame = found.to_frame()
    assert frame["times"].head(len(top["pattern"])).tolist() == top["frequency"]
    # By default codyna asks for a support of 0.01.
    assert (frame["support"] >= 0.01 * (case_id == "ngram_2_to_5")).sum() == values["n_patterns"]


def test_expected_times_follow_from_the_edges():
    values = view_case("own_rules", "patterns_expected")["values"]
    rows = rows_of(pathloom.discover_patterns(regulation(), iterations=200), values["pattern"])
    assert_matches(rows, {"times": values["times"], "expected": values["expected"]})
    assert (rows["ratio_ci_lower"] < rows["ratio"]).all()
    assert (rows["ratio"] < rows["ratio_ci_upper"]).all()


def test_groups_have_nestimates_counts_and_residuals():
    top = view_case("patterns", "compare_3")["values"]["top"]
    found = pathloom.discover_patterns(regulation(by="Achiever"), lengths=3, seed=1)
    names = {"freq_High": "times_a", "freq_Low": "times_b", "prop_High": "share_a", "prop_Low": "share_b"}
    rows = rows_of(found, top["pattern"])
    assert_matches(
        rows, {ours: top[theirs] for theirs, ours in (names | {"resid_High": "residual_a"}).items()}
    )
    assert rows["significant"].all()
    by_group = found.group_frame()
    assert by_group.loc[by_group["group"] == "Low", "times"].tolist() == found.to_frame()["times_b"].tolist()


def test_a_ratio_shows_memory_that_the_edges_lack():
    net = network(*["ABC", "DBE"] * 10, method="frequency", start=True, end=True)
    frame = pathloom.discover_patterns(net, rank="ratio", seed=1).to_frame()
    assert dict(zip(frame["pattern"].map("".join), frame["ratio"], strict=True)) == {
        **dict.fromkeys(("ABC", "DBE"), 2.0),
        **dict.fromkeys(("AB", "BC", "BE", "DB"), 1.0),
    }
    assert frame["ratio"].is_monotonic_decreasing
    assert (frame["ratio_ci_lower"][:2] > 1).all()
    assert (frame[["ratio_ci_lower", "ratio_ci_upper"]][2:] == 1).all(axis=None)


@cache
def planted(n_groups):
    """Group 0 alone has X Y X, once in each sequence. The last group is a third as active."""
    rng = np.random.default_rng(n_groups)
    group = np.repeat(np.arange(n_groups), 40)
    texts = ["".join(rng.choice(list("ABC"), 12 if own == n_groups - 1 else 36)) for own in group]
    texts = [text + "XYX" * int(own == 0) for text, own in zip(texts, group, strict=True)]
    return log_of(*texts, group=group)


@pytest.mark.parametrize("n_groups", [2, 3])
def test_a_pattern_that_one_group_has_is_found(n_groups):
    groups = pathloom.build_network(planted(n_groups), method="frequency", by="group")
    result = pathloom.discover_patterns(groups, lengths=3, seed=1)
    frame = result.to_frame()
    assert frame.loc[0, ["pattern", "significant"]].tolist() == [("X", "Y", "X"), True]
    by_group = result.group_frame()
    own = by_group[by_group["pattern"] == ("X", "Y", "X")]
    assert own["actors"].tolist() == [40] + [0] * (n_groups - 1)
    assert own["significant"].iloc[0]
    assert 0 < own["ci_lower"].iloc[0] < 1 / 37 < own["ci_upper"].iloc[0]


def test_two_periods_also_ask_whether_people_changed():
    log = planted(2).assign(actor=lambda frame: frame["actor"] % 40)
    periods = pathloom.build_network(log, session="group", method="frequency", by="group")
    frame = pathloom.discover_patterns(periods, template="X,*,X", seed=1).to_frame()
    assert frame[["pattern", "changed"]].to_numpy().tolist() == [[("X", "Y", "X"), True]]


def sessions(kinds, seed):
    rng = np.random.default_rng(seed)
    rows = [
        (actor, session, state)
        for actor in range(40)
        for session in range(4)
        for state in rng.choice(list("ABC"), 15, p=kinds[actor % len(kinds)])
    ]
    log = pd.DataFrame(rows, columns=["actor", "session", "action"])
    return pathloom.build_network(log, session="session", start=True)


def test_clusters_are_tested_on_held_out_events():
    clusters = pathloom.build_mmm(sessions([(0.7, 0.2, 0.1), (0.1, 0.2, 0.7)], 1), k=2, unit="actor", seed=1)
    result = pathloom.discover_patterns(clusters, lengths=3, seed=1)
    rows = rows_of(result, ["A->A->A", "B->B->B"])
    assert result.held_out
    assert rows["significant"].tolist() == [True, False]
    whole = rows_of(pathloom.discover_patterns(clusters.units.network, lengths=3), ["A->A->A", "B->B->B"])
    assert (rows["times_a"] + rows["times_b"]).tolist() == whole["times"].tolist()
    with pytest.raises(pathloom.InputError, match="Give discover_patterns the clusters themselves"):
        pathloom.discover_patterns(clusters.networks)


@pytest.mark.filterwarnings("ignore::pathloom.errors.PathloomWarning")
def test_slices_of_one_population_claim_nothing():
    clusters = pathloom.build_mmm(sessions([(0.4, 0.3, 0.3)], 2), k=2, unit="actor", seed=1)
    result = pathloom.discover_patterns(clusters, seed=1)
    assert result.to_frame()["p"].isna().all()
    assert "not stable" in result.notes[0]


@pytest.mark.notes("Lower min_actors")
def test_too_few_actors_give_an_empty_table_and_say_why():
    log = log_of("ABAB", "ABBA", "BAAB", "BBAA", group="xxyy")
    for by in (None, "group"):
        result = pathloom.discover_patterns(pathloom.build_network(log, by=by))
        assert result.to_frame().empty
        assert "The data have 4 actors" in str(result)
        assert result.drawing().name == "No pattern is found in enough actors."


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"starts": "a"}, "Did you mean 'A'"),
        ({"template": "A"}, "A template has 2 to 20"),
        ({"lengths": 1}, "greater than or equal to 2"),
        ({"gaps": 1, "lengths": 3}, "lengths belongs to the kind runs"),
        ({"kind": "gapped", "template": "A -> *"}, "template belongs to the kind template"),
        ({"kind": "gapped", "rank": "ratio"}, "no ratio"),
    ],
)
def test_wrong_options_say_what_would_work(options, message):
    with pytest.raises(pathloom.InputError, match=message):
        pathloom.discover_patterns(network("ABA", "BAB"), **options)


@pytest.mark.parametrize(
    ("options", "expected"),
    [({"gaps": np.array([1, 2])}, ("A", "*", "A")), ({"template": np.array(["A", "*"])}, ("A", "B"))],
)
def test_an_array_chooses_its_kind_as_a_list_does(options, expected):
    found = pathloom.discover_patterns(network("ABA", "ABA"), min_actors=1, **options)
    assert found.to_frame()["pattern"].tolist() == [expected]


def test_a_plot_names_the_level_of_its_intervals_exactly():
    found = pathloom.discover_patterns(network("ABA", "ABAB"), min_actors=1, alpha=0.001, seed=1)
    assert "with its 99.9% interval" in found.plot("ratio").legends[0].get_texts()[0].get_text()
