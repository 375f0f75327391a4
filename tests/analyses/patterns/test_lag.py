"""The lag test, against lagdynamics, every shuffle of small pieces, and learners without any order."""

from itertools import permutations

import numpy as np
import pytest

import pathloom
from pathloom.analyses.patterns import chance
from pathloom.analyses.patterns.windows import Windows
from support.networks import network
from support.regulation import regulation, view_case
from support.shared import assert_matches


@pytest.mark.parametrize("lag", [1, 2])
def test_both_tests_have_their_reference_values(lag):
    result = pathloom.lag_test(regulation(), lag=(1, 2))
    classic = view_case("lag", f"lag_{lag}")["values"]
    names = {"observed": "observed", "expected": "expected_classic", "z": "z_classic", "yules_q": "yules_q"}
    assert_matches({theirs: result.matrix(ours, lag) for theirs, ours in names.items()}, classic)
    within = view_case("own_rules", f"lag_{lag}_within")["values"]
    assert_matches({name: result.matrix(name, lag) for name in within}, within)


@pytest.mark.notes("The state is missing")
@pytest.mark.parametrize("lag", [1, 2, 3])
def test_the_moments_are_those_of_all_shuffles(lag, monkeypatch):
    monkeypatch.setattr(chance, "_TERMS_AT_ONCE", 4)
    texts = ["AABCA-BB", "AAABAB", "C-ABC"]

    def pairs(piece):
        counts = np.zeros((3, 3))
        for source, target in zip(piece, piece[lag:], strict=False):
            counts["ABC".index(source), "ABC".index(target)] += 1
        return counts

    pieces = [text.split("-") for text in texts]
    shuffled = {piece: np.array([*map(pairs, permutations(piece))]) for own in pieces for piece in own}
    surplus = np.array([sum(pairs(piece) - shuffled[piece].mean(axis=0) for piece in own) for own in pieces])
    windows = Windows.of([network(*texts, method="frequency").sequences])
    found = chance.Pieces(windows, np.arange(3)).chance(lag)
    assert found.expected == pytest.approx(sum(own.mean(axis=0) for own in shuffled.values()))
    assert found.variance == pytest.approx(sum(own.var(axis=0) for own in shuffled.values()))
    assert found.squares == pytest.approx((surplus**2).sum(axis=0))
    assert (found.units == (np.abs(surplus) > 1e-9).sum(axis=0)).all()


def test_learners_own_frequencies_are_no_findings():
    rng = np.random.default_rng(3)
    shares = rng.dirichlet(6 / np.arange(1, 21) ** 1.5, 150)
    net = network(*("".join(rng.choice(list("ABCDEFGHIJKLMNOPQRST"), 40, p=own)) for own in shares))
    frame = pathloom.lag_test(net).to_frame().dropna(subset="p")
    assert not frame["significant"].any()
    assert (frame["p"] < 0.05).mean() < 0.06
    assert (frame["p_classic"] < 0.05).mean() > 0.1


def test_a_pair_that_is_expected_half_a_time_is_not_below_chance():
    """Each of 20 actors falls short by 1/40, so z is -√20. Yet three shuffles in five lack the pair too."""
    pair = (
        pathloom.lag_test(network(*["X" + "A" * 37 + "YA"] * 20)).to_frame().query("source + target == 'XY'")
    )
    assert pair[["expected", "z"]].to_numpy()[0] == pytest.approx([0.5, -(20**0.5)])
    assert pair["p"].item() == pytest.approx((39 / 40) ** 20)


def test_a_planted_order_is_above_chance():
    rng = np.random.default_rng(1)
    net = network(*("".join(rng.choice(["AB", "C", "D"], 30)) for _ in range(30)))
    frame = pathloom.lag_test(net).to_frame().set_index(["source", "target"])
    assert frame["ratio"].idxmax() == ("A", "B")
    assert frame.loc[("A", "B"), "significant"]


def test_one_learner_with_half_of_the_events_does_not_hide_an_order():
    rng = np.random.default_rng(1)
    net = network(*("".join(rng.choice(["AB", "C", "D"], size)) for size in [1200] + [30] * 40))
    assert pathloom.lag_test(net).matrix("z").loc["A", "B"] > 4


def test_merged_repeats_are_refused_or_get_the_classic_test():
    """With three states there is one degree of freedom, so each squared residual is Pearson's statistic."""
    net = network(*["ABCABACBCABC", "BCABCBACA"] * 10)
    with pytest.raises(pathloom.InputError, match="repeats=False"):
        pathloom.lag_test(net)
    frame = pathloom.lag_test(net, repeats=False).to_frame()
    for end in ("source", "target"):
        margins = frame.groupby(end)[["observed", "expected_classic"]].sum()
        assert margins["expected_classic"].to_numpy() == pytest.approx(margins["observed"].to_numpy())
    pearson = ((frame["observed"] - frame["expected_classic"]) ** 2 / frame["expected_classic"]).sum()
    assert (frame["z_classic"] ** 2).to_numpy() == pytest.approx(np.full(6, pearson))
    assert not frame["significant"].any()


@pytest.mark.notes("set unit to sequence")
def test_too_little_data_says_what_would_work():
    net = network("AABA", "ABBA")
    assert pathloom.lag_test(net).to_frame()["p"].isna().all()
    with pytest.raises(pathloom.InputError, match="the longest sequence has 4"):
        pathloom.lag_test(net, lag=4)
    with pytest.raises(pathloom.InputError, match="leave repeats on"):
        pathloom.lag_test(net, repeats=False)
