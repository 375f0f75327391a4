"""Build networks from a dataset's events, store them in the graph, and show them in the report."""

import hashlib
import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from pathloom.analyses.core.arrays import divide
from pathloom.analyses.core.options import Options
from pathloom.analyses.core.result import Grouped
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.columns import PERIODS
from pathloom.analyses.data.ranges import parse_grouping
from pathloom.analyses.network.model import BaseNetwork, Network
from pathloom.analyses.network.options import EstimatorOptions
from pathloom.analyses.network.splitting import CLUSTER
from pathloom.cypher.database import Row
from pathloom.cypher.networks import Graph, check_network_name, storable_name
from pathloom.service.engine.building import build_networks
from pathloom.service.engine.context import New, Outcome, Snapshot, findings_of
from pathloom.service.engine.job import DEFAULT_NETWORK
from pathloom.service.engine.sides import stored_clusters
from pathloom.service.engine.targets import find_targets
from pathloom.service.features.expansion.expand import Expanding, Expansion, packed
from pathloom.service.features.network.habits import habits
from pathloom.service.features.network.jobs import EXPANDED_BY_DEFAULT, BuildOptions
from pathloom.service.features.network.weekly import with_weekly_lists
from pathloom.service.privacy.footprints import Footprint
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Figure, Part, Section, Table, columns
from pathloom.service.report.wording import days_between, students

Built = TypeVar("Built", bound=BaseNetwork)

_WEIGHTS = {
    "relative": "the share of the steps out of one state that lead to the other",
    "frequency": "how often one state is followed by the other",
    "attention": "how often one state precedes the other, counting nearer pairs for more",
    "co_occurrence": "how often the two states occur together",
}


def run(snapshot: Snapshot, options: BuildOptions) -> Outcome[Network | Grouped[Network]]:
    """Build the network or its groups, and return what is to be stored.

    A network that is stored with these options, and is not stale, is left as it is, with its results.
    """
    if options == BuildOptions(by=(CLUSTER,)) and (split := stored_clusters(snapshot, DEFAULT_NETWORK)):
        # The clustering has stored these networks, and they stay its own.
        clusters = [target.network() for target in find_targets(snapshot, f"{split}/*")]
        return Outcome(Grouped({str(network.group): network for network in clusters}))
    built = build_networks(snapshot.revision, options)
    members = named_members(options.name, built)
    if already_stored(snapshot, members, options) and (
        not options.expand or all(snapshot.stored_networks[name].properties["expanded"] for name in members)
    ):
        return Outcome(built)

    events = sum(network.by_actor.visits.values.sum() for network in members.values())
    expand_now = bool(events <= EXPANDED_BY_DEFAULT) and options.expand is not False
    new = []
    later = []
    for position, (name, network) in enumerate(members.items()):
        graph = graph_of(network, name, options, position, expanded=expand_now)
        if network.by_actor.span and not _splits_time(options):
            graph = with_weekly_lists(graph, network)
        findings = [findings_of("network", network, options)]
        expansion = list(packed(network.sequences)) if expand_now else ()
        if options.expand and not expand_now:
            later.append(Expansion(name, network.sequences, findings))
        else:
            graph = _with_digest(graph, network, expansion)
        new.append(New(graph, findings, expansion))
    dropped = obsolete_groups(snapshot, options.name, members)
    return Expanding(built, new=new, dropped=dropped, expansions=later)


def _splits_time(options: BuildOptions) -> bool:
    return bool(options.split_at) or any(name.casefold() in PERIODS for name in options.by)


def _with_digest(graph: Graph, network: Network, expansion: Sequence[Row]) -> Graph:
    """With a digest of what is stored and of what each actor adds, by which it can be found unchanged."""
    by_actor = network.by_actor
    digest = hashlib.sha256()
    texts = [
        graph.values["options"],
        graph.values.get("weeks"),
        network.states,
        by_actor.actor.names,
        expansion,
    ]
    digest.update(json.dumps(texts, default=str).encode())
    for frame in (graph.states, graph.edges):
        digest.update(json.dumps(frame.to_numpy().tolist()).encode())
    for tally in (by_actor.steps, by_actor.visits):
        for array in (tally.offsets, tally.cells[tally.columns], tally.values):
            digest.update(array.astype(np.float64).data)
    return replace(graph, values={**graph.values, "digest": digest.hexdigest()})


