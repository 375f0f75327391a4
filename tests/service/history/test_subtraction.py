"""A reader keeps a term's pages, tables and answers, and subtracts them to find the class of eight."""

import csv
import json

import pandas as pd
import pytest

from pathloom.analyses.core.csv_out import unguarded
from pathloom.service.export.options import LONG_TABLES
from pathloom.service.http.queries import answer_query
from pathloom.service.http.results import GatedDataset, findings_of, graph_of
from support.people import LEAST, steps_of
from support.small_faculty import DAYS, FORMULA, LONER, PRIVATE, SIZES, TEACHER

pytestmark = pytest.mark.filterwarnings("ignore::pathloom.PathloomWarning")


def all_text(folder):
    return "".join(file.read_text(encoding="utf-8") for file in folder.rglob("*") if file.is_file())


def test_the_tables_have_fixed_columns_and_hold_no_formula(replayed):
    for name, columns in LONG_TABLES.items():
        with (replayed.outputs[0] / f"tables/{name}.csv").open(encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file)
        assert header == columns
        assert "course" in header
        assert not any(cell.startswith("=") for row in rows for cell in row)
    assert f"'{FORMULA}" in set(replayed.table("weekly_edges")["source"])


def test_the_tables_agree_with_the_log_to_within_their_rounding(replayed):
    steps = steps_of(replayed.log)
    steps["monday"] = steps["time"].dt.to_period("W").dt.start_time.dt.strftime("%Y-%m-%d")
    for name, keys in (("edges", ["course"]), ("weekly_edges", ["course", "monday"])):
        table = replayed.table(name, 1)
        table[["source", "target"]] = table[["source", "target"]].map(unguarded)
        table = table.set_index([*keys, "source", "target"])
        counts = steps.groupby([*keys, "source", "target"]).size()
        truth = 100 * counts / counts.groupby([*keys, "source"]).transform("sum")
        assert len(table) >= 48
        assert ((table["percent"] - truth[table.index]).abs() <= table["step"] / 2 + 1e-9).all()
        assert (steps.groupby([*keys, "source", "target"])["actor"].nunique()[table.index] >= LEAST).all()
        if name == "edges":
            assert ((table["count"] - counts[table.index]).abs() <= LEAST / 2).all()
    weeks = replayed.table("weeks", 1).set_index(["course", "monday"])
    active = steps.groupby(["course", "monday"])["actor"].nunique()[weeks.index]
    assert active.between(weeks["active_min"], weeks["active_max"]).all()
    assert weeks.loc[("large", "2026-09-07"), "period"] == "2026-W37"


def test_nothing_names_a_student_a_teacher_a_private_state_or_the_class_of_three(db, replayed, tmp_path):
    dataset = replayed.dataset
    dataset.network(name="teachers", by="email")
    dataset.network(name="theirs", where={"email": TEACHER})
    dataset.export("tables", "csv", "graphml", "bloom", out=tmp_path)
    gated = GatedDataset(db.database, dataset.name, LEAST)
    served = [(graph_of(view), findings_of(view, figures=False)) for view in gated.views()[0].values()]
    asked = {"networks": {}, "similar-courses": {}, "course-against-last-term": {"course": "large"}}
    served += [answer_query(gated, name, {"dataset": dataset.name, **more}) for name, more in asked.items()]
    for name in ("teachers", "theirs"):
        dataset.drop(network=name)
    said = db.query("MATCH (:Dataset {name: $name})-->(:Edition)-->(f:Finding) RETURN f", name=dataset.name)
    texts = [
        *map(all_text, [*replayed.outputs, tmp_path]),
        json.dumps(served, default=str),
        str([*said["f"]]),
    ]
    for text in texts:
        assert "eight" in text
        for secret in (TEACHER, PRIVATE, "Course three", *(f"{course}-1" for course in SIZES)):
            assert secret not in text


def test_a_term_less_its_weeks_does_not_give_the_week_of_one_student(db, replayed):
    weeks = replayed.table("weeks").set_index(["course", "monday"]).loc["eight"]
    assert weeks.loc["2026-09-21", ["active_min", "active_max"]].tolist() == [0, LEAST - 1]
    assert pd.isna(weeks.loc["2026-09-21", "events_each"])
    assert (weeks["active_min"] < weeks["active_max"]).all()
    for name in ("weekly_states", "weekly_edges"):
        table = replayed.table(name, 1)
        assert set(table["monday"][table["course"] == "eight"]) == {"2026-09-07", "2026-09-14", "2026-09-28"}

    steps = steps_of(replayed.log).query("course == 'eight' and source == 's1' and target == 's2'")
    assert (steps["actor"] == LONER).any()
    gated = GatedDataset(db.database, replayed.dataset.name, LEAST)
    ask = {"dataset": gated.dataset, "course": "eight", "source": "s1", "target": "s2"}
    shown = {str(row["week"]) for row in answer_query(gated, "edge-by-week", ask)["rows"]}
    others = steps[~steps["time"].dt.to_period("W").dt.start_time.dt.strftime("%Y-%m-%d").isin(shown)]
    assert others["actor"].nunique() >= LEAST


def test_an_edition_less_the_one_before_does_not_give_a_late_student(db, replayed):
    for name in ("weeks", "weekly_states", "weekly_edges", "states", "edges"):
        before, after = (replayed.table(name, run).query("course == 'eight'") for run in (1, 2))
        assert len(before)
        assert {*map(str, after.to_numpy().tolist())} <= {*map(str, before.to_numpy().tolist())}
    held_back = [replayed.table("courses", run).set_index("course")["held_back"] for run in (1, 2)]
    assert [(one["eight"], one["large"]) for one in held_back] == [(False, False), (True, False)]
    assert GatedDataset(db.database, replayed.dataset.name, LEAST).views()[0]["default/eight"].withheld
    for run in range(len(DAYS)):
        assert not (replayed.table("edges", run)[["count", "actors"]] % LEAST).to_numpy().any()


def test_the_faculty_less_its_courses_does_not_give_the_class_of_three(db, replayed, tmp_path):
    dataset = replayed.dataset
    dataset.network(name="whole")
    gated = GatedDataset(db.database, dataset.name, LEAST)
    shown = {name for name, view in gated.views()[0].items() if not view.withheld}
    dataset.export("tables", out=tmp_path)
    dataset.drop(network="whole")
    assert set(pd.read_csv(tmp_path / "edges.csv")["network"]) == shown >= {"default/large", "default/middle"}
    # With the last edition of the class of eight, the rest would be three students and one late week.
    shown |= {name for run in range(3) for name in replayed.table("edges", run)["network"]}
    assert "default/eight" in shown
    assert not {"whole", "default/six"} <= shown
