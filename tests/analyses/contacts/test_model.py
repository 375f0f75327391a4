"""The block model against a dense calculation by hand, planted blocks and its own guarantees."""

from itertools import groupby, permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import xlogy
from sklearn.metrics import adjusted_rand_score

import pathloom
from pathloom import InputError
from pathloom.analyses.contacts import starts
from pathloom.analyses.contacts.dyads import dyad_statistics
from pathloom.analyses.contacts.options import DyadOptions
from pathloom.analyses.core.parallel import running_on
from support.contacts import planted_contacts

pytestmark = pytest.mark.notes("The times are small numbers")

CENSORING = st.sampled_from(["last", "both", "none"])
RECORDS = st.lists(
    st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(0, 40), st.integers(0, 12)),
    min_size=3,
    max_size=40,
).filter(lambda records: sum(i != j and length > 0 for i, j, _, length in records) > 1)


@pytest.fixture(scope="module")
def planted():
    frame, blocks = planted_contacts()
    return pathloom.read_contacts(frame), blocks


def read(records, actors=range(6)):
    rows = [(i, j, start, start + length) for i, j, start, length in records]
    return pathloom.read_contacts(pd.DataFrame(rows, columns=["i", "j", "start", "end"]), actors=list(actors))


def dense(dyads):
    matrix = np.tile(dyads.baseline, (dyads.n_actors, dyads.n_actors, 1))
    matrix[dyads.source, dyads.target] = dyads.statistics.T
    if not dyads.directed:
        matrix[dyads.target, dyads.source] = dyads.statistics.T
    matrix[np.diag_indices(dyads.n_actors)] = 0
    return matrix


def by_ticks(records, windows, directed, censoring):
    """Each pair's statistics and the number of segments, from a clock that is on or off in every second."""
    matrix, segments = np.zeros((6, 6, 4)), 0
    for i, j in permutations(range(6), 2):
        on = np.zeros(60, dtype=bool)
        for a, b, start, length in records:
            on[start : start + length] |= (a, b) == (i, j) or (not directed and (b, a) == (i, j))
        for begin, end in windows:
            runs = [state for state, _ in groupby(on[begin:end])]
            ended = {"last": runs[:-1], "both": runs[1:-1], "none": runs}[censoring]
            matrix[i, j] += [sum(ended), on[begin:end].sum(), len(ended) - sum(ended), (~on[begin:end]).sum()]
            segments += len(runs)
    return matrix, segments // (1 if directed else 2)


@given(RECORDS, st.booleans(), CENSORING, st.sampled_from([[(0, 60)], [(5, 30)], [(25, 45), (3, 20)]]))
@pytest.mark.notes("Set aside")
def test_statistics_equal_those_of_a_ticking_clock(records, directed, censoring, windows):
    dyads = dyad_statistics(
        read(records), DyadOptions(directed=directed, censoring=censoring, window=windows)
    )
    matrix, segments = by_ticks(records, windows, directed, censoring)
    assert_array_equal(dense(dyads), matrix)
    assert dyads.n_segments == segments


@given(
    RECORDS,
    st.booleans(),
    CENSORING,
    st.lists(st.integers(0, 2), min_size=6, max_size=6),
    st.sampled_from([1, 0.7, 0.1]),
)
@pytest.mark.notes("EM had not converged after", "Set aside", "members")
def test_the_bound_never_falls_and_equals_the_dense_sum(records, directed, censoring, labels, sharpness):
    options = {"directed": directed, "censoring": censoring, "window": (0, 60)}
    contacts = read(records)
    assume(dyad_statistics(contacts, DyadOptions(**options)).totals().all())
    model = pathloom.fit_expsbm(
        contacts, k=3, labels=labels, sharpness=sharpness, tol=0, max_iter=25, **options
    )
    assert (np.diff(model.elbo_trace) >= -1e-10 * np.abs(model.elbo)).all()

    theta = np.array([np.log(model.mu), -model.mu, np.log(model.nu), -model.nu])
    tau, statistics = model.tau, by_ticks(records, [(0, 60)], directed, censoring)[0]
    expected = np.einsum("ig,jh,ijs,sgh->", tau, tau, statistics, theta) / (1 if directed else 2)
    prior = xlogy(tau, model.lambda_).sum() - xlogy(tau, tau).sum()
    assert model.elbo == pytest.approx(expected + prior, rel=1e-9)


