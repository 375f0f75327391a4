"""A job file's report holds the results of its own steps."""

import pytest

import pathloom
from support.pages import text_of

JOB = """
[load]
files = "log.csv"
actor = "student"
action = "activity"
time = "time"
attr = "group"
[prune]
[compare]
by = "group"
[report]
"""


@pytest.mark.filterwarnings("ignore::pathloom.PathloomWarning")
def test_what_other_commands_stored_stays_out_of_it(db, dataset, tmp_path):
    pathloom.simulate_course(students=20, weeks=2).to_csv(tmp_path / "log.csv", index=False)
    job = tmp_path / "job.toml"

    def shown(steps):
        job.write_text(f'dataset = "{dataset}"\n{steps}')
        db.run(job)
        tables = {path.stem for path in (tmp_path / "report/report-tables").iterdir()}
        return tables, text_of((tmp_path / "report/report.html").read_text(encoding="utf-8"))

    own, _ = shown(JOB)
    assert {"all-the-data-edges", "all-the-data-pruned", "control-against-prompted-differences"} <= own
    db.dataset(dataset).summary()
    db.dataset(dataset).network(name="trial", method="frequency")
    tables, page = shown(JOB)
    assert tables == own
    assert "trial" not in page

    assert shown(JOB.replace("[prune]\n", ""))[0] == own - {"all-the-data-pruned"}
    for everything in ("[report]\n", f"{JOB}[refresh]\n"):
        assert own | {"all-the-data-summary", "trial-edges"} <= shown(everything)[0]
