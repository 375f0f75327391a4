"""Build one network, or one for each group, from events."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pathloom.analyses.core.arrays import Bools, Floats, offsets_of, rownorm, run_starts
from pathloom.analyses.core.parallel import side_by_side
from pathloom.analyses.core.result import Grouped, grouped
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.events import Events
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.network.estimator import Estimator
from pathloom.analyses.network.model import MixedNetwork, Network
from pathloom.analyses.network.options import DEFAULT_WINDOW, EstimatorOptions, NetworkOptions, SplitOptions
from pathloom.analyses.network.selection import Selection, select_sequences
from pathloom.analyses.network.splitting import split_groups
from pathloom.analyses.network.staff import count_unenrolled, unenrolled_notes
from pathloom.errors import InputError
from pathloom.notes import Note, Plain

_MIXED = {"transition": "frequency", "cooccurrence": "co_occurrence"}


def build(events: Events, options: NetworkOptions) -> Network | Grouped[Network]:
    """The network of the events. A split, or the method mixed, gives several networks by name."""
    selection = select_sequences(events, options)
    estimator = _with_default_window(options.only(EstimatorOptions), one_hot=bool(events.indicators))
    groups: Mapping[str | None, Sequences] = {None: selection.sequences}
    if options.splits:
        split, notes = split_groups(selection.sequences, options)
        groups = dict(split.items())
        selection = replace(selection, notes=[*selection.notes, *notes])

    planned: dict[str | None, tuple[Sequences, EstimatorOptions]] = {}
    for group, sequences in groups.items():
        if estimator.method != "mixed":
            planned[group] = (sequences, estimator)
            continue
        for part, method in _MIXED.items():
            planned[part if group is None else f"{group}/{part}"] = (sequences, estimator.but(method=method))
    estimated = side_by_side(
        lambda name: estimate(*planned[name], selection, name), list(planned), len(events)
    )
    networks = dict(zip(planned, estimated, strict=True))
    if None in networks:
        return networks[None]
    together = grouped({str(name): network for name, network in networks.items()})
    together = titled(together, events, options)
    return MixedNetwork(together.members, notes=together.notes) if None in groups else together


def titled(groups: Grouped[Network], events: Events, options: SplitOptions) -> Grouped[Network]:
    """The groups, which go by their courses' names if the split is by course."""
    if len(options.by) == 1 and events.facts.key.is_named(options.by[0]):
        return replace(groups, titles=events.facts.names)
    return groups


def _with_default_window(options: EstimatorOptions, *, one_hot: bool) -> EstimatorOptions:
    """The options, with the default window where the data or the method imply windows."""
    implied = one_hot or options.method == "mixed" or options.mode == "overlapping"
    if implied and not options.window and options.method != "attention":
        options = options.but(window=DEFAULT_WINDOW)
    if (options.window or one_hot) and (options.start or options.end or options.weighted):
        raise InputError("start, end and weighted do not apply to windows or to one-hot data.")
    return options


def estimate(
    sequences: Sequences, options: EstimatorOptions, selection: Selection, group: str | None
) -> Network:
    """The network of these sequences, with notes on anything doubtful in it."""
    if options.start or options.end:
        sequences = _with_ends(sequences, start=options.start, end=options.end)
    estimator = Estimator(options)
    tally = estimator.tally(sequences, np.zeros(len(sequences), dtype=np.int32))
    sums = tally.total()
    counts = tally.dense(sums)
    notes = doubts(
        sequences.states,
        counts,
        options,
        seen=np.bincount(sequences.codes + 1, minlength=len(counts) + 1)[1:] > 0,
        lone_events=len(sequences) == len(sequences.events),
        lone_actor=group is None and len(sequences.actor.compact().labels) == 1,
    )
    unenrolled = None
    if selection.without_staff:
        unenrolled = count_unenrolled(sequences.events.take(sequences.offsets[:-1]))
    return Network(
        states=sequences.states,
        weights=tally.dense(estimator.finish(sums[None], tally)[0]),
        initial=_initial(sequences),
        counts=counts,
        estimator=estimator,
        n_sequences=len(sequences),
        gap=selection.gap,
        cut=selection.cut,
        group=group,
        node_types=selection.node_types,
        source=sequences,
        unenrolled=unenrolled,
        notes=(*selection.notes, *unenrolled_notes(unenrolled), *notes),
    )


