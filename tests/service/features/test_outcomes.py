"""Outcomes and learners' own networks in the graph, in a report, and after `forget`."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pathloom
from pathloom.service.http.results import GatedDataset, findings_of, graph_of
from support.cli import run

pytestmark = pytest.mark.filterwarnings("ignore::pathloom.errors.PathloomWarning")
MANUAL = Path(__file__).resolve().parents[3] / "docs/outcomes.md"


@pytest.fixture
def course(db, dataset):
    """Of those who fail, only one ever goes from Side to Door. Of those who pass, half do."""
    log = pathloom.simulate_course(students=60)
    people = log.groupby("student", as_index=False, observed=True)["group"].first()
    people["result"] = np.where(people["group"] == "prompted", "Pass", "Fail")
    place = people.groupby("result").cumcount()
    by_door = place < np.where(people["result"] == "Pass", 15, 1)
    late = log["time"].max() + pd.Timedelta(days=1)
    ends = np.where(by_door, "Door", np.where(place % 2, "Quiz", "Video"))
    extra = [
        pd.DataFrame(
            {"student": people["student"], "activity": state, "time": late + pd.Timedelta(seconds=at)}
        )
        for at, state in enumerate(["Side", ends])
    ]
    course = db.dataset(dataset)
    course.load(pd.concat([log, *extra]), actor="student", action="activity", time="time")
    course.load_actors(people[["student", "result"]])
    return course


def test_slopes_are_stored_and_reported_without_those_of_few_people(db, course, tmp_path):
    result = course.outcomes(outcome="result", seed=1)
    stored = db.query(
        "MATCH (:Network {dataset: $d})-[:HAS_OUTCOME_EFFECT]->(e) RETURN e.source AS source, "
        "e.target AS target, e.slope AS slope, e.beyond_p AS beyond_p ORDER BY e.position",
        d=course.name,
    )
    pd.testing.assert_frame_equal(stored, result.to_frame()[list(stored)], check_dtype=False)

    course.report(tmp_path)
    assert "What goes with result" in (tmp_path / "report.html").read_text(encoding="utf-8")
    shown = pd.read_csv(next(tmp_path.rglob("*outcomes.csv")))
    assert {"count", "share", "actors"}.isdisjoint(shown)
    assert ("Quiz", "Feedback") in set(zip(shown["source"], shown["target"], strict=True))
    # Side → Door rests on one failing student, and would follow from the two other edges out of Side.
    assert shown.query("source == 'Side'")["target"].tolist() in (["Quiz"], ["Video"])

    printed = run("outcomes", course.name, "--outcome", "result", "--features", "patterns", "--lengths", "3")
    assert "patterns go" in printed.stdout
    course.report(tmp_path / "patterns")
    assert (
        pd.read_csv(next((tmp_path / "patterns").rglob("*outcomes.csv")))["pattern"]
        .str.count("→")
        .eq(2)
        .all()
    )


def test_each_weight_follows_in_cypher_and_no_report_has_any(db, course, tmp_path):
    result = course.actor_networks()
    actor = result.actors[3]
    query = re.search(r"```cypher\n(MATCH \(:Actor.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1]
    found = db.query(query, dataset=course.name, actor=actor).set_index(["source", "target"])["weight"]
    expected = result.to_frame().query("actor == @actor").set_index(["source", "target"])["weight"]
    pd.testing.assert_series_equal(found.sort_index(), expected.sort_index(), check_index_type=False)

    course.report(tmp_path, min_actors=1)
    assert not any(actor.encode() in file.read_bytes() for file in tmp_path.rglob("*.csv"))
    view = GatedDataset(db.database, course.name, 1).views()[0]["default"]
    assert view.nodes("ActorNetwork").empty
    assert actor not in str([graph_of(view), findings_of(view, figures=False)])
