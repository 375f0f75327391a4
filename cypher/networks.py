"""Networks, comparisons and models: the nodes of a dataset that hold results."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from pathloom.cypher.database import Database, Row, Transaction
from pathloom.cypher.datasets import MAX_NAME
from pathloom.cypher.values import native, properties, records
from pathloom.cypher.writer import Writer
from pathloom.errors import InputError

Kind = Literal["Network", "Comparison", "Model"]

MAX_EDGES = 500_000
"""Results are written onto a network's edges in one transaction, which must fit the managed server's heap."""
_EDGES_AT_ONCE = 25_000


@dataclass(frozen=True, slots=True)
class Owner:
    """A stored Network, Comparison or Model."""

    handle: str
    kind: Kind
    properties: Row

    @property
    def name(self) -> str:
        return str(self.properties["name"])

    @property
    def stale(self) -> bool:
        return bool(self.properties["stale"])


@dataclass(frozen=True, slots=True, eq=False)
class Graph:
    """A Network, Comparison or Model to store. It replaces one of that name and kind, with its results."""

    name: str
    values: Mapping[str, Any]
    states: pd.DataFrame = field(default_factory=lambda: pd.DataFrame({"state": []}))
    """`state`, and a column for each property."""
    edges: pd.DataFrame = field(default_factory=lambda: pd.DataFrame({"source": [], "target": []}))
    """`source` and `target` by name, and a column for each property."""
    edge_type: str = "TRANSITION"
    kind: Kind = "Network"
    state_labels: Sequence[str] = ()
    """Labels that its nodes carry beside State."""
    links: Sequence[tuple[str, str, Row]] = ()
    """Type, network and properties of each COMPARES or DERIVED_FROM relationship."""

    def __post_init__(self) -> None:
        if len(self.edges) > MAX_EDGES:
            raise InputError(
                f"{self.name!r} has {len(self.edges):,} edges, and at most {MAX_EDGES:,} are stored. Use "
                "fewer states, a threshold, or for a network with memory a lower order or a higher min_freq."
            )
        if (longest := max(map(len, (self.name, *self.states["state"])))) > MAX_NAME:
            raise InputError(
                f"A state or group has a name of {longest:,} characters; the limit is {MAX_NAME:,}."
            )


def list_owners(source: Database | Transaction, dataset: str) -> list[Owner]:
    run = source.read if isinstance(source, Database) else source.run
    return [
        Owner(row["handle"], row["kind"], native(row["properties"]))
        for row in run("networks/list", dataset=dataset)
    ]


def named(owners: Iterable[Owner], name: str) -> list[Owner]:
    """The one of this name, or else the groups of that split. "NAME/*" always means the groups."""
    owners = list(owners)
    exact = [owner for owner in owners if owner.name == name]
    return exact or [owner for owner in owners if owner.properties.get("split") == name.removesuffix("/*")]


def stage_edges(writer: Writer, graphs: Sequence[Graph]) -> dict[Graph, list[str]]:
    """Write the edges ahead, out of sight, if they are too many for the transaction that publishes them.

    Returns each graph's staged nodes, for `store_graph`.
    """
    if sum(len(graph.edges) for graph in graphs) <= _EDGES_AT_ONCE:
        return {}
    return {graph: _stage(writer, graph) for graph in graphs}


def _stage(writer: Writer, graph: Graph) -> list[str]:
    def run(name: str, **given: Any) -> list[Row]:
        return writer.write(lambda tx: tx.run(name, **given))

    nodes: list[str] = run("networks/stage_states", dataset=writer.dataset, count=len(graph.states))[0][
        "states"
    ]
    for start in range(0, len(graph.edges), _EDGES_AT_ONCE):
        run("networks/stage_edges", **_edges(graph, slice(start, start + _EDGES_AT_ONCE), nodes))
    return nodes


def _edges(graph: Graph, rows: slice, nodes: Sequence[str | int]) -> Row:
    edges, node_of = graph.edges.iloc[rows], pd.Series(nodes, index=graph.states["state"])
    return {
        "source": node_of.loc[edges["source"]].tolist(),
        "target": node_of.loc[edges["target"]].tolist(),
        "edges": records(edges.drop(columns=["source", "target"])),
        "edge_type": graph.edge_type,
    }


def store_graph(
    tx: Transaction, dataset: str, graph: Graph, existing: Owner | None, staged: list[str] | None = None
) -> Owner:
    if existing and existing.kind != graph.kind:
        raise InputError(
            f"{graph.name!r} is already the name of a {existing.kind.lower()}. Choose another name."
        )
    own = {"dataset": dataset, "name": graph.name}
    if existing:
        handle = _clear(tx, existing.handle)
    else:
        handle = tx.run("networks/create", kind=graph.kind, **own)[0]["handle"]
    values = properties(graph.values) | {"edge_type": graph.edge_type}
    states = records(graph.states.rename(columns={"state": "name"}))
    given = {"handle": handle, "state_labels": ["State", *graph.state_labels], **own}
    tx.run(
        "networks/fill",
        properties=values,
        links=[{"type": type_, "name": name, "properties": own} for type_, name, own in graph.links],
        states=[] if staged else states,
        **_edges(graph, slice(0 if staged else None), range(len(states))),
        **given,
    )
    if staged:
        tx.run("networks/adopt", states=states, staged=staged, **given)
    return Owner(handle, graph.kind, values | own | {"stale": False})


def delete_owners(tx: Transaction, owners: Iterable[Owner]) -> None:
    for owner in owners:
        delete_owner(tx, owner.handle)


def delete_owner(tx: Transaction, handle: str) -> None:
    tx.run("networks/delete", handle=_clear(tx, handle))


def _clear(tx: Transaction, handle: str) -> str:
    """Returns the empty network's handle. A large one gets a new node, and the writer sweeps the old."""
    for row in tx.run("networks/hand_over", handle=handle, most=_EDGES_AT_ONCE):
        handle = row["handle"]
    for row in tx.run("networks/clear", handle=handle):
        for derived in row["derived"]:
            delete_owner(tx, derived)
    return handle


def unchanged(tx: Transaction, dataset: Row, networks: Iterable[Owner]) -> bool:
    """Whether the dataset and the networks are still as they were read."""
    seen = [{"name": owner.name, "stamp": owner.properties["stamp"]} for owner in networks]
    given = {"dataset": dataset["name"], "revision": dataset["revision"], "stamp": dataset["stamp"]}
    return tx.run("networks/unchanged", networks=seen, **given) == [{"unchanged": True}]
