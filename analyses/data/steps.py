"""A log reduced to counts of its steps, which add up over sessions and need no sequences.

Every event is one step: from the event before it, or from the start of its session. Actions keep their raw
names, and no filter is applied, so one table of counts serves every state map, filter and split.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from pathloom.analyses.core.arrays import (
    Bools,
    Ints,
    narrow,
    offsets_of,
    positions_in_runs,
    run_numbers,
    run_starts,
    tuple_codes,
)
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.columns import event_column
from pathloom.analyses.data.days import local_days, mondays
from pathloom.analyses.data.events import Events, concat_events
from pathloom.analyses.data.sessions import cut_sessions

# The ends of a step are tokens. An action's token is its code plus FIRST_ACTION.
SESSION_START = 0
LEADING_GAP = 1
"""An event with a missing action, before the first action of its session."""
INNER_GAP = 2
"""Any other event with a missing action."""
FIRST_ACTION = 3

ROW_FIELDS = ("session_week", "last_us", "ties")
ENTRY_FIELDS = ("back", "source", "target", "count", "weekdays")
_ROWS_AT_ONCE = 100_000


@dataclass(frozen=True, slots=True)
class Grain:
    """What the counts keep apart, besides actors, keys and weeks."""

    gap: float | None
    columns: tuple[str, ...] = ()
    """Kept columns, and the periods day, month and year."""
    instants: tuple[int, ...] = ()
    """Times in microseconds, ascending. No row has events on both sides of one."""


@dataclass(frozen=True, eq=False)
class StepCounts:
    """A sparse table of counts. Row i has the entries from `offsets[i]` up to `offsets[i + 1]`.

    A row stands for the events of one actor that share their keys, their week, the week in which their
    session began, and the grain. An entry counts the steps of one kind that lead to those events.
    """

    rows: Events
    """The first event of each row, without its action. A filter or a split treats the whole row like it."""
    session_week: Ints
    """Of each row: the Monday of the week in which its sessions began."""
    last_us: Ints
    """Of each row: the time of its last event."""
    ties: Ints
    """Of each row: how many of its events have the same time and order as the one before."""
    offsets: Ints
    actions: pa.Array
    back: Ints
    """Of each entry: its row less the row of the event that the steps come from. It is mostly 0."""
    source: Ints
    target: Ints
    count: Ints
    weekdays: Ints
    """Of each entry: a bit for each day of the week on which it has a step, with Monday's lowest."""

    @cached_property
    def row_events(self) -> Ints:
        """How many events each row stands for."""
        # Some rows at a time, as NumPy first widens all that it is to add up.
        sums = np.empty(len(self.rows), dtype=np.int64)
        for start in range(0, len(sums), _ROWS_AT_ONCE):
            ends = self.offsets[start : start + _ROWS_AT_ONCE + 1]
            counts = self.count[ends[0] : ends[-1]]
            sums[start : start + _ROWS_AT_ONCE] = np.add.reduceat(counts, ends[:-1] - ends[0], dtype=np.int64)
        return sums

    @cached_property
    def week(self) -> Ints:
        """Of each row: the Monday of its events' week."""
        return mondays(local_days(self.rows))

    def days(self) -> Ints:
        """The days that have events, ascending."""
        bits = np.bitwise_or.reduceat(self.weekdays, self.offsets[:-1])
        return np.unique(np.concatenate([self.week[bits >> day & 1 > 0] + day for day in range(7)]))

    def straddling(self, instants: Sequence[int]) -> Bools:
        """The rows that have events on both sides of one of these times."""
        assert self.rows.time_us is not None
        first, last = np.searchsorted(instants, [self.rows.time_us, self.last_us], side="right")
        return np.asarray(first != last)

    def take(self, keep: Bools) -> "StepCounts":
        """Some of the rows. Those of one actor and `session_week` must be taken or left together."""
        lengths = np.diff(self.offsets)
        entries = np.repeat(keep, lengths)
        return replace(
            self,
            rows=self.rows.take(keep),
            offsets=offsets_of(lengths[keep]),
            **{name: getattr(self, name)[keep] for name in ROW_FIELDS},
            **{name: getattr(self, name)[entries] for name in ENTRY_FIELDS},
        )

    def entries_of(self, rows: Ints) -> tuple[Ints, Ints]:
        """The positions of these rows' entries, and for each the place of its row among `rows`."""
        lengths = self.offsets[rows + 1] - self.offsets[rows]
        return positions_in_runs(self.offsets[rows], lengths), run_numbers(offsets_of(lengths))

    def compact(self) -> "StepCounts":
        """The same counts, without the labels that they do not use."""
        used = np.zeros(FIRST_ACTION + len(self.actions), dtype=bool)
        used[self.target] = True
        rows = replace(
            self.rows,
            actor=self.rows.actor.compact(),
            keys={name: key.compact() for name, key in self.rows.keys.items()},
            columns={name: column.compact() for name, column in self.rows.columns.items()},
        )
        return replace(self, rows=rows).on(self.actions.filter(used[FIRST_ACTION:]))

    def on(self, actions: pa.Array) -> "StepCounts":
        """The same counts, with tokens for this list of actions, which has all that they use."""
        if actions.equals(self.actions):
            return self
        codes = Coded.each(self.actions).on(actions).codes
        moved = narrow(np.concatenate([np.arange(FIRST_ACTION), codes + FIRST_ACTION]))
        return replace(self, actions=actions, source=moved[self.source], target=moved[self.target])


