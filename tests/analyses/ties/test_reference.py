"""The 15 schools, against the long runs of an independent sampler."""

import json

import numpy as np
import pandas as pd
import pytest

import pathloom
from pathloom.analyses.ties.latent.passes import Passes
from pathloom.analyses.ties.models import specify
from pathloom.analyses.ties.options import HlsmOptions
from support.cli import run_json
from support.shared import shared

COVARIATES = ["same_years_in_school", "same_innovation_attitude", "same_grade"]
ROLES = {"network": "school", "sender": "sender", "receiver": "receiver", "tie": "advice"}


@pytest.fixture
def one_thread():
    """Overrides the folder's: networks of this size gain from threads."""


@pytest.fixture(scope="module")
def reference():
    return json.loads(shared("reference/models/hlsm_independent.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def schools():
    return pathloom.read_ties(shared("data/schools_dyads.csv"), **ROLES)


def assert_agrees(rows, auc, school_11, expected):
    """At the tolerances that the reference states."""
    found = {row["parameter"]: row for row in rows}
    assert found.keys() == expected["posterior"].keys()
    for name, theirs in expected["posterior"].items():
        ours, variance = found[name], "variance" in name
        assert ours["converged"]
        allowed = max(4 * np.hypot(ours["mcse"], theirs["mcse"]), 0.1 * theirs["sd"])
        assert ours["mean"] == pytest.approx(theirs["mean"], abs=allowed), name
        assert ours["sd"] == pytest.approx(theirs["sd"], rel=0.3 if variance else 0.15), name
        for end in ("q025", "q975"):
            assert ours[end] == pytest.approx(theirs[end], abs=theirs["sd"] * (1 if variance else 0.6)), name
    assert auc == pytest.approx(expected["in_sample_auc"], abs=0.005)
    if "tie_probability_school_11" in expected:
        np.testing.assert_allclose(school_11, expected["tie_probability_school_11"], atol=0.05)


def test_the_exact_log_likelihood(schools, reference):
    check = reference["loglik_check"]
    model = specify(schools, HlsmOptions(covariates=COVARIATES))
    state = model.from_prior(np.random.default_rng(0), {})
    i, k = np.array(schools.ids, dtype=int), schools.network_of + 1
    state.positions[:] = np.column_stack((3 * np.sin(i + k), 2 * np.cos(2 * i - k)))
    state.beta[:, :-1] = check["coefficients"]
    found = Passes(model, state).totals(model, state)[:, -1]
    np.testing.assert_allclose(found, check["by_school"], rtol=check["tolerance_relative"])


def test_the_posterior(schools, reference):
    fit = pathloom.fit_hlsm(schools, covariates=COVARIATES, seed=1, priors="classic", intercept=0)
    case = "classic_fixed_intercept_held_at_0"
    school_11 = fit.pairs().query("network == '11'")["probability"]
    assert_agrees(fit.to_frame().to_dict("records"), fit.auc, school_11, reference["fits"][case])


@pytest.mark.notes("The chains have not converged after")
def test_chains_agree_on_the_grouping_of_a_school_that_has_a_false_one():
    """About half of all single starts end where the log-likelihood is lower by 17."""
    dyads = pd.read_csv(shared("data/schools_dyads.csv")).query("school == 8")
    fit = pathloom.fit_hmmsbm(dyads, **ROLES, chains=4, iterations=50, max_iterations=50, seed=1)
    assert np.ptp(fit.posterior()["loglik"].mean(axis=1)) < 8


@pytest.mark.parametrize(
    ("case", "options"),
    [
        ("weak_random", ["--effects", "random"]),
        ("weak_separate", ["--effects", "separate"]),
        ("classic_random", ["--effects", "random", "--priors", "classic"]),
    ],
)
def test_the_posterior_by_command_and_through_the_graph(db, dataset, reference, case, options):
    loaded = run_json("load-ties", shared("data/schools_dyads.csv"), "--dataset", dataset, "--tie", "advice")
    assert (loaded["ties"], loaded["actors"], loaded["networks"]) == (1540, 433, 15)
    flags = [part for name in COVARIATES for part in ("--covariates", name)]
    printed = run_json("hlsm", dataset, *flags, *options, "--seed", 1)
    model = "MATCH (:Dataset {name: $dataset})-[:HAS_MODEL]->(m {name: 'hlsm'})"
    stored = db.query(
        f"{model}-[:HAS_COEFFICIENT]->(c) RETURN c.name AS parameter, c.mean AS mean, c.sd AS sd, "
        "c.mcse AS mcse, c.q025 AS q025, c.q975 AS q975, c.converged AS converged",
        dataset=dataset,
    )
    school_11 = db.query(
        f"{model}-[:HAS_POSITION]->(a {{network: '11'}})-[p:PREDICTS]->(b) "
        "RETURN p.probability AS probability ORDER BY a.index, b.index",
        dataset=dataset,
    )["probability"]
    for rows in (printed["rows"], stored.to_dict("records")):
        assert_agrees(rows, printed["auc"], school_11, reference["fits"][case])
    db.dataset(dataset).drop()
