"""Write an analysis's results onto a network, in place of its earlier ones, together with a Run."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any, Literal

import pandas as pd

from pathloom.cypher.database import Row, Transaction
from pathloom.cypher.datasets import prefixed
from pathloom.cypher.networks import EDGES_AT_ONCE, StoredNetwork, discard_nodes
from pathloom.cypher.sessions import epoch
from pathloom.cypher.values import properties, records
from pathloom.cypher.writer import Writer
from pathloom.errors import DatabaseError
from pathloom.notes import stored_notes

_MOST_EDGES = 50_000
"""An edge that has weekly lists takes about 15 kB of a transaction's memory when it gets further values."""


@dataclass(frozen=True, slots=True, eq=False)
class Links:
    """Relationships of some `Nodes`: from an actor to the node, or from it to a state or another node."""

    type: str
    end: Literal["actor", "state", "node"]
    rows: pd.DataFrame
    """`node` (a row number of the nodes), `end` (an actor's id, a state's name, or another row number), and a
    column for each property."""


@dataclass(frozen=True, slots=True, eq=False)
class Nodes:
    """Nodes of an analysis's own, one for each row. A Clique hangs from its network by HAS_CLIQUE."""

    label: str
    rows: pd.DataFrame
    links: Sequence[Links] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Findings:
    """All that one analysis stores on a network: properties, nodes of its own, and its Run."""

    analysis: str
    options: Mapping[str, Any]
    notes: Sequence[str] = ()
    values: Mapping[str, Any] = field(default_factory=dict)
    """Properties of the network itself."""
    states: pd.DataFrame | None = None
    """`state`, and a column for each property."""
    edges: pd.DataFrame | None = None
    """`source` and `target` of stored edges, and a column for each property."""
    nodes: Sequence[Nodes] = ()
    details: Mapping[str, Any] = field(default_factory=dict)
    """Further properties of the Run."""


class MisplacedError(DatabaseError):
    """A state, an edge or an actor that a result belongs to is not in the graph."""


def store_findings(
    tx: Transaction, stored_network: StoredNetwork, findings: Findings, request: str, revision: int
) -> None:
    """Store an analysis's findings on a network, in place of that analysis's earlier ones."""
    store_all_findings(tx, [(stored_network, findings)], request, revision)


def are_too_many(found: Iterable[Findings]) -> bool:
    """Whether these have values for more edges than one transaction can hold in the usual heap."""
    return sum(len(findings.edges) for findings in found if findings.edges is not None) > _MOST_EDGES


def write_edges_ahead(writer: Writer, found: Sequence[tuple[StoredNetwork, Findings]]) -> None:
    """Remove these analyses' earlier results, and write the edges' new values in many transactions.

    They are swept away again unless `store_all_findings` follows, with `edges_written`.
    """
    by_edge = [_by_edge(findings.edges) for _, findings in found]

    def begin(tx: Transaction) -> list[Row]:
        marks = []
        on_edges = []
        for (network, _), earlier, (names, rows) in zip(found, _retire(tx, found), by_edge, strict=True):
            marks.append({"handle": network.handle, **earlier, "edges": [*earlier["edges"], *names]})
            on_edges.append({"handle": network.handle, "rows": rows, "cleared": earlier["edges"]})
        tx.run("findings/begin", dataset=writer.dataset, networks=marks)
        return on_edges

    for networks, sent in _in_statements(writer.write(begin)):
        _all_written(writer.run("findings/edges", networks=networks), sent)


def store_all_findings(
    tx: Transaction,
    found: Sequence[tuple[StoredNetwork, Findings]],
    request: str,
    revision: int,
    *,
    edges_written: bool = False,
) -> None:
    """Store findings on many networks together, each in place of the same analysis's earlier ones.

    `request` identifies what was asked for, so that a job file can tell whether it has been done. `revision`
    is that of the data which the job read.
    """
    if not found:
        return
    if edges_written:
        tx.run("findings/finish", dataset=found[0][0].properties["dataset"])
    cleared = _retire(tx, found)
    shared = {"request": request, "revision": revision, "version": version("pathloom")}
    on_states: list[Row] = []
    on_edges: list[Row] = []
    runs = []
    for (stored_network, findings), earlier in zip(found, cleared, strict=True):
        on_network: Row = {"handle": stored_network.handle}
        state_names, by_state = _by_state(findings.states)
        if by_state or earlier["states"]:
            on_states.append(on_network | {"rows": by_state, "cleared": earlier["states"]})
        edges = findings.edges
        edge_names, by_edge = _by_edge(edges[:0] if edges_written and edges is not None else edges)
        if by_edge or earlier["edges"]:
            on_edges.append(on_network | {"rows": by_edge, "cleared": earlier["edges"]})
        for nodes in findings.nodes:
            if len(nodes.rows):
                _store_nodes(tx, stored_network, findings.analysis, nodes)
        run = {
            **properties(findings.details),
            **prefixed("option_", option_properties(findings.options)),
            **shared,
            "analysis": findings.analysis,
            "options": json.dumps(dict(findings.options), default=str),
            "seed": findings.options.get("seed"),
            **stored_notes(findings.notes),
            "own_properties": list(findings.values),
            "state_properties": state_names,
            "edge_properties": edge_names,
        }
        runs.append(on_network | {"values": earlier["own"] | properties(findings.values), "run": run})
    if on_states:
        _all_written(
            tx.run("findings/states", networks=on_states), sum(len(one["rows"]) for one in on_states)
        )
    for networks, sent in _in_statements(on_edges):
        _all_written(tx.run("findings/edges", networks=networks), sent)
    tx.run("findings/run", runs=runs)


