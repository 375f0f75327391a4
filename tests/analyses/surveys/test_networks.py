"""Association networks against their optimality conditions, independent libraries and awkward tables."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.covariance import graphical_lasso

import pathloom
from pathloom import InputError, build_network
from support.surveys import NAMES, planted_survey, planted_weights, two_groups


@given(
    st.integers(2, 14),
    st.sampled_from([4, 10, 40, 400]),
    st.sampled_from([0.1, 0.7, 2.0]),
    st.sampled_from([0, 0.5, 2]),
    st.sampled_from(["pearson", "spearman", "kendall"]),
    st.integers(0, 2**32),
)
@pytest.mark.notes("The network is empty", "The smallest penalty was chosen", "variables and only")
def test_the_optimality_certificate(p, n, loading, gamma, correlation, seed):
    rng = np.random.default_rng(seed)
    values = loading * rng.normal(size=(n, 2)) @ rng.normal(size=(2, p)) + rng.normal(size=(n, p))
    network = build_network(values, "glasso", gamma=gamma, correlation=correlation)
    excess = np.linalg.inv(network.theta) - pd.DataFrame(values).corr(correlation).to_numpy()
    edge = network.weights != 0
    assert network.converged
    assert network.ebic <= network.ebic_path.min() + 0.05  # stopping early misses no better penalty
    assert np.linalg.eigvalsh(network.theta)[0] > 0
    assert_allclose(excess.diagonal(), 0, atol=1e-6)
    assert_allclose(excess[edge], network.lambda_ * np.sign(network.theta[edge]), atol=1e-6)
    assert (np.abs(excess) <= network.lambda_ + 1e-6).all()


def test_the_planted_edges_are_found_with_scikit_learns_weights():
    survey = planted_survey(2000)
    network = build_network(survey, method="EBICglasso", gamma=2)
    assert_array_equal(np.sign(network.weights), np.sign(planted_weights()))
    assert network.lambda_index == network.ebic_path.argmin()
    theta = graphical_lasso(survey.corr().to_numpy(), network.lambda_, tol=1e-10, enet_tol=1e-10)[1]
    assert_allclose(network.theta, theta, atol=1e-6)


def test_a_refit_matches_the_correlations_on_its_edges():
    shrunk, refitted = (build_network(planted_survey(), "glasso", refit=refit) for refit in (False, True))
    edge = shrunk.weights != 0
    assert_array_equal(refitted.weights != 0, edge)
    assert_allclose(np.linalg.inv(refitted.theta)[edge], refitted.correlations[edge], atol=1e-8)


@pytest.mark.parametrize("method", ["cor", "pcor"])
def test_predictability_is_the_r_squared_of_a_regression(method):
    survey = planted_survey()
    others = np.column_stack([np.ones(len(survey)), survey[NAMES[1:]]])
    residual = np.linalg.lstsq(others, survey["plan"])[1][0]
    expected = 1 - residual / survey["plan"].var(ddof=0) / len(survey)
    assert build_network(survey, method).predictability[0] == pytest.approx(expected)


@pytest.mark.parametrize("n", [60, 2100])
@pytest.mark.parametrize("correlation", ["spearman", "kendall"])
def test_rank_correlations_with_ties(n, correlation):
    survey = planted_survey(n).round()
    assert_allclose(
        build_network(survey, "cor", correlation=correlation).correlations, survey.corr(correlation)
    )


@pytest.mark.notes("The network is empty")
def test_a_threshold_comes_last():
    whole, cut = (build_network(planted_survey(), "pcor", threshold=level) for level in (0, 0.2))
    assert_array_equal(cut.weights, np.where(np.abs(whole.weights) < 0.2, 0, whole.weights))
    assert (
        "no weight reaches the threshold" in build_network(planted_survey(), "glasso", threshold=0.9).notes[0]
    )


@pytest.mark.parametrize(
    "table", [planted_survey(edges={}), pd.DataFrame({"x": [1, 1, -1, -1], "y": [1, -1, 1, -1]})]
)
def test_an_empty_network_is_explained(table):
    with pytest.warns(pathloom.PathloomWarning, match="The network is empty.*largest correlation is 0.0"):
        network = build_network(table, "glasso")
    assert not network.weights.any()
    assert np.isnan(network.closeness).all()
    assert "There are no edges." in [text.get_text() for text in network.plot().texts]


def awkward():
    survey = planted_survey(50)[["plan", "monitor", "worry"]].set_axis(["x", "y", "w"], axis=1)
    return survey.assign(z=3, tot=survey["x"] + survey["y"])


@pytest.mark.notes("Left out as", "Some variables are redundant", "The smallest penalty was chosen")
def test_a_singular_matrix_names_the_columns_to_blame():
    with pytest.raises(
        InputError, match=r"singular.*'tot' is a weighted sum of 'x', 'y'\..*glasso.*constant: 'z'"
    ):
        build_network(awkward(), "pcor")
    notes = " ".join(build_network(awkward(), "glasso").notes)
    assert "constant: 'z'" in notes
    assert "'tot' is a weighted sum of 'x', 'y'." in notes
    with pytest.raises(InputError, match="'again' repeats 'plan'"):
        build_network(planted_survey().assign(again=lambda frame: 6 - frame["plan"]), "pcor")
    with pytest.raises(InputError, match="6 variables and only 5 complete responses"):
        build_network(planted_survey(5), "pcor")


@pytest.mark.notes(
    "Going by its name", "Left out as", "These columns are not variables", "responses are incomplete"
)
def test_columns_and_rows_are_dropped_in_order_and_reported():
    survey = planted_survey(100).rename(columns={"plan": "1st plan?"})
    table = survey.assign(student_id=np.arange(100) * 7, row=range(100), town="Oulu", blank=np.nan, rare=0.0)
    table.loc[3, ["worry", "rare"]] = np.nan, 1
    network = build_network(table, "pcor")
    assert network.dropped == {
        "row": "identifier",
        "town": "not numeric",
        "blank": "empty",
        "rare": "constant",
    }
    assert (network.n, network.n_incomplete, network.variables) == (99, 1, tuple(survey))
    assert_allclose(network.weights, build_network(survey.drop(index=3), "pcor").weights)


@pytest.mark.notes("These columns are not variables")
def test_groups_and_filters():
    table = two_groups().assign(wave=lambda frame: frame.index % 2)
    groups = build_network(table, "pcor", by="wave", where="cohort=b")
    assert list(groups) == ["0", "1"]
    assert_array_equal(groups["1"].weights, build_network(table[301::2][NAMES], "pcor").weights)


def square(*rows):
    return pd.DataFrame(rows, columns=list("abc")[: len(rows)])


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (planted_survey(2), {}, "needs 3 complete responses, and there are 2"),
        (planted_survey()[["plan"]].assign(z=1), {}, "needs 2 variables.*'z' is constant"),
        (planted_survey(9).assign(x=[1, 2, np.inf] * 3), {}, "row 3 .*'x' is 'inf'"),
        (planted_survey(9).assign(x=[1, 2, "five"] * 3), {}, "row 3 .*'five'.*missing"),
        (planted_survey(9).assign(x=[1e200, 2, 1] * 3), {}, "'x' are too extreme"),
        (pd.DataFrame({"a": ["agree", "disagree"]}), {}, "are words"),
        (planted_survey().corr(), {}, "symmetric matrix.*--n"),
        (planted_survey(), {"n": 50}, "must be a square matrix"),
        (square([1, 0.5], [0.4, 1]), {"n": 50}, "'a' and 'b' differs from its mirror"),
        (square([1, 0.9, 0.9], [0.9, 1, -0.9], [0.9, -0.9, 1]), {"n": 50}, "an eigenvalue is -0.8"),
        (planted_survey(), {"variables": ["plan", "wory"]}, "Did you mean 'worry'"),
        (planted_survey(), {"gap": 900}, "no option named 'gap'"),
        (planted_survey(), {"method": "cor", "gamma": 0}, "gamma belongs to the method glasso"),
    ],
)
def test_refusals(table, options, message):
    with pytest.raises(InputError, match=message):
        build_network(table, **{"method": "glasso", **options})


def test_analyses_of_sequences_say_that_they_do_not_apply():
    network = build_network(planted_survey(), "glasso")
    for analysis in (
        pathloom.transition_entropy,
        pathloom.markov_order_test,
        pathloom.prune,
        pathloom.cliques,
    ):
        with pytest.raises(InputError, match="network of transitions"):
            analysis(network)


def test_the_path_is_drawn():
    network = build_network(planted_survey(), "glasso")
    assert_array_equal(network.plot_path().axes[0].lines[0].get_ydata(), network.ebic_path)


def test_more_variables_than_a_circle_holds_are_drawn_as_a_matrix():
    network = build_network(np.random.default_rng(1).normal(size=(80, 45)), "cor", threshold=0.25)
    assert_allclose(network.plot().axes[0].images[0].get_array(), network.weights)
    bootstrap = pathloom.bootstrap_network(network, iterations=100, seed=1)
    drawn = bootstrap.plot().axes[0].images[0].get_array()
    assert_allclose(np.tril(drawn), np.tril(network.weights * bootstrap.stable))


def test_the_chosen_penalty_is_the_lowest_point_of_a_whole_path_solved_more_closely(monkeypatch):
    """In the last five surveys an edge is just entering, so a path solved to 3e-5 chooses another penalty."""
    networks = []
    for seed in (*range(40), 92, 163, 220, 265, 289):
        rng = np.random.default_rng(seed)
        values = rng.normal(size=(1000, 3)) @ rng.normal(size=(3, 20)) + rng.normal(size=(1000, 20))
        networks.append(build_network(values, "glasso"))
    monkeypatch.setattr("pathloom.analyses.surveys.glasso._SCAN", 1e-10)
    assert [one.lambda_index for one in networks] == [one.ebic_path.argmin() for one in networks]
