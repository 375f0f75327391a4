"""What a load would do with a source, and what it is unsure of."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import opens_pair
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.events import Events
from pathloom.analyses.data.sessions import cut_sessions
from pathloom.analyses.data.streams import GapCut
from pathloom.errors import InputError, listing
from pathloom.loaders.common.pseudonyms import KeySource
from pathloom.loaders.common.roles import Roles, suggest_roles
from pathloom.loaders.common.row_account import UnreadableRows
from pathloom.loaders.events.draft import Request
from pathloom.loaders.events.formats.detect import READERS, detect_format
from pathloom.loaders.events.options import ReadOptions
from pathloom.loaders.tables.sources import Source, open_table
from pathloom.loaders.times.reading import AmbiguousTimes

_PLAIN = ("long", "wide", "onehot", "gaze")
_TRIES = 4


@dataclass(frozen=True, slots=True)
class Inspection:
    """What a load would make of a source, as `inspect` returns it.

    The figures are None where the source cannot be read without more options.
    """

    name: str
    """The file's name without its folder."""
    format: str
    """The layout that was found or asked for, such as long or moodle."""
    columns: Mapping[str, tuple[str, ...]]
    """Each column with a few of its values. Those of a known log are not shown, as they may name people."""
    problems: tuple[str, ...] = ()
    """What would stop a load."""
    assumed: Mapping[str, Any] = field(default_factory=dict)
    """The options that were assumed to get past the problems. The figures rest on them."""
    suggestions: Mapping[str, list[str]] = field(default_factory=dict)
    """For each role that is open, the columns that may have it."""
    roles: Mapping[str, Any] = field(default_factory=dict)
    """The column, or columns, that would be the actor, the action, the time and so on."""
    times: str | None = None
    """How the times are written, such as ISO 8601."""
    newest_first: bool | None = None
    """Whether the rows run from the newest event to the oldest."""
    start: str | None = None
    """The time of the first event."""
    end: str | None = None
    """The time of the last event."""
    rows: int | None = None
    """The number of rows, whether they give events or are set aside."""
    events: int | None = None
    """How many events a load would give."""
    actors: int | None = None
    """How many actors they belong to."""
    pseudonymised: bool | None = None
    """Whether the actors would be stored as pseudonyms."""
    states: Mapping[str, int] = field(default_factory=dict)
    """The number of events in each state, the commonest first."""
    ties: int | None = None
    """The pairs of neighbouring events with the same time, which only the order of the rows tells apart."""
    gap: float | None = None
    """The seconds of silence that would end a session."""
    sessions: int | None = None
    """How many sessions they make."""
    sessions_without_gap: int | None = None
    """The number of sessions if no silence ended one."""
    transitions: int | None = None
    """How many transitions those hold."""
    set_aside: Mapping[str, int] = field(default_factory=dict)
    """The number of rows that give no event, by reason."""
    notes: tuple[str, ...] = ()
    """Doubts about the data."""

    def to_dict(self) -> dict[str, Any]:
        lists = {"problems": list(self.problems), "notes": list(self.notes)}
        return asdict(self) | lists | {"columns": {name: list(seen) for name, seen in self.columns.items()}}

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self._lines(), columns=["item", "value"])

    def summary(self) -> str:
        return "\n".join(f"{item:<13}{value}" for item, value in self._lines())

    def __repr__(self) -> str:
        return self.summary()

    def _gap_cut(self) -> GapCut:
        streams = self.sessions_without_gap or 0
        return GapCut(self.gap, (self.sessions or 0) - streams, (self.events or 0) - streams)

    def _lines(self) -> list[tuple[str, str]]:
        lines = [("source", self.name), ("format", self.format)]
        if self.events is None and any(self.columns.values()):
            lines += [
                ("column", f"{name}: {listing(seen)}") for name, seen in list(self.columns.items())[:40]
            ]
        else:
            lines.append(("columns", listing(self.columns, 20)))
        lines += [(role, listing([n] if isinstance(n, str) else n)) for role, n in self.roles.items()]
        if self.times:
            lines.append(("times", self.times + (", newest first" if self.newest_first else "")))
        if self.start:
            lines.append(("span", f"{self.start} to {self.end}"))
        if self.events is not None:
            commonest = ", ".join(f"{state} ({count:,})" for state, count in list(self.states.items())[:8])
            cut = f" with a gap of {self.gap:g} s; {self.sessions_without_gap:,} without" if self.gap else ""
            lines += [
                ("events", f"{self.events:,} from {counted(self.rows or 0, 'row')}"),
                ("actors", f"{self.actors:,}" + (", stored as pseudonyms" if self.pseudonymised else "")),
                ("states", f"{len(self.states):,}: {commonest}" + (", …" if len(self.states) > 8 else "")),
                ("sessions", f"{self.sessions:,}{cut}"),
                *([("gap", self._gap_cut().summary())] if self.start else []),
                ("transitions", f"{self.transitions:,}"),
                ("ties", f"{self.ties:,}"),
            ]
        lines += [("set aside", f"{count:,}: {reason}") for reason, count in self.set_aside.items()]
        lines += [("note", note) for note in self.notes]
        lines += [("problem", problem) for problem in self.problems]
        lines += [("assumed", f"{name}={value!r}") for name, value in self.assumed.items()]
        return lines + [("suggestion", f"{role}: {listing(n, 4)}") for role, n in self.suggestions.items()]


