"""A faculty's job file, from its exports to real inboxes. The tests share one dataset."""

import asyncio
import json
import threading
from contextlib import closing
from datetime import timedelta
from email import message_from_bytes, policy
from functools import partial
from types import SimpleNamespace
from uuid import uuid4

import pandas as pd
import pytest

from pathloom import DeliveryError, InputError
from pathloom.service.http import schedules
from pathloom.service.http.jobs import JobQueue
from pathloom.service.http.journal import Journal
from pathloom.service.http.metrics import Metrics
from pathloom.service.http.options import ServeOptions
from pathloom.service.http.tokens import TokenStore
from pathloom.service.jobfile.plan import read_job_file
from support.faculty import TIMEZONE, faculty
from support.killing import kill_now, running
from support.servers import cypher

COURSES = {201: "STAT101", 202: "MATH101", 205: "CHEM110", 207: "CS101"}
MONDAY = "2026-10-19"
"""The day after the week of which CHEM110's export is missing."""


@pytest.fixture(scope="module")
def term(db, tmp_path_factory):
    """Four courses of the autumn and one of the spring, run once with nothing to send."""
    folder = tmp_path_factory.mktemp("term")
    tables = faculty()
    log, courses = tables["log"], tables["courses"]
    day = pd.to_datetime(log["timecreated"], unit="s", utc=True).dt.tz_convert(TIMEZONE).dt.strftime("%F")
    missing = (log["courseid"] == 205) & (day >= "2026-10-12")
    kept = log["courseid"].isin([*COURSES, 101]) & (day < MONDAY)
    log[kept & ~missing].to_csv(folder / "log.csv", index=False)
    log[kept & missing].to_csv(folder / "late.txt", index=False)
    courses = courses[courses["id"].isin([*COURSES, 101])]
    addresses = courses["id"].astype(str) + "@example.edu"
    courses.assign(
        Email=addresses.where(courses["id"] != 207),
        slips=addresses.replace({"201@example.edu": "Ann Lee", "207@example.edu": "nobody"}),
    ).to_csv(folder / "courses.csv", index=False)
    name = f"test-mail-{uuid4().hex[:12]}"
    head = (
        f'dataset = "{name}"\n[load]\nfiles = "log*.csv"\ntimezone = "{TIMEZONE}"\n'
        '[load-courses]\nfiles = "courses.csv"\n[report]\nby = "course"\ntitle = "Science"\n'
    )

    def write(inbox=None, keys=""):
        mail = f'[mail]\nserver = "{inbox.url}"\nfrom = "reports@example.edu"\n' if inbox else ""
        (folder / "job.toml").write_text(head + mail + keys)
        return folder / "job.toml"

    def run(**options):
        return db.run(folder / "job.toml", as_of=MONDAY, **options)

    write()
    assert [step.step for step in run().steps][-1] == "[report]"
    yield SimpleNamespace(folder=folder, name=name, write=write, run=run)
    db.dataset(name).drop()


def recipients(inbox):
    return sorted(mail.recipients[0].removesuffix("@example.edu") for mail in inbox.mails)


