"""Apply a network's filters, state map and split to the rows and the actions of some counts of steps.

The same functions decide as for events, since the first event of a row stands for all of them.
"""

from dataclasses import dataclass, replace

import numpy as np

from pathloom.analyses.core.arrays import Bools, Ints
from pathloom.analyses.data.coded import MISSING, Coded
from pathloom.analyses.data.columns import event_column
from pathloom.analyses.data.conditions import parse_condition
from pathloom.analyses.data.events import Events
from pathloom.analyses.data.ranges import in_ranges, parse_grouping
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.data.sessions import GapCut, cut_sessions, tie_notes
from pathloom.analyses.data.steps import FIRST_ACTION, SESSION_START, StepCounts
from pathloom.analyses.data.subsets import passing, require_values
from pathloom.analyses.network.build import with_end_names
from pathloom.analyses.network.countable import SequencesNeeded
from pathloom.analyses.network.options import NetworkOptions
from pathloom.analyses.network.selection import nothing_passes, passing_events
from pathloom.analyses.network.splitting import split_groups
from pathloom.analyses.network.staff import leaves_staff_out
from pathloom.analyses.network.states import list_states, map_states
from pathloom.errors import InputError

_BATCH_ENTRIES = 1_000_000


@dataclass(frozen=True, slots=True, eq=False)
class CountSelection:
    """What a network's options make of the rows and the tokens of some counts."""

    kept_rows: Bools
    kept_tokens: Bools
    state_of_token: Ints
    """-1 for a token that is no state."""
    states: tuple[str, ...]
    groups: list[str | None]
    group_of_row: Ints
    """-1 for a row that is in no group."""
    cut: GapCut
    notes: list[str]
    unenrolled: list[int | None]
    """Of each group: how many actors count as learners without an enrolment, if staff are left out."""


def select_counts(counts: StepCounts, options: NetworkOptions, gap: float | None) -> CountSelection:
    """What `select_sequences` and `split_groups` would keep of the events behind these counts."""
    # As in events that are pulled, the kept columns give way to other columns of the same name.
    kept_columns = {**counts.rows.other_columns, **counts.rows.columns}
    rows = replace(counts.rows, rows=np.arange(len(counts.rows)), columns={}, other_columns=kept_columns)
    ordered = cut_sessions(rows, None)
    rows = ordered.events
    assert rows.rows is not None
    on_actions = [text for text in options.where if _is_action(rows, parse_condition(text).column)]
    kept_rows = np.empty(len(rows), dtype=bool)
    on_rows = options.but(where=[text for text in options.where if text not in on_actions])
    kept_rows[rows.rows] = passing_events(rows, on_rows)

    n_tokens = FIRST_ACTION + len(counts.actions)
    action = Coded(np.maximum(np.arange(n_tokens) - FIRST_ACTION, MISSING), counts.actions)
    kept_entries = np.repeat(kept_rows, np.diff(counts.offsets))
    token_events = np.zeros(n_tokens, dtype=np.int64)
    for start in range(0, len(kept_entries), _BATCH_ENTRIES):
        batch = slice(start, start + _BATCH_ENTRIES)
        weights = counts.count[batch] * kept_entries[batch]
        token_events += np.bincount(counts.target[batch], weights, n_tokens).astype(np.int64)
    kept_tokens = passing(on_actions, lambda _: action, n_tokens) & (token_events > 0)
    action = Coded(np.where(kept_tokens, action.codes, MISSING), action.labels)

    pairs = int(counts.row_events.sum()) - ordered.streams
    sessions = int(counts.count[counts.source == SESSION_START].sum())
    notes = tie_notes(int(counts.ties.sum()), pairs)
    if options.states:
        mapped, unmapped = map_states(action, options.states, options.unmapped, token_events)
        kept_tokens &= (mapped.codes >= 0) | (action.codes < 0)
        action = mapped
        notes += unmapped
    kept_rows &= np.logical_or.reduceat(kept_tokens[counts.target], counts.offsets[:-1])
    if not kept_rows.any():
        raise nothing_passes(rows, options)
    if options.end and kept_tokens[:FIRST_ACTION].any():
        raise SequencesNeeded  # the counts do not say whether an action follows a missing one
    action = list_states(action, options.state_list, ())

    groups: list[str | None] = [None]
    group_of_row = np.where(kept_rows, 0, MISSING)
    if options.splits:
        rows = rows.take(kept_rows[rows.rows])
        assert rows.rows is not None
        try:
            members, split_notes = split_groups(Sequences(rows, np.arange(len(rows) + 1), rows.rows), options)
        except InputError:
            kept_counts = counts.count * kept_tokens[counts.target]
            _require_values(rows, options, np.add.reduceat(kept_counts, counts.offsets[:-1], dtype=np.int64))
            raise
        notes += split_notes
        groups = [*members]
        group_of_row[:] = MISSING
        for number, member in enumerate(members.values()):
            group_of_row[member.numbers] = number
    unenrolled: list[int | None] = [None] * len(groups)
    if leaves_staff_out(rows, options):
        counting = counts.rows.joined_facts().unenrolled() & (group_of_row >= 0)
        pairs_of_group = np.unique([group_of_row[counting], counts.rows.actor.codes[counting]], axis=1)[0]
        unenrolled = np.bincount(pairs_of_group, minlength=len(groups)).tolist()
    return CountSelection(
        kept_rows,
        kept_tokens,
        np.where(action.codes >= 0, action.codes + options.start, MISSING).astype(np.int32),
        with_end_names(tuple(action.names), start=options.start, end=options.end),
        groups,
        group_of_row.astype(np.int32),
        GapCut(gap, sessions - ordered.streams, pairs),
        notes,
        unenrolled,
    )


def _is_action(rows: Events, column: str) -> bool:
    return column.casefold() == "action" and event_column(rows, column) is rows.action


def _require_values(rows: Events, options: NetworkOptions, row_events: Ints) -> None:
    """Refuse a column that leaves some rows without a group, with the number of events behind those rows."""
    for text in options.by[bool(options.cuts) :]:
        if not in_ranges(text):
            name = parse_grouping(text)[0]
            require_values(event_column(rows, name), name, "event", row_events[rows.rows])
