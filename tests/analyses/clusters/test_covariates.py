"""Covariates against statsmodels, SciPy and closed forms."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import pathloom
from pathloom.analyses.clusters.logit import fit_logit
from support.kinds import log_of_kinds, network_of_log

LOG = log_of_kinds(actors=120).assign(side=lambda log: np.where(log["actor"] % 7 < 3, "left", "right"))
ACTORS = LOG.drop_duplicates("actor")


def related(log, *covariates, k=3, **options):
    return pathloom.build_clusters(
        network_of_log(log), k=k, dissimilarity="cosine", covariates=covariates, **options
    )


def test_the_logit_is_statsmodels():
    result = related(LOG, "score", "side")
    design = sm.add_constant(np.column_stack((ACTORS["score"], ACTORS["side"] == "right")))
    theirs, ours = sm.MNLogit(result.assignments, design).fit(disp=False), result.covariates
    assert ours.estimator == "multinom"
    assert ours.coefficients["variable"].tolist() == ["(Intercept)", "score", "side=right"] * 2
    for column, expected in (("estimate", theirs.params), ("std_error", theirs.bse), ("p", theirs.pvalues)):
        assert ours.coefficients[column].to_numpy() == pytest.approx(expected.T.ravel(), rel=1e-6)
    assert ours.mcfadden_r2 == pytest.approx(theirs.prsquared)


def test_firths_logit_of_a_table_adds_a_half_to_every_cell():
    table = np.array([[9, 0, 4], [2, 7, 0]])
    level, labels = np.repeat(np.indices(table.shape).reshape(2, -1), table.ravel(), axis=1)
    odds = np.log(table[:, 1:] + 0.5) - np.log(table[:, :1] + 0.5)
    fit = fit_logit(level[:, None].astype(float), labels, firth=True)
    assert fit.estimates == pytest.approx(np.column_stack((odds[0], odds[1] - odds[0])), abs=1e-6)


@pytest.mark.parametrize("k", [2, 3])
def test_the_tests_and_profiles_are_scipys_and_pandas(k):
    result = related(LOG.assign(score=LOG["score"].round()), "side", "score", k=k, estimator="chisq")
    scores = ACTORS["score"].round().groupby(result.assignments)
    expected = (
        stats.chi2_contingency(pd.crosstab(result.assignments, ACTORS["side"].to_numpy())),
        stats.kruskal(*(own for _, own in scores)),
    )
    found = result.covariates
    assert found.tests[["statistic", "p"]].to_numpy() == pytest.approx(
        np.array([test[:2] for test in expected])
    )
    profile = found.profiles.query("covariate == 'score'")[["mean", "sd", "median"]]
    assert profile.to_numpy() == pytest.approx(scores.agg(["mean", "std", "median"]).to_numpy())


@pytest.mark.parametrize("column", ["kind", "number"])
def test_a_covariate_that_separates_the_clusters_gets_firths_logit(column):
    log = log_of_kinds(2, pull=0.9).assign(number=lambda log: log["actor"] % 2 * 100 + log["actor"])
    found = related(log, column, k=2).covariates
    assert found.estimator == "firth"
    assert found.coefficients["p"].max() < 0.05
    with pytest.raises(pathloom.InputError, match="Use the estimator firth"):
        related(log, column, k=2, estimator="multinom")


@pytest.mark.notes("The sequences come from", "This sorts sequences")
def test_repeating_each_actors_session_adds_no_evidence():
    log = log_of_kinds(2, actors=60)
    many = pd.concat(log.assign(session=log["session"] + 100 * copy) for copy in range(8))
    once, repeated = related(log, "score", k=2), related(many, "score", k=2)
    assert any("take actors as the independent units" in note for note in repeated.notes)
    score = many.groupby(["session", "actor"])["score"].mean().to_numpy()
    theirs = sm.Logit(repeated.assignments - 1, sm.add_constant(score)).fit(
        disp=False, cov_type="cluster", cov_kwds={"groups": repeated.units.actors, "use_correction": False}
    )
    errors = repeated.covariates.coefficients["std_error"].to_numpy()
    assert errors == pytest.approx(theirs.bse * np.sqrt(60 / 59))
    assert repeated.covariates.tests["p"][0] == pytest.approx(once.covariates.tests["p"][0], rel=0.2)


@pytest.mark.parametrize("blank", [None, "NA", " n/a"])
@pytest.mark.notes("The covariates leave out")
def test_a_missing_number_leaves_its_unit_out(blank):
    result = related(LOG.assign(score=LOG["score"].astype(str).mask(LOG["actor"] < 4, blank)), "score")
    assert (result.covariates.n, result.covariates.tests["test"][0]) == (116, "Kruskal-Wallis")
    assert "The covariates leave out 4 sequences with a missing value." in result.notes


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ("same", "is same throughout"),
        (LOG["score"] * 2, "'x' follows from the other covariates"),
        (LOG["score"].astype(str).str.replace(".", ","), "'x' follows from the other covariates"),
        (LOG["score"].astype(str).mask(LOG["actor"] == 3, "absent"), "looks like numbers, but has 'absent'"),
        ("id" + LOG["actor"].astype(str), "120 different values"),
    ],
)
def test_a_bad_covariate_is_named(values, message):
    with pytest.raises(pathloom.InputError, match=message):
        related(LOG.assign(x=values), "score", "x")


@pytest.mark.notes("The sequences come from", "This sorts sequences")
def test_a_level_that_two_busy_actors_have_is_no_finding():
    """Both happen to be of one kind. Their 60 sessions are still two observations."""
    log = log_of_kinds(2, actors=20, sessions=30, length=15)
    log["campus"] = np.where(log["actor"].isin([0, 2]), "small", "main")
    found = related(log, "campus", k=2).covariates
    term = found.coefficients.set_index("variable").loc["campus=small"]
    assert not term["p"] < 0.05
    assert found.tests["p"][0] > 0.05


def test_a_sparse_table_gets_its_exact_p_value_and_firths_logit_converges():
    """One unit has the level, and is in the cluster of 3 among 40, which happens 3 times in 40."""
    log = log_of_kinds(2, actors=80, pull=0.9).query("actor % 2 == 0 and actor < 74 or actor in (1, 3, 5)")
    found = related(log.assign(campus=np.where(log["actor"] == 1, "small", "main")), "campus", k=2).covariates
    assert found.tests["p"][0] == pytest.approx(3 / 40, abs=0.012)
    assert found.estimator == "firth"
    assert found.coefficients["estimate"][1] == pytest.approx(np.log((1.5 / 0.5) / (2.5 / 37.5)))
