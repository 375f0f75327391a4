"""Read what a network, comparison or model holds, as frames."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from pathloom.cypher.database import Database, Row
from pathloom.cypher.networks import WEEKLY_LISTS, StoredNetwork
from pathloom.cypher.values import native, records

_PLACING = ["dataset", "network", "index"]


@dataclass(frozen=True, slots=True, eq=False)
class Results:
    runs: dict[str, Row]
    """The current Run of each analysis."""
    nodes: dict[str, pd.DataFrame]
    """The nodes that those made, by label."""


def read_graph(database: Database, stored_network: StoredNetwork) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The states (`state` and their properties) and the edges (`source`, `target` and theirs)."""
    return read_graphs(database, [stored_network])[0]


def read_graphs(
    database: Database, stored_networks: Sequence[StoredNetwork]
) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
    """The states and the edges of each of these networks, read in one statement."""
    handles = [network.handle for network in stored_networks if not network.draft]
    found = {row["handle"]: row for row in database.read("views/graphs", handles=handles)} if handles else {}
    return [
        network.draft.frames()
        if network.draft
        else _frames(found.get(network.handle, {"states": [], "edges": []}))
        for network in stored_networks
    ]


def _frames(row: Row) -> tuple[pd.DataFrame, pd.DataFrame]:
    names = [state["name"] for state in row["states"]]
    states = pd.DataFrame(row["states"]).drop(columns=["name", *_PLACING, *WEEKLY_LISTS], errors="ignore")
    states.insert(0, "state", pd.Series(names, dtype="str"))
    edges = pd.DataFrame(
        [edge[2] for edge in row["edges"]], columns=None if row["edges"] else ["weight", "count"]
    ).drop(columns=WEEKLY_LISTS, errors="ignore")
    for at, end in enumerate(("source", "target")):
        edges.insert(at, end, pd.Series([names[edge[at]] for edge in row["edges"]], dtype="str"))
    return states, edges


def read_weights(database: Database, stored_networks: Sequence[StoredNetwork]) -> list[Row]:
    """For each network: its `states` as [name, initial, type], and lists with an entry for each edge.

    Those are `weight`, `count`, and the positions of `source` and `target` among the states.
    """
    handles = [network.handle for network in stored_networks if not network.draft]
    found = {row["handle"]: row for row in database.read("views/weights", handles=handles)} if handles else {}
    gone: Row = {name: [] for name in ("states", "source", "target", "weight", "count")}
    return [
        _weights_of_draft(*network.draft.frames()) if network.draft else found.get(network.handle, gone)
        for network in stored_networks
    ]


def _weights_of_draft(states: pd.DataFrame, edges: pd.DataFrame) -> Row:
    names = pd.Index(states["state"])
    return {
        "states": [[state["state"], state.get("initial"), state.get("type")] for state in records(states)],
        "source": names.get_indexer(edges["source"]),
        "target": names.get_indexer(edges["target"]),
        "weight": edges["weight"],
        "count": edges.get("count", 0),
    }


def read_results(database: Database, stored_network: StoredNetwork, skipped: Sequence[str] = ()) -> Results:
    """`skipped` are labels of nodes that are not wanted."""
    rows = database.read("views/results", handle=stored_network.handle, skipped=list(skipped))
    by_label = defaultdict(list)
    for label, properties in rows[0]["nodes"] if rows else ():
        by_label[label].append(native(properties))
    runs = {run["analysis"]: native(run) for row in rows for run in row["runs"]}
    return Results(
        runs,
        {label: pd.DataFrame(properties).drop(columns="dataset") for label, properties in by_label.items()},
    )


def read_links(database: Database, stored_network: StoredNetwork, type_: str) -> pd.DataFrame:
    """Relationships between an analysis's nodes: the `position` of `source` and `target`, and properties."""
    rows = database.read("views/links", handle=stored_network.handle, type=type_)
    return pd.DataFrame(
        [{"source": row["source"], "target": row["target"], **row["properties"]} for row in rows]
    )


def read_placings(database: Database, dataset: str) -> dict[str, Row]:
    """By a result's name: its `course` and `course_name`, and the names of the `sides` that it compares."""
    return {row["name"]: row for row in database.read("views/placings", dataset=dataset)}


def read_weeks(database: Database, stored_network: StoredNetwork) -> list[str]:
    """The Mondays with which a network's weekly lists are aligned."""
    rows = database.read("views/weeks", handle=stored_network.handle)
    return rows[0]["weeks"] if rows else []


def read_week(database: Database, stored_network: StoredNetwork, index: int) -> Row:
    """The `states` and the `edges` of a network, with their counts in one of its weeks."""
    return database.read("views/week", handle=stored_network.handle, index=index)[0]


def read_loads(database: Database, dataset: str) -> list[Row]:
    return [native(row["load"]) for row in database.read("views/loads", dataset=dataset)]


def read_holdings(database: Database, dataset: str) -> Row:
    """Its numbers of actors, events, sessions, responses, contacts, networks and ties, and `has_roles`."""
    return database.read("views/holdings", dataset=dataset)[0]


def server_version(database: Database) -> str:
    with database.explained():
        return database.driver.get_server_info().agent.partition("/")[2]


def read_memberships(database: Database, stored_network: StoredNetwork) -> dict[str, pd.DataFrame]:
    """By analysis, the `cluster` of each `actor` and `index` of a sequence, where -1 means all of theirs."""
    rows = [] if stored_network.draft else database.read("descriptions/members", handle=stored_network.handle)
    return {
        row["analysis"]: pd.DataFrame(row["members"], columns=["actor", "index", "cluster"]) for row in rows
    }


def read_analyses(database: Database, handles: Sequence[str]) -> dict[str, set[str]]:
    """By handle, the analyses that have results on each of these networks or comparisons."""
    return {
        row["handle"]: set(row["analyses"]) for row in database.read("views/analyses", handles=list(handles))
    }


def read_weekly_counts(database: Database, handles: Sequence[str], least: int) -> dict[str, Row]:
    """By handle, what the statement `views/weekly` gives. Only the privacy gate calls this."""
    return {row["handle"]: row for row in database.read("views/weekly", handles=list(handles), least=least)}
