"""The one event table that every format is read into and every analysis starts from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Bools, Floats, Ints, gather
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.courses import CourseFacts, Joined
from pathloom.analyses.data.streams import measure_gap, stream_codes
from pathloom.course_key import NO_COURSE as NO_COURSE
from pathloom.course_key import CourseKey

DEFAULT_GAP = 900.0
DURATION = "(duration)"
"""The kept column that says how many seconds each event lasted. It is negative where the event's time is
that of its end."""


def _from_one(positions: Ints) -> Ints:
    return positions + 1


@dataclass(frozen=True, slots=True, eq=False)
class Origin:
    """Where events came from. Every row read is either behind an event or in `set_aside`."""

    name: str = "frame"
    """The file's name without its folder."""
    format: str = "long"
    rows: int = 0
    set_aside: pd.DataFrame = field(default_factory=lambda: pd.DataFrame({"row": [], "reason": []}))
    """The rows that gave no event: `row` as a person would find it in the file, `reason`, and any others."""
    facts: Mapping[str, Any] = field(default_factory=dict)
    """How the file was read (the column for each role, the date format, …), as plain values."""
    notes: tuple[str, ...] = ()
    voided: tuple[str, ...] = ()
    """Ids of events that this source withdraws, wherever and whenever they are loaded."""
    key_fingerprint: str | None = None
    """Set where the actors are pseudonyms: it identifies the key without revealing it."""
    row_numbers: Callable[[Ints], Ints] = _from_one
    """From positions in the source table, as in `Events.rows`, to rows as a person would find them."""
    exact_labels: bool = True
    """False where people may have typed the labels, so that one label may be spelled in several ways."""
    names: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The name behind each pseudonym. A load recognises forgotten people by it, and never stores it."""


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Events:
    """An event log in memory, as `read_events` returns it. `to_frame()` has a row for each event.

    Its columns have one entry for each event. Where times and order tie, the earlier entry comes first.
    """

    actor: Coded
    """Who acted. It is never missing."""
    action: Coded
    """The state of each event. A missing one keeps its position, and no transition crosses it."""
    time_us: Ints | None = None
    """Microseconds since 1970 UTC."""
    order: Floats | None = None
    """The numbers that order events with the same time, or with no time."""
    ids: Coded | None = None
    """The source's own event ids."""
    keys: Mapping[str, Coded] = field(default_factory=dict)
    """Columns that keep sessions apart, such as a course: the last is the most significant for sorting."""
    columns: Mapping[str, Coded] = field(default_factory=dict)
    """The columns that `keep` named."""
    attributes: Mapping[str, Coded] = field(default_factory=dict)
    """Facts about actors, aligned with `actor.labels` and not with the events."""
    gap: float | None = DEFAULT_GAP
    """Seconds of silence after which a new session starts, unless a network asks for another gap."""
    gap_assumed: bool = False
    """Whether the gap is only the default, in a plain table that may be no log of clicks at all."""
    timezone: str = "UTC"
    """The time zone in which times are shown, and in which days and weeks begin."""
    indicators: tuple[str, ...] = ()
    """One-hot data only: the states in column order. Events with the same `order` are one time step,
    and a step with no active state is one missing event."""
    rows: Ints | None = None
    """Each event's position in the source table, which indexes `other_columns`."""
    other_columns: Mapping[str, Coded] = field(default_factory=dict)
    """The source's other columns, encoded on demand. An analysis in memory may use them; no load does."""
    origin: Origin = field(default_factory=Origin)
    """How the source was read: its name and format, the notes, and the rows that were set aside."""
    course_facts: CourseFacts | None = None
    """The tables of courses and of enrolments that were joined to the log, if any."""

    def __len__(self) -> int:
        return len(self.actor)

    def __repr__(self) -> str:
        actors = len(self.actor.compact().labels)
        states = len(self.action.compact().labels)
        lines = [
            f"{counted(len(self), 'event')} of {counted(actors, 'actor')} in {counted(states, 'state')}, "
            f"from {self.origin.name}"
        ]
        if self.time_us is not None:
            lines.append(measure_gap(self.streams(), self.time_us, self.durations_us(), self.gap).summary())
        lines += [f"Note: {note}" for note in self.origin.notes]
        return "\n".join(lines)

    def streams(self) -> Ints:
        """For each event, a number that it shares with the events of the same actor and keys."""
        return stream_codes(*reversed([*self.keys.values()]), self.actor)

    @property
    def facts(self) -> CourseFacts:
        """Which key holds the course, and what is known of the courses and the enrolments."""
        return self.course_facts or CourseFacts(CourseKey.of(self.keys, self.origin.facts))

    def joined_facts(self) -> Joined:
        """The facts of each event's course, and of its actor's enrolment in that course."""
        return self.facts.join(self.actor, self.keys)

    @property
    def anonymous(self) -> bool:
        """Whether the source named no actors, so that the ids are only row numbers."""
        return bool(self.origin.facts.get("anonymous"))

    def take(self, index: Ints | Bools | slice, **known: Any) -> "Events":
        """The events at these positions, or where this mask is true. A slice copies nothing.

        `known` are fields of the result that the caller has already.
        """
        at: Any = index if isinstance(index, slice) or index.dtype != bool else np.flatnonzero(index)

        def taken(column: Any) -> Any:
            if isinstance(column, Mapping):
                return {name: taken(own) for name, own in column.items()}
            if isinstance(column, Coded):
                return Coded(taken(column.codes), column.labels)
            if column is None:
                return None
            return column[at] if isinstance(at, slice) else gather(column, at)

        by_event = ("actor", "action", "time_us", "order", "ids", "keys", "columns", "rows")
        return replace(
            self, **{name: taken(getattr(self, name)) for name in by_event if name not in known}, **known
        )

    def with_actors(self, actor: Coded) -> "Events":
        """The same events with their actors coded differently. The actors' attributes follow them."""
        previous = Coded.each(actor.labels).on(self.actor.labels)
        moved = {
            name: Coded(previous.lookup(values.codes, -1), values.labels)
            for name, values in self.attributes.items()
        }
        return replace(self, actor=actor, attributes=moved)

    def durations_us(self) -> Ints | None:
        """How long each event lasted (see `DURATION`), or 0 where that is not known."""
        if DURATION in self.columns:
            seconds = self.columns[DURATION]
        elif DURATION in self.other_columns and self.rows is not None:
            seconds = self.other_columns[DURATION].take(self.rows)
        else:
            return None
        by_label = np.asarray(seconds.labels.cast("float64"))
        return seconds.lookup(np.rint(by_label * 1e6).astype(np.int64), 0)

    def local_times(self) -> pd.DatetimeIndex:
        """The times on the clock of `timezone`."""
        assert self.time_us is not None
        return pd.DatetimeIndex(self.time_us.view("datetime64[us]"), tz="UTC").tz_convert(self.timezone)

    def to_frame(self) -> pd.DataFrame:
        """A row for each event: the actor, the action, the time, and any order, keys and further columns."""
        frame: dict[str, Any] = {"actor": self.actor.to_pandas(), "action": self.action.to_pandas()}
        if self.time_us is not None:
            frame["time"] = self.local_times()
        if self.order is not None:
            frame["order"] = self.order
        by_event = {name: values.take(self.actor.codes) for name, values in self.attributes.items()}
        for name, column in {**self.keys, **self.columns, **by_event}.items():
            frame[f"{name}_" if name in frame else name] = column.to_pandas()
        return pd.DataFrame(frame)


