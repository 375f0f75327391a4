"""Restores that are killed, and those that replace the managed store."""

import json
from pathlib import Path

import pytest

from pathloom.client import connect
from pathloom.cypher.database import Database
from pathloom.cypher.datasets import list_datasets
from pathloom.errors import InputError
from pathloom.service.database.backup import dump, restore
from pathloom.service.database.server import Server
from support.killing import kill_now, output, reach, running
from support.relay import Relay
from support.servers import cypher, servers_under, whole_graph

pytestmark = pytest.mark.server


@pytest.fixture
def dumped(own_database, tmp_path):
    """A dump of a dataset with a network, and the graph that it was made of."""
    log = tmp_path / "log.csv"
    log.write_text(
        "actor,action,time\n" + "".join(f"{n % 7},{n % 3},2026-01-05 10:{n:02}\n" for n in range(60))
    )
    with connect() as connection:
        connection.load(log, dataset="course", actor="actor", action="action", time="time").network()
        connection.dump(tmp_path / "dump")
    return tmp_path / "dump", whole_graph(own_database)


def test_a_tilde_in_a_dumps_path_is_the_users_folder(outside_database, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert dump(outside_database, "~/empty.dump").path == str(tmp_path / "empty.dump")
    assert restore(outside_database, "~/empty.dump").path == str(tmp_path / "empty.dump")


def test_a_killed_restore_shows_no_dataset_and_can_begin_again(dumped, outside_database, tmp_path):
    file, graph = dumped
    with (
        Relay(outside_database.login, "$relationships", 2) as relay,
        running("db", "restore", file, login=relay.login) as command,
    ):
        reach(command, relay.holding)
        kill_now(command)
    assert cypher(outside_database, "MATCH (a:Actor) RETURN count(a) AS n") == [{"n": 7}]
    assert list_datasets(outside_database) == []
    with pytest.raises(InputError, match="unfinished restore"):
        dump(outside_database, tmp_path / "half")
    with pytest.raises(InputError, match="--replace"):
        restore(outside_database, file)

    login = outside_database.login
    with connect(login.uri, password=login.password) as connection:
        connection.restore(file, replace=True)
    assert whole_graph(outside_database) == graph


def test_a_dump_replaces_a_store_that_cannot_start(dumped, own_server, spare_home):
    file, graph = dumped
    with running("db", "dump", file, "--overwrite", "--json") as command:
        assert json.loads(output(command))["nodes"] == len(graph["nodes"])
    uri = own_server.uri()
    own_server.stop()
    for part in Path(own_server.status().data_folder).glob("databases/*/neostore*"):
        part.write_bytes(b"damaged")

    with running("db", "restore", file, "--replace") as command:
        assert output(command).startswith(f"Restored {len(graph['nodes'])} nodes")
    assert (own_server.status().running, own_server.uri()) == (True, uri)
    assert len(servers_under(spare_home)) == 1
    with Database(own_server.start()) as database:
        assert whole_graph(database) == graph


@pytest.mark.parametrize(
    ("folders", "survivor"),
    [
        ({"live": "old", "fresh": "new"}, "old"),
        ({"retired": "old", "fresh": "new"}, "new"),
        ({"retired": "old", "live": "new"}, "new"),
    ],
    ids=["before the swap", "between its renames", "after it"],
)
def test_a_kill_around_the_swap_leaves_one_whole_store(tmp_path, folders, survivor):
    """These moments are too short to aim a kill at, so the test lays out what each would leave."""
    for name, store in folders.items():
        (tmp_path / "neo4j" / name).mkdir(parents=True)
        (tmp_path / "neo4j" / name / store).touch()
    Server(tmp_path).stop()
    assert list(tmp_path.glob("neo4j/*/*")) == [tmp_path / "neo4j" / "live" / survivor]
