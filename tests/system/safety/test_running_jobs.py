"""The database is killed or replaced under a running service or job."""

import pytest

import pathloom
from pathloom.cypher.database import Database
from pathloom.service.engine import computing
from support.crowd import as_counts, stored_counts
from support.networks import log_of
from support.servers import empty, kill, wait_until
from support.service import ok, serving

EVENTS = [
    {"actor": "ann", "action": action, "time": f"2026-09-07T10:0{minute}:00+00:00"}
    for minute, action in enumerate(["read", "quiz"])
]


def test_a_killed_database_comes_back_with_all_that_was_acknowledged(own_server, dataset, tmp_path):
    with serving(tmp_path) as service:
        ok(service.post(dataset, EVENTS[0], "first"))
        kill(own_server.status().pid)
        assert service.anyone.get("/health").status_code == 503
        wait_until(lambda: "is running again" in service.log.read_text())
        wait_until(lambda: service.anyone.get("/health").is_success)
        wait_until(lambda: service.post(dataset, EVENTS[1], "second").is_success)
        service.run(dataset, "network")
    with Database(own_server.start()) as database:
        assert stored_counts(database, dataset) == as_counts(EVENTS)


@pytest.mark.notes("Nothing ever follows")
def test_a_job_never_stores_what_it_read_before_a_restore(outside_database, dataset, tmp_path, monkeypatch):
    """The restored dataset has the job's lineage, and loads have brought it to the job's revision again."""
    plain, restored = computing.store, []

    def after_a_restore(*arguments):
        if not restored:
            empty(outside_database)
            restored.append(db.restore(tmp_path / "dump"))
            db.load(log_of("AB", "AB", "AB"), dataset=dataset)
        plain(*arguments)

    login = outside_database.login
    with pathloom.connect(login.uri, password=login.password) as db:
        course = db.load(log_of("AB"), dataset=dataset)
        db.dump(tmp_path / "dump")
        db.load(log_of("AB", "XY"), dataset=dataset)
        monkeypatch.setattr(computing, "store", after_a_restore)
        assert course.network().states == ("A", "B")
        assert course.networks()[["n_states", "stale"]].to_numpy().tolist() == [[2, False]]
