"""Plots over time show the bulk of the data, against planted strays and a log that has its own."""

import pandas as pd
import pytest

import pathloom
from pathloom.analyses.core.bulk import bulk_of
from support.shared import shared

TERM = dict.fromkeys(range(30, 40), 500)


@pytest.mark.parametrize(
    ("groups", "keep", "expected"),
    [
        ([TERM | {0: 3, 41: 2, 90: 20}], [], (30, 39)),
        ([TERM | {0: 3, 90: 20}], [0], (0, 39)),
        ([TERM | {40: 2}], [], (30, 40)),
        ([TERM | {90: 500, 91: 500}], [], (30, 91)),
        ([TERM, {90: 9, 91: 9, 92: 9}], [], (30, 92)),
        ([{0: 2, 30: 900, 90: 2}], [], (0, 90)),
        ([dict.fromkeys([0, 1, 2, 3, 60], 1)], [], (0, 3)),
        ([{1: 0, 2: 0}], [], (1, 2)),
        ([{7: 5}], [], (7, 7)),
    ],
    ids=["strays", "kept", "little gain", "new term", "small group", "one week", "no counts", "none", "one"],
)
def test_only_thin_ends_that_stretch_the_axis_are_left_out(groups, keep, expected):
    assert bulk_of(map(pd.Series, groups), keep) == expected


@pytest.mark.filterwarnings("ignore::pathloom.errors.PathloomWarning")
def test_a_term_with_a_tail_of_stray_weeks_fills_its_plots():
    """The course ends on 17 December, and one or two learners come back until July."""
    network = pathloom.build_network(pathloom.read_events(shared("data/logs/moodle_report_en.csv")))
    trend = pathloom.trend(network, state="Course viewed", seed=1)
    assert trend.plot().axes[0].lines[0].get_xdata().tolist() == list(range(1, 17))
    assert "leaves out 1 week before and 9 weeks after" in trend.drawing().footnote()
    assert len(trend.period_frame()) == 26

    changes = pathloom.change_points(network, seed=1)
    assert changes.plot("evidence").axes[0].get_xlim()[1] < 18
    assert "weeks after" in changes.drawing_of("evidence").footnote()

    weekly = pathloom.state_distribution(network, by="week")
    assert weekly.plot("index").axes[0].images[0].get_array().shape[1] == 16
    assert "1 week before and 9 weeks after" in weekly.drawing_of("distribution").footnote()


def test_a_window_that_begins_with_a_stray_session_is_left_out():
    log = pathloom.simulate_course(students=60, weeks=4)
    stray = log.head(5).assign(time=log["time"].head(5) - pd.Timedelta(days=400))
    network = pathloom.build_network(pd.concat([stray, log]), actor="student", action="activity", time="time")
    trajectory = pathloom.entropy_trajectory(network)
    first, last = trajectory.plot().axes[0].get_xlim()
    assert last - first < 35
    assert "leaves out 1 window before" in trajectory.drawing().footnote()