def named_members(name: str, built: Built | Grouped[Built]) -> dict[str, Built]:
    """The networks by the names that they are stored under: NAME, or NAME/GROUP for each group."""
    check_network_name(name)
    if isinstance(built, Grouped):
        return {storable_name(f"{name}/{group}"): network for group, network in built.items()}
    return {name: built}


def already_stored(snapshot: Snapshot, names: Iterable[str], options: Options) -> bool:
    """Whether every one of these networks is stored with these options, and none is stale."""
    return all(
        stored_network and not stored_network.stale and _same_options(stored_network.properties, options)
        for stored_network in map(snapshot.stored_networks.get, names)
    )


def _same_options(properties: Row, options: Options) -> bool:
    """Whether a network was built with these options. Those that it predates have their defaults."""
    stored = json.loads(properties.get("options", "{}"))
    known = bool(stored) and stored.keys() <= type(options).model_fields.keys()
    return known and type(options)(**stored).model_dump_json() == options.model_dump_json()


def obsolete_groups(snapshot: Snapshot, name: str, members: Collection[str]) -> list[str]:
    """The stored groups of this split that it no longer has."""
    earlier = [
        member
        for member, stored_network in snapshot.stored_networks.items()
        if stored_network.properties.get("split") == name
    ]
    if name in members:
        return []
    return [member for member in earlier if member not in members]


def split_values(name: str, group: str | None, by: Sequence[str], position: int) -> Row:
    """The properties that mark a network as one group of a split."""
    if group is None:
        return {}
    names = ", ".join(parse_grouping(text)[0] for text in by)
    return {"split": name, "group": group, "group_by": names or None, "position": position}


def graph_of(network: Network, name: str, options: BuildOptions, position: int, *, expanded: bool) -> Graph:
    """The network as it is stored: its own properties, its states and its edges."""
    by_actor = network.by_actor
    visited = by_actor.visits
    steps = by_actor.steps
    size = len(network.states)
    count, actors = np.zeros((2, size), dtype=np.int64)
    count[visited.cells] = visited.total()
    actors[visited.cells] = visited.support()
    whole_numbers = np.array_equal(network.counts, np.rint(network.counts))
    values = {
        "job": "network",
        "options": options.model_dump_json(),
        "estimator": network.estimator.options.model_dump_json(),
        "method": network.method,
        "directed": network.directed,
        "gap": network.gap,
        "gap_cut_percent": round(100 * network.cut.share) if network.cut and network.gap else None,
        "filter": [
            *options.where,
            *(f"{key} {value}" for key, value in options if key in ("since", "until") and value),
        ],
        "expanded": expanded,
        "n_states": size,
        "n_sequences": network.n_sequences,
        "unenrolled": network.unenrolled,
        "events": count.sum(),
        "actors": np.count_nonzero(np.diff(visited.offsets)),
    }
    if by_actor.span:
        values["first_day"], values["last_day"] = by_actor.span
    by = list(options.by)
    if options.split_at:
        by.append("period")
    if options.phases:
        by.append("phase")
    values |= split_values(options.name, network.group, by, position)
    counts = network.counts.astype(np.int64) if whole_numbers else network.counts
    edges = network.edge_frame(
        distance=divide(1.0, network.weights, empty=np.nan),
        count=counts,
        actors=steps.dense(steps.support()).astype(np.int64),
    )
    states = network.state_frame(
        count=count, actors=actors, initial=network.initial, count_out=counts.sum(axis=1)
    )
    edge_type = "CO_OCCURS" if network.method == "co_occurrence" else "TRANSITION"
    footprint = Footprint.of(network)
    return Graph(name, values, states, edges, edge_type, footprints=[footprint.to_bytes()])


