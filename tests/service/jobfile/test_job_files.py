"""Job files, run as cron would run them."""

import os
import re
from collections import Counter
from itertools import pairwise
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

import pathloom
from pathloom import InputError, PathloomError
from pathloom.service.engine.announcing import announcing
from pathloom.service.jobfile import loading
from pathloom.service.jobfile.plan import read_job_file
from pathloom.service.jobfile.run import _one_run_at_a_time
from support.cli import run, run_json
from support.graph import one
from support.shared import shared
from support.surveys import planted_survey

LOG = pathloom.simulate_course(students=30, weeks=2)
LOAD = (
    '[load]\nfiles = "exports/*.csv"\nactor = "student"\naction = "activity"\ntime = "time"\nattr = "group"\n'
)


@pytest.fixture
def job(tmp_path, dataset):
    """Writes a job file, beside a folder with the first week's export."""
    (tmp_path / "exports").mkdir()
    LOG.query("time < '2026-09-14'").to_csv(tmp_path / "exports/1.csv", index=False)

    def write(text):
        (path := tmp_path / "job.toml").write_text(f'dataset = "{dataset}"\n{text}')
        return path

    return write


def ran(summary):
    return [done.step for done in summary.steps if done.ran]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[bootstrap]\niteratons = 5", r"\[bootstrap\].*'iteratons'.*'iterations'"),
        ("[bootstrap]\niterations = 'many'", r"\[bootstrap\]: iterations should be"),
        ("[bootstrp]", "'bootstrp'.*'bootstrap'"),
        ("[load]\nactor = 'a'", r"\[load\]: The key files is required"),
        ("[[network]]\n[[network]]\ngap = '1h'", r"\[\[network\]\] number 2: name"),
        ("schedule = 'mondays'\n[report]", "schedule is not a cron line"),
        ("[report]\nmin_actors = 0", r"\[report\]: min_actors"),
        ("[report]\nschedule = '0 6 * * MON'", r"\[report\]: schedule belongs at the top"),
        ("[markov-order]\n[markov_order]", "mean the same"),
        ("[[glasso]]\n[[glasso]]\ngamma = 0", r"\[\[glasso\]\] number 2: name"),
        ("[network]\nplot_minimum = 0.1", "plot_minimum needs a file"),
        ("[network]\nplot = 'a.png'\nplot_minimun = 0.1", "Did you mean 'plot_minimum'"),
        ("[network]\nplot = 'a.doc'", r"\[network\]: A plot's file name must end in"),
        ("[network]\nplot = true", "plot is a file's name"),
        ("[network]\nplot = 'a.png'\n[summary]\nplot = 'a.png'", "two plots would be saved as a.png"),
        ("[describe]\ncsv = 'a.xlsx'", r"\[describe\]: csv is the name of a file that ends in .csv"),
        ("[[trend]]\n[[trend]]\nstate = 'Quiz'", r"number 2 would replace the result of .* or a csv"),
        ("[[trend]]\ncsv = 'a.csv'\n[[trend]]\nstate = 'Quiz'\n[report]", "To keep both"),
        ("timezone = ['UTC']\n[report]", "timezone should be a valid string"),
        ("[report", "not TOML"),
        ("", "nothing to do"),
    ],
)
def test_an_error_names_its_key(job, text, message):
    with pytest.raises(InputError, match=message):
        read_job_file(job(text))


def test_an_unknown_network_is_found_before_anything_is_loaded(db, job, dataset):
    with pytest.raises(InputError, match=r"\[bootstrap\] network: .*'other'"):
        db.run(job(LOAD + "[bootstrap]\nnetwork = 'other'"))
    assert dataset not in set(db.datasets()["dataset"])


def test_only_what_is_stale_runs_again(db, job, tmp_path):
    networks = "[[network]]\n[[network]]\nname = 'teams'\nby = 'group'\n"
    path = job(LOAD + networks + "[bootstrap]\niterations = 20\n")
    everything = ran(db.run(path))
    assert everything[-2:] == ["[bootstrap] on default", "[bootstrap] on teams/*"]
    again = db.run(path)
    assert (again.new_data, ran(again)) == (False, ["[load]"])
    assert ran(db.run(job(LOAD + networks + "[bootstrap]\niterations = 30\n"))) == [
        "[load]",
        *everything[-2:],
    ]
    LOG.to_csv(tmp_path / "exports/2.csv", index=False)
    assert ran(db.run(path)) == everything


