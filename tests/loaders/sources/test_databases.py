"""Moodle's tables and other queries, on real PostgreSQL and MariaDB servers."""

import logging
import sqlite3
import traceback
from contextlib import closing
from types import SimpleNamespace
from uuid import uuid4

import numpy as np
import pandas as pd
import pytest
import sqlalchemy as sa

from pathloom.errors import InputError, SourceError
from pathloom.loaders.sources import blocks, cursor
from pathloom.service.features.events import following
from support.faculty import TIMEZONE, faculty
from support.graph import one, stored_log
from support.killing import kill_now, reach, running
from support.moodle import Moodle, clicks
from support.relay import Relay
from support.sources import ESCAPED, TELLTALE, BrittleRelay, mariadb, postgresql

pytestmark = pytest.mark.notes("Set aside", "Going by the names")
only_postgresql = pytest.mark.parametrize("site", ["postgresql"], indirect=True)


@pytest.fixture(scope="module")
def postgresql_server():
    with postgresql() as server:
        yield server


@pytest.fixture(scope="module")
def mariadb_server():
    with mariadb() as server:
        yield server


@pytest.fixture(params=["postgresql", "mariadb"])
def site(request, server):
    """A new database."""
    sql = request.getfixturevalue(f"{request.param}_server")
    name = f"site_{uuid4().hex[:8]}"
    sql.create(name)
    return SimpleNamespace(
        server=sql, name=name, url=sql.url(name), engine=sql.engine(name), run=lambda *s: sql.run(name, *s)
    )


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_ROWS", 10)


def sessions(db, dataset):
    return {actor["id"]: found for actor, found in stored_log(db, dataset) if found}


def stored_ids(db, dataset):
    return sorted(int(id_) for found in sessions(db, dataset).values() for s in found for id_ in s["ids"])


def counts(report):
    return report.added, report.repeated


def enrolled(db, dataset):
    query = """MATCH (a:Actor {dataset: $dataset})-[e:ENROLLED]->(c)
        RETURN toInteger(a.id), toInteger(c.id), e.role, toFloat(e.attr_grade)"""
    return {(actor, course): facts for actor, course, *facts in db.rows(query, {"dataset": dataset})[1]}


@only_postgresql
def test_the_faculty_loaded_night_after_night_equals_one_load_of_its_file(
    db, dataset, site, tmp_path, monkeypatch
):
    tables = faculty(students=20)
    log = tables["log"]
    log = log[log["timecreated"] < log["timecreated"].min() + 7 * 86_400]
    moodle = Moodle(site.engine, "lms2_")
    moodle.enrol(tables["courses"], tables["enrolments"])
    monkeypatch.setenv("MOODLE_DB", site.url)
    monkeypatch.setattr(blocks, "BLOCK_ROWS", 50)
    # Each night falls in the afternoon, amid sessions, and one row in fifty commits a night or two late.
    rng = np.random.default_rng(1)
    night = (log["timecreated"] - log["timecreated"].min() + 30_000) // (2 * 86_400)
    night += (rng.random(len(log)) < 0.02) * rng.integers(1, 3, len(log))
    for _, rows in log.groupby(night.clip(upper=3)):
        moodle.log(rows)
        db.load("env:MOODLE_DB", dataset=dataset, timezone=TIMEZONE)

    log.to_csv(tmp_path / "log.csv", index=False)
    whole = db.load(tmp_path / "log.csv", dataset=f"{dataset}-file", timezone=TIMEZONE)
    assert whole.last_load.added > 1_000
    assert sessions(db, dataset) == sessions(db, whole.name)
    expected = tables["enrolments"].astype({"grade": object}).set_index(["userid", "courseid"])
    assert enrolled(db, dataset) == {
        pair: [row.role, None if pd.isna(row.grade) else row.grade] for pair, row in expected.iterrows()
    }
    quiet = db.load("env:MOODLE_DB", dataset=dataset).last_load
    assert (quiet.changed, *counts(quiet)) == (False, 0, 0)


