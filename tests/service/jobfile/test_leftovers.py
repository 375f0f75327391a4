"""A run removes the parts of its last report that it no longer writes, and no other file."""

import numpy as np
import pytest

from pathloom.service.report.inventory import INVENTORY
from support.people import walks

pytestmark = pytest.mark.filterwarnings("ignore::pathloom.PathloomWarning")


@pytest.fixture
def run(db, dataset, tmp_path):
    """Runs a job file with these tables, and gives the files that are then in its folder."""
    log = walks({"A": 6, "B": 6}, np.random.default_rng(0), states=2)
    db.load(log.rename(columns={"group": "course"}), dataset=dataset, course="course")

    def with_tables(tables, name="job"):
        (job := tmp_path / f"{name}.toml").write_text(f'dataset = "{dataset}"\n[network]\n{tables}')
        db.run(job)
        files = (file for file in tmp_path.rglob("*") if file.is_file() and file.suffix != ".toml")
        return {file.relative_to(tmp_path).as_posix() for file in files}

    yield with_tables
    db.dataset(dataset).drop()


def test_pages_go_with_the_keys_that_asked_for_them(run, tmp_path):
    first = run('[centrality]\n[report]\nby = "course"')
    assert {"report/courses/A/report.html", "report/analyses/report.html"} <= first
    (tmp_path / "report/courses/A/notes.txt").write_text("mine")

    left = run("[report]")
    assert {path for path in left if "courses/" in path or "analyses" in path} == {
        "report/courses/A/notes.txt"
    }
    assert {path.name for path in (tmp_path / "report").iterdir()} == {
        *("report.html", "report-tables", "tables", "courses", INVENTORY)
    }


def test_analyses_go_when_a_report_by_course_has_none(run):
    assert "report/analyses/report.html" in run('[centrality]\n[report]\nby = "course"')
    left = run('[report]\nby = "course"')
    assert "report/courses/A/report.html" in left
    assert not [path for path in left if "analyses" in path]


def test_a_report_in_an_earlier_folder_and_a_steps_earlier_files_stay(run):
    first = run('[centrality]\ncsv = "a.csv"\n[report]\nout = "week-1"')
    assert {"a.csv", "week-1/report.html"} <= first
    assert run('[centrality]\ncsv = "b.csv"\n[report]\nout = "week-2"') > first


def test_another_report_within_the_folder_stays(run):
    inner = run('[report]\nout = "report/analyses"', name="inner")
    assert run("[report]") > inner
