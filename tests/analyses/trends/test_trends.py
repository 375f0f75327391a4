"""Trends and change points, against the reference, a regression and planted truths."""

import json

import numpy as np
import pandas as pd
import pytest

import pathloom
from calibration import trends
from calibration.claims import figures, misses
from calibration.designs import Design, named, planted_edge
from calibration.terms import CHANGE_WEEK, term
from support.faculty import TIMEZONE, faculty, state_map
from support.shared import assert_matches, shared

PLAIN = Design("A term", learners=60)
ROLES = {"actor": "who", "action": "what", "time": "when"}


def test_the_statistic_of_a_change_is_the_references():
    cases = json.loads(shared("reference/views/own_rules.json").read_text(encoding="utf-8"))["cases"]
    expected = next(case for case in cases if case["id"] == "change_points")["values"]
    roles = {"actor": "session_id", "action": "code", "order": "order_in_session", "time": "session_date"}
    network = pathloom.build_network(shared("data/human_long.csv"), **roles, gap=None)
    found = pathloom.change_points(network, unit="project", min_units=5, seed=1)
    assert_matches(found.cut_frame()["z"], expected["max_abs_z_by_cut"])
    best = found.preview().iloc[0]
    assert found.best == expected["best"]["first_period_after"][:10]
    assert (best["source"], best["target"]) == (expected["best"]["source"], expected["best"]["target"])
    assert_matches(best["z"], expected["best"]["z"])
    assert found.p_shuffled == pytest.approx(expected["p_from_9999_shuffles"], abs=0.05)
    assert found.changes == ()


@pytest.mark.notes("system user", "The state map does not name")
def test_the_week_of_the_facultys_redesign_is_found():
    log = faculty()["log"]
    courses = pathloom.build_network(
        log[log["courseid"].isin([201, 202])],
        timezone=TIMEZONE,
        states=state_map(),
        unmapped="drop",
        by="course",
    )
    found = pathloom.change_points(courses, seed=1)
    assert {course: own.changes for course, own in found.items()} == {"201": ("2026-10-26",), "202": ()}
    review = found["201"].to_frame().query("source == 'Quiz submit' and target == 'Quiz review'").iloc[0]
    assert review["significant"]
    assert (review["before"], review["after"]) == pytest.approx((0.3, 0.75), abs=0.12)


def test_two_changes_are_both_found():
    log = term(PLAIN, 1, "step").to_frame().assign(week=lambda _: week_of(term(PLAIN, 1, "step")))
    log.loc[(log["week"] >= 12) & (log["action"] == "s05") & (log.index % 2 == 0), "action"] = "s04"
    network = pathloom.build_network(log, actor="actor", action="action", session="session", time="none")
    assert pathloom.change_points(network, seed=1).changes == (str(CHANGE_WEEK), "12")


def week_of(events):
    return np.array(events.other_columns["week"].take(events.rows).to_list(), dtype=int)


def test_a_slope_is_that_of_a_regression_with_an_intercept_for_each_learner():
    events = term(PLAIN, 1, "slope")
    source, target = planted_edge(PLAIN)
    log = events.to_frame().assign(week=week_of(events))
    log["hit"] = (
        log.groupby("session", observed=True)["action"].shift(-1).map(lambda state: state == target, "ignore")
    )
    steps = log[log["action"] == source].dropna().astype({"hit": float})
    design = np.c_[steps["week"], pd.get_dummies(steps["actor"])].astype(float)
    slope = np.linalg.lstsq(design, steps["hit"])[0][0]

    found = pathloom.trend(pathloom.build_network(events, start=True), edge=f"{source} → {target}", seed=1)
    [row] = found.to_frame().to_dict("records")
    assert row["slope"] == pytest.approx(slope)
    assert 0 < row["ci_lower"] < slope < row["ci_upper"]
    weekly = found.period_frame()
    assert list(weekly["share"]) == pytest.approx(list(steps.groupby("week")["hit"].mean()))
    assert list(weekly["active"]) == list(steps.groupby("week")["actor"].nunique())


def test_only_the_group_with_a_trend_has_one_and_the_groups_differ():
    groups = pathloom.build_network(term(PLAIN, 1, "slope"), by="side")
    found = pathloom.trend(groups, edge=planted_edge(PLAIN), seed=1)
    assert found.to_frame().set_index("group")["significant"].to_dict() == {"a": True, "b": False}
    [difference] = found.difference_frame().to_dict("records")
    assert difference["significant"]
    assert difference["diff"] == pytest.approx(-found.to_frame()["slope"].diff().iloc[1])