def section(view: View) -> Section | None:
    """The network's plot, states and edges. It also shows the networks that other jobs build."""
    built_by = "network" if view["job"] == "network" else f"{view['job']}-network"
    if built_by not in view.runs or view["method"] not in _WEIGHTS:
        return None
    from pathloom.analyses.network.plots import draw_network

    span = f", {days_between(view['first_day'], view['last_day'])}" if view["first_day"] else ""
    kept = f" Only events with {' and '.join(view.filter)} count." if view.filter else ""
    estimator = EstimatorOptions(**json.loads(view["estimator"]))
    caption = f"The number on an arrow, its weight, is {_describe_weight(estimator)}."
    if estimator.method == "relative" and not estimator.end:
        caption += " The last event of a sequence has no step out of it, and so does not count."
    rings = "The dark part of a ring is the share of sequences that begin in that state."
    edges = columns(view.edges, "source", "target", "weight", "count", "actors")
    parts: list[Part] = [
        f"{counted(view['events'], 'event')} of {students(view['actors'])}, in "
        f"{counted(view['n_sequences'], 'session')}{span}.{kept}",
        Figure(
            draw_network(
                view.states.drop(columns="community", errors="ignore"),
                view.edges.drop(columns="stable", errors="ignore"),
            ),
            f"{caption} {rings}",
        )
        if len(edges)
        else "No step from one activity to another can be shown, so there is no drawing.",
        Table(
            "states",
            columns(view.states, "state", "count", "actors", "initial").sort_values("count", ascending=False),
            title="The activities: their events, their students, and how often a session starts there",
        ),
        Table("edges", edges.sort_values("count", ascending=False), shown=10, title="The commonest steps"),
    ]
    changed = estimator.model_dump(exclude_defaults=True, exclude={"method"})
    settings = [f"{name.rstrip('_')} = {value}" for name, value in changed.items()]
    options = f" ({', '.join(settings)})" if settings else ""
    method = f"{_describe_selection(view)} Each edge was weighted by {_describe_weight(estimator)}{options}."
    return Section("The network", parts, view.notes(built_by), method, habits(view))


def _describe_weight(estimator: EstimatorOptions) -> str:
    """What an edge's weight is, under every option that changes its meaning."""
    text = _WEIGHTS[estimator.method]
    if estimator.method == "attention" and estimator.direction != "forward":
        text = text.replace("precedes", "follows" if estimator.direction == "backward" else "is near")
    if (estimator.window or 1) > 1:
        where = "within" if estimator.method == "co_occurrence" else "between neighbouring"
        text += f", counting all pairs {where} windows of {estimator.window:,} steps"
    if estimator.weighted:
        text += ", with each sequence's counts divided by its length"
    if estimator.scaling:
        text += f", rescaled by {' and then '.join(estimator.scaling)}"
    return text


def _describe_selection(view: View) -> str:
    """Sentences on the options that chose the events and named their states."""
    chosen = json.loads(view["options"])
    sentences = [
        f"A pause of more than {view['gap']:g} seconds started a new sequence."
        if view["gap"]
        else "Sequences were not cut at pauses."
    ]
    if view["gap_cut_percent"] is not None:
        sentences.append(f"That cut {view['gap_cut_percent']}% of the log's pairs of neighbouring events.")
    if view.filter:
        sentences.append(f"Only events with {' and '.join(view.filter)} counted.")
    if chosen.get("states"):
        others = "left out" if chosen["unmapped"] == "drop" else "kept as they were"
        rules = counted(len(chosen["states"]), "rule")
        sentences.append(f"Events were mapped to states by {rules}, and any others were {others}.")
    if chosen.get("disambiguate"):
        sentences.append("Each type of actor had states of its own.")
    if chosen.get("min_length", 1) > 1:
        sentences.append(f"Sequences of fewer than {chosen['min_length']:,} events were left out.")
    return " ".join(sentences)
