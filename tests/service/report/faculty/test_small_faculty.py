"""A report by course on a bare log: no tables, odd names, tiny courses, and late data."""

import html
import re
from itertools import product

import numpy as np
import pandas as pd
import pytest

from pathloom import InputError

pytestmark = pytest.mark.filterwarnings("ignore::pathloom.errors.PathloomWarning")

STATES = ["Read", "Quiz", "<b>Forum</b>"]
FIRST = pd.Timestamp("2025-09-01 10:00")
ODD = "../<i>Art</i>"


def visits(course, students, weeks, states=STATES):
    rng = np.random.default_rng(1)
    rows = [
        (
            f"person-{student}",
            rng.choice(states),
            FIRST + pd.Timedelta(weeks=week, days=6, minutes=minute),
            course,
        )
        for student, week, minute in product(students, weeks, range(12))
    ]
    return pd.DataFrame(rows, columns=["actor", "action", "time", "course"])


def texts(report):
    return {
        page.course: html.unescape(
            re.sub(r"<[^>]*>", " ", page.path.read_text(encoding="utf-8").split("<body>")[1])
        )
        for page in report.pages
    }


def test_a_bare_log_gives_pages_from_which_no_few_can_be_read(db, dataset, tmp_path):
    log = pd.concat(
        [
            visits("17", range(30), range(4)),
            visits("17", range(2), [1], ["Counselling"]).assign(
                time=lambda rows: rows["time"] + pd.Timedelta("2h")
            ),
            visits(ODD, range(30, 38), range(4)),
            visits("Tutorial for two", range(40, 42), range(4)),
        ]
    )
    stored = db.load(log, dataset=dataset, course="course")
    out = tmp_path / "report"
    report = stored.report(out, by="course")
    first = texts(report)
    assert set(first) == {None, "17", ODD}
    assert {path.parent.parent for path in tmp_path.glob("**/*.html")} == {tmp_path, out / "courses"}
    assert all(
        markup not in page.path.read_text("utf-8") for page in report.pages for markup in ("<b>F", "<i>A")
    )
    assert report.withheld == {}  # although the counts of one course are withheld, to cover for the two
    assert "<b>Forum</b>" in first["17"]
    assert "<b>Forum</b>" in first[ODD]
    assert "Course 17" in first[None]
    assert "Without a table of enrolments" in first[None]
    assert "1 course is left out" in first[None]
    assert not re.search("Counselling|Tutorial|person-", "".join(first.values()))

    # One student's late weeks: the new edition less the old one would be that student.
    db.load(visits(ODD, [38], range(4), ["Quiz"]), dataset=dataset, course="course")
    late = stored.report(out, by="course")
    assert list(late.withheld) == [ODD]
    numbers = [
        re.findall(r"\d+%|\b[89]\b", text[ODD].split("The term so far")[1]) for text in (first, texts(late))
    ]
    assert numbers[0] == numbers[1] != []
    assert not next(page for page in late.pages if page.course == "17").rewritten

    db.load(visits(ODD, range(30, 39), [4]), dataset=dataset, course="course")
    later = stored.report(out, by="course")
    assert later.withheld == {}
    assert "week 5 of the course" in texts(later)[ODD]
    assert "no data came for the week of 29 September" in texts(later)["17"].replace("No data", "no data")

    stored.report(out, by="course", min_actors=10)
    assert [path.name for path in (out / "courses").iterdir()] == ["17"]
    stored.drop()


def test_further_analyses_get_a_report_of_their_own(db, dataset, tmp_path):
    visits("Maths", range(12), range(2)).to_csv(tmp_path / "log.csv", index=False)
    job = tmp_path / "job.toml"
    job.write_text(
        f'dataset = "{dataset}"\n[load]\nfiles = "log.csv"\ncourse = "course"\n[network]\n[centrality]\n'
        '[report]\nby = "course"\n'
    )
    db.run(job)
    assert 'href="analyses/report.html"' in (tmp_path / "report/report.html").read_text("utf-8")
    assert "entralit" in (tmp_path / "report/analyses/report.html").read_text("utf-8")
    assert "Where students go" in (tmp_path / "report/courses/Maths/report.html").read_text("utf-8")
    db.dataset(dataset).drop()


def test_of_many_courses_the_analysts_page_has_only_the_whole(db, dataset, tmp_path):
    log = pd.concat(visits(f"c{n}", range(6 * n, 6 * n + 6), [0]) for n in range(25))
    log.to_csv(tmp_path / "log.csv", index=False)
    (job := tmp_path / "job.toml").write_text(
        f'dataset = "{dataset}"\n[load]\nfiles = "log.csv"\n[network]\nname = "courses"\nby = "course"\n'
        '[centrality]\n[report]\nby = "course"\n'
    )
    db.run(job)
    general = db.dataset(dataset).report(tmp_path / "general", network="courses/*", min_actors=1)
    db.dataset(dataset).drop()
    page = (tmp_path / "report/analyses/report.html").read_text("utf-8")
    assert "25 courses have no chapter here" in page
    assert pd.read_csv(tmp_path / "report/tables/measures.csv")["course"].nunique() == 25
    assert "<figure" not in general.report.read_text("utf-8")
    assert len([table for table in general.tables if table.name.endswith("-edges.csv")]) == 25


def test_a_log_without_courses_is_refused(db, dataset, tmp_path):
    stored = db.load(visits("", range(6), [0]).drop(columns="course"), dataset=dataset)
    with pytest.raises(InputError, match="no column of courses"):
        stored.report(tmp_path, by="course")
    assert list(tmp_path.iterdir()) == []
    stored.drop()
