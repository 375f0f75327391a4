"""A small faculty whose term is replayed by a job file. One of its courses is a class of eight."""

import shutil
import warnings
from types import SimpleNamespace
from uuid import uuid4

import pandas as pd
import pytest

from pathloom import PathloomWarning
from support.small_faculty import DAYS, JOB, LATE, faculty_tables


@pytest.fixture(scope="package")
def replayed(db, tmp_path_factory):
    """The dataset after a run on each of `DAYS`, and one more with a late export of one student.

    `outputs` has a copy of each run's folder. Tests share it, and delete nothing.
    """
    folder = tmp_path_factory.mktemp("term")
    name = f"test-history-{uuid4().hex[:12]}"
    tables = faculty_tables()
    log = tables["log"]
    is_late = (log["actor"] == LATE) & log["time"].between("2026-09-14", "2026-09-21")
    for stem, table in (tables | {"log": log[~is_late]}).items():
        table.to_csv(folder / f"{stem}.csv", index=False)
    (job := folder / "weekly.toml").write_text(JOB.format(name=name, header=""))
    outputs = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PathloomWarning)
        for number, day in enumerate([*DAYS, DAYS[-1]]):
            if number == len(DAYS):
                log[is_late].to_csv(folder / "log-late.csv", index=False)
            db.run(job, as_of=day)
            outputs.append(shutil.copytree(folder / "report", folder / f"run-{number}"))

    def table(name, run=-1):
        return pd.read_csv(outputs[run] / f"tables/{name}.csv", dtype={"course": str})

    yield SimpleNamespace(dataset=db.dataset(name), job=job, outputs=outputs, table=table, log=log[~is_late])
    db.dataset(name).drop()
