"""Loads into a real Neo4j: what is stored, and that later loads give what one whole load would."""

import json
from datetime import datetime
from uuid import uuid4
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import pathloom
from pathloom import InputError
from pathloom.loaders.events.ingest import load, packing
from support.graph import one, stored_actions, stored_log
from support.networks import log_of

START = pd.Timestamp("2026-09-01 10:00")


def timed(*rows, **columns):
    """Rows of (actor, action, minute)."""
    frame = pd.DataFrame(rows, columns=["actor", "action", "time"]).assign(**columns)
    return frame.assign(time=START + pd.to_timedelta(frame["time"], unit="min"))


def revision(db, dataset):
    return one(
        db, "MATCH (d:Dataset {name: $d}) RETURN [d.revision, COUNT { (d)-[:HAS_LOAD]->() }]", d=dataset
    )


@pytest.mark.notes("The state is missing")
def test_a_session_holds_its_events_as_lists(db, dataset):
    log = timed(
        ("007", "A", 0),
        ("007", None, 0.5),
        ("7", "B", 1),
        page=["x", None, "y"],
        cohort=["c1", "c1", "c2"],
        unit="u",
    )
    db.load(log, dataset=dataset, keep="page", attr="cohort", course="unit", timezone="Europe/Helsinki")
    (actor, [session]), (other, _) = stored_log(db, dataset)
    start = datetime(2026, 9, 1, 10, tzinfo=ZoneInfo("Europe/Helsinki"))
    assert (actor["id"], actor["attr_cohort"], other["id"]) == ("007", "c1", "7")
    assert session == {
        "index": 0,
        "key_unit": "u",
        "start": start,
        "end": start.replace(second=30),
        "length": 2,
        "actions": ["A", ""],
        "offsets_us": [0, 30_000_000],
        "event_page": ["x", ""],
    }
    hours = (
        "MATCH (:Actor {dataset: $d, id: '7'})-[:HAS_SESSION]->(s) RETURN [s.start.hour, s.start.timezone]"
    )
    assert one(db, hours, d=dataset) == [10, "Europe/Helsinki"]


@pytest.mark.notes("All events belong to one actor", "In the whole log", "Nothing ever follows")
def test_loading_twice_changes_nothing(db, dataset):
    log = timed(("a", "A", 0), ("a", "A", 0), ("a", "B", 1))
    course = db.load(log, dataset=dataset)
    course.network()
    for again in (log, log.iloc[::-1], log.head(2)):
        report = db.load(again, dataset=dataset).last_load
        assert (report.changed, report.added, report.repeated) == (False, 0, len(again))
    assert revision(db, dataset) == [1, 1]
    assert stored_actions(db, dataset) == {"a": ["AAB"]}
    assert not course.networks()["stale"].any()


rows = st.lists(
    st.tuples(
        st.sampled_from("ab"),
        st.sampled_from(["A", "B", "C", None]),
        st.sampled_from([0, 1, 10, 20, 26, 40, 70]),
        st.sampled_from("xy"),
    ),
    min_size=2,
    max_size=14,
)


@settings(max_examples=30)
@given(rows, st.data())
@pytest.mark.notes("In the whole log", "The state is missing")
def test_any_exports_that_cover_a_log_give_the_graph_of_one_whole_load(db, rows, data):
    """Exports hold any of the log's moments, overlap, and come in any order. One may stop within a moment."""
    log = timed(*(row[:3] for row in rows), course=[row[3] for row in rows]).sort_values(
        "time", kind="stable"
    )
    log["page"] = log["action"].str.lower()
    moments = log["time"].unique().tolist()
    chosen = data.draw(st.lists(st.sets(st.sampled_from(moments), min_size=1), min_size=1, max_size=3))
    chosen.append(set(moments) - set().union(*chosen))
    exports = [log[log["time"].isin(moments)] for moments in chosen] + [
        log.head(data.draw(st.integers(1, len(log))))
    ]
    exports = [export for export in data.draw(st.permutations(exports)) if len(export)]
    assume(not any(export["action"].isna().all() for export in exports))
    options = {"course": "course", "keep": "page", "gap": data.draw(st.sampled_from(["15m", "none"]))}
    whole, parts, together = (uuid4().hex for _ in range(3))
    db.load(log, dataset=whole, **options)
    added = sum(db.load(export, dataset=parts, **options).last_load.added for export in exports)
    db.load(*exports, dataset=together, **options)
    assert stored_log(db, parts) == stored_log(db, together) == stored_log(db, whole)
    assert added == len(log)
    totals = "MATCH (d:Dataset {name: $d}) RETURN [d.events, d.sessions]"
    assert one(db, totals, d=parts) == one(db, totals, d=whole)