def _retire(tx: Transaction, found: Sequence[tuple[StoredNetwork, Findings]]) -> list[dict[str, Row]]:
    """End these analyses' Runs, and delete their nodes. For each, it gives the properties to set to null."""
    analyses = [(stored_network.handle, findings.analysis) for stored_network, findings in found]
    cleared: list[dict[str, Row]] = [{"own": {}, "states": {}, "edges": {}} for _ in found]
    retired = tx.run("findings/retire", runs=analyses)
    for run in retired:
        for part, names in cleared[run["i"]].items():
            names.update(dict.fromkeys(run[part]))
    discard_nodes(tx, [*{analyses[run["i"]] for run in retired}])
    return cleared


def _in_statements(on_edges: Sequence[Row]) -> Iterator[tuple[list[Row], int]]:
    """The `$networks` of each `findings/edges`, with its number of edges.

    A statement's parameters take more of the server's heap than the changes that they make.
    """
    networks: list[Row] = []
    sent = 0
    for network in on_edges:
        rows = network["rows"]
        part = network | {"rows": {}, "elsewhere": dict.fromkeys(rows, True)}
        networks.append(part)
        for source, by_target in rows.items():
            if sent >= EDGES_AT_ONCE:
                yield networks, sent
                part = network | {"rows": {}, "elsewhere": dict.fromkeys(rows, True)}
                networks, sent = [part], 0
            part["rows"][source] = by_target
            del part["elsewhere"][source]
            sent += len(by_target)
    if networks:
        yield networks, sent


def _by_state(states: pd.DataFrame | None) -> tuple[list[str], Row]:
    """The names of some states' properties, and their values by the state's name."""
    if states is None:
        return [], {}
    values = states.drop(columns=["state", "type"], errors="ignore")
    return list(values.columns), dict(zip(states["state"].tolist(), records(values), strict=True))


def _by_edge(edges: pd.DataFrame | None) -> tuple[list[str], Row]:
    """The names of some edges' properties, and their values by the source's name and then the target's."""
    if edges is None:
        return [], {}
    values = edges.drop(columns=["source", "target", "weight"], errors="ignore")
    by_edge: defaultdict[str, Row] = defaultdict(dict)
    for source, target, row in zip(
        edges["source"].tolist(), edges["target"].tolist(), records(values), strict=True
    ):
        by_edge[source][target] = row
    return list(values.columns), dict(by_edge)


def remove_findings(tx: Transaction, stored_network: StoredNetwork, analysis: str) -> None:
    """Take an analysis's values and nodes off a network. Its Runs stay as history."""
    store_findings(tx, stored_network, Findings(analysis, {}), "", 0)
    tx.run("findings/withdraw", handle=stored_network.handle, analysis=analysis)


def option_properties(options: Mapping[str, Any]) -> Row:
    """Options as properties. What Neo4j cannot hold as it is, such as a map, becomes JSON."""

    def plain(value: Any) -> Any:
        items = value if isinstance(value, list | tuple) else [value]
        kinds = {type(item) for item in items}
        return (
            value if len(kinds) <= 1 and kinds <= {str, int, float, bool} else json.dumps(value, default=str)
        )

    return properties(
        {name.rstrip("_"): plain(value) for name, value in options.items() if value is not None}
    )


def _store_nodes(tx: Transaction, stored_network: StoredNetwork, analysis: str, nodes: Nodes) -> None:
    link = "HAS" + re.sub("([A-Z])", r"_\1", nodes.label).upper()
    given = {"handle": stored_network.handle, "analysis": analysis, "label": nodes.label, "link": link}
    timed = nodes.rows.select_dtypes("datetimetz").dropna(axis=1)
    times = [
        {"name": name, "epoch": epoch(str(column.dt.tz)), "us": column.dt.as_unit("us").astype(int).tolist()}
        for name, column in timed.items()
    ]
    rows = records(nodes.rows.drop(columns=timed.columns))
    handles = tx.run("findings/nodes", rows=rows, times=times, **given)[0]["handles"]
    for links in nodes.links:
        ends = links.rows["end"].tolist()
        written = tx.run(
            "findings/links",
            handle=stored_network.handle,
            type=links.type,
            end=links.end,
            starts=[handles[node] for node in links.rows["node"].tolist()],
            ends=[handles[node] for node in ends] if links.end == "node" else ends,
            rows=records(links.rows.drop(columns=["node", "end"])),
        )
        _all_written(written, len(ends))


def _all_written(rows: list[Row], sent: int) -> None:
    if rows[0]["written"] != sent:
        raise MisplacedError(
            f"Only {rows[0]['written']:,} of {sent:,} results found their place in the graph, so none was "
            "stored. If the network was edited by hand, drop it and build it again."
        )
