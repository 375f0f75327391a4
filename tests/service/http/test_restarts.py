"""The service is killed, stopped and started again."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from pathloom.cypher.views import read_loads
from pathloom.service.http.journal import Entry, Journal
from pathloom.service.http.schedules import next_run
from pathloom.service.jobfile.plan import read_job_file
from support.cli import run
from support.crowd import Crowd, stored_counts
from support.servers import wait_until
from support.service import ok, refused, serving


@pytest.fixture
def job_file(tmp_path, dataset):
    """Due once a year, on a day that is half a year off."""
    month = (datetime.now().month + 5) % 12 + 1
    file = tmp_path / "yearly.toml"
    file.write_text(
        f'dataset = "{dataset}"\nschedule = "0 6 1 {month} *"\ntimezone = "Asia/Tokyo"\n[network]\n'
    )
    return file


def test_a_kill_loses_nothing_and_a_missed_run_is_made_up(database, course, dataset, job_file, tmp_path):
    with serving(tmp_path, job_file) as service, ThreadPoolExecutor(1) as pool:
        [schedule] = service.get("schedules")
        assert schedule["next_run"].endswith("-01T06:00:00+09:00")
        assert service.get("jobs") == []
        running, queued = service.start_endless_job(course), ok(service.submit(course, "prune"))

        crowd = Crowd(service, dataset)
        posting = pool.submit(crowd.run, 4, lambda _: True)
        wait_until(lambda: crowd.acknowledged.total() >= 100 or posting.done())
        service.process.kill()
        posting.result()
    assert crowd.acknowledged <= stored_counts(database, dataset)

    with closing(Journal(tmp_path / "state/journal.sqlite")) as journal:
        long_ago = (datetime.now(UTC) - timedelta(days=3 * 365)).isoformat()
        journal.record_run(job_file.resolve(), Entry("", "", "", "", "failed", long_ago, long_ago))
    with serving(tmp_path, job_file) as service:
        assert [service.follow(job)["status"] for job in (running, queued)] == ["interrupted"] * 2
        made_up = service.ended(service.get("jobs")[0])
        assert (made_up["schedule"], made_up["status"]) == ("yearly", "done")
        assert service.get("schedules")[0]["next_run"] == schedule["next_run"]
        assert service.get("network", dataset=dataset)["events"] >= crowd.acknowledged.total()
        assert [load["closed"] for load in read_loads(database, dataset)] == [True]

        for key, events in crowd.unanswered:
            crowd.send(service.writer, key, events)
            crowd.count(events)
        assert stored_counts(database, dataset) == crowd.acknowledged
        assert len(service.get("jobs")) == 3

        # A run that a stop cuts short is still owed, and two runs never overlap.
        service.start_endless_job(dataset)
        first, second = (ok(service.writer.post("/api/schedules/yearly")) for _ in range(2))
        assert first["id"] == second["id"]
    assert service.process.returncode == 0
    assert "Traceback" not in service.log.read_text()
    with closing(Journal(tmp_path / "state/journal.sqlite")) as journal:
        assert [(entry.status, bool(entry.ended)) for entry in journal.entries()[-2:]] == [
            ("interrupted", True)
        ] * 2
        assert journal.schedule(job_file.resolve())[0] == datetime.fromisoformat(made_up["started"])


def test_a_damaged_journal_is_named(tmp_path):
    (tmp_path / "journal.sqlite").write_text("This is no database, and is longer than the header of one." * 9)
    assert "journal.sqlite cannot be opened" in run("serve", "--port", 0, "--state", tmp_path, code=1).stderr


def test_a_job_that_the_journal_cannot_take_is_to_be_sent_again(service, course):
    with closing(sqlite3.connect(service.log.with_name("state") / "journal.sqlite")) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert "record of jobs cannot be written" in refused(service.submit(course, "summary"), 503)
    service.run(course, "summary")


@pytest.mark.parametrize(
    ("line", "after", "due"),
    [
        ("0 6 * * MON", "2026-03-23T04:00:00+00:00", "2026-03-30T03:00:00+00:00"),
        ("30 3 * * *", "2026-03-28T12:00:00+00:00", "2026-03-29T01:00:00+00:00"),  # that night has no 03:30
        ("30 3 * * *", "2026-10-25T00:30:01+00:00", "2026-10-26T01:30:00+00:00"),  # and this one has two
        ("30 3 * * *", "2026-10-25T01:10:00+00:00", "2026-10-26T01:30:00+00:00"),
    ],
)
def test_a_schedule_follows_its_zone_through_summer_time(job_file, line, after, due):
    plan = replace(read_job_file(job_file), schedule=line, timezone="Europe/Helsinki")
    assert next_run(plan, datetime.fromisoformat(after)).astimezone(UTC).isoformat() == due
