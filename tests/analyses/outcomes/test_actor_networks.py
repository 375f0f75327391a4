"""Each learner's network, against dirmult, a general optimiser, closed forms and a planted truth."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

import pathloom
from pathloom.analyses.simulation import walk
from support.shared import shared


def log_likelihood(counts, kappa, mean):
    totals = special.gammaln(kappa) - special.gammaln(kappa + counts.sum(axis=1))
    return totals.sum() + (special.gammaln(counts + kappa * mean) - special.gammaln(kappa * mean)).sum()


def row_of(result, source):
    """The learners' counts out of a state, its κ, and its m."""
    counts = result.to_frame().query("source == @source").pivot_table("count", "actor", "target")
    mean = result.edge_frame().query("source == @source").set_index("target")["typical_weight"]
    kappa = result.state_frame().set_index("state")["kappa"][source]
    return counts.to_numpy(), kappa, mean[counts.columns]


def test_the_fit_is_dirmults():
    reading = {"actor": "session_id", "action": "code", "order": "order_in_session", "gap": None}
    result = pathloom.actor_networks(pathloom.build_network(shared("data/human_long.csv"), **reading))
    cases = json.loads(shared("reference/views/shrinkage.json").read_text(encoding="utf-8"))["cases"]
    for case in cases:
        values = case["values"]
        counts, kappa, mean = row_of(result, values["source"])
        icc = result.state_frame().set_index("state")["icc"][values["source"]]
        assert [kappa, icc] == pytest.approx([values["kappa"], values["icc"]], rel=1e-4)
        assert mean[case["states"]].tolist() == pytest.approx(values["mean"], rel=1e-4)
        assert log_likelihood(counts, kappa, mean.to_numpy()) == pytest.approx(values["loglik"], rel=1e-8)


@pytest.fixture(scope="module")
def planted():
    """150 learners whose rows are Dirichlet(8·m), with their true matrices."""
    rng = np.random.default_rng(3)
    mean = rng.dirichlet(np.full(4, 5.0), 4)
    truth = np.stack([rng.dirichlet(8 * row, 150) for row in mean], axis=1)
    lengths = rng.integers(20, 120, 150)
    codes = walk(truth, np.arange(150), np.zeros(150, dtype=int), lengths, rng)
    log = pd.DataFrame({"student": np.repeat(np.arange(150), lengths), "state": np.array([*"ABCD"])[codes]})
    return pathloom.actor_networks(pathloom.build_network(log, actor="student", action="state")), truth


def test_no_optimiser_finds_a_higher_likelihood(planted):
    counts, kappa, mean = row_of(planted[0], "B")

    def loss(point):
        return -log_likelihood(counts, np.exp(point[0]), special.softmax([0, *point[1:]]))

    best = optimize.minimize(loss, [np.log(20), 0, 0, 0], method="L-BFGS-B")
    assert log_likelihood(counts, kappa, mean.to_numpy()) >= -best.fun - 1e-8
    assert kappa == pytest.approx(np.exp(best.x[0]), rel=1e-3)


def test_shrunk_weights_beat_raw_and_pooled_ones_and_their_intervals_cover(planted):
    result, truth = planted
    table = result.to_frame()
    true = truth.ravel()
    raw = table["count"] / table.groupby(["actor", "source"])["count"].transform("sum")
    pooled = np.tile(result.network.weights.ravel(), 150)
    errors = [np.sqrt(((estimate - true) ** 2).mean()) for estimate in (table["weight"], raw, pooled)]
    assert errors[0] < 0.9 * min(errors[1:])
    assert 0.93 < ((table["ci_lower"] <= true) & (true <= table["ci_upper"])).mean() < 0.97
    assert result.bits_shrunk < min(result.bits_pooled, result.bits_own)


def test_every_view_gives_the_beta_posterior(planted):
    result = planted[0]
    _, kappa, mean = row_of(result, "A")
    own = result.to_frame().query("actor == '7' and source == 'A'")
    hits = own["count"].to_numpy() + kappa * mean.to_numpy()
    beta = stats.beta(hits, hits.sum() - hits)
    expected = [beta.mean(), *beta.interval(0.95), np.full(4, 1 - kappa / hits.sum())]
    np.testing.assert_allclose(own[["weight", "ci_lower", "ci_upper", "own_share"]].T, expected)
    np.testing.assert_allclose(result.of(7).weights[0], beta.mean())
    np.testing.assert_allclose(result.typical.weights[0], mean)
    assert result.wide_frame().set_index("actor").loc["7", "A -> B"] == pytest.approx(beta.mean()[1])
    with pytest.raises(pathloom.InputError, match="'700'"):
        result.of(700)


@pytest.mark.notes("no better than the pooled one")
def test_learners_who_are_alike_get_the_pooled_network_and_a_note():
    result = pathloom.actor_networks(pathloom.build_network([[*"ABACABACA"]] * 6, start=True))
    assert result.states == ("A", "B", "C")
    assert not result.state_frame()["differ"].any()
    assert result.to_frame()["weight"].tolist() == pytest.approx([0.5, 0.5, 1, 1] * 6)
    assert result.to_frame().query("source == 'B'")["ci_lower"].eq(1).all()