@pytest.mark.notes("Nothing ever follows")
def test_a_late_event_joins_two_sessions_and_only_they_are_rewritten(db, dataset):
    log = timed(("a", "X", -60), ("a", "A", 0), ("a", "C", 20), ("a", "Z", 90), ("b", "A", 0), ("b", "B", 1))
    course = db.load(log, dataset=dataset, gap=900)
    course.network()
    with db.database.session() as session:
        session.run("MATCH (:Actor {dataset: $d})-[:HAS_SESSION]->(s) SET s.mark = true", d=dataset).consume()
    db.load(timed(("a", "B", 10)), dataset=dataset)
    assert stored_actions(db, dataset) == {"a": ["X", "ABC", "Z"], "b": ["AB"]}
    sessions = [(s["index"], "mark" in s) for _, own in stored_log(db, dataset) for s in own]
    assert sessions == [(0, True), (1, False), (2, True), (0, True)]
    assert course.networks()["stale"].all()


@pytest.mark.notes("In the whole log")
def test_an_export_that_starts_within_a_moment_keeps_its_order(db, dataset):
    db.load(timed(("a", "B", 0), ("a", "C", 0)), dataset=dataset)
    db.load(timed(("a", "A", 0), ("a", "B", 0)), dataset=dataset)
    assert stored_actions(db, dataset) == {"a": ["ABC"]}


@pytest.mark.notes("There are no transitions")
def test_a_column_can_be_kept_later_without_doubling_events(db, dataset):
    log = timed(("a", "A", 0), ("a", "B", 1), ("a", "A", 99), page=list("xyz"))
    db.load(log, dataset=dataset)
    db.load(log.tail(1), dataset=dataset, keep="page")
    assert db.dataset(dataset).network(where="page=z").n_sequences == 1
    assert db.load(log, dataset=dataset, keep="page").last_load.added == 0
    assert [s["event_page"] for s in stored_log(db, dataset)[0][1]] == [["x", "y"], ["z"]]


@pytest.mark.parametrize(("conflicts", "expected"), [("update", ["new"]), ("add", ["old", "new"])])
def test_a_changed_kept_value_is_the_users_to_settle(db, dataset, conflicts, expected):
    db.load(timed(("a", "A", 0), page="old"), dataset=dataset, keep="page")
    with pytest.raises(InputError, match="stored with 'old' and arrives with 'new'"):
        db.load(timed(("a", "A", 0), page="new"), dataset=dataset, keep="page")
    db.load(timed(("a", "A", 0), page="new"), dataset=dataset, keep="page", conflicts=conflicts)
    assert stored_log(db, dataset)[0][1][0]["event_page"] == expected


def test_event_ids_tell_repeats_from_twins(db, dataset):
    db.load(timed(("a", "A", 0), id="1"), dataset=dataset, event_id="id")
    db.load(timed(("a", "A", 0), id="2"), dataset=dataset, event_id="id")
    db.load(timed(("a", "A", 0), ("a", "B", 1), id=["2", "3"]), dataset=dataset, event_id="id")
    assert stored_actions(db, dataset) == {"a": ["AAB"]}


def test_an_untimed_log_may_grow_but_not_differ(db, dataset):
    db.load(log_of("AB", "BA"), dataset=dataset)
    db.load(log_of("ABA", "B", "CC"), dataset=dataset)
    with pytest.raises(InputError, match="no times, and its sequence for actor '0' differs"):
        db.load(log_of("BA"), dataset=dataset)
    assert stored_actions(db, dataset) == {"0": ["ABA"], "1": ["BA"], "2": ["CC"]}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time": "none"}, "has times and the frame has not"),
        ({"course": "unit"}, "keeps sessions apart by no column"),
        ({"gap": "1h"}, "a gap of 900 s"),
        ({"pseudonymise": True}, "frame has pseudonyms"),
    ],
)
def test_a_load_that_does_not_fit_is_refused(db, dataset, options, message):
    db.load(timed(("a", "A", 0)), dataset=dataset)
    with pytest.raises(InputError, match=message):
        db.load(timed(("a", "B", 1), unit="u"), dataset=dataset, **options)
    assert revision(db, dataset) == [1, 1]


