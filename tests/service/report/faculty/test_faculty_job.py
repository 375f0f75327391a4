"""The short job file on the faculty with planted facts, and its pages in a browser."""

import json
import re
import warnings
from types import SimpleNamespace
from uuid import uuid4

import pandas as pd
import pytest

from pathloom import PathloomWarning
from support.browser import open_page, serious_findings
from support.cli import run_json
from support.faculty import TIMEZONE, faculty

JOB = """
dataset = "{dataset}"
timezone = "Europe/Helsinki"

[load]
files = "exports/*.csv"
timezone = "Europe/Helsinki"
[load-courses]
files = "courses.csv"
[load-enrolments]
files = "enrolments.csv"

[report]
by = "course"
"""
AS_OF = "2026-11-16"
STAT101, CHEM110, BIO120, PHIL300 = 201, 205, 206, 212
A4_CONTENT = {"width": 688, "height": 1016}
MEASURE = """() => {
    const all = selector => [...document.querySelectorAll(selector)];
    const hasText = one => [...one.childNodes].some(node => node.nodeType === 3 && node.data.trim());
    const texts = all('body *').filter(one => one.checkVisibility() && hasText(one));
    const isKept = one => one && (getComputedStyle(one).breakInside === 'avoid' || isKept(one.parentElement));
    const isCut = one => one.clientWidth && one.scrollWidth > one.clientWidth + 1;
    const root = document.documentElement;
    return {
        overflow: root.scrollWidth - root.clientWidth,
        smallest: Math.min(...texts.map(one => parseFloat(getComputedStyle(one).fontSize))),
        cut: texts.filter(isCut).map(one => one.textContent),
        split: all('table').filter(table => table.rows.length <= 16 && !isKept(table)).length,
        lost: all('a[href^="#"]').map(link => link.hash).filter(hash => !document.querySelector(hash)),
    };
}"""


@pytest.fixture(scope="module")
def job(db, tmp_path_factory):
    folder = tmp_path_factory.mktemp("faculty")
    tables = faculty()
    log = tables["log"]
    log["day"] = (
        pd.to_datetime(log["timecreated"], unit="s", utc=True).dt.tz_convert(TIMEZONE).dt.date.map(str)
    )
    lost = (log["courseid"] == CHEM110) & log["day"].between("2026-10-12", "2026-10-18")
    log = log[~lost & (log["day"] < AS_OF)]
    (folder / "exports").mkdir()
    log.drop(columns="day").to_csv(folder / "exports/log.csv", index=False)
    for name in ("courses", "enrolments"):
        tables[name].to_csv(folder / f"{name}.csv", index=False)
    dataset = f"test-{uuid4().hex[:12]}"
    (folder / "job.toml").write_text(JOB.format(dataset=dataset))

    def run():
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PathloomWarning)
            return db.run(folder / "job.toml", as_of=AS_OF)

    first = run()
    enrolled = tables["enrolments"].query("role == 'student'")[["userid", "courseid"]]
    yield SimpleNamespace(
        dataset=dataset,
        out=folder / "report",
        run=run,
        first=first,
        enrolled=enrolled,
        by_students=log.merge(enrolled),
    )
    db.dataset(dataset).drop()


@pytest.fixture(scope="module")
def browser():
    with open_page() as page:
        yield page


@pytest.fixture
def visit(job, browser):
    def go(course=None, *, width=1200, height=900, media="screen"):
        browser.set_viewport_size({"width": width, "height": height})
        browser.emulate_media(media=media)
        browser.goto((job.out / (f"courses/{course}" if course else "") / "report.html").as_uri())
        return browser

    return go


def test_the_dean_reads_the_redesign_and_the_missing_export_on_the_first_screen(visit):
    page = visit()
    findings = page.locator("#findings li").all()
    said = "\n".join(finding.locator(".said").inner_text() for finding in findings)
    assert 3 <= len(findings) <= 5
    assert re.search(r"In STAT101-autumn26, since 26 October, \d+% of", said)
    assert "In CHEM110-autumn26, no data came for the week of 12 October" in said
    assert "Nothing new" not in said  # no earlier report has told of them
    assert all(finding.locator(".trust").inner_text() for finding in findings)
    last = findings[-1].bounding_box()
    assert last["y"] + last["height"] < 900


def test_each_row_has_the_active_students_of_the_last_complete_week(job, visit):
    rows = {
        row.locator("a").first.get_attribute("href").split("/")[1]: row
        for row in visit().locator(".courses tbody tr").all()
    }
    assert sorted(rows) == [str(course) for course in range(201, 213)]
    active = job.by_students.query("day >= '2026-11-09'").groupby("courseid")["userid"].nunique()
    sizes = job.enrolled.groupby("courseid").size()
    exact = 0
    for course, row in rows.items():
        count, size = active[int(course)], sizes[int(course)]
        shown = row.locator("[data-name=Active]").inner_text()
        if min(count, size - count) >= 5:
            exact += 1
            assert shown == f"{count} of {size}"
        else:
            assert shown == (
                f"at least {max(5, size - 4)} of {size}" if count >= 5 else f"fewer than 5 of {size}"
            )
    assert 3 <= exact < len(rows)
    names = [row.locator("th").inner_text() for row in rows.values()]
    assert names == sorted(names)
    assert "Change of behaviour" in rows[str(STAT101)].inner_text()
    assert "1 person had no enrolment" in visit().locator("#about").inner_text()


