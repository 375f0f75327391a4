"""Networks, comparisons and models: the nodes of a dataset that hold results."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from pathloom.cypher.database import Database, Row, Transaction
from pathloom.cypher.datasets import MAX_NAME
from pathloom.cypher.values import native, properties, records
from pathloom.errors import InputError

Kind = Literal["Network", "Comparison", "Model"]

MAX_EDGES = 500_000
"""A write-back is one transaction, and this keeps it within the managed server's heap. It is for edges
with four numbers each, and falls as they hold more."""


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


def store_graph(tx: Transaction, dataset: str, graph: Graph, existing: Owner | None) -> Owner:
    if existing and existing.kind != graph.kind:
        raise InputError(
            f"{graph.name!r} is already the name of a {existing.kind.lower()}. Choose another name."
        )
    edge_values = graph.edges.drop(columns=["source", "target"])
    if len(graph.edges) > (most := _most_edges(edge_values)):
        raise InputError(
            f"{graph.name!r} has {len(graph.edges):,} edges, and at most {most:,} like them are stored. Use "
            "fewer states, a threshold, or for a network with memory a lower order or a higher min_freq."
        )
    names = pd.Index(graph.states["state"])
    if (longest := max(map(len, (graph.name, *names)))) > MAX_NAME:
        raise InputError(f"A state or group has a name of {longest:,} characters; the limit is {MAX_NAME:,}.")
    own = {"dataset": dataset, "name": graph.name}
    if existing:
        handle = _clear(tx, existing.handle)
    else:
        handle = tx.run("networks/create", kind=graph.kind, **own)[0]["handle"]
    values = properties(graph.values) | {"edge_type": graph.edge_type}
    tx.run(
        "networks/fill",
        handle=handle,
        properties=values,
        links=[{"type": type_, "name": name, "properties": own} for type_, name, own in graph.links],
        states=records(graph.states.rename(columns={"state": "name"})),
        state_labels=["State", *graph.state_labels],
        source=names.get_indexer(graph.edges["source"]).tolist(),
        target=names.get_indexer(graph.edges["target"]).tolist(),
        edges=records(edge_values),
        edge_type=graph.edge_type,
        **own,
    )
    return Owner(handle, graph.kind, values | own | {"stale": False})


def _most_edges(values: pd.DataFrame) -> int:
    """Sixteen characters of text count as one more number."""
    text = sum(len(cell) for cell in values.head(1_000).to_numpy().ravel() if isinstance(cell, str))
    numbers = values.shape[1] + text / 16 / max(min(len(values), 1_000), 1)
    return int(MAX_EDGES * 4 / max(numbers, 4))


def delete_owners(tx: Transaction, owners: Iterable[Owner]) -> None:
    for owner in owners:
        delete_owner(tx, owner.handle)


def delete_owner(tx: Transaction, handle: str) -> None:
    tx.run("networks/delete", handle=_clear(tx, handle))


def _clear(tx: Transaction, handle: str) -> str:
    """Returns the empty network's handle. An expanded one gets a new node, and the writer sweeps the old."""
    for row in tx.run("expansion/hand_over", handle=handle):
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
