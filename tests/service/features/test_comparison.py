"""`compare` and `changes` against the real database, and what their reports say."""

import html

import numpy as np
import pandas as pd
import pytest

import pathloom
from calibration.designs import named, study

ROLES = {"actor": "learner", "action": "state", "time": "time"}
EDGES = """
MATCH (:Comparison {dataset: $d, name: $name})-[:HAS_STATE]->(s)-[e:DIFFERS]->(t)
RETURN s.name AS source, t.name AS target, properties(e) AS e ORDER BY source, target
"""


def timed(log):
    """Side a falls in one week and side b in the next, with an hour between a learner's sessions."""
    sitting = log.groupby(["learner", "side"], observed=True)["session"].rank(method="dense")
    seconds = 3_600 * sitting + log.groupby("session").cumcount() + 7 * 86_400 * (log["side"] == "b")
    return log.assign(time=pd.Timestamp("2026-09-07") + pd.to_timedelta(seconds, "s")).drop(columns="session")


def stored_edges(db, dataset, name):
    rows = db.query(EDGES, d=dataset, name=name)
    return rows[["source", "target"]].join(pd.DataFrame(rows["e"].tolist()))


def report_text(course, folder):
    course.report(folder)
    return " ".join(html.unescape((folder / "report.html").read_text(encoding="utf-8")).split())


@pytest.mark.notes("The test of change leaves out the", "does not reach the end of the latest week")
def test_changes_asks_whether_learners_changed_and_compare_asks_both(db, dataset, tmp_path):
    log = timed(study(named("Leaving depends on habit"), 3).log)
    course = db.load(log, dataset=dataset, **ROLES)
    changes = course.changes(period="week", seed=1)
    assert (changes.scheme, changes.n_shared) == ("within", 70)
    assert not changes.significant.any()

    both = course.compare(split_at="2026-09-14", name="weeks", seed=1)
    expected = pathloom.permutation(pathloom.build_network(log, split_at="2026-09-14", **ROLES), seed=1)
    assert both.scheme == "both"
    frame = expected.to_frame()
    pd.testing.assert_frame_equal(stored_edges(db, dataset, "weeks")[frame.columns], frame, check_dtype=False)

    text = report_text(course, tmp_path)
    assert "Among the 70 actors on both sides, 0 of 36 edges changed between the latest period" in text
    assert "only in the one before: 30." in text
    assert both.significant.any()
    assert both.finding() in text
    assert both.changed.finding() in text


@pytest.mark.notes("In the whole log")
def test_many_groups_store_their_one_test(db, dataset, tmp_path):
    log = pathloom.simulate_course(students=90, weeks=3)
    course = db.load(log, dataset=dataset, actor="student", action="activity", time="time", attr="kind")
    tests = course.compare(by="kind", seed=1)
    stored = db.query("MATCH (c:Comparison {dataset: $d}) RETURN c.groups, c.groups_g, c.groups_p", d=dataset)
    assert stored.to_numpy().tolist() == [[3, pytest.approx(tests.g), tests.p]] * 3
    assert report_text(course, tmp_path).count("Taken together, the networks of the 3 groups differ") == 1


@pytest.mark.notes("because one side never leaves the source")
def test_an_edge_that_cannot_be_compared_is_stored_without_a_p_value(db, dataset, tmp_path):
    log = timed(study(named("A state that one side has"), 1).log)
    course = db.load(log, dataset=dataset, attr="side", **ROLES)
    test = course.compare(by="side", name="sides", seed=1)
    edges = stored_edges(db, dataset, "sides")
    assert np.array_equal(edges["p"].isna(), edges["source"] == "s06")
    assert np.array_equal(edges["diff"].isna(), edges["source"] == "s06")
    assert test.finding() in report_text(course, tmp_path)
    listed = db.query("group-differences", dataset=dataset, comparison="sides", alpha=1)
    assert listed["source"].iloc[0] != "s06"


@pytest.mark.notes("is left out, as the log", "do not follow one another", "The test of change leaves out")
def test_changes_takes_complete_weeks_from_a_file_for_each_course(db, dataset, tmp_path):
    log = pathloom.simulate_course(students=60, weeks=3)[["student", "activity", "time"]]
    log["course"] = np.where(log["student"].factorize()[0] % 2, "Art", "Law")
    monday = log["time"].min().normalize() - pd.Timedelta(days=log["time"].min().weekday())
    week = (log["time"] - monday).dt.days // 7
    stray = log.head(3).assign(time=monday + pd.Timedelta(weeks=3) + pd.to_timedelta([1, 2, 3], "min"))
    for name, own in pd.concat([log[week < 3], stray]).groupby("course"):
        own.to_csv(tmp_path / f"{name}.csv", index=False)
    roles = {"actor": "student", "action": "activity", "time": "time", "course": "course"}
    stored = db.load(*sorted(tmp_path.glob("*.csv")), dataset=dataset, **roles)

    def events():
        rows = db.query(
            "MATCH (c:Comparison {dataset: $d})-[:HAS_PERIOD]->(p) "
            "RETURN c.name, p.events ORDER BY c.name, p.first_day",
            d=dataset,
        )
        return rows.to_numpy().tolist()

    for period in ("export", "week"):
        stored.changes(period=period, iterations=20)
        assert events() == [["changes", (week == number).sum()] for number in (1, 2)]

    stored.network(name="courses", by="course")
    assert [*stored.changes(network="courses/*", iterations=20)] == ["Art", "Law"]
    assert events() == [
        [f"changes/{name}", ((week == number) & (log["course"] == name)).sum()]
        for name in ("Art", "Law")
        for number in (1, 2)
    ]
    text = report_text(stored, tmp_path / "report")
    assert "What changed in Art since the last period" in text
    assert "This is about Law." in text
