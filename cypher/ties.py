"""Ties between actors, network by network."""

from collections.abc import Mapping, Sequence

from pathloom.cypher.database import Database, Row, Transaction
from pathloom.cypher.datasets import ensure_actors
from pathloom.cypher.networks import MAX_EDGES

MAX_PAIRS = MAX_EDGES


def store_networks(tx: Transaction, dataset: str, networks: Sequence[Row], actors: Mapping[str, Row]) -> None:
    """Replace these networks: see `ties/store.cypher`. `actors` are all of theirs, with attributes by id."""
    tx.run("ties/clear", dataset=dataset, names=[network["name"] for network in networks], kept=list(actors))
    ensure_actors(tx, dataset, actors)
    tx.run("ties/store", dataset=dataset, networks=list(networks))


def pull_networks(database: Database, dataset: str) -> list[Row]:
    """Each network's `name`, properties (`own`), `members` and `pairs`: see `ties/pull.cypher`."""
    return database.read("ties/pull", dataset=dataset)