def test_moodle_gives_courses_roles_and_grades_and_follows_their_changes(db, dataset, site):
    moodle = Moodle(site.engine)
    courses = pd.DataFrame(
        {"id": [101, 102], "shortname": ["Työ", "B"], "code": ["A1", "B1"], "term": "autumn"}
    )
    rows = [(1001, 101, "student", 4), (1002, 101, "student", None), (1003, 102, "ohjaaja", None)]
    moodle.enrol(courses, pd.DataFrame(rows, columns=["userid", "courseid", "role", "grade"]))
    moodle.insert("role_assignments", {"roleid": [9], "contextid": 1101, "userid": 1002})
    moodle.insert("user_enrolments", {"enrolid": [102], "userid": 1004})
    moodle.log(clicks(range(1, 13), component="core"))
    report = db.load(site.url, dataset=dataset, keep="component", timezone=TIMEZONE).last_load
    assert counts(report) == (12, 0)
    assert "Enrolments: 4 read, 4 new" in report.headline()
    assert enrolled(db, dataset) == {
        (1001, 101): ["student", 4],
        (1002, 101): ["tutor", None],
        (1003, 102): ["teacher", None],
        (1004, 102): [None, None],
    }
    course = one(db, "MATCH (c:Course {dataset: $dataset, id: '101'}) RETURN properties(c)", dataset=dataset)
    assert (course["name"], course["attr_category"], course["attr_startdate"]) == (
        "Työ",
        "autumn",
        "2026-01-12",
    )
    assert "192.0.2.1" not in str(stored_log(db, dataset))

    site.run("UPDATE mdl_grade_grades SET finalgrade = 2.5 WHERE userid = 1001")
    assert db.load(site.url, dataset=dataset).last_load.changed
    assert enrolled(db, dataset)[1001, 101] == ["student", 2.5]


def test_a_row_that_commits_late_under_a_lower_id_is_found(db, dataset, site, small_blocks):
    moodle = Moodle(site.engine)
    with site.engine.begin() as slow:
        moodle.log(clicks([25]), slow)
        moodle.log(clicks({*range(1, 61)} - {25}))
        assert counts(db.load(site.url, dataset=dataset).last_load) == (59, 0)
        moodle.log(clicks(range(61, 66)))
        assert counts(db.load(site.url, dataset=dataset).last_load) == (5, 0)
    # A deletion in the same block leaves its count as it was.
    site.run("DELETE FROM mdl_logstore_standard_log WHERE id = 26")
    assert counts(db.load(site.url, dataset=dataset).last_load) == (1, 9)
    assert stored_ids(db, dataset) == [*range(1, 66)]


def test_a_row_that_commits_late_under_an_earlier_time_is_found(db, dataset, site, small_blocks):
    kind = "timestamptz" if site.server.scheme == "postgresql" else "timestamp(6)"
    site.run(f"CREATE TABLE clicks (student varchar(9), page varchar(9), seen {kind})")
    # MariaDB's server, whose sessions are at +05:00, takes no offset.
    offset = "+05" if site.server.scheme == "postgresql" else ""

    def insert(page, minutes):
        rows = ", ".join(
            f"('s{minute % 2}', '{page}', '2026-09-07 15:{minute:02}:00.5{offset}')" for minute in minutes
        )
        return f"INSERT INTO clicks VALUES {rows}"

    query = "SELECT * FROM clicks WHERE page NOT LIKE '%:x%' AND 7 % 2 = 1 -- all of them\n;"
    options = {"query": query, "cursor": "SEEN", "action": "page", "time": "seen", "timezone": TIMEZONE}
    with site.engine.begin() as slow:
        slow.execute(sa.text(insert("Late", [0, 15, 39])))
        site.run(insert("Quiz", range(1, 40)))
        assert counts(db.load(site.url, dataset=dataset, **options).last_load) == (39, 0)
    assert db.load(site.url, dataset=dataset, **options).last_load.added == 3
    assert counts(db.load(site.url, dataset=dataset, **options).last_load) == (0, 0)
    [first] = sessions(db, dataset)["s0"]
    assert first["actions"][:2] == ["Late", "Quiz"]
    assert str(first["start"]).replace("T", " ").startswith("2026-09-07 13:00:00.5")


def test_equal_rows_in_different_loads_are_two_events_unless_the_cursor_is_a_time_of_change(
    db, dataset, tmp_path
):
    with closing(sqlite3.connect(tmp_path / "log.db", isolation_level=None)) as file:
        file.execute("CREATE TABLE log (credit_id, updated, student, action, time)")
        for number in (1, 2):
            file.execute(
                "INSERT INTO log VALUES (?, ?, 'ann', 'Quiz', '2026-09-07 10:00:00')", (number, number)
            )
            for column, added in (("credit_id", 1), ("updated", 2 - number)):
                loaded = db.load(
                    f"sqlite:///{tmp_path}/log.db", dataset=dataset + column, query="log", cursor=column
                )
                assert loaded.last_load.added == added