def test_analyses_run_on_the_survey_network_that_the_file_builds(db, job, dataset, tmp_path):
    planted_survey(100).to_csv(tmp_path / "survey.csv", index=False)
    db.run(job("[load-survey]\nfiles = 'survey.csv'\n[assess]\niterations = 5\n[glasso]\nname = 'mine'\n"))
    assert db.dataset(dataset).networks()["name"].tolist() == ["mine"]
    assert "assess" in set(db.query("runs", dataset=dataset, network="mine")["analysis"])


def test_a_derived_network_is_analysed_once_it_is_made(db, job):
    tables = "[hon]\nmax_order = 2\n[compare]\nby = 'group'\niterations = 5\n"
    path = job(LOAD + tables + "[centrality]\nnetwork = ['default hon', 'by group/*']\n")
    assert ran(db.run(path))[-2:] == ["[centrality] on default hon", "[centrality] on by group/*"]


def test_a_path_may_begin_with_a_tilde(job, tmp_path):
    assert read_job_file(job("[report]\nout = '~no such user'")).out == tmp_path / "~no such user"


def test_a_failed_run_keeps_the_last_report(server, job, tmp_path):
    path, page = job(LOAD + "[report]\n"), tmp_path / "report/report.html"
    run("run", path)
    before = page.read_bytes()
    (tmp_path / "exports/2.csv").write_text("student,activity,time,group\ns1,Quiz,never,control\n")
    assert "row 2 of 2.csv" in run("run", path, code=2).stderr.lower()
    assert page.read_bytes() == before
    (tmp_path / "exports/2.csv").unlink()
    assert "no new data" in run("run", path).stdout
    assert "found no new data" in page.read_text()


def test_runs_do_not_overlap(db, job):
    path = job(LOAD)
    with _one_run_at_a_time(path.resolve()), pytest.raises(PathloomError, match="still running"):
        db.run(path)
    assert db.run(path).new_data


def test_two_moodle_exports_give_a_report_of_the_change(server, job, tmp_path):
    log = pd.read_csv(shared("data/logs/moodle_report_en.csv"), dtype=str, keep_default_na=False)
    times = pd.to_datetime(log["Time"], format="%d/%m/%y, %H:%M")
    later = times >= "2010-11-01"
    path = job('[load]\nfiles = "exports/*.csv"\n[changes]\nscheme = "between"\n[report]\nmin_actors = 1\n')
    log[~later].to_csv(tmp_path / "exports/1.csv", index=False)
    run("run", path)
    log[later].to_csv(tmp_path / "exports/2.csv", index=False)
    assert run_json("run", path)["new_data"]

    def weights(rows):
        """Counted the plain way: oldest first, for each student, and not across a pause of 15 minutes."""
        edges = Counter()
        for _, own in log.assign(at=times)[rows][::-1].groupby("User full name"):
            for (a, then), (b, now) in pairwise(zip(own["Event name"], own["at"], strict=True)):
                edges[a, b] += now - then <= pd.Timedelta("15min")
        counts = pd.Series(+edges)
        return counts / counts.groupby(level=0).transform("sum")

    tables = tmp_path / "report/report-tables"
    [differences] = tables.glob("what-changed*differences.csv")
    reported = pd.read_csv(differences).set_index(["source", "target"])["diff"]
    now, before = weights(later), weights(~later)
    expected = now.sub(before, fill_value=0)
    left_in_both = set(now.index.get_level_values(0)) & set(before.index.get_level_values(0))
    expected = expected.where(expected.index.get_level_values(0).isin(left_in_both))
    assert reported.to_dict() == pytest.approx(expected.to_dict(), nan_ok=True)
    [periods] = tables.glob("what-changed*periods.csv")
    assert pd.read_csv(periods)["events"].tolist() == [later.sum(), (~later).sum()]
    page = (tmp_path / "report/report.html").read_text()
    assert f"added {later.sum():,} rows" in page
    assert not re.search(r"Student \d|192\.0\.2", page)


