"""Kept reports: what they hold, and how they go with the data behind them."""

import re
import shutil
from uuid import uuid4

import pandas as pd
import pytest
from click.testing import CliRunner

from pathloom.cypher.history import CLEARED
from pathloom.cypher.writer import Writer
from pathloom.errors import InputError
from pathloom.service.cli.history import history
from pathloom.service.privacy.forget import _erase
from support.small_faculty import DAYS, JOB, SIZES, faculty_tables

pytestmark = pytest.mark.filterwarnings("ignore::pathloom.PathloomWarning")

EDITIONS = "MATCH (:Dataset {name: $name})-[:HAS_EDITION]->(e:Edition)"
AUTUMN = SIZES.keys() - {"spring"}


def pages_in(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*.html")}


def findings(dataset):
    query = (
        f"{EDITIONS}-[:SAID]->(f:Finding) RETURN e.number AS edition, f.page AS page, f.course AS course, "
    )
    return dataset.connection.query(query + "f.text AS text, f.trust AS trust", name=dataset.name)


def kept(dataset):
    """For each edition, the courses whose pages it keeps. The faculty's page is None."""
    query = EDITIONS + " RETURN e.number, COLLECT { MATCH (e)-[:HAS_FILE]->(f) RETURN f.course } AS courses"
    rows = dataset.connection.query(query, name=dataset.name)
    return {number: set(courses) for number, courses in rows.itertuples(index=False)}


def test_each_edition_is_written_again_as_it_was_and_holds_only_what_it_showed(replayed, tmp_path):
    dataset = replayed.dataset
    editions = dataset.history()
    assert editions["day"].tolist() == [*DAYS, DAYS[-1]]
    assert set(editions["job"]) == {"weekly"}
    said = findings(dataset)
    for number, output in enumerate(replayed.outputs, 1):
        dataset.write_edition(number, tmp_path / str(number))
        assert pages_in(tmp_path / str(number)) == pages_in(output)
        own = said[said["edition"] == number]
        assert len(own) >= 3
        for row in own.itertuples():
            assert row.text in re.sub("<.*?>", "", (output / row.page).read_text(encoding="utf-8"))
    distinct = {page for output in replayed.outputs for page in pages_in(output).items()}
    query = f"{EDITIONS}-[:HAS_FILE]->(f) RETURN count(DISTINCT f) AS n"
    assert (
        dataset.connection.query(query, name=dataset.name)["n"][0] == len(distinct) < editions["files"].sum()
    )


def test_the_library_says_what_an_earlier_report_said(db, replayed):
    said = findings(replayed.dataset)
    first = said[said["edition"] == 1]
    ask = {"dataset": replayed.dataset.name, "day": "2026-10-01"}
    assert set(db.query("report-said", **ask)["text"]) == set(first["text"][first["page"] == "report.html"])
    of_course = db.query("report-said", course="Course large", **ask)
    assert set(of_course["text"]) == set(first["text"][first["page"] == "courses/large/report.html"]) != set()


def test_a_run_with_nothing_new_adds_no_edition_even_if_it_writes_its_files_again(db, replayed):
    assert [step.ran for step in db.run(replayed.job, as_of=DAYS[-1]).steps if step.step == "[report]"] == [
        False
    ]
    (replayed.job.parent / "report/tables/weeks.csv").unlink()
    db.run(replayed.job, as_of=DAYS[-1])
    assert (replayed.job.parent / "report/tables/weeks.csv").exists()
    assert len(replayed.dataset.history()) == 3


def test_the_command_lists_editions_and_refuses_what_it_cannot_write(replayed, tmp_path):
    def command(*words):
        return CliRunner().invoke(history, [replayed.dataset.name, *map(str, words)], catch_exceptions=False)

    assert DAYS[0] in command().output
    assert "edition 1" in command("--edition", 1, "--out", tmp_path).output
    for words, message in (
        (("--edition", 2, "--out", tmp_path), "not empty"),
        (("--edition", 10**30, "--out", tmp_path), "keeps no edition"),
        (("--edition", 1), "together"),
    ):
        with pytest.raises(InputError, match=message):
            command(*words)


@pytest.fixture
def term(db, tmp_path):
    """A faculty of the test's own, and a function that runs its job file with a header."""
    dataset = db.dataset(f"test-history-{uuid4().hex[:12]}")
    for stem, table in faculty_tables().items():
        table.to_csv(tmp_path / f"{stem}.csv", index=False)

    def run(day, header=""):
        (tmp_path / "weekly.toml").write_text(JOB.format(name=dataset.name, header=header))
        return db.run(tmp_path / "weekly.toml", as_of=day)

    yield dataset, run
    nodes = db.query(f"{EDITIONS}-->(part) RETURN collect(elementId(part)) AS ids", name=dataset.name)["ids"][
        0
    ]
    dataset.drop()
    assert db.query("MATCH (n) WHERE elementId(n) IN $ids AND n:Finding|ReportFile RETURN n", ids=nodes).empty


def test_forget_and_trim_clear_only_what_rested_on_the_erased_data(db, term, tmp_path):
    dataset, run = term
    run("2026-02-01")
    run(DAYS[0])
    run(DAYS[1])
    everyone = {None, "large", "middle", "eight", "six", "spring"}
    assert kept(dataset)[2] == kept(dataset)[3] == everyone
    before = findings(dataset)

    dataset.trim(course="middle", since="2026-09-28")
    assert kept(dataset)[2] == everyone
    assert kept(dataset)[3] == everyone - {None, "middle"}

    with Writer(db.database, dataset.name) as writer:  # `forget` would also restart the shared server
        _erase(writer, ["spring-3"])
    assert not kept(dataset)[1] & {None, "spring"}
    assert kept(dataset)[2] == {"middle", "eight", "six"}  # the page of `large` showed its last term
    after = findings(dataset)
    stands = (after["course"] == "eight") | ((after["course"] == "middle") & (after["edition"] < 3))
    assert stands.any()
    assert set(after["text"][stands]) <= set(before["text"])
    erased = after[after["course"].isna() | (after["course"] == "spring")]
    assert set(erased["text"]) == {CLEARED}
    assert erased["trust"].isna().all()
    assert dataset.history()["cleared"].all()

    run(DAYS[1])
    assert kept(dataset)[4] == everyone
    table = pd.read_csv(tmp_path / "report/tables/findings.csv")
    assert set(table["text"][(table["edition"] < 4) & table["course"].isna()]) == {CLEARED}


def enrolled(dataset):
    query = "MATCH (a:Actor {dataset: $name})-[:ENROLLED]->(c) RETURN DISTINCT c.id AS course"
    return set(dataset.connection.query(query, name=dataset.name)["course"])


def actors_of_spring(dataset):
    query = "MATCH (a:Actor {dataset: $name}) WHERE a.id STARTS WITH 'spring' RETURN a.id"
    return len(dataset.connection.query(query, name=dataset.name))


def test_retention_takes_old_editions_and_the_enrolments_of_ended_courses_for_good(term, tmp_path):
    dataset, run = term
    run("2026-02-01")
    run(DAYS[0])
    assert dataset.trim(until="2026-01-20", dry_run=True).enrolments == 0
    assert dataset.trim(until="2026-06-01", dry_run=True).enrolments == 12
    assert "spring" in enrolled(dataset)

    assert "12 enrolments" in run(DAYS[1], 'retention = "6 months"').summary()
    assert kept(dataset).keys() == {2, 3}
    assert "spring" not in {*kept(dataset)[2], *findings(dataset)["course"]}
    assert not (tmp_path / "report/courses/spring").exists()
    shutil.copy(tmp_path / "enrolments.csv", tmp_path / "again.csv")
    assert set(dataset.load_enrolments(tmp_path / "again.csv").set_aside["reason"]) == {"past retention"}
    assert (enrolled(dataset), actors_of_spring(dataset)) == (AUTUMN, 0)

    dataset.load(faculty_tables()["log"].tail(30).assign(time=pd.Timestamp(DAYS[1])), course="course")
    dataset.load_enrolments(tmp_path / "again.csv")
    assert "spring" in enrolled(dataset)


def test_the_enrolments_of_a_course_that_was_too_old_to_load_stay_out(term):
    dataset, run = term
    run(DAYS[0], 'retention = "6 months"')
    assert (enrolled(dataset), actors_of_spring(dataset)) == (AUTUMN, 0)
