"""Moodle's course 0 holds the logins. It is no course, and the courses go by their names."""

from uuid import uuid4

import numpy as np
import pandas as pd
import pytest

from support.people import walks

pytestmark = pytest.mark.filterwarnings("ignore::pathloom.PathloomWarning")

NAMES = {str(90200 + number): name for number, name in enumerate(["Art", "Bio", "Law", "Math", "Music"])}
SMALL = {"90299": "Seminar"}


@pytest.fixture(scope="module")
def moodle(db, tmp_path_factory):
    """The dataset, its job file's run, and the report's folder. Only the seminar has no steps."""
    folder = tmp_path_factory.mktemp("outside")
    log = walks(dict.fromkeys(NAMES, 12), np.random.default_rng(0), states=3, length=60)
    lone = log.drop_duplicates("actor")
    log = pd.concat([log, lone.assign(group="0", action="login"), lone.head(6).assign(group="90299")])
    pd.DataFrame(
        {
            "eventname": log["action"],
            "userid": pd.factorize(log["actor"])[0] + 100,
            "courseid": log["group"],
            "timecreated": log["time"].dt.as_unit("s").astype("int64"),
        }
    ).to_csv(folder / "log.csv", index=False)
    pd.DataFrame((NAMES | SMALL).items(), columns=["id", "name"]).to_csv(folder / "courses.csv", index=False)
    name = f"test-outside-{uuid4().hex}"
    (job := folder / "job.toml").write_text(
        f'dataset = "{name}"\n[load]\nfiles = "log.csv"\n[load-courses]\nfiles = "courses.csv"\n'
        '[centrality]\n[report]\nby = "course"\n'
    )
    yield db.dataset(name), db.run(job), folder / "report"
    db.dataset(name).drop()


def test_a_job_file_speaks_only_of_courses_and_by_their_names(moodle):
    run = moodle[1]
    said = {done.step: done.outcome for done in run.steps}
    for step in ("[network]", "[centrality]"):
        assert [line.partition(":")[0] for line in said[step].splitlines()] == [*(NAMES | SMALL).values()]
    assert said["[among]"].startswith("6 groups were compared")
    assert "[among] Too small to be compared on any edge: 'Seminar'." in run.notes
    [empty] = [note for note in run.notes if "no transitions" in note]
    assert empty.startswith("[network] Seminar: ")


def test_no_page_or_table_has_it_unless_it_is_named(moodle, tmp_path):
    dataset, _, out = moodle
    dataset.report(tmp_path / "general")
    for folder in (out, tmp_path / "general"):
        files = [file for file in folder.rglob("*.*") if file.is_file()]
        assert len(files) > 10
        assert [file for file in files if "login" in file.read_text(encoding="utf-8")] == []
    assert set(pd.read_csv(out / "tables/networks.csv", dtype=str)["course"]) == {*NAMES, *SMALL}
    named = dataset.report(tmp_path / "named", network="default/0").report.read_text(encoding="utf-8")
    assert "<h1>Outside any course</h1>" in named


def test_a_command_calls_it_what_it_is(moodle):
    for result in (moodle[0].network(by="course"), moodle[0].centrality(network="default/*")):
        assert result.headline().startswith("Outside any course: ")
        assert [note for note in result.notes if note[0].isdigit()] == []