def test_a_load_under_another_key_is_refused(db, dataset, monkeypatch):
    db.load(timed(("Ada", "A", 0)), dataset=dataset, pseudonymise=True)
    monkeypatch.setenv("PATHLOOM_KEY", "another key")
    with pytest.raises(InputError, match="another pseudonym key"):
        db.load(timed(("Ada", "B", 1)), dataset=dataset, pseudonymise=True)


def test_a_fault_in_one_file_stores_none(db, dataset):
    with pytest.raises(InputError):
        db.load(timed(("a", "A", 0)), timed(("a", "B", 1)).assign(time="soon"), dataset=dataset)
    assert one(db, "MATCH (n) WHERE $d IN [n.dataset, n.name] RETURN count(n)", d=dataset) == 0


def test_an_actor_who_spans_batches_is_stored_once(db, dataset, monkeypatch):
    monkeypatch.setattr(packing, "SESSION_WEIGHT", 90_000)
    log = timed(*((actor, "A", 30 * step) for actor in "ab" for step in range(7)))
    db.load(log.iloc[::2], dataset=dataset, gap=900)
    db.load(log, dataset=dataset)
    assert stored_actions(db, dataset) == {"a": ["A"] * 7, "b": ["A"] * 7}


def test_replacing_too_many_sessions_is_refused_before_anything_is_written(db, dataset, monkeypatch):
    heap = db.database.read("server/heap")[0]["bytes"]
    monkeypatch.setattr(load, "MAX_REPLACED", 2)
    monkeypatch.setattr(load, "_USUAL_HEAP", heap)
    log = timed(*(("a", "A", 30 * step) for step in range(4)))
    db.load(log, dataset=dataset, gap=900)
    with pytest.raises(InputError, match=r"replaces 4 sessions.*PATHLOOM_HEAP=4g"):
        db.load(log.assign(action="B"), dataset=dataset, conflicts="add")
    assert stored_actions(db, dataset) == {"a": ["A"] * 4}
    monkeypatch.setattr(load, "_USUAL_HEAP", heap / 2)
    db.load(log.assign(action="B"), dataset=dataset, conflicts="add")
    assert stored_actions(db, dataset) == {"a": ["AB"] * 4}


def test_an_actor_table_joins_by_name_behind_pseudonyms(db, dataset):
    course = db.load(
        timed(("Ada", "A", 0), ("Ada", "B", 1), ("Bo", "B", 0), ("Bo", "A", 1)),
        dataset=dataset,
        pseudonymise=True,
    )
    course.network()
    grades = pd.DataFrame({"student": ["Ada", "Bo", "Cy"], "grade": ["01", "2", "3"]})
    report = course.load_actors(grades)
    assert (report.added, report.rejected) == (2, 1)
    assert course.networks()["stale"].all()
    assert not course.load_actors(grades).changed
    groups = course.network(by="grade", method="frequency")
    assert np.array_equal(groups["01"].weights, [[0, 1], [0, 0]])
    assert "Ada" not in str(stored_log(db, dataset))


def test_events_that_are_already_read_store_only_what_was_asked_for(db, dataset):
    events = pathloom.read_events(timed(("a", "A", 0), ("a", "B", 1), secret="x", page="y"), keep="page")
    db.load(events, dataset=dataset)
    assert [name for name in stored_log(db, dataset)[0][1][0] if name.startswith("event_")] == ["event_page"]


