"""Split sequences into groups: by the values or ranges of columns, by period, and by phase."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from pathloom.analyses.core.arrays import (
    Ints,
    offsets_of,
    positions_in_runs,
    run_starts,
    to_offsets,
)
from pathloom.analyses.data.coded import MISSING, Coded
from pathloom.analyses.data.columns import PERIODS, column_names, event_column, instant, times_of
from pathloom.analyses.data.events import Events
from pathloom.analyses.data.ranges import grouping_column
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.data.streams import stream_codes
from pathloom.analyses.data.subsets import group_codes, group_members, group_name
from pathloom.analyses.network.options import SplitOptions
from pathloom.errors import InputError

CLUSTER = "cluster"
"""In `by`, unless the log has such a column: the clusters that were found in a network."""


def split_groups(sequences: Sequences, options: SplitOptions) -> tuple[dict[str, Sequences], list[str]]:
    """The sequences of each group, where the events of other groups are missing, and notes on the split.

    Groups come in sorted order, and periods in order of time. The events are sorted once, and each group
    then reads only its own sequences.
    """
    events = sequences.events
    if CLUSTER in options.by and not has_column(events, CLUSTER):
        raise InputError(
            "There is no column 'cluster'. In memory, give the result of build_clusters or build_mmm as by. "
            "In a dataset, `pathloom cluster` stores a network for each cluster, which an analysis takes as "
            "--network clusters or --by cluster. For clusters under other options, build that network "
            "first, and give its name to `pathloom cluster --network`."
        )
    learners = cache(partial(learners_in_courses, events))
    of_groups = {name.casefold() for name in (*events.keys, *PERIODS, "actor", "action", "course")}
    of_groups |= {name.casefold() for name in events.origin.facts.get("actor", ())}
    groupings = [
        grouping_column(
            text,
            options.cuts if place == 0 else (),
            partial(event_column, events),
            "event",
            units=learners,
            names_groups=text.casefold() in of_groups,
        )
        for place, text in enumerate(options.by)
    ]
    columns = [grouping.groups for grouping in groupings]
    if options.split_at:
        columns.append(_periods(events, options.split_at))
    if options.phases:
        columns.append(phases_of(sequences, options.phases, options.phase_unit))
    # Neighbours mostly share their group, so the runs of them are what is sorted.
    runs = to_offsets(run_starts(*(column.codes for column in columns)))
    of_runs = [column.take(runs[:-1]) for column in columns]
    group = group_codes(of_runs)
    members = group_members(group)
    if events.time_us is not None and (options.split_at or set(options.by) & set(PERIODS)):
        earliest = np.minimum.reduceat(events.time_us, runs[:-1])
        members.sort(key=lambda own: (earliest[own].min(), own[earliest[own].argmin()]))
    groups = {group_name(of_runs, own[0]): _part(sequences, runs[own], runs[own + 1]) for own in members}
    return groups, [note for grouping in groupings for note in grouping.notes]


def has_column(events: Events, name: str) -> bool:
    return name in map(str.casefold, column_names(events))


def _part(sequences: Sequences, starts: Ints, ends: Ints) -> Sequences:
    """The sequences that these runs of events lie in, with all their other events missing."""
    first, last = np.searchsorted(sequences.offsets, [starts, ends - 1], side="right") - 1
    chosen = positions_in_runs(first, last - first + 1)
    chosen = chosen[run_starts(chosen)]
    lengths = sequences.offsets[chosen + 1] - sequences.offsets[chosen]
    offsets = offsets_of(lengths)
    positions: Ints | slice
    if chosen[-1] - chosen[0] < len(chosen):  # they lie together, as those of one course do
        positions = slice(sequences.offsets[chosen[0]], sequences.offsets[chosen[-1] + 1])
    else:
        positions = positions_in_runs(sequences.offsets[chosen], lengths)
    part = Sequences(sequences.events.take(positions), offsets, sequences.numbers[chosen], sequences.family)
    if offsets[-1] == (ends - starts).sum():
        return part
    moved_starts = offsets[np.searchsorted(chosen, first)] + starts - sequences.offsets[first]
    own = positions_in_runs(moved_starts, ends - starts)
    codes = np.full_like(part.codes, MISSING)
    codes[own] = part.codes[own]
    return part.with_codes(codes)


def learners_in_courses(events: Events) -> Ints:
    """For each event, a number that it shares with those of the same actor in the same course."""
    column = events.facts.key.column
    if column is None or column not in events.keys:
        return events.actor.codes
    return stream_codes(events.keys[column], events.actor)


def _periods(events: Events, moments: Sequence[str]) -> Coded:
    """Each event's period: before the first of these moments, or from one of them on."""
    cuts = sorted({instant(events, text): text for text in moments}.items())
    names = [f"before {cuts[0][1]}", *(f"from {text}" for _, text in cuts)]
    period = np.searchsorted([cut for cut, _ in cuts], times_of(events, "split_at"), side="right")
    return Coded.of(names).take(period)


def phases_of(sequences: Sequences, count: int, unit: str) -> Coded:
    """Each event's phase. The k-th of a unit's L events is in phase ⌈k·count/L⌉.

    Events with a missing state are not counted, and those of one step of one-hot data count as one.
    """
    events = sequences.events
    if unit == "actor":
        of_event = learners_in_courses(events)
    elif unit == "sequence":
        of_event = sequences.sequence_of_event
    else:
        of_event = sequences.units(unit)[sequences.sequence_of_event]
    order = np.argsort(of_event, kind="stable")
    if events.time_us is not None:
        order = np.lexsort((events.time_us, of_event))
    counts = sequences.steps() if events.indicators else sequences.codes >= 0
    starts = np.flatnonzero(run_starts(of_event[order]))
    sizes = np.diff(starts, append=len(order))
    totals = np.add.reduceat(counts[order], starts, dtype=np.int64)
    place: Ints = np.cumsum(counts[order]) - np.repeat(offsets_of(totals)[:-1], sizes)
    phase = np.empty(len(order), dtype=np.int32)
    phase[order] = (np.maximum(place, 1) * count - 1) // np.repeat(np.maximum(totals, 1), sizes)
    return Coded.of([f"phase {number}" for number in range(1, count + 1)]).take(phase)
