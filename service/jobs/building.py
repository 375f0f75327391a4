"""Build networks from a dataset's events, and describe them for the graph."""

from collections.abc import Iterator

import numpy as np

from pathloom.analyses.arrays import divide, offsets_of, positions_in_runs, run_starts, to_offsets
from pathloom.analyses.network.build import build
from pathloom.analyses.network.model import Network
from pathloom.analyses.network.tally import Tally
from pathloom.analyses.sequences import Sequences
from pathloom.cypher.database import Row
from pathloom.cypher.datasets import check_name
from pathloom.cypher.networks import Graph
from pathloom.errors import InputError
from pathloom.loaders.ingest.packing import SESSION_WEIGHT, batches, nested, timing
from pathloom.service.catalog.networks import EXPANDED_BY_DEFAULT, BuildOptions
from pathloom.service.jobs.context import New, Outcome, Snapshot, findings_of

MAX_EXPANDED = 2_000_000


def build_networks(snapshot: Snapshot, options: BuildOptions) -> Outcome:
    """A network that is already stored with these options, and is not stale, is left as it is with its results."""
    if "/" in check_name("network", options.name):
        raise InputError(
            f"A network's name cannot hold a slash, which marks its groups; got {options.name!r}."
        )
    built = build(snapshot.events, options)
    members = (
        {options.name: built}
        if isinstance(built, Network)
        else {f"{options.name}/{g}": n for g, n in built.items()}
    )
    stored = [snapshot.owners.get(name) for name in members]
    if all(
        owner and not owner.stale and owner.properties.get("options") == options.model_dump_json()
        for owner in stored
    ):
        return Outcome(built)

    events = sum(len(network.sequences.events) for network in members.values())
    if options.expand and events > MAX_EXPANDED:
        raise InputError(
            f"At most {MAX_EXPANDED:,} events can be expanded at once; these are {events:,}. Add a filter."
        )
    expanded = events <= EXPANDED_BY_DEFAULT if options.expand is None else options.expand
    new = [
        New(
            graph_of(network, name, options, position, expanded=expanded),
            [findings_of("network", network, options)],
            list(expansion(network.sequences)) if expanded else (),
        )
        for position, (name, network) in enumerate(members.items())
    ]
    earlier = [
        name for name, owner in snapshot.owners.items() if owner.properties.get("split") == options.name
    ]
    return Outcome(
        built, new=new, dropped=[] if isinstance(built, Network) else [n for n in earlier if n not in members]
    )


def visits(sequences: Sequences) -> Tally:
    """How often each actor is in each state. A cell of this tally is a state."""
    units, present = sequences.units("actor"), sequences.codes >= 0
    by_event = units[sequences.owner][present]
    return Tally.of_terms(
        len(sequences.states), int(units.max()) + 1, by_event, sequences.codes[present], None
    )


def graph_of(network: Network, name: str, options: BuildOptions, position: int, *, expanded: bool) -> Graph:
    sequences, size = network.sequences, len(network.states)
    visited = visits(sequences)
    count, actors = np.zeros((2, size), dtype=np.int64)
    count[visited.cells], actors[visited.cells] = visited.total(), visited.support()
    whole = np.array_equal(network.counts, np.rint(network.counts))
    times = sequences.events.time_us
    values = {
        "job": "network",
        "options": options.model_dump_json(),
        "estimator": network.estimator.options.model_dump_json(),
        "method": network.method,
        "directed": network.directed,
        "gap": network.gap,
        "filter": [
            *options.where,
            *(f"{key} {value}" for key, value in options if key in ("since", "until") and value),
        ],
        "expanded": expanded,
        "n_states": size,
        "n_sequences": network.n_sequences,
        "events": count.sum(),
        "actors": np.count_nonzero(np.diff(visited.offsets)),
    }
    if times is not None and count.any():
        counted = times[sequences.codes >= 0]
        span = sequences.events.take(
            np.flatnonzero(sequences.codes >= 0)[[counted.argmin(), counted.argmax()]]
        )
        values |= dict(zip(("first_day", "last_day"), span.local_times().date, strict=True))
    if network.group is not None:
        by = [*options.by, *["period"] * bool(options.split_at)]
        values |= {
            "split": options.name,
            "group": network.group,
            "group_by": ", ".join(by) or None,
            "position": position,
        }
    edges = network.edge_frame(
        distance=divide(1.0, network.weights, empty=np.nan),
        count=network.counts.astype(np.int64) if whole else network.counts,
        actors=network.edge_actors,
    )
    states = network.state_frame(count=count, actors=actors, initial=network.initial)
    return Graph(
        name, values, states, edges, "CO_OCCURS" if network.method == "co_occurrence" else "TRANSITION"
    )


def expansion(sequences: Sequences) -> Iterator[Row]:
    """The parameters of `networks/expand.cypher`, a batch of actors at a time."""
    actor, visited, events = sequences.actor.in_natural_order(), visits(sequences), sequences.events
    starts, lengths = sequences.offsets[:-1], sequences.lengths
    order = np.lexsort(
        (np.zeros_like(starts) if events.time_us is None else events.time_us[starts], actor.codes)
    )
    first = to_offsets(run_starts(actor.codes[order]))
    index = np.arange(len(order)) - np.repeat(first[:-1], np.diff(first))
    step = np.cumsum(sequences.steps())
    step -= np.repeat(step[starts], lengths)
    names = actor.names
    for batch in batches(np.bincount(actor.codes, lengths + SESSION_WEIGHT).astype(np.int64)):
        own = slice(first[batch.start], first[batch.stop])
        positions, offsets = (
            positions_in_runs(starts[order[own]], lengths[order[own]]),
            offsets_of(lengths[order[own]]),
        )
        part, bounds = events.take(positions), visited.offsets[batch.start : batch.stop + 1]
        entries = slice(bounds[0], bounds[-1])
        yield {
            "actors": names[batch],
            "first": (first[batch.start : batch.stop + 1] - own.start).tolist(),
            "index": index[own].tolist(),
            "states": nested(part.action.to_list(""), offsets),
            "steps": nested(step[positions].tolist(), offsets) if events.indicators else None,
            "visited": nested(visited.cells[visited.columns[entries]].tolist(), bounds - bounds[0]),
            "visits": nested(visited.values[entries].astype(np.int64).tolist(), bounds - bounds[0]),
            **timing(part, offsets),
        }