def concat_events(parts: Sequence[Events]) -> Events:
    """One table after another, with the settings of the first.

    All must agree on having times, order and keys. A column that only some have is missing in the rest,
    and of two values for an actor's attribute the later wins.
    """
    first = parts[0]
    if len(parts) == 1:
        return first

    def joined(columns: Sequence[Coded | None]) -> Coded:
        pairs = zip(columns, parts, strict=True)
        return Coded.concat([Coded.constant(None, len(p)) if c is None else c for c, p in pairs])

    actor = joined([part.actor for part in parts])
    attributes = {}
    for name in dict.fromkeys(name for part in parts for name in part.attributes):
        holders = [part.with_actors(actor).attributes[name] for part in parts if name in part.attributes]
        stacked = Coded.concat(holders)
        layers = stacked.codes.reshape(len(holders), -1)
        latest = len(holders) - 1 - (layers[::-1] >= 0).argmax(axis=0)
        attributes[name] = Coded(layers[latest, np.arange(layers.shape[1])], stacked.labels)
    times = [part.time_us for part in parts if part.time_us is not None]
    orders = [part.order for part in parts if part.order is not None]
    kept = dict.fromkeys(name for part in parts for name in part.columns)
    return replace(
        first,
        actor=actor,
        action=joined([part.action for part in parts]),
        time_us=np.concatenate(times) if times else None,
        order=np.concatenate(orders) if orders else None,
        ids=joined([part.ids for part in parts]) if any(part.ids is not None for part in parts) else None,
        keys={name: joined([part.keys[name] for part in parts]) for name in first.keys},
        columns={name: joined([part.columns.get(name) for part in parts]) for name in kept},
        attributes=attributes,
        rows=None,
        other_columns={},
    )
