"""The alerts of simulated terms, in memory."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from alert_rates import (
    CHANGE_WEEK,
    MONDAYS,
    WEEKS,
    Students,
    alerts_of_term,
    course,
    faculty,
    false_alerts,
)

from pathloom.analyses.alerts.evidence import tail_of_signs
from pathloom.analyses.alerts.options import AlertOptions
from pathloom.analyses.alerts.watching import Weeks, watch


@pytest.fixture(scope="module")
def others():
    return faculty(np.random.default_rng(1), sizes=(80, 60, 50))


def attending(weeks, share, days=slice(None), size=80, seed=2):
    """A course in which these weeks and days have a share of their usual sessions."""
    attendance = np.ones((WEEKS, 7))
    attendance[weeks, days] = share
    return course(size, np.random.default_rng(seed), attendance=attendance)


def brief(alerts):
    return [(alert.kind, alert.course, MONDAYS.index(alert.week)) for alert in alerts]


def test_drifting_and_leaving_students_seldom_raise_a_change():
    students = Students(habits=1.0, drift=0.5, pace=0.5)
    assert false_alerts(students, (150, 60), terms=15, seed=0)["change"] <= 1


def test_weekly_runs_raise_once_what_one_run_finds(others):
    courses = others | {
        "new": course(200, np.random.default_rng(3), Students(odds=6)),
        "gap": attending(4, 0),
    }
    known, raised = {}, []
    for week, monday in enumerate(MONDAYS):
        found = watch(
            courses,
            Weeks(monday, looked=MONDAYS[week - 1] if week else monday.min),
            AlertOptions(),
            [*known.values()],
        )
        raised += [(week, *one) for one in brief(found.new)]
        known |= {alert.id: alert for alert in [*found.new, *found.updated]}
    assert raised == [(4, "no-data", "gap", 4), (CHANGE_WEEK, "change", "new", CHANGE_WEEK)]
    gap, change = alerts_of_term(courses)
    assert [gap, change] == [*known.values()]
    assert (change.source, change.target, gap.until) == ("B", "C", MONDAYS[5])
    assert change.after > change.before + 0.25
    assert not watch(courses, Weeks(MONDAYS[-1]), AlertOptions(), [gap, change]).new


@pytest.mark.parametrize(
    ("weeks", "share", "days", "expected"),
    [
        pytest.param(slice(5, 8), 0, slice(None), [("no-data", "x", 5)], id="one alert for a silence"),
        pytest.param(5, 0, slice(2, None), [("no-data", "x", 5)], id="an export cut short"),
        pytest.param(slice(5, 8), 0.15, slice(None), [("activity", "x", 5)], id="one alert for a fall"),
        pytest.param(slice(0, 6), 0, slice(None), [], id="a late start"),
        pytest.param(slice(None), 0, slice(5, None), [], id="no work at weekends"),
    ],
)
def test_missing_data_and_quiet_students_are_told_apart(others, weeks, share, days, expected):
    assert brief(alerts_of_term(others | {"x": attending(weeks, share, days)})) == expected


def test_a_holiday_is_no_fall_and_a_silence_of_all_is_one_alert():
    assert not alerts_of_term({str(seed): attending(6, 0.15, seed=seed) for seed in range(4)})
    [alert] = alerts_of_term({str(seed): attending(6, 0, seed=seed) for seed in range(4)})
    assert (alert.kind, alert.course, len(alert.courses)) == ("no-data", None, 4)


def test_a_course_that_has_ended_is_not_missed(others):
    ended = attending(slice(9, None), 0)
    assert brief(alerts_of_term(others | {"x": ended})) == [("no-data", "x", 9)]
    assert not alerts_of_term(others | {"x": replace(ended, last_day=MONDAYS[9] - timedelta(days=3))})


def test_late_data_resolve_their_alert(others):
    [missing] = watch(others | {"x": attending(5, 0)}, Weeks(MONDAYS[5]), AlertOptions()).new
    later = Weeks(MONDAYS[6], looked=MONDAYS[5], changed=MONDAYS[5:7])
    found = watch(others | {"x": attending(5, 1)}, later, AlertOptions(), [missing])
    assert (found.new, found.updated) == ([], [replace(missing, resolved=True)])


def test_the_tail_of_random_signs_is_near_the_exact_one():
    scores = np.random.default_rng(0).normal(0.8, 1, (20, 14))
    signs = 1 - 2 * (np.arange(2**14)[:, None] >> np.arange(14) & 1)
    exact = (np.abs(signs @ scores.T) >= np.abs(scores.sum(axis=1)) - 1e-9).mean(axis=0)
    ratio = tail_of_signs(scores) / exact
    assert 0.8 < ratio.min() <= ratio.max() < 4
