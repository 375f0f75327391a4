"""From events to the sequences of a network and of its groups."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pathloom.analyses.arrays import Bools, number_by_first_member, positions_in_runs, stable_order
from pathloom.analyses.arrays import offsets_of as run_offsets
from pathloom.analyses.coded import MISSING, Coded
from pathloom.analyses.columns import PERIODS, event_column, instant, times_of
from pathloom.analyses.events import Events
from pathloom.analyses.network.states import list_states, map_states, type_states
from pathloom.analyses.options.network import NetworkOptions, SequenceOptions
from pathloom.analyses.sequences import Sequences
from pathloom.analyses.sessions import cut_sessions
from pathloom.errors import InputError, unknown

MAX_GROUPS = 1_000


@dataclass(frozen=True, slots=True)
class Selection:
    sequences: Sequences
    gap: float | None
    node_types: dict[str, str]
    notes: list[str]


def select_sequences(events: Events, options: SequenceOptions) -> Selection:
    """Cut the whole log into sessions before filtering, so that nothing joins across a removed event."""
    if not len(events):
        raise InputError("There are no events.")
    gap = events.gap if options.gap == "auto" else options.gap
    sessions = cut_sessions(events, gap)
    events, notes = sessions.events, sessions.notes()
    keep = _passing(events, options)
    if options.states:
        action = Coded(np.where(keep, events.action.codes, MISSING), events.action.labels)
        mapped, unmapped = map_states(action, options.states, options.unmapped)
        if not events.indicators:
            keep &= (mapped.codes >= 0) | (action.codes < 0)
        events = replace(events, action=mapped)
        notes += unmapped

    sequences = Sequences(events, sessions.offsets, np.arange(len(sessions)))
    if not keep.all():
        sequences = sequences.pieces(keep)
    if options.min_length > 1 and len(sequences):
        sequences = sequences.select(sequences.count(sequences.steps()) >= options.min_length)
    if not len(sequences):
        raise InputError("No event passes the filters.")

    action = sequences.events.action
    node_types: dict[str, str] = {}
    if options.actor_type or options.node_types:
        action, node_types = type_states(sequences.events, options)
    elif options.disambiguate:
        raise InputError("disambiguate needs the types of actor: name their column as actor_type.")
    renamed = options.states or options.disambiguate
    action = list_states(action, options.state_list, () if renamed else events.indicators)
    sequences = replace(sequences, events=replace(sequences.events, action=action))
    return Selection(sequences, None if events.time_us is None else gap, node_types, notes)


def _passing(events: Events, options: SequenceOptions) -> Bools:
    keep = np.ones(len(events), dtype=bool)
    wanted: defaultdict[str, list[str]] = defaultdict(list)
    for condition in options.where:
        name, _, value = condition.partition("=")
        wanted[name.strip()].append(value.strip())
    for name, values in wanted.items():
        matches = _has_value(event_column(events, name.removesuffix("!").strip()), values, name)
        keep &= ~matches if name.endswith("!") else matches
    if options.since:
        keep &= times_of(events, "since") >= instant(events, options.since)
    if options.until:
        keep &= times_of(events, "until") < instant(events, options.until, end_of_day=True)
    return keep


def _has_value(column: Coded, values: Sequence[str], name: str) -> Bools:
    """An empty value matches the missing ones. A value that no event has is taken for a typing error."""
    names = column.names
    for value in set(values) - {*names, ""}:
        raise unknown(f"value of {name.removesuffix('!')}", value, sorted(names))
    return column.lookup(np.isin(np.array(names, dtype=object), values), "" in values)


def split_groups(sequences: Sequences, options: NetworkOptions) -> dict[str, Sequences]:
    """The sequences of each group, where the events of other groups are missing.

    Groups come in order of first appearance, and periods in order of time.
    """
    events = sequences.events
    columns = [event_column(events, name) for name in options.by]
    for name, column in zip(options.by, columns, strict=True):
        if lacking := int((column.codes < 0).sum()):
            raise InputError(
                f"{lacking:,} events have no {name}, so they belong to no group. Leave them out with the "
                f"filter {name}!= or give them a value."
            )
    if options.split_at:
        columns.append(_periods(events, options.split_at))
    group = Coded.tuples(columns).compact()
    if len(group.labels) > MAX_GROUPS:
        raise InputError(f"That makes {len(group.labels):,} groups, and at most {MAX_GROUPS:,} are allowed.")

    appearance = events.rows
    if options.split_at or set(options.by) & set(PERIODS):
        appearance = events.time_us
    seen = np.arange(len(events)) if appearance is None else np.argsort(appearance, kind="stable")
    rank = np.empty(len(events), dtype=np.int64)
    rank[seen] = number_by_first_member(group.codes[seen])
    members = np.split(stable_order(rank), run_offsets(np.bincount(rank))[1:-1])

    lengths, groups = sequences.lengths, {}
    for number, at in enumerate(members):
        chosen = np.unique(sequences.owner[at])
        positions = positions_in_runs(sequences.offsets[chosen], lengths[chosen])
        part = Sequences(
            events.take(positions), run_offsets(lengths[chosen]), sequences.numbers[chosen], sequences.family
        )
        values = [column.take(at[:1]).to_list()[0] for column in columns]
        groups[_group_name(values)] = part.with_codes(
            np.where(rank[positions] == number, part.codes, MISSING)
        )
    return groups


def _group_name(values: Sequence[str]) -> str:
    """The values joined by commas, quoted as in CSV, so that two tuples never get one name."""
    if len(values) == 1:
        return values[0]
    return ",".join('"' + v.replace('"', '""') + '"' if "," in v or '"' in v else v for v in values)


def _periods(events: Events, moments: Sequence[str]) -> Coded:
    cuts = sorted({instant(events, text): text for text in moments}.items())
    names = [f"before {cuts[0][1]}", *(f"from {text}" for _, text in cuts)]
    period = np.searchsorted([cut for cut, _ in cuts], times_of(events, "split_at"), side="right")
    return Coded.of(names).take(period)
