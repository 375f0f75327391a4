"""A run removes what earlier runs wrote and it no longer writes, and no other file."""

import numpy as np
import pytest

from pathloom import InputError
from pathloom.service.report.inventory import INVENTORY
from support.people import walks

pytestmark = pytest.mark.filterwarnings("ignore::pathloom.PathloomWarning")


@pytest.fixture
def run(db, dataset, tmp_path):
    """Runs a job file with these tables, and gives the files that are then in its folder."""
    log = walks({"A": 6, "B": 6}, np.random.default_rng(0), states=2)
    db.load(log.rename(columns={"group": "course"}), dataset=dataset, course="course")

    def with_tables(tables, name="job", **options):
        (job := tmp_path / f"{name}.toml").write_text(f'dataset = "{dataset}"\n[network]\n{tables}')
        with_tables.said = db.run(job, **options).summary()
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
    assert "that this job file no longer writes" in run.said

    moved = run('[report]\nout = "moved"')
    assert moved == {path if "notes" in path else path.replace("report/", "moved/") for path in left}
    assert run("") == {"report/courses/A/notes.txt"}
    assert not (tmp_path / "moved").exists()


def test_a_steps_files_go_unless_someone_has_changed_them(run, tmp_path):
    tables = '[centrality]\ncsv = "a.csv"\n[frequencies]\ncsv = "b.csv"\n'
    with pytest.raises(InputError, match="nowhere"):
        run(f'{tables}[report]\nnetwork = "nowhere"')
    assert (tmp_path / "a.csv").is_file()
    (tmp_path / "b.csv").write_text("mine")
    assert run('[centrality]\ncsv = "c.csv"') == {"b.csv", "c.csv"}


def test_a_dry_runs_mail_goes_also_when_nothing_is_mailed_any_more(run, tmp_path):
    mail = '[mail]\nserver = "smtp://127.0.0.1:1"\nfrom = "a@example.edu"\nreport = "b@example.edu"'
    assert len([path for path in run(f"[report]\n{mail}", dry_run=True) if path.endswith(".eml")]) == 1
    (tmp_path / "report/dry-run/2026-mine.eml").write_text("mine")
    assert [path for path in run("[report]") if path.endswith(".eml")] == ["report/dry-run/2026-mine.eml"]


def test_a_report_stays_if_its_folder_is_spelled_anew_or_is_another_job_files(run):
    first = run('[report]\nby = "course"')
    assert run('[report]\nby = "course"\nout = "report/../report"') == first
    others = run("[report]", name="other")
    assert run("") == others