@pytest.mark.notes("Going by the names of the columns", "even a large difference may not be found")
def test_dropping_leaves_other_datasets_and_the_analysts_own_nodes(db, dataset):
    log = pathloom.simulate_course(students=12, weeks=2)
    kept, course = (
        db.load(log, dataset=name, action="activity", attr="group") for name in (f"{dataset}-kept", dataset)
    )
    for each in (kept, course):
        each.cliques()
        each.compare(by="group", iterations=10)
    before, nodes = stored_log(db, kept.name), "MATCH (n) WHERE n.dataset = $d RETURN count(n)"
    count = one(db, nodes, d=kept.name)
    with db.database.session() as session:
        session.run(
            "MATCH (a:Actor {dataset: $d}) WITH a LIMIT 1 CREATE (a)-[:HAS_TUTOR]->(:Tutor {of: $d})",
            d=dataset,
        ).consume()

    assert sorted(course.drop("by group/*")) == ["by group/control", "by group/prompted"]
    assert course.networks().set_index("name")["stale"].to_dict() == {
        "compare by group": True,
        "default": False,
    }
    course.drop()
    assert one(db, nodes, d=dataset) == 0
    assert one(db, "MATCH (t:Tutor {of: $d}) RETURN count(t)", d=dataset) == 1
    assert (stored_log(db, kept.name), one(db, nodes, d=kept.name)) == (before, count)
    orphans = "MATCH (n:Session|Sequence|Run|Clique|State) WHERE NOT ()-->(n) RETURN count(n)"
    assert one(db, orphans) == 0


@pytest.mark.parametrize("voiding_comes", ["last", "first", "first and alone"])
@pytest.mark.notes("Set aside", "Voiding statements remove")
def test_a_statement_is_voided_by_another_load(db, dataset, tmp_path, voiding_comes):
    def statement(verb, minute, **more):
        return {
            "id": f"id-{minute}",
            "actor": {"mbox": "mailto:ann@example.org"},
            "verb": {"id": f"http://adlnet.gov/expapi/verbs/{verb}"},
            "object": {"id": "https://example.org/page"},
            "timestamp": f"2024-01-31T10:0{minute}:00Z",
            **more,
        }

    voiding = statement("voided", 9, object={"objectType": "StatementRef", "id": "id-2"})
    files = [[statement("A", 1), statement("B", 2)], [statement("C", 3), voiding]]
    orders = {"last": files, "first": files[::-1], "first and alone": [[voiding], [voiding], *files[::-1]]}
    for number, statements in enumerate(orders[voiding_comes]):
        (path := tmp_path / f"{number}.jsonl").write_text("\n\n".join(map(json.dumps, statements)))
        report = db.load(path, dataset=dataset).last_load
    assert list(stored_actions(db, dataset).values()) == [["AC"]]
    if voiding_comes != "last":
        assert report.set_aside[["row", "reason"]].to_numpy().tolist() == [[3, "voided statement"]]


def test_one_file_settles_the_dates_of_the_next(db, dataset, tmp_path):
    for name, day in (("first", "31/03/2026"), ("second", "01/04/2026")):
        (tmp_path / name).write_text(f"actor,action,time\na,{name[0]},{day} 10:00\n")
    report = db.load(tmp_path / "first", tmp_path / "second", dataset=dataset).last_load
    assert f"{report.files[1].span[0]:%d %B}" == "01 April"


def test_an_actor_table_may_be_in_another_encoding(db, dataset, tmp_path):
    course = db.load(timed(("Åsa", "A", 0)), dataset=dataset)
    (tmp_path / "towns.csv").write_text("student;town\nÅsa;Malmö\n", encoding="cp1252")
    course.load_actors(tmp_path / "towns.csv", encoding="cp1252")
    assert one(db, "MATCH (a:Actor {dataset: $d}) RETURN a.attr_town", d=dataset) == "Malmö"


def test_a_zoned_time_can_be_a_parameter(db):
    moment = datetime(2026, 3, 29, 4, 30, tzinfo=ZoneInfo("Europe/Helsinki"))
    assert one(db, "RETURN $given.at", given={"at": moment}) == moment


@pytest.mark.parametrize("resaved_first", [False, True])
def test_an_export_that_lost_its_seconds_is_refused(db, dataset, resaved_first):
    exact = timed(("a", "A", 0.2), ("a", "B", 1.4), ("a", "C", 2.6))
    files = [exact, exact.assign(time=exact["time"].dt.floor("min"))][:: -1 if resaved_first else 1]
    db.load(files[0], dataset=dataset)
    with pytest.raises(InputError, match="lost the seconds"):
        db.load(files[1], dataset=dataset)
    db.load(timed(("a", "A", 3), ("a", "B", 4), ("a", "C", 5)), dataset=dataset)
    assert stored_actions(db, dataset) == {"a": ["ABCABC"]}


