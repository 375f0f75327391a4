"""What a fit shows, how fits are compared, and what is refused."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import pdist
from scipy.special import logsumexp
from sklearn.metrics import roc_auc_score

import pathloom
from pathloom.analyses.core.parallel import on_threads, running_on
from pathloom.analyses.ties.alignment import aligned, mean_shares
from pathloom.analyses.ties.grid import Grid
from pathloom.analyses.ties.plots import draw_spaces
from pathloom.analyses.ties.predictive import statistics

pytestmark = pytest.mark.notes("The chains have not converged after")

SHORT = {"chains": 2, "warmup": 100, "iterations": 200, "max_iterations": 200, "seed": 1}
TRUTH = {"intercept": 1, "x": 2, "position_variance": 2}


@pytest.fixture(scope="module")
def dyads():
    return pathloom.simulate_ties("hlsm", TRUTH, networks=5, actors=12, covariates="x", seed=1).to_frame()


@pytest.fixture(scope="module")
def fit(dyads):
    holes = dyads.assign(tie=dyads["tie"].mask(dyads.index % 11 == 0))
    return pathloom.fit_hlsm(holes, covariates="x", effects="random", **SHORT)


def test_chains_go_on_until_they_pass_and_threads_change_nothing(dyads):
    options = SHORT | {"covariates": "x", "max_iterations": 5000, "max_rhat": 1.05, "min_ess": 150}
    extended = pathloom.fit_hlsm(dyads, **options)
    assert extended.converged
    assert 200 < extended.n_iter < 5000
    assert extended.to_frame()["ess"].min() >= 150
    with running_on(on_threads):
        at_once = pathloom.fit_hlsm(dyads, **options | {"iterations": extended.n_iter})
    pd.testing.assert_frame_equal(extended.to_frame(), at_once.to_frame())
    pd.testing.assert_frame_equal(extended.pairs(), at_once.pairs())


@pytest.mark.notes("The criterion is rough for", "has not converged")
def test_an_unconverged_fit_says_so_wherever_it_is_shown(dyads, fit):
    with pytest.warns(pathloom.PathloomWarning, match="have not converged"):
        pathloom.fit_hlsm(dyads, **SHORT)
    assert "NOT CONVERGED" in repr(fit)
    assert "NOT CONVERGED" in fit._repr_html_()
    for frame in (fit.to_frame(), fit.coefficients(), fit.actors(), fit.pairs(), fit.checks()):
        assert not frame["converged"].any()
    comparison = pathloom.compare_models([fit, fit])
    assert "NOT CONVERGED" in comparison.headline()
    for plot in (
        fit.plot,
        fit.plot_forest,
        fit.plot_spaces,
        fit.plot_traces,
        fit.plot_checks,
        comparison.plot,
    ):
        assert "NOT CONVERGED" in plot().get_suptitle()


def test_missing_ties_are_predicted_and_left_out_of_the_auc(fit):
    pairs = fit.pairs()
    assert pairs["tie"].isna().sum() == 60
    assert pairs["probability"].between(0, 1, inclusive="neither").all()
    known = pairs.dropna()
    assert fit.auc == pytest.approx(roc_auc_score(known["tie"], known["probability"]))


def test_waic_is_its_definition(fit):
    loglik = np.concatenate(fit.log_likelihood())
    elpd = logsumexp(loglik, axis=0) - np.log(len(loglik)) - loglik.var(axis=0, ddof=1)
    assert fit.waic == pytest.approx(-2 * elpd.sum())
    assert loglik.sum(axis=1) == pytest.approx(fit.posterior()["loglik"].ravel())


@pytest.mark.notes("has not converged")
def test_loo_matches_the_closed_form_of_a_normal_mean():
    """With the variance all but known, leaving out a pair leaves a normal predictive distribution."""
    options = {"family": "continuous", "dimensions": 0, "directed": False, "variance_prior": (1e6, 1e6)}
    options |= {"coefficient_mean": 0, "coefficient_variance": 4}
    ties = pathloom.simulate_ties("hlsm", networks=1, actors=5, seed=3, **options).ties
    fit = pathloom.fit_hlsm(ties, **options | SHORT | {"iterations": 640, "max_iterations": 640})
    y, precision = ties.value, 1 / 4 + len(ties.value) - 1
    exact = stats.norm.logpdf(y, (y.sum() - y) / precision, np.sqrt(1 + 1 / precision)).sum()
    assert pathloom.compare_models([fit, fit], criterion="loo").table["elpd"][0] == pytest.approx(
        exact, abs=0.15
    )


@pytest.mark.parametrize("criterion", ["waic", "loo"])
@pytest.mark.notes("The criterion is rough for", "has not converged")
def test_the_true_model_is_preferred(dyads, criterion):
    fits = {
        name: pathloom.fit_hlsm(dyads, covariates=x, **SHORT) for name, x in (("without", ()), ("with", "x"))
    }
    table = pathloom.compare_models(fits, criterion=criterion).to_frame()
    assert table["model"].tolist() == ["with", "without"]
    assert table["difference"][1] < -2 * table["difference_se"][1]


def test_fits_of_other_ties_are_not_compared(dyads, fit):
    with pytest.raises(pathloom.InputError, match="same observations"):
        pathloom.compare_models([fit, pathloom.fit_hlsm(dyads, **SHORT)])


def test_checks_find_the_reciprocity_that_a_model_lacks():
    truth = {
        "mean:intercept": -2.5,
        "mean:reciprocity": 4,
        "variance:intercept": 0.01,
        "variance:reciprocity": 0.01,
    }
    truth |= {"sender_variance": 0.05, "receiver_variance": 0.05}
    ties = pathloom.simulate_ties("p2", truth, networks=6, actors=20, seed=1).ties
    for fit, outside in (
        (pathloom.fit_hlsm(ties, dimensions=0, **SHORT), 6),
        (pathloom.fit_p2(ties, **SHORT), 0),
    ):
        checks = fit.checks().query("statistic == 'reciprocity'")
        assert (checks["observed"] > checks["q975"]).sum() == outside


def test_the_statistics_of_a_small_network():
    ties = pathloom.read_ties(pd.DataFrame({"sender": list("aabbc"), "receiver": list("bcacd")}))
    grid = Grid(ties, directed=True)
    tied = grid.listed(ties.value, "", 0) > 0
    # Of the paths a-b-c, b-a-c, a-c-d and b-c-d, the first two are closed.
    assert statistics(grid, tied[None], np.ones(12, dtype=bool)).ravel() == pytest.approx(
        [5 / 12, 2 / 5, 2 / 4]
    )


def test_alignment_undoes_frames_and_labels_but_no_distance():
    rng, offsets = np.random.default_rng(1), np.array([0, 5, 11])
    target = rng.normal(size=(11, 3))
    turns = stats.ortho_group.rvs(3, size=(8), random_state=1).reshape(4, 2, 3, 3)
    draws = np.array([np.vstack((target[:5] @ one + 3, 2 * target[5:] @ other)) for one, other in turns])
    found = aligned(draws, target, offsets)
    np.testing.assert_allclose(found[:, :5], np.tile(target[:5] - target[:5].mean(axis=0), (4, 1, 1)))
    np.testing.assert_allclose(pdist(found[0, 5:]), 2 * pdist(target[5:]))
    shares = rng.dirichlet([3, 1, 0.3], 11)
    mean = mean_shares(np.array([shares[:, rng.permutation(3)] for _ in range(6)]), shares, offsets)
    np.testing.assert_allclose(np.sort(np.transpose(list(mean.values()))), np.sort(shares))


def test_the_height_of_a_one_dimensional_plot_does_not_give_away_the_order_of_the_actors(dyads):
    fit = pathloom.fit_hlsm(dyads, dimensions=1, **SHORT)
    actors, ties = fit.actors(), fit.pairs().query("tie > 0")
    dots = [
        sorted(draw_spaces(order, ties).figure().axes[0].collections[1].get_offsets().tolist())
        for order in (actors.query("network == '1'"), actors.query("network == '1'").iloc[::-1])
    ]
    assert dots[0] == dots[1]


def test_a_fit_simulates_the_same_actors(fit, dyads):
    again = fit.simulate(seed=1).to_frame()
    pd.testing.assert_frame_equal(again.drop(columns="tie"), dyads.drop(columns="tie"))
    assert again["tie"].mean() == pytest.approx(dyads["tie"].mean(), abs=0.1)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda d: d.assign(tie=d["tie"] * 2), {}, "is 2, but must be 0 or 1"),
        (lambda d: d.assign(tie=d["tie"] - 0.5), {"family": "count"}, "a whole number"),
        (lambda d: d.assign(x=d["x"].mask(d.index == 3)), {"covariates": "x"}, "'x' is missing for 1 pairs"),
        (lambda d: d[d["tie"] > 0], {"covariates": "x"}, "not listed is a tie of 0"),
        (lambda d: d.assign(x=d["x"].astype(object).mask(d.index == 3, "1o")), {"covariates": "x"}, "'1o'"),
        (lambda d: d, {"covariates": "X "}, "no tie covariate named"),
        (lambda d: d, {"covariates": ["x", "x"]}, "two terms named 'x'"),
        (lambda d: d.assign(loglik=d["x"]), {"covariates": "loglik"}, "its own term 'loglik'"),
        (lambda d: d, {"directed": False}, "the other way"),
        (lambda d: d, {"network_covariates": "x"}, "varies within a network"),
        (lambda d: d.assign(t=d["network"] == "1"), {"covariates": "t", "effects": "separate"}, "separately"),
        (lambda d: d[d["network"] == "1"], {"effects": "random"}, "at least 2 networks"),
        (lambda d: d, {"dimensions": 12}, "at least 13 actors"),
        (lambda d: d, {"family": "count", "exposure": "x"}, "positive number"),
        (lambda d: d, {"efects": "random"}, "Did you mean 'effects'"),
    ],
)
def test_what_cannot_be_fitted_is_refused(dyads, change, options, message):
    with pytest.raises(pathloom.InputError, match=message):
        pathloom.fit_hlsm(change(dyads), **options)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.assign(x=1), "is constant"),
        (lambda d: d.assign(x=d["tie"]), "separates the ties"),
        (lambda d: d.assign(x=d.index * 10.0), "Set standardize"),
        (lambda d: d.assign(tie=d["tie"] * (d["network"] != "2")), "'2' do not vary"),
    ],
)
@pytest.mark.notes(
    "and the priors suit values near",
    "complete or missing",
    "separates the ties from the other pairs",
    "so the data cannot tell its effect from the",
    "so the intercept is that at its mean",
)
def test_what_only_the_prior_can_fit_is_noted(dyads, change, message):
    fit = pathloom.fit_hlsm(change(dyads), covariates="x", **SHORT)
    assert any(message in note for note in fit.notes)
    assert np.isfinite(fit.to_frame()["mean"]).all()


def test_a_fit_refuses_wrong_arguments_in_words(fit):
    with pytest.raises(pathloom.InputError, match="seed"):
        fit.simulate(seed=-1)
    with pytest.raises(pathloom.InputError, match="each as an argument"):
        fit.plot_forest([fit])
    with pytest.raises(pathloom.InputError, match="Did you mean 'loglik'"):
        fit.plot_traces(["loglik"])


@pytest.mark.notes("has not converged, so do not rely on its place", "The criterion is rough")
def test_fits_that_are_named_by_numbers_are_compared_under_those(fit):
    headline = pathloom.compare_models({1: fit, 2: fit}).headline()
    assert "'1' predicts about as well as '2'" in headline
    assert "differ by 0.0," in headline