def test_learners_who_leave_fake_a_trend_only_between_periods():
    design = Design("Leaving", learners=600, habits="strong", sides="leave by habit")
    network = pathloom.build_network(term(design, 1))
    within, between = (
        pathloom.trend(network, edge=planted_edge(design), scheme=scheme, seed=1).to_frame()["significant"][0]
        for scheme in ("auto", "between")
    )
    assert (within, between) == (False, True)


@pytest.mark.notes("even a steep trend may not be found", "Nothing ever follows")
def test_weeks_are_local_and_a_session_over_midnight_stays_whole():
    times = ["03-01 23:55", "03-02 00:05", "03-02 00:30", "03-02 00:35", "03-23 09:00", "03-23 09:01"]
    one = pd.DataFrame({"when": [f"2026-{time}" for time in times], "what": list("ababaa")})
    log = pd.concat([one.assign(who=who) for who in "xyz"])
    network = pathloom.build_network(log, **ROLES, timezone="Pacific/Auckland")
    weekly = pathloom.trend(network, state="a", seed=1).period_frame()
    assert weekly[["period", "position", "share"]].to_numpy().tolist() == [
        ["2026-02-23", 0, 0.5],
        ["2026-03-02", 1, 0.5],
        ["2026-03-23", 4, 1.0],
    ]
    uncut = pathloom.build_network(log, **ROLES, timezone="Pacific/Auckland", gap=None)
    assert list(pathloom.trend(uncut, state="a", seed=1).period_frame()["out_of"]) == [3, 9, 6]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"state": "s0"}, "s00"),
        ({"edge": "s00"}, "with an arrow"),
        ({"edge": ("s00", "s01"), "state": "s00"}, "either states or edges"),
        ({"period": "month"}, "no times, and so no months"),
        ({"period": "wek"}, "week"),
    ],
)
def test_wrong_options_are_refused_with_what_would_work(options, words):
    with pytest.raises(pathloom.InputError, match=words):
        pathloom.trend(pathloom.build_network(term(PLAIN, 1)), **options)


def test_an_error_rate_that_no_shuffles_can_reach_is_refused():
    with pytest.raises(pathloom.InputError, match="alpha must be at least 1e-05"):
        pathloom.change_points(pathloom.build_network(term(PLAIN, 1)), alpha=1e-12)


def test_trends_go_by_their_courses_names():
    log = pathloom.simulate_course(students=40, weeks=3)
    log["course"] = np.where(log["group"] == "control", 1, 2)
    courses = pd.DataFrame({"id": [1, 2], "name": ["Algebra", "Botany"]})
    events = pathloom.read_events(log, actor="student", action="activity", time="time", courses=courses)
    found = pathloom.trend(pathloom.build_network(events, by="course"), state="Quiz", seed=1)
    assert "\nAlgebra: Over 3 weeks" in found.headline()
    assert [text.get_text() for text in found.plot().legends[0].get_texts()][:2] == ["Algebra", "Botany"]


@pytest.mark.parametrize("arrow", ["->", "→"])
def test_an_edge_may_be_named_although_its_state_holds_an_arrow(arrow):
    log = pathloom.simulate_course(students=20, weeks=3)
    state = f"Quiz {arrow} retry"
    log["activity"] = log["activity"].astype(str).replace("Quiz", state)
    net = pathloom.build_network(log, actor="student", action="activity", time="time")
    found = pathloom.trend(net, edge=f"{state} -> Feedback", seed=1).to_frame()
    assert found[["source", "target"]].to_numpy().tolist() == [[state, "Feedback"]]


def test_too_few_learners_for_a_change_point_are_refused():
    with pytest.raises(pathloom.InputError, match="Lower min_units"):
        pathloom.change_points(pathloom.build_network(term(Design("Few", learners=6), 1)))


def test_a_slice_of_the_calibration_grid():
    claims = [claim for claim in trends.CLAIMS if claim.name != "Among groups"]
    found = figures(claims, named("Some leave, drifting, heavy-tailed"), 16)
    assert [misses(claim, found[claim.name]) for claim in claims] == [[], []]
