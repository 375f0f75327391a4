"""Networks from counts of steps, against those that `build` makes from the same events."""

from dataclasses import replace

import numpy as np
import pytest

import pathloom
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.steps import concat_counts, count_steps
from pathloom.analyses.network import from_counts
from pathloom.analyses.network.build import build
from pathloom.analyses.network.countable import SequencesNeeded, grain_for
from pathloom.analyses.network.options import NetworkOptions
from pathloom.analyses.network.weeks import WeeklyCounts
from support.counting import ROLES, assert_same_networks, assert_same_tallies, bursts

pytestmark = pytest.mark.filterwarnings("ignore::pathloom.errors.PathloomWarning")

LOG = bursts(np.random.default_rng(1), 90).assign(grade=lambda log: log["student"].str.len())
EVENTS = pathloom.read_events(LOG, attr="grade", **ROLES)
OPTIONS = [
    {},
    {"by": "course", "method": "frequency", "scaling": "max", "threshold": 0.3},
    {"by": ["course", "week"], "start": True, "end": True},
    {"by": "day", "where": "course!=y"},
    {"by": "grade:2", "gap": None, "end": True},
    {"by": "course", "where": ["device=pc", "action!=B", "grade>=2"], "start": True},
    {"states": {"A": "AB", "B": "AB", "C": ""}, "gap": 300, "end": True},
    {"states": {"A": "a"}, "unmapped": "drop", "state_list": ["z", "a"]},
    {"since": "2026-10-21 00:05", "until": "2026-11-01", "split_at": "2026-10-25 23:50"},
]


def counted(events, **options):
    """As a job does it: in parts, and with the kept columns counted only if the options name them."""
    options = NetworkOptions(**options)
    grain = grain_for(options, replace(events, other_columns=events.columns))
    halves = np.unique(events.actor.codes % 2)
    parts = [count_steps(events.take(events.actor.codes % 2 == odd), grain).compact() for odd in halves]
    return from_counts.CountedLog(concat_counts(parts), options, grain.gap)


def no_sequences(group):
    raise AssertionError("The sequences were asked for.")


def with_missing(share):
    codes = np.where(np.random.default_rng(2).random(len(EVENTS)) < share, -1, EVENTS.action.codes)
    return replace(EVENTS, action=Coded(codes, EVENTS.action.labels))


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_counts_give_the_networks_and_the_weeks_of_the_events(options, monkeypatch):
    monkeypatch.setattr(from_counts, "_BATCH_ENTRIES", 150)
    monkeypatch.setattr(from_counts, "_PART_ENTRIES", 400)
    log = counted(EVENTS, **options)
    ours, theirs = log.networks(no_sequences), build(EVENTS, log.options)
    assert_same_networks(ours, theirs)
    assert ours.summary() == theirs.summary()
    if "start" in options and "week" in options["by"]:
        return  # Start then has the time of an event of the week before
    for group, weekly in log.weekly_counts().items():
        network, expected = (ours[group], theirs[group]) if group else (ours, theirs)
        expected = WeeklyCounts.of(expected.sequences, expected.estimator)
        assert np.array_equal(weekly.steps_array().sum(axis=(0, 1)), network.counts[weekly.edges])
        if "split_at" not in options and options.get("by") != "day":
            assert np.array_equal(weekly.steps_array(), expected.steps_array())
            assert np.array_equal(weekly.visits_array(), expected.visits_array())
        totals = expected.totals()
        assert np.array_equal(network.by_actor.weekly.weeks, totals.weeks)
        for name in ("steps", "actors", "visits"):
            assert_same_tallies(getattr(network.by_actor.weekly, name), getattr(totals, name))


def test_a_transition_is_of_the_week_of_its_second_event():
    log = LOG.head(3).assign(student="a", course="X", action=list("ABA"))
    log["time"] = ["2026-10-18 23:59", "2026-10-19 00:00", "2026-11-02 00:00"]
    [weekly] = counted(pathloom.read_events(log, gap=None, **ROLES)).weekly_counts().values()
    assert weekly.weeks.astype(str).tolist() == ["2026-10-12", "2026-10-19", "2026-10-26", "2026-11-02"]
    assert weekly.steps_array().tolist() == [[[0, 0], [1, 0], [0, 0], [0, 1]]]
    assert weekly.visits_array().tolist() == [[[1, 0], [0, 1], [0, 0], [1, 0]]]


@pytest.mark.parametrize("options", [{}, {"by": "course", "start": True}], ids=str)
def test_no_transition_crosses_a_missing_action(options):
    events = with_missing(0.3)
    log = counted(events, **options)
    assert_same_networks(log.networks(no_sequences), build(events, log.options))


@pytest.mark.parametrize(
    ("missing", "options"),
    [
        *((0, options) for options in ({"min_length": 2}, {"method": "attention"}, {"window": 2})),
        *((0, options) for options in ({"phases": 2}, {"by": "action"}, {"by": "device"})),
        *((0.3, options) for options in ({"end": True}, {"where": "action!=A"})),
    ],
    ids=str,
)
def test_what_counts_do_not_determine_is_left_to_the_sequences(missing, options):
    with pytest.raises(SequencesNeeded):
        counted(with_missing(missing), **options).networks(no_sequences)


def test_a_refusal_counts_events_and_not_rows():
    log = LOG.assign(grade=LOG["grade"].where(LOG["student"] != "bo"))
    lacking = (log["grade"].isna() & (log["action"] != "A")).sum()
    counts = counted(pathloom.read_events(log, attr="grade", **ROLES), by="grade", where="action!=A")
    with pytest.raises(pathloom.InputError, match=f"^{lacking} events have no grade"):
        counts.networks(no_sequences)


def test_seeded_analyses_by_actor_need_no_sequences_and_give_the_same_numbers():
    log = counted(EVENTS, by="course")
    ours, theirs = log.networks(no_sequences), build(EVENTS, log.options)
    for analyse in (
        lambda groups: pathloom.bootstrap_network(groups["X"], seed=1, iterations=30),
        lambda groups: pathloom.permutation(groups["X"], groups["Y"], seed=1, iterations=30),
    ):
        assert analyse(ours).to_frame().equals(analyse(theirs).to_frame())