def test_a_course_sees_itself_and_its_last_term_only(job, visit):
    page = visit(STAT101)
    assert set(re.findall(r"[A-Z]{2,4}\d{3}-\w+", page.content())) == {"STAT101-autumn26", "STAT101-spring26"}
    assert page.locator("h2").all_inner_texts() == [
        *("This week", "The term so far", "What changed", "Where students go", "Where they stop"),
        *("Beside last term", "How this was made"),
    ]
    own = job.by_students.query("courseid == @STAT101")
    for section, events in (("#term", own), ("#week", own.query("day >= '2026-11-09'"))):
        name, share = page.locator(f"{section} tbody tr").first.inner_text().split("\t")[:2]
        assert name == "Course page view"
        expected = 100 * events["eventname"].str.endswith(r"\course_viewed").mean()
        step = 1 if len(events) >= 500 else 5
        assert abs(int(share.strip().rstrip("%")) - expected) <= step / 2 + 1  # the administrator counts too
    assert "H5P activity view" in page.locator("#last-term").inner_text()


def test_it_says_about_how_many_students_have_stopped_coming(job, visit):
    last_days = job.by_students.query("courseid == @STAT101").groupby("userid")["day"].max()
    absent = (last_days < "2026-10-26").sum()
    told = f"About {5 * round(absent / 5)} of the" if absent >= 5 else "Few students, if any,"
    text = visit(STAT101).locator("#stops").inner_text()
    assert told in text
    assert "since 26 October" in text


def test_only_the_course_that_changed_between_the_terms_says_so(job, visit):
    assert "forum discussion view makes up" in visit(BIO120).locator("#findings").inner_text().lower()
    assert visit(202).locator("#findings .last-term").count() == 0
    assert visit(202).locator("#findings .said").first.inner_text() == (
        "Nothing new stood out in the week of 9 November."
    )


def test_the_class_of_eight_shows_no_week_exactly_and_no_activity_of_a_few(job, visit):
    page = visit(PHIL300)
    assert set(page.locator("#term .plot b").all_inner_texts()) <= {"5+", "<5"}
    users = job.by_students.query("courseid == @PHIL300").groupby("eventname")["userid"].nunique()
    assert "Students who used it" not in page.content()
    assert page.locator("#term tbody tr").count() <= (users >= 4).sum()  # the administrator may be the fifth
    assert not set(map(str, job.enrolled["userid"])) & set(re.findall(r"\d+", page.inner_text("body"))) - {
        "2026"
    }


@pytest.mark.parametrize("course", [None, STAT101, PHIL300])
def test_a_page_is_whole_legible_and_accessible(job, visit, course):
    for view in ({}, {"width": 400}, {**A4_CONTENT, "media": "print"}):
        page = visit(course, **view)
        found = page.evaluate(MEASURE)
        assert found.pop("smallest") >= (10 if "media" in view else 12)
        assert found == {"overflow": 0, "cut": [], "split": 0, "lost": []}, view
    page = visit(course)
    assert "\\" not in page.inner_text("body")
    assert serious_findings(page) == {}
    assert page.errors == []


def test_a_run_with_nothing_new_rewrites_nothing_and_a_lost_page_comes_back(job):
    def written():
        return {path: path.stat().st_mtime_ns for path in job.out.glob("**/report.html")}

    before = written()
    assert not next(step for step in job.run().steps if step.step == "[report]").ran
    assert written() == before
    lost = job.out / f"courses/{STAT101}/report.html"
    content = lost.read_bytes()
    lost.unlink()
    job.run()
    assert lost.read_bytes() == content
    assert [path for path, at in written().items() if before[path] != at] == [lost]


def test_the_command_lists_the_pages_and_their_findings(job, tmp_path):
    told = run_json("report", job.dataset, "--by", "course", "--out", tmp_path)
    assert [page["course"] for page in told["pages"]].count(None) == 1
    assert len(told["pages"]) == len(list(tmp_path.glob("**/report.html"))) == 25
    assert told["findings"] == told["pages"][0]["findings"]
    assert "shown" not in told
    assert "STAT101-autumn26" in json.dumps(told["findings"])


def test_the_run_does_not_print_a_line_or_a_note_for_each_course(job):
    assert "And so on, for 24 groups in all." in job.first.summary()
    assert sum("no enrolment" in note for note in job.first.notes) == 1
