"""All steps and the report of a job file rest on one revision, whatever else happens to the dataset."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pandas as pd
import pytest

import pathloom
from pathloom.cypher.views import read_loads
from pathloom.service.http.posts import Post, PostOptions, store_posts
from pathloom.service.jobfile import run
from pathloom.service.report import writing
from support.graph import one
from support.servers import blocked, wait_until

LOG = pathloom.simulate_course(students=20, weeks=1)
ROLES = {"actor": "student", "action": "activity", "time": "time"}
RUNS = "MATCH (:Dataset {name: $d})-->()-[:HAS_RUN]->(r {current: true}) RETURN collect(DISTINCT r.revision)"


@pytest.fixture
def job(tmp_path, dataset):
    def write(name, text):
        (path := tmp_path / f"{name}.toml").write_text(
            f'dataset = "{dataset}"\n{text}[report]\nout = "{name}"\n'
        )
        return path

    return write


def page(summary):
    return Path(summary.report).read_text(encoding="utf-8")


def test_posts_between_the_steps_change_neither_them_nor_the_report(db, dataset, job, monkeypatch):
    db.load(LOG, dataset=dataset, keep="group", **ROLES)
    numbers = count()

    def post():
        number = next(numbers)
        time = LOG["time"].max() + pd.Timedelta(minutes=number + 1)
        event = {"actor": f"new {number}", "action": "Quiz", "time": time.isoformat(), "group": "control"}
        posted = Post(json.dumps(event).encode(), PostOptions(keep="group"), str(number))
        [receipt] = store_posts(db.database, dataset, [posted])
        assert receipt["stored"] == 1

    def after_a_post(plain):
        return lambda *arguments, **keywords: post() or plain(*arguments, **keywords)

    post()
    post()
    monkeypatch.setattr(run, "run_on", after_a_post(run.run_on))
    monkeypatch.setattr(writing, "write_report", after_a_post(writing.write_report))
    summary = db.run(job("all", "[network]\n[prune]\n[compare]\nby = 'group'\niterations = 10\n"))

    # One post overtook the first pull. The period of the posts takes it in, and none that came later.
    assert one(db, RUNS, d=dataset) == [4]
    assert [load["added"] for load in read_loads(db.database, dataset) if load.get("closed")] == [3]
    assert db.dataset(dataset).networks()["stale"].all()
    assert f"{len(LOG) + 3:,}" in page(summary)
    assert "Stale" not in page(summary)
    assert summary.new_data


def test_two_job_files_at_once_each_report_their_own_network(db, dataset, job, monkeypatch):
    db.load(LOG, dataset=dataset, **ROLES)
    paths = [job(name, f"[network]\nstates = {{Quiz = 'State of {name}'}}\n") for name in ("one", "two")]
    plain, first_is_reporting, second = writing.write_report, threading.Event(), []

    def after_the_other_has_had_its_chance(*arguments, **keywords):
        if not first_is_reporting.is_set():
            first_is_reporting.set()
            second.append(pool.submit(db.run, paths[1]))
            wait_until(lambda: second[0].done() or blocked(db.database))
        return plain(*arguments, **keywords)

    monkeypatch.setattr(writing, "write_report", after_the_other_has_had_its_chance)
    with ThreadPoolExecutor(1) as pool:
        pages = [page(db.run(paths[0])), page(second[0].result())]
    assert [("State of one" in text, "State of two" in text) for text in pages] == [
        (True, False),
        (False, True),
    ]


def test_no_report_is_written_of_data_that_were_dropped_meanwhile(db, dataset, job, monkeypatch):
    course, plain, calls = db.load(LOG, dataset=dataset, **ROLES), writing.write_report, count()

    def after_a_reload(*arguments, **keywords):
        if not next(calls):
            course.drop()
            db.load(LOG.head(333), dataset=dataset, **ROLES)
        return plain(*arguments, **keywords)

    monkeypatch.setattr(writing, "write_report", after_a_reload)
    text = page(db.run(job("all", "[network]\n")))
    assert "with 333 events" in text
    assert f">{len(LOG):,}<" not in text


def test_an_export_with_a_header_and_no_rows_is_a_quiet_week(db, dataset, job, tmp_path):
    path = job("all", '[load]\nfiles = "*.csv"\nactor = "student"\naction = "activity"\ntime = "time"\n')
    LOG.to_csv(tmp_path / "1.csv", index=False)
    LOG.head(0).to_csv(tmp_path / "0.csv", index=False)
    assert db.run(path).new_data
    LOG.head(0).to_csv(tmp_path / "2.csv", index=False)
    quiet = db.run(path)
    assert not quiet.new_data
    assert "found no new data" in page(quiet)
    assert one(db, "MATCH (d:Dataset {name: $d}) RETURN d.events", d=dataset) == len(LOG)
