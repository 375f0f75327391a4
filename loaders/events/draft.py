"""What is known of a table's rows on their way to being events, in the steps that all formats share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pathloom.analyses.core.arrays import Bools, Floats, Ints, run_starts, stable_order
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.coded import Coded, encode
from pathloom.analyses.data.events import DEFAULT_GAP, DURATION, Events
from pathloom.analyses.data.sessions import cut_sessions
from pathloom.analyses.data.streams import stream_codes
from pathloom.analyses.data.subsets import MAX_GROUPS
from pathloom.errors import InputError, listing
from pathloom.loaders.common.actor_columns import one_each
from pathloom.loaders.common.limits import MAX_STATE_LENGTH, check_states
from pathloom.loaders.common.lookalikes import kept_exact
from pathloom.loaders.common.pseudonyms import KeySource
from pathloom.loaders.common.reader import Reader
from pathloom.loaders.common.roles import Roles
from pathloom.loaders.common.row_account import EMPTY
from pathloom.loaders.events.options import MISSING_LABELS, ReadOptions
from pathloom.loaders.events.remembered import as_before, follows_first_rules, to_remember
from pathloom.loaders.events.sittings import sitting_courses
from pathloom.loaders.events.typed_once import filled_down, looks_typed_once
from pathloom.loaders.tables.cells import among, to_coded
from pathloom.loaders.tables.options import option
from pathloom.loaders.tables.table import OtherColumns, Table
from pathloom.loaders.tables.values import without_nulls

ONE_STREAM = "all"
_TYPED_BY_HAND = ("long", "onehot", "gaze")
_FEWEST_TO_JUDGE = 10
"""The fewest events of a post that show whether the default gap suits a log."""


@dataclass(frozen=True, slots=True)
class Request:
    """Everything that a reader is given beside the table."""

    options: ReadOptions
    key: KeySource
    in_memory: bool = False
    """Whether the events are for an analysis in memory, which may use any column, and not for a load."""
    vocabulary: Mapping[str, str] = field(default_factory=dict)
    """The names that the dataset already has for xAPI verbs."""
    previous: Mapping[str, Any] = field(default_factory=dict)
    """The `Origin.facts` of the dataset's earlier loads. It is empty for a first load."""
    typed: bool = False
    """Whether people may have typed the rows, as in a file but not in a program's post."""
    may_be_empty: bool = False
    """Whether every row may be set aside, as in a quiet night's rows from a database."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "options", as_before(self.options, self.previous))

    @property
    def first_rules(self) -> bool:
        """Whether the dataset was begun under the first version of the rules of reading."""
        return follows_first_rules(self.previous)


class Draft(Reader):
    """Columns aligned with the table's rows. A format adjusts them, and sets rows aside."""

    options: ReadOptions

    def __init__(
        self,
        format: str,
        table: Table,
        roles: Roles,
        request: Request,
        *,
        needs: Sequence[str] = (),
        free_text: Sequence[str] = (),
        looks_at: Sequence[str] = (),
        shareable: Iterable[str] | None = None,
        names_people: bool = False,
        ragged: bool = False,
    ) -> None:
        """Fetch the roles' columns, and those that the format `needs`, `looks_at` or has as `free_text`.

        Of the other columns, an analysis in memory may use the `shareable` ones, which by default are all.
        """
        super().__init__(table, request.options)
        self.format = format
        self.roles = roles
        self.request = request
        self.knows_nulls = not request.first_rules
        if self.options.pseudonymise is None:
            self.pseudonymise = names_people
        # A platform that names its users spells each in one way, and may have both "Ann" and "ann".
        self.exact_labels |= names_people or not request.typed or kept_exact(request.previous)
        used = [*roles.columns(), *needs, *free_text, *looks_at]
        others = table.names if shareable is None else filter(None, map(table.first_of, shareable))
        taken = {*roles.actor, roles.action, *roles.keep, *roles.attr, *(needs if shareable is None else ())}
        self._other_columns = [name for name in others if name not in taken] if request.in_memory else []
        plain = [name for name in (roles.time, roles.order, roles.event_id, roles.end, *free_text) if name]
        self.fetch([*used, *table.hold(self._other_columns)], plain=plain, ragged=ragged)
        self.facts |= {**roles.to_facts(), "exact_labels": self.exact_labels}
        self.facts |= to_remember(self.options, request.previous)
        self.may_be_empty = request.may_be_empty
        """Whether it is no fault if every row is set aside."""
        self.voided: tuple[str, ...] = ()
        self.names_sessions = bool(roles.session)
        self.samples = False
        """Whether rows are samples of a state and not events, so that runs collapse and dropouts close."""
        self.keys = {name: self.keys_in(name) for name in (roles.course, *roles.session) if name}
        if roles.course:
            self.keys[roles.course] = self.labels(self.keys[roles.course], self.where(roles.course))
        # Without actors, the sessions are the units that there are.
        actor_columns = roles.actor or (() if self.options.one_stream else roles.session)
        parts = [self.ids(name) for name in actor_columns]
        if request.typed and format in _TYPED_BY_HAND:
            parts = [self._filled_down(name, ids) for name, ids in zip(actor_columns, parts, strict=True)]
            self.keys = {name: self._filled_down(name, key) for name, key in self.keys.items()}
        self.actor = Coded.tuples(parts) if parts else Coded.constant(ONE_STREAM, table.length)

    def _filled_down(self, name: str, values: Coded) -> Coded:
        """The column with its empty cells filled from above, if `fill_down` says so.

        Where the option is not set and the column looks as if it needed filling, the user has to decide.
        """
        fill = self.options.fill_down
        if fill is False or values.codes.min(initial=0) >= 0:
            return values
        empty = self.table.text(name).codes < 0
        if self.roles.action:
            used = self.table.text(self.roles.action).codes >= 0
        else:
            used = np.ones(len(values), dtype=bool)
        if fill:
            return filled_down(values, empty)
        used &= self.row_account.kept & (empty | (values.codes >= 0))
        if not self.request.first_rules and looks_typed_once(values.take(used)):
            raise InputError(
                f"Column {name!r} is empty in {counted(np.count_nonzero(empty & used), 'row')}, first in "
                f"{self.table.place(int((empty & used).argmax()))}, as if each value were typed only on its "
                f"first row. Set {option('fill_down', True)} to repeat it downwards, or "
                f"{option('fill_down', False)} if those rows have none."
            )
        return values

    def by_stream(self, rows: Ints, *clocks: Floats) -> tuple[Ints, Bools]:
        """An order of these rows that brings each actor's rows of one key together, and where each starts."""
        streams = stream_codes(*(key.take(rows) for key in (self.actor, *self.keys.values())))
        order = np.lexsort((*clocks, streams)) if clocks else stable_order(streams)
        return order, run_starts(streams[order])

    def share_courses(self, key: str) -> None:
        """Let an event that names no course take that of its sitting."""
        if not self.request.first_rules:
            self.facts["shared_key"] = key

    def set_aside_without_keys(self) -> None:
        """Set aside the rows that lack an actor or another key."""
        nobody = np.flatnonzero(self.actor.codes < 0)
        if len(nobody):
            cells = [to_coded(self.table.column(name).take(nobody)).codes for name in self.roles.columns()]
            self.row_account.set_aside(nobody[np.max(cells, axis=0) < 0], EMPTY)
            self.row_account.set_aside(nobody, "no actor")
        for name, key in self.keys.items():
            self.row_account.set_aside(key.codes < 0, f"no {name}")

    def states(self, values: Coded) -> Coded:
        """With the labels that mean no state made missing, and one spelling for each of the others."""
        marks = among(Coded.each(values.labels), self.options.missing)
        values = values.keep_labels(~marks)
        if self.options.missing == MISSING_LABELS:
            values = without_nulls(values)
        return self.labels(values, f"the states of {self.table.name}", letters=False)

    def refuse_long_states(self, states: Coded, rows: Ints | None = None) -> None:
        """A load must not take in what no network can store. `rows` holds the row of each of the states."""
        too_long = np.asarray(pc.utf8_length(states.labels)) > MAX_STATE_LENGTH
        if too_long.any() and not self.request.in_memory:
            marked = states.lookup(too_long, False)
            self.row_account.unreadable(
                marked if rows is None else rows[marked],
                "action too long",
                lambda _: f"its action is longer than the limit of {MAX_STATE_LENGTH:,} characters.",
            )

    def finish(
        self, rows: Ints, action: Coded, *, whole: bool = False, seconds: Floats | None = None, **columns: Any
    ) -> Events:
        """The events. `rows` holds the table row of each, and `columns` are further fields of `Events`.

        Where `rows` are the `whole` table in its order, no column is copied. `seconds` are the durations.
        """
        index = slice(None) if whole else rows
        options = self.options
        table = self.table
        default_gap = None if self.names_sessions else DEFAULT_GAP
        gap = default_gap if options.gap == "auto" else options.gap
        kept = {name: table.text(name).take(index) for name in self.roles.keep}
        if seconds is not None:
            kept[DURATION] = _as_text(seconds)
            longest = float(np.nanmax(np.abs(seconds), initial=0))
            self.facts["longest_event"] = max(longest, self.request.previous.get("longest_event", 0))
        # The few events of a post say little about the pace of the log that they begin.
        judged = self.request.typed or len(rows) >= _FEWEST_TO_JUDGE
        events = Events(
            actor=self.actor.take(index),
            action=action,
            keys={name: key.take(index) for name, key in self.keys.items()},
            columns=kept,
            gap=gap,
            gap_assumed=options.gap == "auto" and self.format == "long" and judged,
            timezone=options.timezone,
            rows=rows.astype(np.int32, copy=False),
            other_columns=self._others(columns.get("time_us")),
            **columns,
        )
        if shared := self.facts.get("shared_key"):
            events = replace(events, keys={**events.keys, shared: sitting_courses(events, shared)})
        if not events.indicators:
            events = self._thinned(events)
        events = replace(events, actor=events.actor.compact(), action=events.action.compact())
        self._check(events)
        attributes = {name: self._attribute(name, events) for name in self.roles.attr}
        actor = self.named(events.actor, self.request.key)
        origin = replace(self.origin(self.format), voided=self.voided)
        return replace(events, actor=actor, attributes=attributes, origin=origin)

    def _others(self, time_us: Ints | None) -> Mapping[str, Coded]:
        """The columns that stay within reach, unless the events have them already.

        The text of the times takes more memory than all the rest, so it stays only if it could make groups.
        """
        needless = set(self.keys)
        if time_us is not None and run_starts(np.sort(time_us[: 10 * MAX_GROUPS])).sum() > MAX_GROUPS:
            needless.add(str(self.roles.time))
        names = [name for name in self._other_columns if name not in needless]
        return OtherColumns(self.table, names) if names else {}

    def _thinned(self, events: Events) -> Events:
        """Without missing states and repeats, where that is asked for."""
        drop = self.options.drop_missing
        collapse = self.options.collapse_repeats
        if self.samples if drop is None else drop:
            events = self._only(events, np.flatnonzero(events.action.codes >= 0), "missing state")
        if len(events) and (self.samples if collapse is None else collapse):
            sessions = cut_sessions(replace(events, rows=np.arange(len(events))), events.gap)
            first = run_starts(sessions.events.action.codes)
            first[sessions.offsets[:-1]] = True
            assert sessions.events.rows is not None
            events = self._only(events, np.sort(sessions.events.rows[first]), "repeat of the state before")
        return events

    def _only(self, events: Events, kept: Ints, reason: str) -> Events:
        assert events.rows is not None
        lost = np.ones(self.table.length, dtype=bool)
        lost[events.rows[kept]] = False
        self.row_account.set_aside(lost, reason)
        return events.take(kept)

    def _check(self, events: Events) -> None:
        name = self.table.name
        if not len(events) and not self.voided and not self.may_be_empty:
            raise self.row_account.nothing_left("events")
        where = f"Column {self.roles.action!r} of {name}" if self.roles.action else name
        fix = f"Set {option('action' if self.roles.action else 'columns')} to what holds the states."
        states = events.action.labels
        check_states(where, len(states), len(events), fix)
        if len(events) and not len(states):
            raise InputError(f"{where} holds no states: every cell is empty or a missing mark. {fix}")
        if not events.indicators and (missing := np.count_nonzero(events.action.codes < 0)):
            marks = f" or {listing(self.options.missing)}" if self.options.missing else ""
            self.notes.append(
                f"The state is missing (empty{marks}) in {counted(missing, 'event')}. No transition crosses "
                "a missing state."
            )

    def _attribute(self, name: str, events: Events) -> Coded:
        assert events.rows is not None
        fix = f"To keep it with each event, use {option('keep', name)} instead of attr."
        values = self.labels(self.table.text(name), self.where(name), personal=True)
        return one_each(self.table, name, values, events.actor, events.rows, fix)


def _as_text(seconds: Floats) -> Coded:
    """To the millisecond, and missing where NaN."""
    codes, distinct = encode(pa.array(np.round(seconds, 3) + 0.0, from_pandas=True))
    return Coded(codes, distinct.cast(pa.large_string()))