def test_each_teacher_gets_their_own_course_once(term, inbox):
    links = 'link = "https://logs.example.edu/"\nstate = "state"'
    term.write(inbox, f'courses = "email"\nreport = "Dean <dean@example.edu>"\n{links}')
    dry = term.run(dry_run=True)
    saved = sorted((term.folder / "report/dry-run").iterdir())
    subjects = [message_from_bytes(file.read_bytes(), policy=policy.default)["Subject"] for file in saved]
    assert "would send 4 messages" in dry.steps[-1].outcome
    assert inbox.mails == TokenStore(term.folder / "state").grants() == []

    assert "No address in 'email' for 1 course: 'CS101-autumn26'." in str(term.run().notes)
    assert recipients(inbox) == ["201", "202", "205", "dean"]
    assert subjects == [mail.subject for mail in inbox.mails]
    assert not saved[0].parent.exists()
    for id_ in (201, 202, 205):
        [mail] = inbox.to(f"{id_}@example.edu")
        assert mail.subject == f"{COURSES[id_]}-autumn26: the week of 12 October 2026"
        assert mail.attached == [(term.folder / f"report/courses/{id_}/report.html").read_text("utf-8")]
        everything = mail.text + mail.html + mail.attached[0]
        assert [name for name in COURSES.values() if name in everything] == [COURSES[id_]]
        link = next(
            word for word in mail.text.split() if word.startswith("https://logs.example.edu/reports/#")
        )
        grant = TokenStore(term.folder / "state").named(link)
        assert (grant.role, grant.dataset, grant.course) == ("read", term.name, str(id_))
        assert grant.expires is not None
    [dean] = inbox.to("dean@example.edu")
    assert "In CHEM110-autumn26, no data came for the week of 12 October." in dean.text
    assert 'href="courses/' not in dean.attached[0]

    assert not term.run().steps[-1].ran
    assert len(inbox.mails) == 4
    term.run(send_to="me@example.edu")
    assert inbox.to("me@example.edu")[0].subject.startswith("[Trial, for dean@example.edu] Science")
    term.run(resend="reports")
    assert recipients(inbox) == sorted(["201", "202", "205", "dean"] * 2 + ["me"] * 4)
    assert len({mail.message["Message-ID"] for mail in inbox.mails}) == 12


def test_an_alert_is_marked_once_it_has_reached_everyone(term, inbox, hook, database, monkeypatch):
    def sent():
        return cypher(database, "MATCH (a:Alert {dataset: $name}) RETURN a.sent AS sent", name=term.name)

    monkeypatch.setenv("HOOK", f"{hook.url}/s3cret")
    term.write(
        inbox, 'alerts = "office@example.edu"\nfailures = "it@example.edu"\n[webhook]\nurl = "env:HOOK"'
    )
    hook.answers = [500] * 6
    with pytest.raises(DeliveryError, match="answered 500") as failure:
        term.run()
    assert failure.value.passing
    assert recipients(inbox) == ["it", "office"]
    assert "answered 500" in inbox.to("it@example.edu")[0].text
    assert sent() == [{"sent": False}]

    for _ in range(2):
        term.run()
    assert recipients(inbox) == ["it", "office"]
    assert inbox.to("office@example.edu")[0].subject == "Science: Missing data in CHEM110-autumn26"
    [post] = hook.posts
    assert [(one["course"], one["kind"], one["week"]) for one in post["alerts"]] == [
        ("205", "no-data", "2026-10-12")
    ]
    assert sent() == [{"sent": True}]
    stored = cypher(
        database,
        "MATCH (d:Dataset {name: $name})-[*0..1]->(node) RETURN properties(node) AS node",
        name=term.name,
    )
    assert (
        "s3cret"
        not in json.dumps(stored, default=str) + str(failure.value) + inbox.to("it@example.edu")[0].text
    )


def test_a_killed_run_sends_the_rest_and_repeats_nothing(term, inbox):
    people = [f"{name}@example.edu" for name in "abcd"]
    job = term.write(inbox, f'report = {people}\nfailures = "it@example.edu"')
    killed = threading.Event()
    with running("run", job, "--as-of", MONDAY) as process:

        def kill_before_the_second_answer(mail):
            if mail.recipients == ["b@example.edu"] and not killed.is_set():
                kill_now(process)
                killed.set()

        inbox.on_data = kill_before_the_second_answer
        assert killed.wait(600)
    notes = term.run().notes
    assert recipients(inbox) == ["a", "b", "c", "d", "it"]
    assert inbox.to("it@example.edu")[0].subject == "Pathloom: a run of job.toml was cut off"
    assert "to b@example.edu. It has left whole" in str(notes)
    assert not term.run().notes
    term.run(resend="unconfirmed")
    assert recipients(inbox) == ["a", "b", "b", "c", "d", "it"]


