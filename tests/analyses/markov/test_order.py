"""The order test against SciPy, exact enumeration and planted orders."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import rel_entr

import pathloom
from pathloom.analyses.core.parallel import generator, running_on
from pathloom.analyses.markov.paths import Paths
from pathloom.analyses.markov.tables import Tables
from support.chains import planted
from support.networks import from_counts, log_of, network

texts = st.lists(st.text("ABC-", min_size=1, max_size=12), max_size=8).map(lambda some: [*some, "AB"])


@given(texts)
@pytest.mark.notes(
    "All events belong to one actor", "Nothing ever follows", "The state is missing", "cannot be tested"
)
def test_g2_and_df_are_those_of_scipy_summed_over_the_middles(sequences):
    result = pathloom.markov_order_test(network(*sequences), iterations=20)
    for order in (1, 2, 3):
        runs = [s[i : i + order + 1] for s in sequences for i in range(len(s) - order)]
        runs = [run for run in runs if "-" not in run]
        tests = [
            stats.chi2_contingency(
                stats.contingency.crosstab(
                    *zip(*[(r[0], r[-1]) for r in runs if r[1:-1] == middle], strict=True)
                ).count,
                correction=False,
                lambda_="log-likelihood",
            )
            for middle in {run[1:-1] for run in runs}
        ]
        assert result.df[order - 1] == sum(test.dof for test in tests)
        if runs:
            assert result.g2[order - 1] == pytest.approx(sum(test.statistic for test in tests), abs=1e-9)
        assert np.isnan(result.p_permutation[order - 1]) == (result.df[order - 1] == 0)


@pytest.mark.parametrize(
    "counts",
    [
        [[3, 1], [1, 3]],
        [[1, 0, 0], [2, 0, 1], [0, 4, 2]],
        [[60, 40], [45, 55]],
        [[300, 2, 0], [200, 0, 1], [3, 1, 0]],
    ],
    ids=["dealt, with ties", "dealt, with a single", "by cell", "by cell, skewed"],
)
def test_permutations_follow_the_distribution_of_scipys_random_tables(counts):
    counts = np.array(counts)
    expected = stats.contingency.expected_freq(counts)
    tables = stats.random_table(counts.sum(axis=1), counts.sum(axis=0)).rvs(
        40_000, method="boyett", random_state=1
    )
    null = 2 * rel_entr(tables, expected).sum(axis=(1, 2))
    net = from_counts(counts)
    first, second = Paths.of(net).layers(1)
    ours = Tables.of(second, first).shuffled_g2(40_000, generator(1))
    assert stats.ks_2samp((ours + 1).round(6), (null + 1).round(6)).pvalue > 0.001
    result = pathloom.markov_order_test(net, max_order=1, iterations=20_000, seed=1)
    assert result.p_permutation[0] == pytest.approx((null >= result.g2[0] - 1e-9).mean(), abs=0.015)


@pytest.mark.parametrize("order", [0, 1, 2, 3])
def test_a_planted_order_is_found(order):
    net = planted(order, seed=order)
    result = pathloom.markov_order_test(net, seed=1, alpha=0.01)
    assert (result.optimal_order, result.at_least, result.fit.bic_order) == (order, order == 3, order)


def test_the_workers_do_not_change_the_numbers():
    net = planted(1, seed=1)
    threaded = pathloom.markov_order_test(net, seed=5).to_frame()
    with running_on(
        lambda work, shared, blocks, label: reversed([work(shared, b) for b in reversed(blocks)])
    ):
        pd.testing.assert_frame_equal(pathloom.markov_order_test(net, seed=5).to_frame(), threaded)
    assert not pathloom.markov_order_test(net, seed=6).to_frame().equals(threaded)


def test_start_and_end_do_not_pass_for_memory():
    plain, marked = (
        pathloom.markov_order_test(planted(0, seed=0, start=ends, end=ends), seed=1) for ends in (False, True)
    )
    pd.testing.assert_frame_equal(marked.to_frame(), plain.to_frame())


@pytest.mark.notes("Nothing ever follows", "There are no transitions")
def test_no_path_crosses_the_events_of_another_group():
    log = log_of("ABCABBAC", "BACCABAB").assign(part=list("xxxyxxxx" * 2))
    group = pathloom.build_network(log, actor="actor", action="action", by="part")["x"]
    ours, cut = (
        pathloom.markov_order_test(n, seed=1) for n in (group, network("ABC", "BBAC", "BAC", "ABAB"))
    )
    pd.testing.assert_frame_equal(ours.to_frame(), cut.to_frame())


@pytest.mark.notes("All events belong to one actor", "cannot be tested")
def test_states_that_never_occur_cost_no_parameters():
    assert pathloom.markov_order_test(network("ABBA", state_list=list("ABCD"))).fit.dof[0] == 1


@pytest.mark.notes("All events belong to one actor", "The state is missing", "cannot be tested")
def test_one_hot_data_are_a_sequence_only_with_one_state_at_a_time():
    table = pd.DataFrame({"who": "a", "A": [1, 0, 0, 1, 0, 1], "B": [0, 1, 1, 0, 0, 0]})
    single = pathloom.markov_order_test(pathloom.wtna(table, actor="who"), seed=1)
    assert single.to_frame().equals(pathloom.markov_order_test(network("ABBA-A"), seed=1).to_frame())
    with pytest.raises(pathloom.InputError, match="Several states are active at once"):
        pathloom.markov_order_test(pathloom.wtna(table.assign(B=1), actor="who"))


@pytest.mark.parametrize("sequences", [["ABCABCABC"] * 9, ["AB", "BA"] * 20], ids=["a cycle", "too short"])
@pytest.mark.notes("cannot be tested")
def test_an_order_that_cannot_be_tested_is_not_ruled_out(sequences):
    result = pathloom.markov_order_test(network(*sequences), seed=1)
    assert (result.optimal_order, result.at_least) == (1, True)
    assert np.isnan([result.p_permutation[1:], result.p_asymptotic[1:]]).all()
    assert "Order 2 cannot be tested" in result.notes[0]


@pytest.mark.parametrize(("p", "is_close"), [(0.002, False), (0.04, True), (0.06, True), (0.4, False)])
def test_a_p_value_near_alpha_is_called_a_close_call(p, is_close):
    sequences = np.random.default_rng(0).choice([*"abc"], (9, 40)).tolist()
    test = pathloom.markov_order_test(pathloom.build_network(sequences), max_order=2, seed=1)
    headline = replace(test, p_within=np.array([0.002, p])).headline()
    assert (f"Whether order 2 is needed is a close call (p = {p})." in headline) == is_close


@pytest.mark.notes("All events belong to one actor", "The state is missing", "There are no transitions")
def test_refusals():
    with pytest.raises(pathloom.InputError, match="No state follows another"):
        pathloom.markov_order_test(network("A", "B-A"))
    with pytest.raises(pathloom.InputError, match="iterations to at least 20"):
        pathloom.markov_order_test(network("ABBA"), iterations=19)
