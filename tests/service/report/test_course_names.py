"""Results across the groups of a split by course call each course by its name."""

import re
from uuid import uuid4

import pandas as pd
import pytest

import pathloom
from support.pages import chapters, source_of

pytestmark = pytest.mark.filterwarnings("ignore::pathloom.PathloomWarning")

NAMES = {"90201": "Statistics", "90202": "Biology"}
ACROSS_GROUPS = ("describe", "frequencies", "sequences", "trend", "patterns", "entropy-trajectory")
JOB = """
[load]
files = "log.csv"
actor = "student"
action = "activity"
time = "time"
[load-courses]
files = "courses.csv"
[network]
name = "courses"
by = "course"
[compare]
[entropy-compare]
"""


@pytest.fixture(scope="module")
def faculty(db, tmp_path_factory):
    """The dataset, and what its job file said. Halfway, the students of statistics change their habits."""
    logs = [pathloom.simulate_course(students=60, weeks=5, seed=seed) for seed in (0, 1)]
    logs[0].loc[(logs[0].index % 3 == 0) & (logs[0]["time"] > "2026-09-23"), "activity"] = "Course page"
    folder = tmp_path_factory.mktemp("names")
    pd.concat(
        log.assign(course=id_, student=log["student"].astype(str) + "ab"[at])
        for at, (id_, log) in enumerate(zip(NAMES, logs, strict=True))
    ).to_csv(folder / "log.csv", index=False)
    pd.DataFrame(NAMES.items(), columns=["id", "name"]).to_csv(folder / "courses.csv", index=False)
    name = f"test-names-{uuid4().hex}"
    tables = "".join(f"[{job}]\n" for job in ACROSS_GROUPS)
    (folder / "job.toml").write_text(f'dataset = "{name}"{JOB}{tables}')
    said = {done.step: done.outcome for done in db.run(folder / "job.toml").steps}
    yield db.dataset(name), said
    db.dataset(name).drop()


def test_a_job_file_names_the_courses(faculty):
    for step in ("[entropy-trajectory]", "[entropy-compare]", "[trend]"):
        assert all(f"{name}: " in faculty[1][step] for name in NAMES.values())


def test_a_comparison_is_told_by_the_courses_names(faculty):
    dataset, said = faculty
    assert "between Statistics and Biology" in said["[compare]"]
    dataset.network(name="again", by="course")
    try:
        result = dataset.compare(network=["courses/*", "again/90201"], iterations=20, name="three")
    finally:
        dataset.drop(network="three/*")
        dataset.drop(network="again/*")
    assert "between Statistics (courses/90201) and Biology" in result.headline()
    assert "between Biology and Statistics (again/90201)" in result.headline()
    assert "courses/90201 vs courses/90202" in result


def test_the_page_has_the_names_and_its_tables_keep_the_ids(faculty, tmp_path):
    report = faculty[0].report(tmp_path, min_actors=1)
    texts = re.findall(r">([^<]+)<", source_of(report))
    assert [text for text in texts if re.search(r"\b9020\d\b", text) and not text.endswith(".csv")] == []
    assert "Statistics against Biology (compare courses)" in chapters(report)
    assert any("“Statistics” gained on “Biology”" in text for text in texts)
    [table] = [path for path in report.tables if path.stem.endswith("frequencies")]
    assert set(pd.read_csv(table, dtype=str)["group"]) == set(NAMES)


def test_a_comparison_follows_a_new_name_and_tells_equal_names_apart(faculty, tmp_path):
    dataset = faculty[0]
    dataset.load_courses(pd.DataFrame({"id": [*NAMES], "name": "Logic"}))
    try:
        report = dataset.report(tmp_path, network="compare courses")
    finally:
        dataset.load_courses(pd.DataFrame(NAMES.items(), columns=["id", "name"]))
    assert "Logic (90201) against Logic (90202)" in chapters(report)
