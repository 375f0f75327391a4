"""A report is replaced whole or not at all."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from pathloom.errors import InputError
from pathloom.service.report.inventory import INVENTORY
from support.people import ROLES, walks


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize("open_file", ["all-the-data-edges.csv", "gone-states.csv", "report.html"])
def test_a_file_that_is_open_in_excel_leaves_the_last_report_whole(
    db, dataset, tmp_path, monkeypatch, open_file
):
    course = db.load(walks({"A": 6}, np.random.default_rng(0), states=2), dataset=dataset, **ROLES)
    course.network()
    course.network(name="gone")
    course.report(tmp_path)
    before, replace = contents(tmp_path), os.replace

    def as_on_windows(source, target):
        """It neither moves nor replaces a file that is open."""
        if any(Path(path).name == open_file and ".draft" not in str(path) for path in (source, target)):
            raise PermissionError(13, "The process cannot access the file")
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", as_on_windows)
        with pytest.raises(InputError, match=f"{open_file}.*Excel"):
            course.report(tmp_path, network="default", title="New")
    assert contents(tmp_path) == before
    written = course.report(tmp_path, network="default", title="New")
    assert set(contents(tmp_path)) == {written.report, *written.tables, tmp_path / INVENTORY}


def test_a_report_removes_the_last_ones_files_and_no_other(db, dataset, tmp_path):
    course = db.load(walks({"A": 6}, np.random.default_rng(0), states=2), dataset=dataset, **ROLES)
    course.network()
    course.network(name="gone")
    out = tmp_path / "report"
    course.report(out)
    own = [
        out / "report-tables/mine.csv",
        out / "report-tables/gone-edges.csv",
        out / "courses/7/report.html",
    ]
    for file in own:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("mine")
    # A list that came with someone else's folder reaches nothing outside it.
    listed = json.loads((out / INVENTORY).read_text())
    beside = shutil.copy(out / "report.html", tmp_path / "beside.html")
    listed |= dict.fromkeys(["../beside.html", str(beside), "\0"], listed["report.html"])
    (out / INVENTORY).write_text(json.dumps(listed))
    written = course.report(out, network="default")
    assert set(contents(tmp_path)) == {written.report, *written.tables, out / INVENTORY, *own, beside}


def test_the_tables_of_a_report_without_a_list_go_too(db, dataset, tmp_path):
    course = db.load(walks({"A": 6}, np.random.default_rng(0), states=2), dataset=dataset, **ROLES)
    course.network()
    course.network(name="gone")
    course.report(tmp_path)
    (tmp_path / INVENTORY).unlink()
    written = course.report(tmp_path, network="default")
    assert set(contents(tmp_path)) == {written.report, *written.tables, tmp_path / INVENTORY}
