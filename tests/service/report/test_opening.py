"""What a report says first, on a term in which one course of three is redesigned."""

import re
from datetime import date
from uuid import uuid4

import numpy as np
import pandas as pd
import pytest

from support.pages import chapters, element, source_of, subject_of, text_of
from support.shared import shared

pytestmark = pytest.mark.filterwarnings("ignore::pathloom.PathloomWarning")

ACTIVITIES = ["Quiz", "Review", "Video"]
COURSES = {7: ("STAT101", 40, 8), 30: ("CHEM110", 25, 6), 201: ("CHEM20", 20, 8)}
"""By id, each course's name, students and weeks."""
REDESIGN = date(2026, 10, 5)


def term():
    """After a quiz comes a review a third of the time, and in STAT101 from its fifth week 80% of it."""
    rng = np.random.default_rng(1)
    rows = []
    for course, (name, students, weeks) in COURSES.items():
        for student, week, day in np.ndindex(students, weeks, 2):
            start = pd.Timestamp("2026-09-07 09:00") + pd.Timedelta(days=7 * week + 6 * day)
            redesigned = name == "STAT101" and start.date() >= REDESIGN
            state = rng.integers(3)
            for minute in range(10):
                rows.append(
                    (f"s{course}-{student}", ACTIVITIES[state], start + pd.Timedelta(minutes=minute), course)
                )
                state = rng.choice(3, p=[0.1, 0.8, 0.1]) if redesigned and state == 0 else rng.integers(3)
    return pd.DataFrame(rows, columns=["actor", "action", "time", "course"])


LOG = term()


@pytest.fixture(scope="module")
def stored(db):
    dataset = db.load(LOG, dataset=f"test-{uuid4().hex}", course="course")
    dataset.load_courses(pd.DataFrame({"id": [*COURSES], "name": [name for name, *_ in COURSES.values()]}))
    dataset.network()
    dataset.network(name="courses", by="course")
    dataset.change_points(network="courses/*", seed=1)
    dataset.change_points(seed=1)
    dataset.assess(iterations=20, seed=1)
    dataset.changes(period="week", seed=1)
    yield dataset
    dataset.drop()


@pytest.fixture(scope="module")
def report(stored, tmp_path_factory):
    return stored.report(tmp_path_factory.mktemp("term"), title="Science")


def test_it_opens_with_its_subject_and_findings_and_the_checks_come_last(report):
    assert subject_of(report) == (
        f"Science 85 students, with {len(LOG):,} events in {len(LOG) // 10:,} sessions, "
        "from 7 September to 1 November 2026 (8 weeks)."
    )
    first, *_, checks, data, methods = chapters(report)
    assert (first, checks) == ("What the data show", "Checks: All the data")
    assert (data, methods) == ("About the data", "Methods")
    opening = text_of(element(report, "opening"))
    assert 2 <= len(report.findings) <= 5
    for finding in report.findings:
        assert f"{finding.text} {finding.trust} See the evidence" in opening
        assert finding.text.split(" — ")[-1] in text_of(element(report, finding.anchor))
        assert not re.search(r"\b(actor|state|edge|CS|p)s?\b", finding.text + finding.trust)
    for word in ("An actor is", "A state is", "An arrow (or edge)"):
        assert word in opening


def test_the_redesign_is_named_with_its_course_its_week_and_its_shares(report):
    [finding] = [finding for finding in report.findings if finding.kind == "change-points"]
    shares = re.fullmatch(
        r"STAT101 — From 5 October 2026, (\d+)% of the steps from “Quiz” go to “Review”, up from (\d+)%\.",
        finding.text,
    )
    assert [int(share) for share in shares.groups()] == pytest.approx([80, 33], abs=4)
    assert (finding.course, finding.week) == ("7", REDESIGN)
    assert "40 students" in finding.trust


def test_courses_go_by_their_names_and_nothing_is_called_default(report):
    titles = list(chapters(report))
    assert [title for title in titles if title[-1].isdigit()] == ["CHEM20", "CHEM110", "STAT101"]
    assert "default" not in " ".join(titles)


def test_a_quiet_week_says_so_and_draws_no_noise(report):
    quiet = report.findings[0]
    assert quiet.kind == "quiet"
    assert "nothing has clearly changed" in quiet.text
    assert "<svg" not in element(report, quiet.anchor)


def test_a_report_of_one_course_has_that_courses_numbers_and_days(stored, tmp_path):
    own = stored.report(tmp_path, network="courses/30")
    assert subject_of(own) == (
        "CHEM110 25 students, with 3,000 events in 300 sessions, "
        "from 7 September to 18 October 2026 (6 weeks)."
    )
    assert not re.search(rf"85 students|{len(LOG):,}|1 November|STAT101", text_of(source_of(own)))
    assert own.findings
    assert {finding.course for finding in own.findings} == {"30"}


def test_many_groups_are_kept_short_and_staff_are_not_called_students(db, dataset, tmp_path):
    log = LOG.query("course == 7 and time < '2026-09-14'")
    log = log.assign(course=log["actor"].factorize()[0] % 7)
    course = db.load(log, dataset=dataset, course="course")
    course.load_enrolments(pd.DataFrame({"actor": ["s7-0"], "course": [0], "role": ["teacher"]}))
    course.network(by="course")
    written = course.report(tmp_path, min_actors=1)
    course.drop()
    assert "40 people" in subject_of(written)
    own = chapters(written)["Course 0"]
    assert "5 students" in own
    assert "<table" not in own
    assert "course-0-edges.csv" in own


def test_the_descriptions_and_tests_of_a_paper_each_have_their_part(stored, tmp_path):
    stored.network(name="paper")
    stored.load_actors(pd.DataFrame({"actor": LOG["actor"].unique()}).assign(grade=np.arange(85) % 5))
    titles = {
        "describe": "How much students do",
        "frequencies": "How often each state occurs",
        "sequences": "The sequences",
        "summary": "The network as a whole",
        "patterns": "Patterns",
        "lag": "Transitions above chance",
        "trend": "Trends",
        "change-points": "Change points",
        "flow": "Where students go",
        "times": "Time between events",
        "funnel": "Where students stop",
        "outcomes": "What goes with grade",
    }
    options = {"funnel": {"steps": "Video, Quiz, Review"}, "outcomes": {"outcome": "grade"}}
    for job in titles:
        stored.run(job, network="paper", **options.get(job, {}))
    written = stored.report(tmp_path, network="paper")
    page = source_of(written)
    sections = dict(re.findall(r"<h3>(.*?)</h3>(.*?)</section>", page, re.DOTALL))
    for title in titles.values():
        assert "<figcaption>" in sections[title], title
        assert f">{title}</a>" in page
    assert len(written.findings) == 5
    assert not re.search(r"<(fig)?caption>\s*<", page)


def test_withheld_edges_are_said_to_differ_too(db, dataset, tmp_path):
    log = shared("data/group_regulation_long.csv.gz")
    course = db.load(log, dataset=dataset, actor="Actor", action="Action", time="Time", attr="Achiever")
    tested = course.compare(by="Achiever", seed=1).to_frame()
    written = course.report(tmp_path)
    course.drop()
    [shown] = [pd.read_csv(path) for path in written.tables if path.stem.endswith("clear-differences")]
    withheld = tested["significant"].sum() - len(shown)
    assert withheld > 1
    page = text_of(source_of(written))
    assert f"{tested['significant'].sum()} of {tested['p'].notna().sum()} edges" in page
    assert f"Of the edges that differ, {withheld} are withheld. The largest of those that are shown" in page
    assert f"{withheld} other steps differ too, perhaps by more" in written.findings[0].trust
