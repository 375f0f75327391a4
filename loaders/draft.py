"""What is known of a table's rows on their way to being events, in the steps that all formats share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from pathloom.analyses.arrays import Ints, run_starts
from pathloom.analyses.coded import Coded
from pathloom.analyses.events import DEFAULT_GAP, Events, Origin
from pathloom.analyses.sessions import cut_sessions
from pathloom.errors import InputError, listing
from pathloom.loaders.ledger import EMPTY, Ledger
from pathloom.loaders.limits import check_states
from pathloom.loaders.options import ReadOptions, option
from pathloom.loaders.owners import doubt_ids, identifiers, one_each
from pathloom.loaders.pseudonyms import KeySource, fingerprint, pseudonym
from pathloom.loaders.roles import Roles
from pathloom.loaders.tables.cells import among, lookalikes, to_coded
from pathloom.loaders.tables.table import Spare, Table

ONE_STREAM = "all"


@dataclass(frozen=True, slots=True)
class Request:
    """Everything that a reader is given beside the table."""

    options: ReadOptions
    key: KeySource
    spare: bool = False
    vocabulary: Mapping[str, str] = field(default_factory=dict)
    previous: Mapping[str, Any] = field(default_factory=dict)


class Draft:
    """Columns aligned with the table's rows. A format adjusts them, and sets rows aside in the ledger."""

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
    ) -> None:
        """The format also reads `needs`, `free_text` and `looks_at`. Only `shareable` ones become spare."""
        self.format, self.table, self.roles, self.request = format, table, roles, request
        self.options = request.options
        used = [*roles.columns(), *needs, *free_text, *looks_at]
        others = table.names if shareable is None else filter(None, map(table.first_of, shareable))
        taken = {*roles.actor, roles.action, *roles.keep, *roles.attr, *(needs if shareable is None else ())}
        self._spare = [name for name in others if name not in taken] if request.spare else []
        plain = [name for name in (roles.time, roles.order, roles.event_id, *free_text) if name]
        table.fetch([*used, *table.hold(self._spare)], plain=plain)
        self.ledger = Ledger(table, self.options)
        self.notes = list(table.notes)
        self.facts: dict[str, Any] = {**roles.to_facts(), **table.facts}
        self.voided: tuple[str, ...] = ()
        self.names_people = False
        self.names_sessions = bool(roles.session)
        self.samples = False
        """Whether rows are samples of a state and not events, so that runs collapse and dropouts close."""
        self.keys = {name: identifiers(table, name) for name in (roles.course, *roles.session) if name}
        # Without actors, the sessions are the units that there are.
        owners = roles.actor or (() if self.options.one_stream else roles.session)
        parts = [identifiers(table, name) for name in owners]
        self.actor = Coded.tuples(parts) if parts else Coded.constant(ONE_STREAM, table.length)

    def set_aside_headers(self, name: str, values: Coded) -> None:
        """Set aside the header where it comes again, as it does in files that were joined end to end."""
        others = [column for column in self.roles.columns() if column != name and column in self.table.names]
        if others and pc.index(values.labels, name).as_py() >= 0:
            self.ledger.set_aside_headers(among(values, [name]), others)

    def set_aside_ownerless(self) -> None:
        """Set aside the rows that lack an actor or another key."""
        nobody = np.flatnonzero(self.actor.codes < 0)
        if len(nobody):
            cells = [to_coded(self.table.column(name).take(nobody)).codes for name in self.roles.columns()]
            self.ledger.set_aside(nobody[np.max(cells, axis=0) < 0], EMPTY)
            self.ledger.set_aside(nobody, "no actor")
        for name, key in self.keys.items():
            self.ledger.set_aside(key.codes < 0, f"no {name}")

    def states(self, values: Coded) -> Coded:
        """With the labels that mean no state made missing."""
        marks = among(Coded(np.arange(len(values.labels)), values.labels), self.options.missing)
        return values.keep_labels(~marks)

    def finish(self, rows: Ints, action: Coded, **columns: Any) -> Events:
        """The events. `rows` holds the table row of each, and `columns` are further fields of `Events`."""
        options, table = self.options, self.table
        gap = options.gap if options.gap != "auto" else None if self.names_sessions else DEFAULT_GAP
        events = Events(
            actor=self.actor.take(rows),
            action=action,
            keys={name: key.take(rows) for name, key in self.keys.items()},
            columns={name: table.text(name).take(rows) for name in self.roles.keep},
            gap=gap,
            timezone=options.timezone,
            rows=rows,
            spare=Spare(table, self._spare) if self._spare else {},
            **columns,
        )
        if not events.indicators:
            events = self._thinned(events)
        events = replace(events, actor=events.actor.compact(), action=events.action.compact())
        self._check(events)
        attributes = {name: self._attribute(name, events) for name in self.roles.attr}
        actor, key_fingerprint = events.actor, None
        if self.names_people if options.pseudonymise is None else options.pseudonymise:
            key = self.request.key()
            actor = Coded(actor.codes, Coded.of([pseudonym(key, name) for name in actor.names]).labels)
            key_fingerprint = fingerprint(key)
        origin = Origin(
            name=table.name,
            format=self.format,
            rows=table.length,
            set_aside=self.ledger.to_frame(),
            facts=self.facts,
            notes=(*self.notes, *self.ledger.notes()),
            voided=self.voided,
            key_fingerprint=key_fingerprint,
            row_numbers=table.row_numbers,
        )
        return replace(events, actor=actor, attributes=attributes, origin=origin)

    def _thinned(self, events: Events) -> Events:
        """Without missing states and repeats, where that is asked for."""
        drop, collapse = self.options.drop_missing, self.options.collapse_repeats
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
        self.ledger.set_aside(lost, reason)
        return events.take(kept)

    def _check(self, events: Events) -> None:
        name = self.table.name
        if not len(events) and not self.voided:
            raise self.ledger.nothing_left("events")
        where = f"Column {self.roles.action!r} of {name}" if self.roles.action else name
        fix = f"Set {option('action' if self.roles.action else 'columns')} to what holds the states."
        states = events.action.labels
        check_states(where, len(states), len(events), fix)
        if len(events) and not len(states):
            raise InputError(f"{where} holds no states: every cell is empty or a missing mark. {fix}")
        if not events.indicators and (missing := np.count_nonzero(events.action.codes < 0)):
            marks = f" or {listing(self.options.missing)}" if self.options.missing else ""
            self.notes.append(f"{missing:,} states are missing (empty{marks}). No transition crosses them.")
        if alike := [state for group in lookalikes(states) for state in group]:
            self.notes.append(f"Some states look alike, and stay apart: {listing(alike)}.")
        self.notes += doubt_ids(events.actor)

    def _attribute(self, name: str, events: Events) -> Coded:
        assert events.rows is not None
        fix = f"To keep it with each event, use {option('keep', name)} instead of attr."
        return one_each(self.table, name, events.actor, events.rows, fix)
