"""What the privacy gate keeps in the graph: footprints, rulings, and the tables that it has shown."""

from collections.abc import Mapping, Sequence

from pathloom.cypher.database import Database, Row, Transaction
from pathloom.cypher.networks import StoredNetwork


def read_rulings(
    database: Database, stored_networks: Sequence[StoredNetwork], min_actors: int
) -> dict[str, Row]:
    """The gate's rulings on these results, by name. A ruling on an earlier build does not count."""
    stamps = [[network.handle, network.properties["stamp"]] for network in stored_networks]
    return {
        row["name"]: row["ruling"]
        for row in database.read("privacy/rulings", stamps=stamps, min_actors=min_actors)
    }


def read_grounds(database: Database, stored_networks: Sequence[StoredNetwork]) -> list[Row]:
    """Each result's `footprints`, the `revision` that it was counted at, and the `sides` that it compares."""
    handles = [network.handle for network in stored_networks]
    found = {row["handle"]: row for row in database.read("privacy/grounds", handles=handles)}
    return [found[handle] for handle in handles]


def read_precedence(
    database: Database, stored_network: StoredNetwork, analysis: str, min_actors: int, *, overlapping: bool
) -> Row:
    """Whether an analysis has `varied` its options on a network, or was `preceded` on an overlapping one."""
    given = {"analysis": analysis, "min_actors": min_actors, "overlapping": overlapping}
    found = database.read("privacy/precedence", handle=stored_network.handle, **given)
    return found[0] if found else {"varied": True, "preceded": True}


def read_actor_events(database: Database, dataset: str) -> Row:
    """The `ids` of a dataset's actors, their numbers of `events`, and their further `aliases`."""
    return database.read("privacy/actors", dataset=dataset)[0]


def read_shown(database: Database, dataset: str, kinds: Sequence[str]) -> list[Row]:
    """The `kind`, `min_actors` and `data` of what readers have been given, oldest first."""
    return database.read("privacy/shown", dataset=dataset, kinds=list(kinds))


def store_shown(tx: Transaction, dataset: str, min_actors: int, records: Sequence[Row]) -> None:
    """Record what readers are given, in place of the records of earlier revisions.

    Each record has a `kind`, `name`, `revision` and `data`.
    """
    tx.run("privacy/remember", dataset=dataset, min_actors=min_actors, records=list(records))


def store_rulings(tx: Transaction, min_actors: int, by_handle: Mapping[str, Row]) -> None:
    tx.run("privacy/rule", min_actors=min_actors, rulings=[list(pair) for pair in by_handle.items()])


def forget_shown(tx: Transaction, dataset: str) -> None:
    tx.run("privacy/forget", dataset=dataset)