def events_of(db, dataset):
    return one(db, "MATCH (d:Dataset {name: $d}) RETURN d.events", d=dataset)


def test_a_run_with_nothing_new_reads_no_file_and_starts_nothing_heavy(db, job, tmp_path):
    export = tmp_path / "exports/1.csv"
    export.write_text(export.read_text() + ",Quiz,2026-09-08 10:00:00,control\n")
    LOG[["student"]].drop_duplicates().assign(grade=3).to_csv(tmp_path / "grades.csv", index=False)
    path = job(LOAD + "[load-actors]\nfiles = 'grades.csv'\n[prune]\n[refresh]\n[report]\n")
    assert db.run(path).notes[0].startswith("[load] 1.csv: Set aside: 1 of")
    for file in (export, tmp_path / "grades.csv"):
        status = file.stat()
        file.write_bytes(b"\0" * status.st_size)
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))

    done = run("run", path, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert not re.search(r"\| +(numba|distributed|dask|matplotlib)$", done.stderr, re.MULTILINE)
    assert "[report] is up to date." in done.stdout
    assert "Note" not in done.stdout
    (tmp_path / "report/report.html").unlink()
    assert "[report]" in ran(db.run(path))


def test_a_job_file_refreshes_what_else_ran_on_its_networks(db, job, dataset, tmp_path):
    path = job(LOAD + "[prune]\n")
    db.run(path)
    db.dataset(dataset).summary()
    LOG.to_csv(tmp_path / "exports/2.csv", index=False)
    said = []
    with announcing(said.append):
        steps = db.run(path).steps
    assert said == [str(step) for step in steps]
    assert said[-1] == "[other results] Refreshed summary on default."


def test_a_term_is_replayed_and_what_is_past_retention_stays_out(db, job, dataset, tmp_path):
    LOG.query("time >= '2026-09-14'").to_csv(tmp_path / "exports/2.csv", index=False)
    path = job("timezone = 'UTC'\nretention = '7 days'\n" + LOAD)
    with pytest.raises(InputError, match="no event to load"):
        db.run(path, as_of="2026-08-01")
    for today, since in [("2026-09-09", "2026-09-02"), ("2026-09-17", "2026-09-10")]:
        summary = db.run(path, as_of=today)
        expected = LOG["time"].between(since, f"{today} 23:59:59.999").sum()
        assert (summary.new_data, summary.notes, events_of(db, dataset)) == (True, (), expected)
    assert "[retention]" in ran(summary)
    os.utime(tmp_path / "exports/1.csv")
    assert not db.run(path, as_of=today).new_data
    assert not db.run(job(LOAD), as_of=today).new_data
    with pytest.raises(InputError, match="cannot be seen as of 2026-09-10"):
        db.run(path, as_of="2026-09-10")


@pytest.mark.notes("does not apply to the log")
@pytest.mark.parametrize(("own", "clock"), [("", "UTC"), ("timezone = 'Asia/Tokyo'\n", "Asia/Tokyo")])
def test_a_first_load_notes_a_time_zone_that_stands_only_at_the_top(db, job, dataset, own, clock):
    path = job("timezone = 'Europe/Helsinki'\n" + LOAD + own)
    notes = db.run(path).notes
    assert ['add timezone = "Europe/Helsinki" under [load]' in note for note in notes] == (
        [] if own else [True]
    )
    assert one(db, "MATCH (d:Dataset {name: $name}) RETURN d.timezone", name=dataset) == clock
    assert db.run(path).notes == ()


def test_a_table_draws_the_plots_of_groups_that_its_command_does(db, job, tmp_path):
    db.run(job(LOAD + "[flow]\nby = 'group'\nplot = 'flow.svg'\nplot_kind = 'difference'\n"))
    assert "control" in (tmp_path / "flow.svg").read_text(encoding="utf-8")


def test_a_job_loads_again_what_was_taken_back_but_not_what_was_trimmed(db, job, dataset):
    path = job(LOAD)
    db.run(path)
    events = events_of(db, dataset)
    db.dataset(dataset).trim(load="1.csv")
    db.run(path)
    assert events_of(db, dataset) == events
    left = db.dataset(dataset).trim(since="2026-09-10").events_left
    db.run(path)
    assert events_of(db, dataset) == left < events


@pytest.mark.filterwarnings("ignore::pathloom.errors.PathloomWarning")
def test_large_files_are_loaded_in_parts_and_a_run_goes_on_after_a_bad_one(db, job, dataset, tmp_path):
    path = job(LOAD)
    later = tmp_path / "exports/2.csv"
    later.write_text("no,such,columns\n1,2,3\n")
    with patch.multiple(loading, _FIRST_LOAD_BYTES=1, _LOAD_BYTES=1):
        with pytest.raises(InputError, match=r"2\.csv"):
            db.run(path)
        assert events_of(db, dataset) == len(LOG.query("time < '2026-09-14'"))
        LOG.query("'2026-09-14' <= time < '2026-09-17'").to_csv(later, index=False)
        LOG.query("time >= '2026-09-17'").to_csv(later.with_name("3.csv"), index=False)
        assert f"{len(LOG):,} events" in db.run(path).steps[0].outcome
        assert "Nothing new in 3 files" in db.run(path).steps[0].outcome


def test_a_failure_is_json_too(job):
    assert "retention is a number of days" in run_json("run", job("retention = 2\n"), code=2)["error"]


def test_a_source_is_never_printed(job):
    [step, _] = read_job_file(job("[load]\nsource = 'postgresql://me:secret@localhost/moodle'")).steps
    assert step.sources == ("postgresql://me:secret@localhost/moodle",)
    assert "secret" not in repr(step)


@pytest.mark.filterwarnings("ignore::pathloom.errors.PathloomWarning")
def test_plots_are_drawn_with_their_options_and_only_when_due(db, job, tmp_path):
    text = LOAD + (
        '[network]\nby = "group"\nplot = "figures/net.svg"\nplot-minimum = 0.2\n'
        '[summary]\nplot = [{file = "figures/weights.svg", title = "TITLE"}]\n'
    )
    db.run(job(text))
    assert "weaker than 0.2" in (tmp_path / "figures/net.svg").read_text()
    assert ran(db.run(job(text))) == ["[load]"]
    assert ran(db.run(job(text.replace("TITLE", "Figure 2")))) == ["[load]", "[summary]"]
    weights = (tmp_path / "figures/weights.svg").read_text()
    assert all(f">{words}<" in weights for words in ("Figure 2", "control", "prompted"))
    (tmp_path / "figures/net.svg").unlink()
    db.run(job(text))
    assert "prompted" in (tmp_path / "figures/net.svg").read_text()


@pytest.mark.filterwarnings("ignore::pathloom.errors.PathloomWarning")
def test_analyses_split_by_a_column_or_by_cluster_and_save_their_tables(db, job, dataset):
    path = job(
        LOAD + "[[funnel]]\nsteps = 'Video -> Quiz'\nby = 'group'\ncsv = 'tables/first.csv'\n"
        "[[funnel]]\nsteps = 'Quiz -> Feedback'\nby = 'group'\n"
        "[patterns]\nlengths = 2\nby = 'group'\nseed = 1\ncsv = 'tables/patterns.csv'\n"
        "[times]\nby = 'cluster'\ncsv = 'tables/times.csv'\n[cluster]\nk = 2\nseed = 1\ntest = 'none'\n"
    )
    db.run(path)
    tables = {file.stem: pd.read_csv(file) for file in (path.parent / "tables").iterdir()}
    net = pathloom.build_network(path.parent / "exports/1.csv", actor="student")
    expected = pathloom.funnel(net, "Video -> Quiz", by="group").to_frame()
    assert tables["first"][["group", "reached"]].equals(expected[["group", "reached"]])
    expected = pathloom.discover_patterns(net, lengths=2, by="group", seed=1).to_frame()
    assert list(tables["patterns"]["diff"]) == pytest.approx(list(expected["diff"]))
    assert set(tables["times"]["group"]) == {1, 2}

    (path.parent / "tables/patterns.csv").unlink()
    again = ran(db.run(path))
    assert "[patterns]" in again
    assert "[times]" not in again

    clusters = db.dataset(dataset).network(by="cluster")
    assert list(clusters) == ["Cluster 1", "Cluster 2"]
    assert np.array_equal(sum(own.counts for own in clusters.values()), net.counts)