def test_a_gap_is_bridged_and_counts_as_contact():
    contacts = read([(0, 1, 10, 20), (1, 0, 12, 3), (0, 1, 35, 5), (0, 1, 46, 4)], actors=[])
    dyads = dyad_statistics(contacts, DyadOptions(max_gap=5, window="0/60"))
    assert dyads.totals().tolist() == [2, 34, 2, 26]


@pytest.mark.parametrize("silent", [0, 1, 3])
@pytest.mark.parametrize("censoring", ["last", "both", "none"])
def test_pairs_that_a_segment_list_omits_are_unobserved_unless_a_duration_is_given(silent, censoring):
    listed = [(0, 1, 0, 2), (0, 1, 1, 0), (0, 1, 0, 8), (2, 3, 1, 10)]
    listed += [(i, j, 0, 10) for i, j in [(0, 2), (0, 3), (1, 2)][:silent]]
    contacts = pathloom.read_contacts(pd.DataFrame(listed, columns=["i", "j", "interacting", "length"]))
    ended = {"last": (1, 1), "both": (1, 0), "none": (2, 2)}[censoring]
    for duration, apart in ((None, silent), (10, 4)):
        dyads = dyad_statistics(contacts, DyadOptions(censoring=censoring, duration=duration))
        totals = [ended[0], 10, ended[1] + apart * (censoring == "none"), 10 + 10 * apart]
        assert dyads.totals().tolist() == (dense(dyads).sum(axis=(0, 1)) / 2).tolist() == totals
        assert dyads.n_segments == 4 + apart


def test_icl_finds_planted_blocks_and_their_rates(planted):
    contacts, blocks = planted
    model = pathloom.select_expsbm(contacts, k_max=5, seed=1)
    assert (model.k, model.at_boundary, model.converged, model.notes) == (3, False, True, ())
    assert (model.labels - 1).tolist() == blocks[list(model.actors)].tolist()
    assert_allclose(model.mu, 0.2, rtol=0.25)
    assert_allclose(model.nu, 0.001 + 0.019 * np.eye(3), rtol=0.25)
    assert model.elbo == pytest.approx(pathloom.fit_expsbm(contacts, k=3, seed=1).elbo, rel=1e-12)


@pytest.mark.notes("ICL is highest at")
def test_a_choice_at_the_boundary_is_flagged(planted):
    model = pathloom.select_expsbm(planted[0], k_max=2, seed=1)
    assert model.at_boundary
    assert "the most blocks tried" in model.notes[0]


@pytest.mark.parametrize("start", ["spectral", "random", "split", "SBM_binary", "SBM_gaussian"])
@pytest.mark.parametrize("sharpness", [1, 0.8])
def test_each_start_alone_finds_planted_blocks(planted, start, sharpness):
    contacts, blocks = planted
    model = pathloom.fit_expsbm(contacts, k=3, starts=start, repeats=6, sharpness=sharpness, seed=2)
    assert model.start == start.lower()
    assert adjusted_rand_score(blocks, model.labels) == 1


@pytest.mark.parametrize("directed", [False, True])
def test_the_simpler_block_models_repair_spoilt_labels(directed):
    frame, blocks = planted_contacts(directed=directed)
    dyads = dyad_statistics(pathloom.read_contacts(frame), DyadOptions(directed=directed))
    spoilt = np.where(np.arange(len(blocks)) % 4 == 0, (blocks + 1) % 3, blocks)
    assert adjusted_rand_score(blocks, spoilt) < 0.5
    assert adjusted_rand_score(blocks, starts.sbm_binary(dyads, spoilt, 3, 0.3)) == 1
    assert adjusted_rand_score(blocks, starts.sbm_gaussian(dyads, spoilt, 3)) == 1


