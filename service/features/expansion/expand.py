"""Expand a network: store its sequences, and how often each actor visits each state.

Some of its sequences can also be stored as chains, with an Event node for each event.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Bools, Ints, offsets_of, positions_in_runs, run_starts, to_offsets
from pathloom.analyses.core.result import Result
from pathloom.analyses.data.columns import instant, times_of
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.network.actor_counts import visits
from pathloom.cypher.database import Row, Transaction
from pathloom.cypher.expansion import chain_events, expand_in_batches
from pathloom.cypher.findings import Findings, store_findings
from pathloom.cypher.networks import list_stored_networks
from pathloom.cypher.writer import Writer
from pathloom.errors import InputError, listing, unknown
from pathloom.loaders.events.ingest.packing import SESSION_WEIGHT, batches, nested, timing
from pathloom.service.engine.context import Outcome, R
from pathloom.service.engine.progress import progress
from pathloom.service.engine.targets import Target
from pathloom.service.features.expansion.jobs import MAX_EVENTS, ExpandOptions


@dataclass(frozen=True, slots=True, eq=False)
class Expansion:
    """What is left to write for one network once the job's own transaction has committed."""

    network: str
    sequences: Sequences | None
    """None where it is expanded already."""
    findings: Sequence[Findings]
    chained: Mapping[str, Sequence[int]] | None = None
    """By actor, the indices of the sequences that get Event nodes."""


@dataclass(frozen=True, slots=True, eq=False)
class Expanding(Outcome[R]):
    """An outcome that may be too large for one transaction."""

    expansions: Sequence[Expansion] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Expanded(Result):
    """What the graph holds of a network after `expand`."""

    network: str
    """The network's name."""
    sequences: int
    """How many sequences were stored."""
    actors: int
    """How many actors they belong to."""
    already: bool
    """Whether the network was expanded before this job."""
    chains: int | None = None
    """How many sequences got a node for each event."""
    events: int | None = None
    """How many such nodes were made."""

    def headline(self) -> str:
        state = "was expanded already" if self.already else "is expanded"
        text = f"{self.network} {state}: {self.sequences:,} sequences of {self.actors:,} actors."
        if self.events is None:
            return text
        return f"{text} {self.chains:,} of them are chains, with {self.events:,} Event nodes."

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame([self.facts()])

    def preview(self) -> pd.DataFrame:
        return pd.DataFrame()


def run(target: Target, options: ExpandOptions) -> Outcome[Expanded]:
    name = target.stored_network.name
    properties = target.stored_network.properties
    if properties["job"] != "network":
        raise InputError(
            f"{name!r} comes from `pathloom {properties['job']}`, and has no sequences of its own."
        )
    counts = (name, properties["n_sequences"], properties["actors"], properties["expanded"])
    if not options.events:
        sequences = None if properties["expanded"] else target.network().sequences
        return Expanding(Expanded(*counts), expansions=[Expansion(name, sequences, [Findings("expand", {})])])

    sequences = target.network().sequences
    chosen = _chosen_sequences(
        sequences, options, target.snapshot.events.actor.names if options.actor else []
    )
    events = int(sequences.count(sequences.codes >= 0)[chosen].sum())
    if not events and "group" not in properties:
        raise InputError(f"No sequence of {name!r} is in that slice. Choose a wider one.")
    if events > MAX_EVENTS:
        raise InputError(
            f"That slice has {events:,} events, and at most {MAX_EVENTS:,} become nodes. Narrow it with "
            "actor, state, since or until."
        )
    order, index = _numbered(sequences)
    chained = defaultdict(list)
    for actor, at in zip(
        sequences.actor.take(order[chosen[order]]).to_list(), index[chosen[order]], strict=True
    ):
        chained[actor].append(int(at))
    # A Run is shown to people who may not know who the actors are.
    stored = options.model_dump(mode="json", exclude={"actor"}) | {"actors": len(options.actor)}
    findings = Findings("events", stored, values={"event_nodes": events})
    result = Expanded(*counts, int(chosen.sum()), events)
    return Expanding(result, expansions=[Expansion(name, sequences, [findings], chained)])


