"""trend, change-points and among on a real Neo4j: what they store, and what a report shows of it."""

import numpy as np
import pandas as pd
import pytest

import pathloom
from support.graph import one

ROLES = {"actor": "student", "action": "activity", "time": "time"}


def redesigned_log():
    """From the fifth week on, Feedback is always Video. In the second week, only one student opens Quiz."""
    log = pathloom.simulate_course(students=60, weeks=8)
    week = log["time"].dt.isocalendar().week.astype(int)
    week -= week.min() - 1
    log["activity"] = log["activity"].astype(str).mask((week >= 5) & (log["activity"] == "Feedback"), "Video")
    quizzes = (week == 2) & (log["activity"] == "Quiz")
    log = log[~quizzes | (log["student"] == log["student"][quizzes].iloc[0])]
    return log.assign(tutor=np.char.mod("class %d", log.groupby("student").ngroup() % 5))


@pytest.mark.notes("row order decided")
def test_they_are_stored_and_reported(db, dataset, tmp_path):
    log = redesigned_log()
    network = pathloom.build_network(log, **ROLES)
    course = db.load(log, dataset=dataset, **ROLES, attr=["group", "tutor"])

    expected = pathloom.trend(network, features="states", seed=1)
    pd.testing.assert_frame_equal(course.trend(features="states", seed=1).to_frame(), expected.to_frame())
    quiz = expected.period_frame().query("state == 'Quiz'")
    series = (
        "MATCH (:Network {dataset: $d, name: 'default'})-[:HAS_SERIES]->(s:Series {state: 'Quiz'}) RETURN "
    )
    assert one(db, series + "s.shares", d=dataset) == pytest.approx(list(quiz["share"]))

    changes = course.change_points(seed=1).changes
    assert changes == pathloom.change_points(network, seed=1).changes
    assert expected.periods[4] in changes
    assert one(db, "MATCH (n:Network {dataset: $d}) RETURN n.change_points", d=dataset) == list(changes)

    course.network(name="groups", by="group")
    differences = course.trend(network="groups", seed=1).difference_frame()
    stored = "MATCH (:Network {dataset: $d})-[:HAS_TREND_DIFFERENCE]->(t) RETURN count(t)"
    assert one(db, stored, d=dataset) == len(differences)

    course.network(name="classes", by="tutor")
    typical = course.among(network="classes").edge_frame().iloc[0]
    edge = (
        "MATCH (:State {dataset: $d, name: $s})-[e]->({name: $t}) WHERE e.typical > 0 RETURN max(e.typical)"
    )
    assert one(db, edge, d=dataset, s=typical["source"], t=typical["target"]) == pytest.approx(
        typical["typical"]
    )

    report = course.report(tmp_path, network=["default", "groups", "classes/class 0"])
    page = report.report.read_text(encoding="utf-8")
    for words in (
        "rose or fell within learners",
        f"From the week of {expected.periods[4]}",
        "with the groups together",
        "Among 5 groups",
    ):
        assert words in page
    [table] = [path for path in sorted(report.tables) if path.stem.endswith("trend-periods")][:1]
    shown = pd.read_csv(table).query("state == 'Quiz'")
    assert list(shown.columns) == ["state", "period", "share", "ci_lower", "ci_upper"]
    assert list(shown["period"]) == list(quiz["period"][quiz["actors"] > 1])
    assert len(shown) == len(quiz) - 1
    assert list(shown["share"]) == pytest.approx(list(quiz["share"][quiz["actors"] > 1].round(2)))