def test_the_workers_do_not_change_the_answer(planted):
    threaded = pathloom.fit_expsbm(planted[0], k=5, seed=7)
    with running_on(lambda work, shared, blocks, _: reversed([work(shared, b) for b in reversed(blocks)])):
        backwards = pathloom.fit_expsbm(planted[0], k=5, seed=7)
    assert_array_equal(threaded.tau, backwards.tau)


def test_the_unit_of_time_only_rescales_the_rates():
    frame, _ = planted_contacts()
    seconds, minutes = (
        pathloom.fit_expsbm(pathloom.read_contacts(frame, time_unit=unit), k=3, seed=1)
        for unit in ("s", "min")
    )
    assert_array_equal(seconds.labels, minutes.labels)
    assert_allclose(seconds.mu, 60 * minutes.mu, rtol=1e-6)


def test_actors_without_contact_are_classified_and_their_rates_not_estimated():
    frame, _ = planted_contacts()
    model = pathloom.fit_expsbm(pathloom.read_contacts(frame, actors=["x", "y", "z"]), k=4, seed=1)
    assert model.to_frame().query("block == 4")["actor"].tolist() == ["x", "y", "z"]
    rates = model.rate_frame()
    assert rates["nu"].isna().tolist() == rates["mu"].isna().tolist() == (rates["target"] == 4).tolist()


@pytest.mark.notes("members")
def test_an_empty_block_stays_empty(planted):
    contacts, blocks = planted
    model = pathloom.fit_expsbm(contacts, k=4, labels=blocks)
    assert (model.n_occupied, model.lambda_[3], model.start) == (3, 0, "given")
    assert model.notes == ("Only 3 of the 4 blocks have members.",)
    assert np.isfinite([model.elbo, model.icl]).all()


def test_the_adjacency_counts_every_pair_that_met(planted):
    model = pathloom.fit_expsbm(planted[0], k=3, seed=1)
    whole, binned = model.adjacency(), model.adjacency(least=5)
    assert whole.met.shape == (31, 31)
    assert (binned.blocks.tolist(), binned.actors.tolist()) == ([1, 1, 2, 2, 3], [7, 7, 5, 5, 7])
    assert whole.met.sum() == binned.met.sum() == 2 * len(model.dyads.source)
    assert (binned.shares()[:2, :2] == 1).all()


def test_plots(planted):
    model = pathloom.select_expsbm(planted[0], k_max=4, seed=1)
    assert len(model.plot_rates().axes[0].texts) == 9
    assert all(
        label in model.drawing().svg() for label in ("Mean length of a contact", "Actors by block", "ICL")
    )
    assert model.plot_icl().axes[0].lines[0].get_ydata().tolist() == list(model.adjusted_icl_by_k.values())
    assert [label.get_text() for label in model.plot_adjacency().axes[0].get_xticklabels()] == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 32}, "31 actors cannot fill 32 blocks"),
        ({"k": 2, "window": "2000/3000"}, "No contact is seen"),
        ({"k": 2, "window": "soon"}, "START/END"),
        ({"k": 2, "window": "5/5"}, "must end after it starts"),
        ({"k": 2, "window": ["0/10", "5/20"]}, "overlap"),
        ({"k": 2, "duration": 5}, "for segment lists"),
        ({"k": 2, "labels": [1, 2]}, "2 labels for 31 actors"),
        ({"k": 2, "labels": pd.DataFrame({"class": [1] * 31})}, "one column of a table"),
        ({"k": 2, "labels": {1, 2}}, "one label for each actor"),
        ({"k": 2, "starts": "best"}, "spectral"),
        ({}, "k is required"),
    ],
)
def test_refusals(planted, options, message):
    with pytest.raises(InputError, match=message):
        pathloom.fit_expsbm(planted[0], **options)


def test_a_frame_is_fitted_as_its_contacts_are(planted):
    contacts = planted[0]
    frame = contacts.to_frame()
    expected = pathloom.fit_expsbm(pathloom.read_contacts(frame), k=2, seed=1)
    assert pathloom.fit_expsbm(frame, k=2, seed=1).elbo == expected.elbo
    with pytest.raises(InputError, match="give 'resolution' to read_contacts"):
        pathloom.select_expsbm(contacts, resolution=20)
