"""Takes actors out of a dataset, with everything that was computed from them."""

from collections.abc import Collection, Iterable, Sequence

from pathloom.cypher.database import Database, Row, Transaction
from pathloom.cypher.networks import (
    Graph,
    StoredNetwork,
    delete_stored_networks,
    list_stored_networks,
    store_graphs,
)
from pathloom.cypher.people import read_tombstones
from pathloom.cypher.writer import PART_TYPES

RECIPE = (
    *("job", "options", "method", "directed", "gap", "filter"),
    *("split", "group", "group_by", "position", "group_a", "group_b"),
)
"""The properties of a network, comparison or model that say how it is made. Any other may be a result."""
COUNTS = ("n_states", "n_sequences", "events", "actors", "actors_a", "actors_b")


def texts_of(tx: Transaction, dataset: str, ids: Sequence[str]) -> tuple[set[str], set[str]]:
    """The texts stored about these actors: those that nobody else in the dataset has, and the rest."""
    given = {"dataset": dataset, "ids": list(ids), "part_types": PART_TYPES}
    theirs = set(tx.run("forget/values", among=None, **given)[0]["values"]) - {""}
    shared = set(tx.run("forget/values", among=dict.fromkeys(theirs, True), **given)[0]["values"])
    return theirs - shared, shared


def known_beyond(database: Database, dataset: str, ids: Sequence[str]) -> Row:
    """`datasets`: the others that have one of these ids. `linked_nodes`: analysts' nodes tied to them."""
    return database.read("forget/beyond", dataset=dataset, ids=list(ids), part_types=PART_TYPES)[0]


def loaded_files(tx: Transaction, dataset: str) -> list[str]:
    return list(tx.run("forget/files", dataset=dataset)[0]["files"])


def all_tombstones(database: Database) -> dict[str, list[Row]]:
    """The tombstones of actors, by dataset."""
    return {
        row["dataset"]: [
            {name: value for name, value in tombstone.items() if value is not None}
            for tombstone in row["tombstones"]
        ]
        for row in database.read("forget/tombstones")
    }


def bury(tx: Transaction, dataset: str, digests: Iterable[str]) -> None:
    """Leave a tombstone for each of these actors who has none."""
    buried = {tombstone["digest"] for tombstone in read_tombstones(tx, dataset)}
    tx.run("datasets/bury", dataset=dataset, kind="actor", digests=sorted(set(digests) - buried))


def describe_tombstones(tx: Transaction, dataset: str, tombstones: Iterable[Row]) -> None:
    """Set the properties of those of these tombstones that exist."""
    tx.run(
        "forget/describe",
        dataset=dataset,
        tombstones={tombstone["digest"]: tombstone for tombstone in tombstones},
    )


def remove_actors(
    tx: Transaction, dataset: str, ids: Sequence[str], digests: Iterable[str], files: Iterable[str]
) -> None:
    """Hide the actors for the sweep, leave their tombstones, and take `files` off the record of loads."""
    tx.run("forget/hide", dataset=dataset, ids=list(ids))
    bury(tx, dataset, digests)
    tx.run("forget/unname", dataset=dataset, files=list(files))


def leave_recipes(tx: Transaction, dataset: str, stored_networks: Sequence[StoredNetwork]) -> None:
    """Leave networks, comparisons or models with only the properties that say how each is made, stale."""
    graphs = []
    for stored_network in stored_networks:
        properties = stored_network.properties
        kept = {
            name: 0 if name in COUNTS else properties[name]
            for name in (*RECIPE, *COUNTS)
            if name in properties
        }
        graphs.append(
            Graph(stored_network.name, kept, edge_type=properties["edge_type"], kind=stored_network.kind)
        )
    store_graphs(tx, dataset, graphs, {network.name: network for network in stored_networks}, stale=True)


def empty_results(tx: Transaction, dataset: str, deleted: Collection[str]) -> list[str]:
    """Delete the networks, comparisons and models that are named or derived. The rest keep only their recipe.

    Stale counts would not do: less the counts of everyone else, they are the forgotten person's own.
    Returns the names that remain.
    """
    delete_stored_networks(
        tx,
        [
            network
            for network in list_stored_networks(tx, dataset)
            if network.derived or network.name in deleted
        ],
    )
    leave_recipes(tx, dataset, list_stored_networks(tx, dataset))
    tx.run("forget/runs", dataset=dataset)
    tx.run("privacy/forget", dataset=dataset)
    return [network.name for network in list_stored_networks(tx, dataset)]