def concat_counts(parts: Sequence[StepCounts]) -> StepCounts:
    """The counts of several sets of sessions as one table. No two share an actor and a `session_week`."""
    actions = Coded.concat([Coded.each(part.actions) for part in parts]).labels
    parts = [part.on(actions) for part in parts]
    return StepCounts(
        rows=concat_events([part.rows for part in parts]),
        offsets=offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
        actions=actions,
        **{
            name: np.concatenate([getattr(part, name) for part in parts])
            for name in (*ROW_FIELDS, *ENTRY_FIELDS)
        },
    )


def count_steps(events: Events, grain: Grain) -> StepCounts:
    """Reduce some whole sessions to counts."""
    sessions = cut_sessions(events, grain.gap)
    events = sessions.events
    starts = sessions.offsets[:-1]
    session = run_numbers(sessions.offsets)
    day = local_days(events)
    week = mondays(day)
    times = np.zeros(len(events), dtype=np.int64) if events.time_us is None else events.time_us
    session_week = week[starts][session]

    # Neighbours mostly share a row, so only the first event of each run of them is looked up.
    apart = [events.streams(), session_week, week, np.searchsorted(grain.instants, times, side="right")]
    apart += [event_column(events, name).codes for name in grain.columns]
    opens = run_starts(*apart)
    runs = np.flatnonzero(opens)
    row_of_run = tuple_codes(*(key[runs] for key in apart))
    first = runs[np.unique(row_of_run, return_index=True)[1]]
    row = row_of_run[np.cumsum(opens) - 1]
    back = np.diff(row, prepend=0)
    back[starts] = 0

    present = events.action.codes >= 0
    seen = np.cumsum(present)
    leading: Bools = seen == (seen - present)[starts][session]
    target = np.where(present, events.action.codes + FIRST_ACTION, np.where(leading, LEADING_GAP, INNER_GAP))
    source = np.roll(target, 1)
    source[starts] = SESSION_START

    # One sort of packed keys orders the steps by row and kind, with the weekday in the lowest three bits.
    n_tokens = FIRST_ACTION + len(events.action.labels)
    kind, kinds = pd.factorize((back * n_tokens + source) * n_tokens + target)
    keys = (row * len(kinds) + kind) << 3 | day - week
    keys.sort()
    entries = np.flatnonzero(run_starts(keys >> 3))
    entry_row, entry_kind = np.divmod(keys[entries] >> 3, len(kinds))
    entry_back, pair = np.divmod(kinds[entry_kind], n_tokens**2)

    last_us = times[first]
    np.maximum.at(last_us, row, times)
    clocks = [clock for clock in (events.time_us, events.order) if clock is not None]
    tied = ~run_starts(session, *clocks) if clocks else np.zeros(len(events), dtype=bool)
    rows = events.take(first)
    return StepCounts(
        rows=replace(
            rows,
            action=Coded.constant(None, len(rows)),
            order=None,
            columns={name: column for name, column in rows.columns.items() if name in grain.columns},
        ),
        session_week=session_week[first],
        last_us=last_us,
        ties=narrow(np.bincount(row[tied], minlength=len(rows))),
        offsets=offsets_of(np.bincount(entry_row)),
        actions=events.action.labels,
        back=entry_back.astype(np.min_scalar_type(-np.abs(entry_back).max() - 1)),
        source=narrow(pair // n_tokens),
        target=narrow(pair % n_tokens),
        count=narrow(np.diff(entries, append=len(keys))),
        weekdays=np.bitwise_or.reduceat(1 << (keys & 7), entries).astype(np.uint8),
    )