@only_postgresql
def test_batches_go_on_past_rows_of_no_learner_and_follow_a_restored_database(
    db, dataset, site, small_blocks, monkeypatch
):
    monkeypatch.setattr(cursor, "BATCH_ROWS", 25)
    moodle = Moodle(site.engine)
    moodle.log(clicks(range(1, 31), userid=-1))
    with pytest.raises(InputError, match=r"no event to load in postgresql.*system user"):
        db.load(site.url, dataset=dataset)
    moodle.log(clicks(range(31, 71)))
    report = db.load(site.url, dataset=dataset).last_load
    assert [file.rows for file in report.files] == [25, 25, 20]
    assert report.set_aside["row"].tolist() == [*range(1, 31)]

    site.run("UPDATE mdl_logstore_standard_log SET timecreated = timecreated + 86400 WHERE id > 40")
    assert counts(db.load(site.url, dataset=dataset).last_load) == (30, 5)


def test_a_cut_connection_is_tried_again_and_then_loses_nothing(db, dataset, site, monkeypatch):
    moodle = Moodle(site.engine)
    moodle.log(clicks(range(1, 3_001)))
    monkeypatch.setattr(cursor, "BATCH_ROWS", 2_000)
    store_events = following.store_events

    def store_and_break(*arguments):
        relay.after = 100
        relay.cuts = 4
        return store_events(*arguments)

    with BrittleRelay(site.server.port, after=30_000, cuts=2) as relay:
        url = site.server.url(site.name, port=relay.port)
        with monkeypatch.context() as patch:
            patch.setattr(following, "store_events", store_and_break)
            with pytest.raises(SourceError, match=r"broke off.*The 2,000 new events before that are stored"):
                db.load(url, dataset=dataset)
        assert counts(db.load(url, dataset=dataset).last_load) == (1_000, 0)
    assert stored_ids(db, dataset) == [*range(1, 3_001)]


@only_postgresql
def test_a_killed_load_leaves_the_bookmark_with_the_events(db, dataset, site, server):
    moodle = Moodle(site.engine)
    moodle.log(clicks(range(1, 11)))
    db.load(site.url, dataset=dataset)
    moodle.log(clicks(range(11, 21)))
    with (
        Relay(server.start(), "HAS_SOURCE]->(source:Source {id: $id})\nSET") as relay,
        running("load", "env:MOODLE_DB", "--dataset", dataset, login=relay.login, MOODLE_DB=site.url) as load,
    ):
        reach(load, relay.holding)
        kill_now(load)
    assert stored_ids(db, dataset) == [*range(1, 11)]
    assert counts(db.load(site.url, dataset=dataset).last_load) == (10, 0)


@only_postgresql
def test_a_replay_holds_rows_back_and_a_late_row_does_not_undo_a_trim(
    db, dataset, site, tmp_path, monkeypatch
):
    moodle = Moodle(site.engine)
    # An event a day, from 1 September.
    days = clicks(range(1, 11)).assign(timecreated=lambda log: 1_788_177_600 + 86_400 * log["id"])
    moodle.log(days[days["id"] != 8])
    monkeypatch.setenv("MOODLE_DB", site.url)
    job = tmp_path / "job.toml"
    job.write_text(f"dataset = '{dataset}'\ntimezone = 'UTC'\n[load]\nsource = 'env:MOODLE_DB'\n")
    with pytest.raises(InputError, match=r"no event to load in .* before 2026-08-02"):
        db.run(job, as_of="2026-08-01")
    db.run(job, as_of="2026-09-03")
    assert stored_ids(db, dataset) == [1, 2, 3]
    assert db.run(job).new_data
    assert stored_ids(db, dataset) == [1, 2, 3, 4, 5, 6, 7, 9, 10]

    stored = db.dataset(dataset)
    stored.trim(since="2026-09-04", until="2026-09-07", course=101)
    moodle.log(days[days["id"] == 8])
    assert stored.load(site.url).set_aside[["row", "reason"]].to_numpy().tolist() == [
        [4, "trimmed"],
        [6, "trimmed"],
    ]
    assert stored_ids(db, dataset) == [1, 2, 3, 5, 7, 8, 9, 10]
    assert counts(stored.load(site.url, from_start=True)) == (2, 8)


