"""A graph that was stored in format 1 opens, whole. Never write format-1.dump again: add a migration.

It holds four made-up datasets. In `course`, twelve students work on two days from 09:00 in Helsinki: the odd
ones go read, quiz, read, forum, and the even ones read, quiz, quiz, forum.
"""

import itertools
import json
from datetime import date
from pathlib import Path

import pandas as pd
import pytest

import pathloom
from pathloom.cypher.database import Transaction
from pathloom.cypher.datasets import find_dataset
from support.graph import by_edge, one, weeks
from support.servers import outside_server

COUNTS = [[0, 0, 0], [12, 12, 12], [12, 24, 0]]  # forum, quiz, read

pytestmark = pytest.mark.server


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    with (
        outside_server(tmp_path_factory.mktemp("format")) as login,
        pathloom.connect(login.uri, password=login.password) as db,
    ):
        db.restore(Path(__file__).with_name("format-1.dump"))
        yield db


def formats(db):
    return dict(db.rows("MATCH (d:Dataset) RETURN d.name, d.format_version", {})[1])


def test_a_migration_that_is_cut_off_at_any_statement_changes_nothing(old, monkeypatch):
    """The last attempt is let through, and the later tests work on what it has made."""
    everything = """MATCH (n) WHERE NOT n:PathloomFence|PathloomLock
        RETURN elementId(n) AS id, properties(n) AS values, COUNT { (n)--(:!Course) } AS links"""
    before = {id_: rest for id_, *rest in old.rows(everything, {})[1]}
    run = Transaction.run
    for allowed in itertools.count():
        calls = itertools.count()

        def cut_off(tx, name, /, calls=calls, allowed=allowed, **parameters):
            if name.startswith(("migration/", "periods/", "courses/")) and next(calls) == allowed:
                run(tx, name, **parameters)
                raise KeyboardInterrupt
            return run(tx, name, **parameters)

        monkeypatch.setattr(Transaction, "run", cut_off)
        try:
            find_dataset(old.database, "course")
            break
        except KeyboardInterrupt:
            assert {id_: rest for id_, *rest in old.rows(everything, {})[1]} == before
    assert allowed > 5
    assert formats(old) == {"course": 2, "survey": 1, "contacts": 1, "ties": 1}

    after = {id_: rest for id_, *rest in old.rows(everything, {})[1]}
    for id_, (values, links) in before.items():
        changed = {name for name, value in values.items() if after[id_][0][name] != value}
        assert changed <= {"format_version", "reading"}
        assert after[id_][1] == links


def test_it_gains_its_courses_and_weeks(old):
    dataset = find_dataset(old.database, "course")
    assert json.loads(dataset["reading"])["exact_labels"] is True
    assert weeks(old, "course") == {("maths", date(2026, 9, 7)): (12, 96)}


def test_its_results_are_shown(old, tmp_path):
    assert by_edge(old, "course", "count").tolist() == COUNTS
    assert len(old.query("verdicts", dataset="course")) == 4
    assert len(old.query("block-members", dataset="contacts")) == 12
    assert "intercept" in old.query("coefficients", dataset="ties").to_string()
    for name, shown in (
        ("course", "What may be claimed"),
        ("survey", "Associations"),
        ("contacts", "Blocks of contacts"),
        ("ties", "Model of ties"),
    ):
        assert shown in old.dataset(name).report(tmp_path / name).report.read_text()


@pytest.mark.notes("The chains have not converged after", "The smallest penalty was chosen")
def test_its_data_are_analysed_again(old):
    again = old.dataset("course").network(name="again", method="frequency", where="origin=web")
    assert again.weights.tolist() == COUNTS
    refitted = old.dataset("survey").glasso(name="again").to_frame()
    assert refitted["weight"].tolist() == pytest.approx(
        [weight for weight in by_edge(old, "survey", "weight", "survey").ravel() if weight]
    )
    stored = one(old, "MATCH (m:Model {dataset: 'contacts'}) RETURN m.elbo")
    assert old.dataset("contacts").expsbm(k=2, seed=1, name="again").elbo == pytest.approx(stored, rel=1e-4)
    short = {"chains": 2, "warmup": 50, "iterations": 50, "max_iterations": 50}
    assert len(old.dataset("ties").hlsm(name="again", **short).pairs()) == 60


def test_it_takes_a_later_export_and_its_results_follow(old):
    times = ["2026-09-08 09:03", "2026-09-08 09:04"]
    export = pd.DataFrame({"actor": "s0", "course": "maths", "action": ["forum", "read"], "time": times})
    course = old.load(export, dataset="course", course="course")
    assert (course.last_load.added, course.last_load.repeated) == (1, 1)
    runs = """MATCH (:Network {dataset: 'course', name: 'default'})-[:HAS_RUN]->(run {current: true})
        RETURN run.analysis ORDER BY run.analysis"""
    before = old.rows(runs, {})[1]
    assert course.refresh().failed == 0
    assert old.rows(runs, {})[1] == before
    assert not course.networks()["stale"].any()
    assert by_edge(old, "course", "count").tolist() == [[0, 0, 1], *COUNTS[1:]]
