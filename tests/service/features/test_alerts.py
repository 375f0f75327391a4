"""A term replayed through a job file, with an export for each course and week."""

import json

import pandas as pd
import pytest

from pathloom.service.privacy.alerts import shown_alerts
from support.cli import run
from support.faculty import TIMEZONE, faculty

JOB = f"""
dataset = "{{}}"
timezone = "{TIMEZONE}"
[load]
files = "exports/*.csv"
timezone = "{TIMEZONE}"
[load-courses]
files = "courses.csv"
[load-enrolments]
files = "enrolments.csv"
[report]
by = "course"
"""
STAT101, MATH101, CHEM110, PHIL300 = 201, 202, 205, 212


@pytest.fixture
def job(dataset, tmp_path):
    """Four courses from 21 September. CHEM110's export of 12 October is held back as late.csv."""
    tables = faculty()
    log = tables["log"][tables["log"]["courseid"].isin([STAT101, MATH101, CHEM110, PHIL300])]
    times = pd.to_datetime(log["timecreated"], unit="s", utc=True).dt.tz_convert(TIMEZONE)
    mondays = times.dt.tz_localize(None).dt.to_period("W").dt.start_time.dt.strftime("%Y-%m-%d")
    (tmp_path / "exports").mkdir()
    for (course, monday), rows in log.groupby(["courseid", mondays]):
        name = "late" if (course, monday) == (CHEM110, "2026-10-12") else f"exports/{monday}-{course}"
        if "2026-09-21" <= monday <= "2026-11-09":
            rows.to_csv(tmp_path / f"{name}.csv", index=False)
    for name in ("courses", "enrolments"):
        tables[name].to_csv(tmp_path / f"{name}.csv", index=False)
    (tmp_path / "job.toml").write_text(JOB.format(dataset))
    return tmp_path / "job.toml"


def test_a_replayed_term_raises_each_alert_once(db, database, dataset, job, tmp_path):
    def raised(as_of):
        return {(alert.kind, alert.course, str(alert.week)) for alert in db.run(job, as_of=as_of).alerts}

    done = run("run", job, "--as-of", "2026-10-19", "--json")
    sentence = "In CHEM110-autumn26, no data came for the week of 12 October."
    assert [alert["text"] for alert in json.loads(done.stdout)["alerts"]] == [sentence]
    assert f"Alert: {sentence}" in done.stderr
    assert "no data came for the week of 12 October" in (tmp_path / "report/report.html").read_text()
    again = db.run(job, as_of="2026-10-19")
    assert again.alerts == ()
    assert [step.ran for step in again.steps if step.step == "[alerts]"] == [False]

    (tmp_path / "late.csv").rename(tmp_path / "exports/late.csv")
    assert raised("2026-11-16") == {("change", "201", "2026-10-26"), ("new-state", "201", "2026-10-26")}
    rows = db.query("alerts", dataset=dataset)
    assert rows[["course", "week", "kind", "resolved"]].to_numpy().tolist() == [
        ["205", "2026-10-12", "no-data", True],
        ["201", "2026-10-26", "change", False],
        ["201", "2026-10-26", "new-state", False],
    ]
    assert rows["target"][2] == r"\mod_h5pactivity\event\course_module_viewed"

    shown = shown_alerts(database, dataset, 5, "201")
    assert [alert.actors % 5 for alert in shown] == [0, 0]
    assert shown_alerts(database, dataset, 500) == []

    db.dataset(dataset).trim(course="201", since="2026-10-06", until="2026-10-07")
    change = db.query("alerts", dataset=dataset).query("kind == 'change'")
    assert change[["before", "after", "p"]].isna().to_numpy().tolist() == [[True] * 3]