def inspect_source(source: Source, options: ReadOptions, *, key: KeySource) -> Inspection:
    """Read the source as a load would, but report what stops it. Only a source that will not open raises."""
    table = open_table(source, options)
    format = detect_format(table, options)
    seen = {
        name: tuple(dict.fromkeys(table.sample(name)))[:3] if format in _PLAIN else () for name in table.names
    }
    problems: list[str] = []
    assumed: dict[str, Any] = {}
    events = None
    for _ in range(_TRIES):
        try:
            events = READERS[format](table, Request(options.model_copy(update=assumed), key, typed=True))
            break
        except InputError as error:
            problems.append(str(error))
            if isinstance(error, AmbiguousTimes):
                assumed |= error.guess
            elif isinstance(error, UnreadableRows):
                assumed["skip_unreadable"] = True
            else:
                break
    found = Inspection(table.name, format, seen, tuple(problems), assumed)
    if events is not None:
        found = _measured(found, events)
    if format == "long":
        open_roles = {
            r: n for r, n in suggest_roles(table).items() if not (getattr(options, r) or r in found.roles)
        }
        found = replace(found, suggestions=open_roles)
    return found


def inspect_events(events: Events) -> Inspection:
    """The figures and doubts of a log that has been read."""
    return _measured(Inspection(events.origin.name, events.origin.format, {}), events)


def _measured(found: Inspection, events: Events) -> Inspection:
    origin = events.origin
    sessions = cut_sessions(events, events.gap)
    joined = opens_pair(sessions.events.action.codes >= 0, sessions.offsets)
    counts = np.bincount(events.action.codes[events.action.codes >= 0], minlength=len(events.action.labels))
    notes = [*origin.notes, *sessions.notes()]
    if len(events) and not joined.any():
        notes.append("There are no transitions: no session has two states in a row.")
    try:
        sessions.require_fitting_gap()
    except InputError as error:
        found = replace(found, problems=(*found.problems, str(error)))
    if events.time_us is not None and len(events):
        times = events.local_times()
        found = replace(found, start=times.min().isoformat(" "), end=times.max().isoformat(" "))
    return replace(
        found,
        roles={role: origin.facts[role] for role in Roles.__slots__ if role in origin.facts},
        times=origin.facts.get("times"),
        newest_first=origin.facts.get("newest_first"),
        rows=origin.rows,
        events=len(events),
        actors=len(events.actor.labels),
        pseudonymised=origin.key_fingerprint is not None,
        states=dict(Counter(dict(zip(events.action.names, counts.tolist(), strict=True))).most_common()),
        ties=sessions.ties,
        gap=None if events.time_us is None else events.gap,
        sessions=len(sessions),
        sessions_without_gap=sessions.streams,
        transitions=int(joined.sum()),
        set_aside=dict(Counter(origin.set_aside["reason"]).most_common()),
        notes=tuple(notes),
    )
