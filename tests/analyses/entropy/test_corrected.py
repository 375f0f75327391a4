"""The default intervals and verdicts of the entropy, against planted truths and the calibration grid."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pathloom
from calibration import entropy as claims
from calibration.claims import figures, misses
from calibration.designs import named, study
from pathloom.analyses.entropy.jackknife import Jackknife
from support.chains import walks
from support.networks import log_of, network


def built(log, **options):
    return pathloom.build_network(log, actor="actor", action="action", **options)


def test_the_jackknife_of_a_variance_is_the_unbiased_variance():
    values = np.random.default_rng(1).normal(size=9)
    without = np.array([[np.delete(values, at).var()] for at in range(9)])
    found = Jackknife.of(np.array([values.var()]), without, np.full((9, 1), 1 / 9))
    assert found.centre == pytest.approx([values.var(ddof=1)])


def test_the_jackknife_of_a_mean_is_no_narrower_than_students_interval():
    values = np.tile([1.0, -1.0], 6)
    without = np.array([[np.delete(values, at).mean()] for at in range(12)])
    found = Jackknife.of(np.zeros(1), without, np.full((12, 1), 1 / 12)).estimate(0.95)
    assert found.upper == pytest.approx([stats.t.ppf(0.975, 11) * stats.sem(values) * (12 / 11) ** 0.5])


@pytest.mark.parametrize("name", ["1 to 4, a fifth as active", "All shared, drifting, 30 states"])
def test_a_less_active_side_is_found_different_only_with_a_prior(name):
    design = named(name)
    old = replace(claims.ENTROPY, name="old", judge=partial(claims.judged, **claims.WITH_PRIOR), power=None)
    assert {"false findings", "rate covered"} <= set(misses(old, figures([old], design, 12)["old"]))
    rows = figures([claims.ENTROPY], design, 40)[claims.ENTROPY.name]
    assert misses(claims.ENTROPY, rows) == []
    assert rows["assessed"].mean() > 0.9
    assert rows["power"].mean() >= 0.3


def test_learners_who_leave_make_no_trend():
    rows = figures([claims.TREND], named("Heavy-tailed activity, strong habits"), 120)[claims.TREND.name]
    assert rows["assessed"].mean() > 0.9
    assert misses(claims.TREND, rows) == []


def test_few_events_do_not_make_even_steps_look_predictable():
    rng = np.random.default_rng(1)
    nets = [built(walks(np.full((20, 8, 8), 1 / 8), 16, rng)) for _ in range(30)]
    plain = np.mean([pathloom.transition_entropy(net).entropy_rate for net in nets])
    corrected = np.mean([pathloom.entropy_bayes(net, iterations=2).entropy_rate.mean for net in nets])
    assert plain < 3 - 0.1
    assert corrected == pytest.approx(3, abs=0.03)


def sparse_and_rich():
    rng = np.random.default_rng(1)
    rich = walks(np.full((30, 9, 9), 1 / 9), 100, rng).assign(kind="rich")
    sparse = walks(np.full((6, 9, 9), 1 / 9), 8, rng).assign(kind="sparse")
    return pd.concat([rich, sparse.assign(actor=sparse["actor"] + 30)], ignore_index=True)


@pytest.mark.notes("of the transitions lie on edges that only one unit")
def test_a_side_that_has_seen_few_of_its_edges_is_not_assessable():
    result = pathloom.entropy_bayes(built(sparse_and_rich(), by="kind"), seed=1)
    assert [side.assessable for side in result.values()] == [True, False]
    assert not result["sparse"].credible.any()
    assert result.differences[["mean", "lower", "p_greater", "significant"]].isna().all(axis=None)
    assert "The difference between rich and sparse is not assessable" in result.summary()
    assert "edges that only one unit takes" in result.notes[0]
    assert [text.get_text() for text in result.plot().axes[0].texts] == ["not assessable"]
    result["sparse"].plot(), result["sparse"].plot_posterior()


def test_a_state_that_few_leave_has_no_interval():
    result = pathloom.entropy_bayes(network(*["ABBAABAB"] * 9, "ACA", "BCB"))
    assert np.isnan(result.row_entropy.lower).tolist() == [False, False, True]


def test_many_groups_of_one_population_are_not_told_apart():
    log = study(named("1,000 learners"), 2).log
    groups = pathloom.build_network(
        log.assign(team=log["learner"] % 20), actor="learner", session="session", action="state", by="team"
    )
    result = pathloom.entropy_bayes(groups, iterations=2)
    rates = result.differences.query("measure == 'entropy_rate'")
    assert ((rates["lower"] > 0) | (rates["upper"] < 0)).any()
    assert result.headline().endswith("The entropy rate differs in 0 of 190 pairs of groups.")


@pytest.mark.notes("Nothing ever follows", "so states are weighted by how often they were left")
def test_a_dead_end_of_one_side_does_not_change_how_that_side_is_weighted():
    log = log_of(*["AABABBBA"] * 12, "ABC", "BCA", kind=["x", "y"] * 7)
    groups = built(log, by="kind")
    assert pathloom.transition_entropy(groups["x"]).weighting == "occupancy"
    result = pathloom.entropy_bayes(groups)
    assert result.differences["measure"].tolist() == ["entropy_rate", "stationary_entropy", "redundancy"]


def test_sides_come_in_the_given_order_whatever_the_order_of_the_rows():
    log = study(named("30 learners"), 1).log
    backwards = log.sort_values("learner", ascending=False, kind="stable")
    results = []
    for rows in (log, backwards):
        sides = pathloom.build_network(rows, actor="learner", session="session", action="state", by="side")
        results.append(pathloom.entropy_bayes({name: sides[name] for name in "ba"}).differences)
    pd.testing.assert_frame_equal(*results)
    assert results[0].loc[0, ["a", "b"]].tolist() == ["b", "a"]


@pytest.mark.parametrize("unit", ["actor", "sequence"])
def test_the_rows_of_two_tables_are_different_people(unit):
    table = np.random.default_rng(1).choice(list("ABC"), size=(20, 30)).tolist()
    both = pathloom.entropy_bayes({name: pathloom.build_network(table) for name in "xy"}, unit=unit)
    scatter = both["x"].jackknife.scatter[0]
    slack = both["x"].jackknife.slack[0]
    assert not both.paired
    assert both.difference("x", "y")["sd"][0] == pytest.approx(np.sqrt(2 * scatter + slack**2 / 2))


@pytest.mark.notes("Clusters are made to differ")
def test_a_difference_between_clusters_comes_with_a_doubt():
    table = np.random.default_rng(1).choice(list("ABC"), size=(30, 30)).tolist()
    clusters = pathloom.build_clusters(pathloom.build_network(table), k=2, dissimilarity="cosine")
    assert "is no evidence" in pathloom.entropy_bayes(clusters.networks).notes[0]
