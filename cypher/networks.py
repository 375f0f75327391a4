"""Networks, comparisons and models: the nodes of a dataset that hold results."""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta
from itertools import islice
from typing import Any, Literal
from uuid import uuid4

import pandas as pd

from pathloom.cypher.database import Database, Row, Transaction
from pathloom.cypher.datasets import MAX_NAME, check_name
from pathloom.cypher.values import native, properties, records
from pathloom.cypher.writer import Writer
from pathloom.errors import InputError

Kind = Literal["Network", "Comparison", "Model"]

MAX_EDGES = 500_000
"""Results are written onto a network's edges in one transaction, which must fit the managed server's heap."""
EDGES_AT_ONCE = 25_000
WEEKLY_LISTS = ["weekly_count", "weekly_count_out", "weekly_actors"]
"""Properties of states and edges for Cypher alone. Pathloom never reads them, and so never shows them."""
_UNREAD = ("weeks", "digest")
"""The same, of a network."""


@dataclass(frozen=True, slots=True)
class StoredNetwork:
    """A stored Network, Comparison or Model."""

    handle: str
    """The element id of its node."""
    kind: Kind
    properties: Row
    draft: "Graph | None" = None
    """A network that a job has built for its own use, and stores only if it succeeds. It has no handle."""

    @property
    def name(self) -> str:
        return str(self.properties["name"])

    @property
    def family(self) -> str:
        """The name of the split that it is a group or a pair of, or else its own."""
        return str(self.properties.get("split") or self.name)

    @property
    def derived(self) -> bool:
        """Whether it is made from another network, and goes when that is rebuilt."""
        return "derived_from" in self.properties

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
    footprints: Sequence[bytes] = ()
    """What each actor adds to it, or to each of its sides, for the privacy gate."""

    def __post_init__(self) -> None:
        if len(self.edges) > MAX_EDGES:
            raise InputError(
                f"{self.name!r} has {len(self.edges):,} edges, and at most {MAX_EDGES:,} are stored. Use "
                "fewer states, a threshold, or for a network with memory a lower order or a higher min_freq."
            )
        if len(longest := max(self.states["state"], key=len, default="")) > MAX_NAME:
            raise InputError(
                f"The state {longest[:40]!r}... has a name of {len(longest):,} characters; the limit is "
                f"{MAX_NAME:,}. Rename it or leave it out with the map in states, where * is a wildcard."
            )
        object.__setattr__(self, "name", storable_name(self.name))

    def frames(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The states and the edges, as `views.read_graph` gives them once they are stored."""
        states, edges = (
            frame.drop(columns=WEEKLY_LISTS, errors="ignore").reset_index(drop=True)
            for frame in (self.states, self.edges)
        )
        return states, edges


def storable_name(name: str) -> str:
    """A name that fits an index. A group's name comes from the data, so it may have to be shortened."""
    if len(name) <= MAX_NAME:
        return name
    digest = hashlib.sha256(name.encode()).hexdigest()[:12]
    return f"{name[: MAX_NAME - 16]}... {digest}"


def draft_of(graph: Graph, dataset: str) -> StoredNetwork:
    """A StoredNetwork for a graph that a job has built but not yet stored."""
    values = _as_read(properties(graph.values))
    identity = {"dataset": dataset, "name": graph.name, "edge_type": graph.edge_type, "stale": False}
    return StoredNetwork("", graph.kind, values | identity, graph)


def _as_read(values: Row) -> Row:
    return {name: value for name, value in values.items() if value is not None and name not in _UNREAD}


@contextmanager
def in_graph(
    database: Database, networks: Sequence[StoredNetwork]
) -> Iterator[tuple[Transaction, list[str]]]:
    """A transaction that sees the networks, and their handles there. Drafts are written and rolled back."""
    with database.session() as session, closing(session.begin_transaction()) as transaction:
        tx = Transaction(transaction)
        handles = [network.handle for network in networks]
        drafts = {place: network.draft for place, network in enumerate(networks) if network.draft}
        if drafts:
            # They belong to no dataset, so they take no lock that a writer could want.
            blanks = tx.run("networks/create_draft", count=len(drafts))
            rows = []
            for (place, draft), blank in zip(drafts.items(), blanks, strict=True):
                handles[place] = blank["handle"]
                size = len(draft.states)
                weights = replace(draft, edges=draft.edges[["source", "target", "weight"]])
                bare = {"links": [], "states": [{}] * size, "state_labels": ["State"]}
                edges = _edges(weights, slice(None), range(size))
                rows.append({**blank, "properties": networks[place].properties, **bare, **edges})
            tx.run("networks/fill", dataset=None, networks=rows)
        yield tx, handles


def check_network_name(name: str) -> str:
    if "/" in check_name("network", name):
        raise InputError(f"A network's name cannot hold a slash, which marks its groups; got {name!r}.")
    return name


def refuse_taken_names(stored: Mapping[str, StoredNetwork], graphs: Iterable[Graph]) -> None:
    """Networks, comparisons and models share one namespace, which also holds the names of their splits."""
    kinds = {name: network.kind for network in stored.values() for name in (network.family, network.name)}
    for graph in graphs:
        name = graph.name if graph.name in kinds else graph.values.get("split") or graph.name
        if (kind := kinds.get(name, graph.kind)) != graph.kind:
            raise InputError(f"{name!r} is already the name of a {kind.lower()}. Choose another name.")


def list_stored_networks(source: Database | Transaction, dataset: str) -> list[StoredNetwork]:
    run = source.read if isinstance(source, Database) else source.run
    return [
        StoredNetwork(row["handle"], row["kind"], _with_times(_as_read(native(row["properties"]))))
        for row in run("networks/list", dataset=dataset)
    ]


def _with_times(values: Row) -> Row:
    """The properties from `networks/list`, with their times as Python's."""
    if "at" in values:
        values["at"] = datetime.fromtimestamp(0, UTC) + timedelta(microseconds=values["at"])
    return values | {
        name: date.fromisoformat(values[name]) for name in ("first_day", "last_day") if name in values
    }


def named(stored_networks: Iterable[StoredNetwork], name: str) -> list[StoredNetwork]:
    """The result of this name, or else the groups of that split. "NAME/*" always means the groups."""
    stored_networks = list(stored_networks)
    exact = [network for network in stored_networks if network.name == name and not name.endswith("/*")]
    return exact or [
        network for network in stored_networks if network.properties.get("split") == name.removesuffix("/*")
    ]


def stage_edges(writer: Writer, graphs: Sequence[Graph]) -> dict[Graph, list[str]]:
    """Write the edges ahead, out of sight, if they are too many for the transaction that publishes them.

    Returns each graph's staged nodes, for `store_graphs`.
    """
    if sum(len(graph.edges) for graph in graphs) <= EDGES_AT_ONCE:
        return {}
    count = sum(len(graph.states) for graph in graphs)
    blanks = iter(writer.run("networks/stage_states", dataset=writer.dataset, count=count)[0]["states"])
    staged = {graph: list(islice(blanks, len(graph.states))) for graph in graphs}
    parts: list[Row] = []
    room = EDGES_AT_ONCE
    for graph, nodes in staged.items():
        start = 0
        while start < len(graph.edges):
            size = min(room, len(graph.edges) - start)
            parts.append(_edges(graph, slice(start, start + size), nodes))
            start += size
            room -= size
            if not room:
                writer.run("networks/stage_edges", parts=parts)
                parts = []
                room = EDGES_AT_ONCE
    if parts:
        writer.run("networks/stage_edges", parts=parts)
    return staged


def _edges(graph: Graph, rows: slice, nodes: Sequence[str | int]) -> Row:
    edges = graph.edges.iloc[rows]
    node_of = dict(zip(graph.states["state"].tolist(), nodes, strict=True))
    return {
        "source": [node_of[state] for state in edges["source"].tolist()],
        "target": [node_of[state] for state in edges["target"].tolist()],
        "edges": records(edges.drop(columns=["source", "target"])),
        "edge_type": graph.edge_type,
    }


def unchanged_networks(
    database: Database, dataset: str, graphs: Iterable[Graph], analyses: Collection[str]
) -> set[str]:
    """The names of those of these graphs that are stored just so, and have results only of these analyses.

    Only a graph that has a `digest` among its values can be found unchanged.
    """
    digests = {graph.name: graph.values["digest"] for graph in graphs if graph.values.get("digest")}
    if not digests:
        return set()
    return set(
        database.read("networks/unchanged", dataset=dataset, digests=digests, analyses=[*analyses])[0][
            "names"
        ]
    )


def store_graphs(
    tx: Transaction,
    dataset: str,
    graphs: Sequence[Graph],
    stored: Mapping[str, StoredNetwork],
    staged: Mapping[str, list[str]] | None = None,
    unchanged: Collection[str] = (),
    *,
    stale: bool = False,
) -> list[StoredNetwork]:
    """Write networks, comparisons or models together, each in place of the `stored` one of its name.

    `staged` has the nodes of `stage_edges` by name. Those that are `unchanged` get only their new properties.
    """
    staged = staged or {}
    handles = {graph.name: stored[graph.name].handle for graph in graphs if graph.name in stored}
    replaced = [name for name in handles if name not in unchanged]
    handles |= zip(replaced, _clear(tx, [handles[name] for name in replaced]), strict=True)
    if new := [{"kind": graph.kind, "name": graph.name} for graph in graphs if graph.name not in handles]:
        handles |= {
            row["name"]: row["handle"] for row in tx.run("networks/create", dataset=dataset, networks=new)
        }

    made = []
    rows: dict[str, list[Any]] = {
        name: [] for name in ("networks/renew", "networks/fill", "networks/adopt", "privacy/store_footprints")
    }
    for graph in graphs:
        handle = handles[graph.name]
        values = properties(graph.values) | {
            "edge_type": graph.edge_type,
            "stale": stale,
            "stamp": str(uuid4()),
        }
        made.append(
            StoredNetwork(handle, graph.kind, _as_read(values) | {"dataset": dataset, "name": graph.name})
        )
        if graph.name in unchanged:
            rows["networks/renew"].append({"handle": handle, "properties": values})
            continue
        states = records(graph.states.rename(columns={"state": "name"}))
        row = {"handle": handle, "states": states, "state_labels": ["State", *graph.state_labels]}
        if nodes := staged.get(graph.name):
            rows["networks/adopt"].append(row | {"staged": nodes})
            row |= {"states": [], "edges": []}
        else:
            row |= _edges(graph, slice(None), range(len(states)))
        links = [{"type": type_, "name": name, "properties": link} for type_, name, link in graph.links]
        rows["networks/fill"].append(row | {"name": graph.name, "properties": values, "links": links})
        if graph.footprints:
            rows["privacy/store_footprints"].append([handle, list(graph.footprints)])
    for name, networks in rows.items():
        if networks:
            tx.run(name, dataset=dataset, networks=networks)
    return made


def delete_stored_networks(tx: Transaction, stored_networks: Iterable[StoredNetwork]) -> None:
    # The derived go first: they would go with their parent, and leave their handles pointing at the sweep's.
    stored_networks = list(stored_networks)
    for derived in (True, False):
        _delete(tx, [network.handle for network in stored_networks if network.derived == derived])


def _delete(tx: Transaction, handles: list[str]) -> None:
    if handles:
        tx.run("networks/delete", handles=_clear(tx, handles))


def discard_nodes(tx: Transaction, runs: Sequence[tuple[str, str | None]]) -> None:
    """Delete the nodes that were made for some networks, each given by its handle, by one analysis or any."""
    if runs:
        tx.run("findings/discard", runs=list(runs), most=EDGES_AT_ONCE // 5)


def _clear(tx: Transaction, handles: list[str]) -> list[str]:
    """Empty networks and return their handles. A large one gets a new node, and the writer sweeps the old."""
    if not handles:
        return []
    successors = tx.run("networks/hand_over", handles=handles, most=EDGES_AT_ONCE)
    moved = {row["old"]: row["handle"] for row in successors}
    handles = [moved.get(handle, handle) for handle in handles]
    discard_nodes(tx, [(handle, None) for handle in handles])
    derived = {handle for row in tx.run("networks/clear", handles=handles) for handle in row["derived"]}
    _delete(tx, sorted(derived - set(handles)))
    return handles
