"""Entropy and passage times against closed forms and the equations that define them."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import entropy

import pathloom
from pathloom.analyses.entropy.network import SCALINGS
from pathloom.analyses.entropy.passage import first_passage
from support.networks import from_counts, network

pytestmark = pytest.mark.notes("All events belong to one actor")

sparse_counts = arrays(int, (5, 5), elements=st.sampled_from([0, 0, 0, 1, 3]), fill=st.nothing()).filter(
    np.any
)


def test_two_states_have_a_closed_form():
    net = from_counts([[9, 1], [3, 7]])
    result = pathloom.transition_entropy(net)
    rate = 0.75 * entropy([9, 1], base=2) + 0.25 * entropy([3, 7], base=2)
    assert result.stationary == pytest.approx([0.75, 0.25])
    assert (result.entropy_rate, result.redundancy) == pytest.approx((rate, entropy([3, 1], base=2) - rate))
    assert pathloom.entropy_network(net).production_rate == pytest.approx(0, abs=1e-12)
    times = pathloom.passage_times(net)
    assert times.passage == pytest.approx(np.array([[4 / 3, 10], [10 / 3, 4]]))
    assert [times.sojourn, times.mean_out, times.mean_in] == pytest.approx(
        np.array([[10, 10 / 3], [10, 10 / 3], [10 / 3, 10]])
    )


def test_a_biased_ring_produces_entropy():
    result = pathloom.entropy_network(from_counts([[0, 3, 1], [1, 0, 3], [3, 1, 0]]), scaling="production")
    assert result.weights.sum() == pytest.approx((0.75 - 0.25) * np.log2(3))


def test_a_periodic_chain_is_certain_and_has_no_shares():
    result = pathloom.entropy_network(network("ABCABCA"))
    assert (result.entropy.entropy_rate, result.entropy.redundancy_norm) == (0, 1)
    assert result.n_oneway_pairs == 3
    assert np.isnan(result.share).all()


def test_one_state():
    result = pathloom.transition_entropy(network("AAA"))
    assert (result.entropy_rate, result.entropy_rate_norm, result.redundancy_norm) == (0, 0, 0)


@pytest.mark.notes("Nothing ever follows")
def test_an_empty_row_is_flagged_and_entropy_still_runs():
    with pytest.warns(pathloom.PathloomWarning, match="Nothing follows 'C'"):
        result = pathloom.entropy_network(network("ABC", "BAC"))
    assert result.entropy.entropy_rate == pytest.approx(1)
    assert result.entropy.row_entropy == pytest.approx([1, 1, np.nan], nan_ok=True)
    assert (result.entropy.redundancy, result.production_rate) == (None, None)


@pytest.mark.parametrize("states", ["ABCD", "CDAB"])
@pytest.mark.notes("parts that do not all lead to each other")
def test_two_closed_classes_give_one_rate_in_any_order_of_the_states(states):
    result = pathloom.transition_entropy(network("AABBA", "CDCDC", state_list=list(states)))
    assert (result.entropy_rate, result.weighting) == (pytest.approx(0.5), "occupancy")


def test_a_state_that_never_occurs_takes_no_part():
    alone, listed = network("AABABBBA"), network("AABABBBA", state_list=list("ABZ"))
    assert pathloom.transition_entropy(listed).redundancy == pathloom.transition_entropy(alone).redundancy
    assert (
        pathloom.passage_times(listed).mean_out[:2].tolist()
        == pathloom.passage_times(alone).mean_out.tolist()
    )


@pytest.mark.notes("The weights are not probabilities")
def test_other_weights_are_normalised_with_a_notice():
    result = pathloom.transition_entropy(network("AABABBBA", method="frequency"))
    assert result.entropy_rate == pathloom.transition_entropy(network("AABABBBA")).entropy_rate
    assert "divided by its sum" in result.notes[0]


@pytest.mark.notes("There are no transitions")
def test_no_transitions_are_refused():
    with pytest.raises(pathloom.InputError, match="no transitions"):
        pathloom.transition_entropy(network("A", "B"))


@given(sparse_counts)
@pytest.mark.notes(
    "Nothing ever follows",
    "Nothing leads to",
    "parts that do not all lead to each other",
    "so states are weighted by how often they were left",
)
def test_contributions_sum_to_the_rate(counts):
    result = pathloom.entropy_network(from_counts(counts))
    assert result.contribution.sum() == pytest.approx(result.entropy.entropy_rate)
    assert result.entropy.stationary.sum() == pytest.approx(1)


@given(sparse_counts)
@pytest.mark.notes(
    "Nothing ever follows",
    "Nothing leads to",
    "parts that do not all lead to each other",
    "so some passage times are infinite",
)
def test_passage_times_of_any_chain_solve_the_equations_of_one_target_at_a_time(counts):
    net = from_counts(counts)
    result, used = pathloom.passage_times(net), counts.any(axis=0) | counts.any(axis=1)
    p = (net.weights + np.diag(~counts.any(axis=1)))[np.ix_(used, used)]
    for target, column in enumerate(np.flatnonzero(used)):
        able = sorted(nx.ancestors(nx.DiGraph(p), target) - {target})
        inverse = np.linalg.inv(np.eye(len(able)) - p[np.ix_(able, able)])
        reach = p[:, target] + p[:, able] @ inverse @ p[able, target]
        total = reach + p[:, able] @ inverse @ reach[able]
        steps = np.divide(total, reach, out=np.full(len(p), np.nan), where=reach > 1e-12)
        assert result.reach[used, column] == pytest.approx(reach)
        assert result.passage_if_reached[used, column] == pytest.approx(steps, nan_ok=True)
        assert result.passage[used, column] == pytest.approx(np.where(reach > 1 - 1e-9, steps, np.inf))


def test_a_way_out_too_unlikely_for_floating_point_still_makes_the_time_infinite():
    certain = first_passage(np.array([[0, 1, 1e-30], [0, 0, 1], [0, 0, 1]]))[2]
    assert certain[0].tolist() == [False, False, True]


def test_bars_are_as_thick_as_the_stationary_probability():
    result = pathloom.transition_entropy(from_counts([[9, 1], [3, 7]]))
    bars = result.plot().axes[0].patches
    assert [bar.get_height() for bar in bars] == pytest.approx([0.25, 0.75])
    assert sum(bar.get_height() * bar.get_width() for bar in bars) == pytest.approx(result.entropy_rate)


@pytest.mark.parametrize("scaling", SCALINGS)
def test_every_scaling_is_drawn(scaling):
    result = pathloom.entropy_network(from_counts([[0, 3, 1], [1, 0, 3], [3, 1, 0]]), scaling=scaling)
    labels = [text.get_text() for text in result.plot().axes[0].texts if text.get_text()[0] != "s"]
    assert max(map(float, labels)) == pytest.approx(result.weights.max(), rel=0.04)


@pytest.mark.notes("Nothing ever follows", "so some passage times are infinite")
def test_the_passage_plot_tells_certain_from_possible_from_never():
    cells = [text.get_text() for text in pathloom.passage_times(network("ABC", "AC")).plot().axes[0].texts]
    assert cells[:3] == ["never", "(1.0)", "1.5"]