def network_of(parent: Network, sequences: Sequences, group: str) -> Network:
    """The network of some of `parent`'s sequences, under its options and on its state list."""
    plain = parent.estimator.options.but(start=False, end=False)  # the sequences have their ends already
    network = estimate(
        sequences, plain, Selection(sequences, parent.gap, {**parent.node_types}, [], parent.cut), group
    )
    return replace(network, estimator=Estimator(parent.estimator.options))


def _with_ends(sequences: Sequences, *, start: bool, end: bool) -> Sequences:
    """With Start before each non-empty sequence, and End after its last state."""
    states = sequences.states
    present = np.flatnonzero(sequences.codes >= 0)
    last = present[np.roll(run_starts(sequences.sequence_of_event[present]), -1)]
    filled = sequences.sequence_of_event[last]

    # The new events are copies of their neighbours, so they have an actor, a time and a group.
    copies = np.ones(len(sequences.events), dtype=np.int64)
    copies[sequences.offsets[filled]] += start
    copies[last] += end
    moved = offsets_of(copies)
    events = sequences.events.take(np.repeat(np.arange(len(copies)), copies))
    codes = np.where(events.action.codes >= 0, events.action.codes + start, events.action.codes)
    if start:
        codes[moved[sequences.offsets[filled]]] = 0
    if end:
        codes[moved[last + 1] - 1] = len(states) + start
    names = with_end_names(states, start=start, end=end)
    events = replace(events, action=Coded(codes, Coded.of(names).labels))
    return replace(sequences, events=events, offsets=moved[sequences.offsets])


def with_end_names(states: tuple[str, ...], *, start: bool, end: bool) -> tuple[str, ...]:
    """The states, with Start before them and End after them as asked."""
    return (*[_unused("Start", states)] * start, *states, *[_unused("End", states)] * end)


def _unused(name: str, states: tuple[str, ...]) -> str:
    """The name, in as many brackets as it takes to differ from every state."""
    return _unused(f"({name})", states) if name in states else name


def _initial(sequences: Sequences) -> Floats:
    """The share of sequences that begin in each state. States that share a first step share its count."""
    opening = sequences.codes[sequences.offsets[:-1]]
    if opening.min(initial=0) >= 0 and not sequences.events.indicators:
        return rownorm(np.bincount(opening, minlength=len(sequences.states)))
    present = np.flatnonzero(sequences.codes >= 0)
    first = present[run_starts(sequences.sequence_of_event[present])]
    shares = None
    if sequences.events.indicators:
        step = np.cumsum(sequences.steps())
        first = present[np.isin(step[present], step[first])]
        shares = 1 / np.bincount(step[first])[step[first]]
    return rownorm(np.bincount(sequences.codes[first], shares, len(sequences.states)))


def doubts(
    states: tuple[str, ...],
    counts: Floats,
    options: EstimatorOptions,
    *,
    seen: Bools,
    lone_events: bool,
    lone_actor: bool,
) -> list[str]:
    """The notes on a network. `seen` marks the states that occur, and `lone_events` sequences of one each."""
    if not counts.any():
        why = (
            "every sequence has one event. A longer gap may join them"
            if lone_events
            else "no two states are close enough to count as a pair"
        )
        return [Note("There are no transitions: {why}.", why=Plain(why))]
    notes: list[str] = []
    if options.method == "relative":
        stuck = np.flatnonzero((seen & (counts.sum(axis=1) == 0))[: len(counts) - options.end])
        if len(stuck):
            names = [states[i] for i in stuck]
            notes.append(Note("Nothing ever follows {states}: its row is empty.", states=names))
    if options.mode == "overlapping" and options.window != 1 and options.method != "co_occurrence":
        notes.append(Note("Overlapping windows share steps, so they count transitions that never happened."))
    if lone_actor:
        notes.append(Note("All events belong to one actor, so the network cannot be resampled by actor."))
    return notes