@only_postgresql
def test_late_days_limits_the_check_to_what_was_read_lately(db, dataset, site, small_blocks, monkeypatch):
    moodle = Moodle(site.engine)

    def load_on(day, ids, **options):
        monkeypatch.setattr(cursor, "time", SimpleNamespace(time=lambda: 1e9 + day * 86_400))
        moodle.log(clicks(ids))
        return db.load(site.url, dataset=dataset, **options).last_load.added

    assert load_on(0, {*range(1, 25)} - {3, 15}, late_days=2) == 22
    # However long the pause, one check comes after the days are up.
    assert load_on(9, [3], late_days=2) == 1
    assert load_on(10, [15], late_days=2) == 0
    assert load_on(11, [25]) == 2


@only_postgresql
def test_a_drop_during_a_load_makes_it_start_again(db, dataset, site, monkeypatch):
    moodle = Moodle(site.engine)
    moodle.log(clicks(range(1, 11)))
    loaded = db.load(site.url, dataset=dataset)
    moodle.log(clicks(range(11, 21)))

    def drop_first(*arguments):
        monkeypatch.undo()
        loaded.drop()
        return following.store_events(*arguments)

    monkeypatch.setattr(following, "store_events", drop_first)
    loaded.load(site.url)
    assert stored_ids(db, dataset) == [*range(1, 21)]


@pytest.mark.notes("Set aside", "were read from")
def test_a_login_needs_only_the_columns_that_are_read(db, dataset, site):
    for prefix in ("a_", "b_"):
        Moodle(site.engine, prefix).log(clicks(range(1, 6)))
    with pytest.raises(InputError, match=r"several Moodle sites.*\.a_', '\w+\.b_'"):
        db.load(site.url, dataset=dataset)
    assert db.load(site.url, dataset=dataset, table_prefix="b_").last_load.added == 5

    password = "PASSWORD" if site.server.scheme == "postgresql" else "IDENTIFIED BY"
    columns = "id, eventname, userid, courseid, timecreated, anonymous, realuserid, origin"
    site.run(
        f"CREATE USER {site.name} {password} 'narrow'",
        f"GRANT SELECT ({columns}) ON a_logstore_standard_log TO {site.name}",
    )
    report = db.load(site.server.url(site.name, f"{site.name}:narrow"), dataset=dataset).last_load
    assert counts(report) == (0, 5)
    assert [note.split()[1] for note in report.notes] == ["courses", "enrolments"]


def test_a_query_cannot_write(db, dataset, site):
    site.run("CREATE SEQUENCE tickets")
    ticket = "nextval('tickets')" if site.server.scheme == "postgresql" else "nextval(tickets)"
    with pytest.raises(InputError, match=r"(?i)read.only transaction"):
        db.load(
            site.server.url(site.name, "owner:owner's"),
            dataset=dataset,
            query=f"SELECT {ticket} AS n",
            cursor="n",
        )


def test_faults_are_explained_and_nothing_holds_the_password(db, dataset, site, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    url = site.url
    site.run("CREATE TABLE clicks (n int, student int)", "INSERT INTO clicks VALUES (NULL, 1)")
    faults = [
        (url.replace(ESCAPED, f"{ESCAPED}x"), {}, "refused the login"),
        (f"{url}_2", {}, "does not exist|refused the login"),
        (f"{url}?sslmode=require", {}, "No secure connection"),
        (url, {}, "no Moodle log"),
        (url, {"query": "clicks"}, "needs cursor"),
        (url, {"query": "clicks", "cursor": "m"}, "no cursor column named 'm'"),
        (url, {"query": "clicks", "cursor": "n"}, "NULL in 1 row"),
        (url, {"query": "SELECT n, n FROM clicks", "cursor": "n"}, "same name|Duplicate"),
        (url, {"query": "SELECT nothing FROM clicks", "cursor": "n"}, "answered: .*nothing"),
    ]
    for address, options, words in faults:
        with pytest.raises(InputError, match=words) as raised:
            db.load(address, dataset=dataset, **options)
        assert TELLTALE not in "".join(traceback.format_exception(raised.value))
    assert dataset not in db.datasets()["dataset"].tolist()

    Moodle(site.engine).log(clicks(range(1, 6)))
    report = db.load(url, dataset=dataset).last_load
    graph = one(
        db,
        "MATCH (d:Dataset {name: $name})-->(n) RETURN collect([properties(d), properties(n)])",
        name=dataset,
    )
    assert f"127.0.0.1:{site.server.port}/{site.name}" in str(graph)
    assert TELLTALE not in f"{graph} {report} {caplog.text}"