def _chosen_sequences(sequences: Sequences, options: ExpandOptions, actors: list[str]) -> Bools:
    """Which sequences meet the options actor, state, since and until."""
    events = sequences.events
    chosen = np.ones(len(sequences), dtype=bool)
    if events.indicators:
        raise InputError(
            "A chain has one state at a time, and these data are one-hot: they have several at once."
        )
    if options.actor:
        if absent := sorted(set(options.actor) - set(actors)):
            raise InputError(f"There is no actor {listing(absent)}. Give the id as it is stored.")
        chosen &= sequences.actor.lookup(pd.Index(sequences.actor.names).isin(options.actor), False)
    for state in options.state:
        if state not in sequences.states:
            raise unknown("state", state, sequences.states)
    if options.state:
        chosen &= (
            sequences.count(events.action.lookup(pd.Index(sequences.states).isin(options.state), False)) > 0
        )
    starts = sequences.offsets[:-1]
    if options.since:
        chosen &= times_of(events, "since")[starts] >= instant(events, options.since)
    if options.until:
        chosen &= times_of(events, "until")[starts] < instant(events, options.until, end_of_day=True)
    return chosen


def write_expansions(
    writer: Writer, expansions: Sequence[Expansion], timezone: str, request: str, revision: int
) -> None:
    """Write the expansions, in as many transactions as they need.

    Their Runs are written last, so that a job file takes up an interrupted expansion again.
    """
    stored = {
        stored_network.name: stored_network
        for stored_network in list_stored_networks(writer.database, writer.dataset)
    }
    for expansion in expansions:
        stored_network = stored[expansion.network]
        # Another job may have expanded it while this one waited for the lock.
        if expansion.sequences is not None and not stored_network.properties["expanded"]:
            expand_in_batches(writer, stored_network, _with_progress(expansion.sequences), timezone)
        if expansion.chained is not None:
            writer.write(partial(chain_events, stored_network=stored_network, chosen=expansion.chained))

    def record(tx: Transaction) -> None:
        for expansion in expansions:
            for findings in expansion.findings:
                store_findings(tx, stored[expansion.network], findings, request, revision)

    writer.write(record)


def _with_progress(sequences: Sequences) -> Iterator[Row]:
    with progress("Expanding", len(sequences)) as advance:
        for batch in packed(sequences):
            yield batch
            advance(len(batch["index"]))


def _numbered(sequences: Sequences) -> tuple[Ints, Ints]:
    """The sequences in order of actor and time, and the `index` of each of those among its actor's."""
    actor = sequences.units("actor")
    starts = sequences.offsets[:-1]
    times = sequences.events.time_us
    order = np.lexsort((np.zeros_like(starts) if times is None else times[starts], actor))
    first = to_offsets(run_starts(actor[order]))
    return order, np.arange(len(order)) - np.repeat(first[:-1], np.diff(first))


def packed(sequences: Sequences) -> Iterator[Row]:
    """The parameters of `expansion/sequences.cypher`, a batch at a time."""
    actor = sequences.actor.in_natural_order()
    visited = visits(sequences)
    events = sequences.events
    order, index = _numbered(sequences)
    starts = sequences.offsets[order]
    lengths = sequences.lengths[order]
    codes = actor.codes[order]
    step = np.cumsum(sequences.steps(), dtype=np.int64)
    for batch in batches(lengths + SESSION_WEIGHT):
        positions = positions_in_runs(starts[batch], lengths[batch])
        offsets = offsets_of(lengths[batch])
        part = events.take(positions)
        first = to_offsets(run_starts(codes[batch]))
        batch_actors = codes[batch][first[:-1]]
        # An actor whose sequences span several batches gets their visits with the first.
        sizes = np.diff(visited.offsets)[batch_actors] * (index[batch][first[:-1]] == 0)
        entries = positions_in_runs(visited.offsets[batch_actors], sizes)
        bounds = offsets_of(sizes)
        steps = step[positions] - np.repeat(step[starts[batch]], lengths[batch])
        yield {
            "actors": actor.take(order[batch][first[:-1]]).to_list(),
            "first": first.tolist(),
            "index": index[batch].tolist(),
            "states": nested(part.action.to_list(""), offsets),
            "steps": nested(steps.tolist(), offsets) if events.indicators else None,
            "visited": nested(visited.cells[visited.columns[entries]].tolist(), bounds),
            "visits": nested(visited.values[entries].astype(np.int64).tolist(), bounds),
            **timing(part, offsets),
        }