def test_a_slip_in_the_table_stops_only_that_course(term, inbox):
    term.write(inbox, 'courses = "slip"')
    with pytest.raises(DeliveryError, match="Did you mean 'slips'"):
        term.run()
    term.write(inbox, 'courses = "slips"')
    with pytest.raises(DeliveryError, match="'STAT101-autumn26' was not sent: 'Ann Lee' is not") as failure:
        term.run(send_to="me@example.edu")
    assert not failure.value.passing
    assert sorted(mail.subject.removeprefix("[Trial, for ")[:3] for mail in inbox.mails) == ["202", "205"]
    with pytest.raises(InputError, match="send_to takes one address"):
        term.run(send_to="a@example.edu, b@example.edu")


def test_a_late_export_updates_only_the_pages_that_missed_it(term, inbox):
    term.write(inbox, 'courses = "email"\nreport = "dean@example.edu"')
    term.run()
    inbox.mails.clear()
    (term.folder / "late.txt").rename(term.folder / "log-late.csv")
    term.run()
    assert recipients(inbox) == ["205", "dean"]
    assert all(mail.subject.endswith("12 October 2026 (updated)") for mail in inbox.mails)


def test_a_report_of_one_log_goes_out_after_each_load(db, dataset, inbox, tmp_path):
    def export(name, day):
        rows = [
            (f"s{one}", step, f"2026-09-{day} 10:0{at}")
            for one in range(12)
            for at, step in enumerate("XYXZ")
        ]
        pd.DataFrame(rows, columns=["actor", "action", "time"]).to_csv(tmp_path / name, index=False)

    job = tmp_path / "course.toml"
    job.write_text(
        f'dataset = "{dataset}"\n[load]\nfiles = "*.csv"\ntimezone = "UTC"\n[report]\ntitle = "Logic"\n'
        f'[mail]\nserver = "{inbox.url}"\nfrom = "reports@example.edu"\nreport = "ann@example.edu"'
    )
    export("1.csv", 14)
    inbox.refusals["ann@example.edu"] = "450 Greylisted"
    with pytest.raises(DeliveryError, match="450 Greylisted"):
        db.run(job)
    inbox.refusals.clear()
    for _ in range(2):
        db.run(job)
    [mail] = inbox.mails
    assert mail.subject == "Logic: a new report"
    [first] = cypher(
        db.database,
        "MATCH (:Edition {dataset: $name})-[:SAID]->(f {position: 0}) RETURN f.text AS text",
        name=dataset,
    )
    assert first["text"] in mail.text
    export("2.csv", 21)
    db.run(job)
    assert len(inbox.mails) == 2


def test_the_service_runs_a_job_file_again_when_its_mail_could_not_get_through(term, db, inbox, monkeypatch):
    monkeypatch.setattr(schedules, "FIRST_WAIT", timedelta(0))
    plan = read_job_file(term.write(inbox, 'report = "rector@example.edu"'))
    inbox.refusals["rector@example.edu"] = "450 Greylisted"

    async def two_runs(journal):
        metrics = Metrics()
        queue = JobQueue(db.database, journal, metrics, ServeOptions())
        replay = SimpleNamespace(run=partial(db.run, as_of=MONDAY))
        schedule = schedules.Schedule(plan, replay, queue, journal, metrics)
        await schedule.run().ended.wait()
        assert schedule.shown()["next_run"] is not None
        inbox.refusals.clear()
        loop = asyncio.create_task(schedule.run_when_due())
        while len(queue.tickets) < 2:
            await asyncio.sleep(0)
        await queue.stopped()
        loop.cancel()
        assert schedule.shown()["next_run"] is None
        return [ticket.entry.status for ticket in queue.tickets.values()]

    with closing(Journal(None)) as journal:
        assert asyncio.run(two_runs(journal)) == ["failed", "done"]
    assert recipients(inbox) == ["rector"]