@pytest.mark.notes("new id differs from stored ones only in leading")
def test_an_export_that_lost_the_zeros_of_its_ids_is_refused(db, dataset):
    db.load(timed(*((f"00{n}", "A", 0) for n in range(1, 5))), dataset=dataset)
    with pytest.raises(InputError, match="4 new ids differ from stored ones only in leading zeros"):
        db.load(timed(*((str(n), "A", 0) for n in range(1, 5))), dataset=dataset)
    assert "'1 and 001'" in " ".join(db.load(timed(("1", "A", 0)), dataset=dataset).last_load.notes)


def test_a_later_export_in_capitals_joins_the_stored_events(db, dataset):
    db.load(timed(("ann", "read", 0), ("ann", "quiz", 1)), dataset=dataset)
    course = db.load(
        timed(("ann", "QUIZ", 1), ("ann", "READ", 2)), timed(("ann", "Quiz", 3)), dataset=dataset
    )
    assert stored_actions(db, dataset) == {"ann": ["readquizreadquiz"]}
    assert course.load_actors(pd.DataFrame({"student": ["Ann"], "grade": [5]})).added == 1


@pytest.mark.notes("new id differs from stored ones only in leading")
def test_an_id_in_another_letter_case_is_in_doubt(db, dataset):
    first, later = timed(("ann", "read", 0)), timed(("ANN", "read", 4))
    with pytest.raises(InputError, match="may be one or two"):
        db.load(first, later, dataset=dataset)
    db.load(first, dataset=dataset)
    with pytest.raises(InputError, match=r"ANN and ann.*exact"):
        db.load(later, dataset=dataset)
    db.load(later, dataset=dataset, exact_labels=True)
    assert set(stored_actions(db, dataset)) == {"ann", "ANN"}


@pytest.mark.notes("Labels that differ only in letter case")
def test_a_dataset_that_keeps_spellings_apart_goes_on_doing_so(db, dataset):
    log = timed(("ann", "Quiz", 0), ("ann", "quiz", 1), ("ann", "read", 2))
    db.load(log[:2], dataset=dataset, exact_labels=True)
    with pytest.raises(InputError, match="was read with some joined"):
        db.load(pathloom.read_events(log), dataset=dataset)
    db.load(log, dataset=dataset)
    assert stored_actions(db, dataset) == {"ann": ["Quizquizread"]}


@pytest.mark.notes("Going by its name", "The times are small numbers")
def test_later_contacts_and_responses_in_capitals_are_refused(db, dataset):
    contacts = pd.DataFrame({"i": ["ann"], "j": ["bo"], "start": [0], "end": [5]})
    survey = pd.DataFrame({"id": ["ann", "bo", "cy"], "q1": [1, 2, 4], "q2": [3, 1, 2]})
    course = db.dataset(dataset)
    course.load_contacts(contacts)
    with pytest.raises(InputError, match="ANN and ann"):
        course.load_contacts(contacts.assign(i="ANN"))
    course.load_survey(survey)
    with pytest.raises(InputError, match="would count twice"):
        course.load_survey(survey.assign(id=survey["id"].str.upper()))


def test_an_actor_table_finds_a_mailbox_in_any_letter_case(db, dataset):
    course = db.load(timed(("ann.lee@example.org", "A", 0)), dataset=dataset, pseudonymise=True)
    assert course.load_actors(pd.DataFrame({"student": ["Ann.Lee@example.org"], "grade": [5]})).added == 1


@pytest.mark.parametrize("sample", [1, 500])
@pytest.mark.notes("Nothing ever follows")
def test_a_later_week_takes_the_stored_spellings(db, dataset, monkeypatch, sample):
    monkeypatch.setattr("pathloom.loaders.events.ingest.respelling._SAMPLE_SESSIONS", sample)
    first = timed(("ann", "read", 0), ("ann", "read", 1), ("bo", "quiz", 0), ("bo", "post", 1))
    later = timed(("cy", "Quiz", 9_000), ("cy", "READ.", 9_001), ("cy", "rest", 9_002))
    db.load(first.assign(unit="Maths", arm="Control"), dataset=dataset, course="unit", attr="arm")
    network = db.load(
        later.assign(unit="MATHS", arm="control"), dataset=dataset, course="unit", attr="arm"
    ).network()
    assert list(network.states) == ["post", "quiz", "read", "rest"]
    stored = "MATCH (a:Actor {dataset: $d})-[:HAS_SESSION]->(s) RETURN DISTINCT a.attr_arm, s.key_unit"
    assert db.query(stored, d=dataset).to_numpy().tolist() == [["Control", "Maths"]]
