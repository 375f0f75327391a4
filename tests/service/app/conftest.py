import pytest

from pathloom.analyses.simulation import simulate_course
from support.app import running_app


@pytest.fixture(scope="package")
def app(server, tmp_path_factory):
    with running_app(tmp_path_factory.mktemp("app"), "--max-upload", 4) as running:
        yield running


@pytest.fixture(scope="package")
def simulated():
    return simulate_course(students=30, weeks=3)


@pytest.fixture(scope="package")
def files(simulated, tmp_path_factory):
    """A folder with a log, whose name a pattern of files would misread, and a table of grades."""
    folder = tmp_path_factory.mktemp("files")
    simulated[["student", "time", "activity"]].to_csv(folder / "log [1].csv", index=False)
    simulated[["student", "group", "grade"]].drop_duplicates().to_csv(folder / "grades.csv", index=False)
    return folder
