import gc
import os
import random
import warnings
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import pytest
from hypothesis import settings

import pathloom
from pathloom.cypher.database import Database
from pathloom.service.database.server import Server
from support.faculty import stored_faculty as stored_faculty
from support.selection import uses_shared
from support.servers import outside_server
from support.shared import with_source

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

# The test processes inherit this. Two of them with BLAS threads of their own only wait for each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

SERVER_FIXTURES = {"server", "plain_server", "spare_server"}


def pytest_addoption(parser):
    parser.addoption(
        "--with-users-of-shared",
        metavar="FILE,FILE",
        help="Run only these files and the tests that use ../shared, as CI does where that is absent.",
    )


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Modules and tests live to the end, so the garbage collector need not walk them again and again."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses by marker
def pytest_collection_modifyitems(config, items):
    for item in items:
        if SERVER_FIXTURES & set(item.fixturenames):
            item.add_marker("server")
    if files := config.getoption("--with-users-of-shared"):
        items[:] = [item for item in items if item.location[0] in files.split(",") or uses_shared(item)]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """A note that a test does not expect fails it, since users learn to skip notes that mean nothing."""
    expected = [words for marker in item.iter_markers("notes") for words in marker.args]
    with warnings.catch_warnings(record=True) as raised:
        if not item.get_closest_marker("filterwarnings"):
            warnings.simplefilter("always", pathloom.PathloomWarning)
        result = yield
    notes = [str(one.message) for one in raised if one.category is pathloom.PathloomWarning]
    spurious = [note for note in dict.fromkeys(notes) if not any(words in note for words in expected)]
    if spurious:
        pytest.fail(f"Notes that no `notes` marker expects: {spurious}", pytrace=False)
    return result


@pytest.fixture(autouse=True)
def repeatable_seeds(request, monkeypatch):
    """An analysis that is given no seed still gets a new one each time, but the same ones in every run."""
    seeds = SimpleNamespace(randbelow=random.Random(request.node.nodeid).randrange)
    monkeypatch.setattr("pathloom.analyses.core.options.secrets", seeds)


@pytest.fixture
def case(request):
    return with_source(*request.param)


@pytest.fixture(scope="session", autouse=True)
def pathloom_home(tmp_path_factory):
    """Keeps every test, and every command that one runs, away from the user's own data and servers.

    With `PATHLOOM_TEST_HOME` set, that home is used and its server stays up for the next run.
    """
    kept = os.environ.get("PATHLOOM_TEST_HOME")
    home = Path(kept).absolute() if kept else tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("NEO4J_") or name in ("PATHLOOM_KEY", "DASK_SCHEDULER_ADDRESS"):
                patch.delenv(name)
        patch.setenv("PATHLOOM_HOME", str(home))
        yield home
    if not kept:
        Server(home).stop()


@pytest.fixture(scope="session")
def server(pathloom_home):
    """The running managed server. Tests share it, so none may assume an empty graph, or stop it."""
    server = Server(pathloom_home)
    server.start()
    return server


@pytest.fixture(scope="session")
def database(server):
    with Database(server.start()) as database:
        yield database


@pytest.fixture
def dataset():
    """A name that no dataset has yet."""
    return f"test-{uuid4().hex[:12]}"


@pytest.fixture(scope="session")
def plain_server(tmp_path_factory):
    """The login of a second Neo4j, without GDS, that stands for an outside server."""
    with outside_server(tmp_path_factory.mktemp("plain")) as login:
        yield login


@pytest.fixture(scope="session")
def db(server):
    """A connection to the shared server, with Dask workers of its own."""
    with pathloom.connect() as connection:
        yield connection
