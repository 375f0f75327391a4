"""Workers read a dataset's sessions, each for its own range of actors, and return their events or counts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

import numpy as np

from pathloom.analyses.core.arrays import Ints
from pathloom.analyses.core.parallel import spread
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.columns import microseconds
from pathloom.analyses.data.courses import CourseFacts
from pathloom.analyses.data.events import DURATION, Events, Origin, concat_events
from pathloom.analyses.data.steps import Grain, StepCounts, count_steps
from pathloom.cypher.database import Database, Row
from pathloom.cypher.datasets import read_actors, unprefixed
from pathloom.cypher.revisions import OvertakenError, read_unchanged
from pathloom.cypher.sessions import pull_column, pull_sessions
from pathloom.errors import InputError
from pathloom.loaders.courses.stored import stored_facts
from pathloom.loaders.events.ingest.packing import (
    SESSION_WEIGHT,
    batches,
    stored_properties,
    text_column,
    unpack,
)
from pathloom.loaders.events.ingest.shape import Shape
from pathloom.service.engine.workers import Address

_BATCH_WEIGHT = 300_000
"""About how many events one worker pulls at a time."""


@dataclass(frozen=True, slots=True)
class _Source:
    """Which sessions the workers read of each actor that they are given."""

    address: Address
    dataset: str
    shape: Shape
    spans: list[tuple[int, int]] | None = None
    course: tuple[str, list[str]] | None = None


def _pull_actors(source: _Source, ids: list[str], kept: Sequence[str] = ()) -> Events:
    properties = [*stored_properties(source.shape, whole=False), *(f"event_{name}" for name in kept)]
    row = pull_sessions(
        source.address.connect(), source.dataset, ids, properties, spans=source.spans, course=source.course
    )
    return unpack(row, ids, properties, source.shape).events


def _count_actors(wanted: tuple[_Source, Grain], ids: list[str]) -> StepCounts | None:
    source, grain = wanted
    kept = [name for name in source.shape.event_columns if name in (*grain.columns, DURATION)]
    events = _pull_actors(source, ids, kept)
    return count_steps(events, grain) if len(events) else None


def _pull_kept(wanted: tuple[_Source, str], ids: list[str]) -> Coded:
    source, name = wanted
    database = source.address.connect()
    return text_column(pull_column(database, source.dataset, ids, f"event_{name}", source.course))


class _KeptColumns(Mapping[str, Coded]):
    """The columns that a load kept with each event. Each is pulled when an analysis first asks for it."""

    def __init__(self, source: _Source, actor_batches: list[list[str]], dataset: Row) -> None:
        self._source = source
        self._actor_batches = actor_batches
        self._dataset = dataset
        self._pulled: dict[str, Coded] = {}

    def __getitem__(self, name: str) -> Coded:
        if name not in self._pulled:
            try:
                self._pulled[name] = read_unchanged(
                    self._source.address.connect(), self._dataset, lambda: self._pull(name)
                )
            except OvertakenError as error:
                error.column = name
                raise
        return self._pulled[name]

    def _pull(self, name: str) -> Coded:
        return Coded.concat(
            list(spread(_pull_kept, (self._source, name), self._actor_batches, "Pulling a column"))
        )

    def __contains__(self, name: object) -> bool:
        return name in self._source.shape.event_columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._source.shape.event_columns)

    def __len__(self) -> int:
        return len(self._source.shape.event_columns)


@dataclass(frozen=True, eq=False)
class StoredLog:
    """A dataset's log without its events: its settings, its actors, and the facts that go with them.

    Whatever reads through it must make sure that the dataset is still at this revision afterwards.
    """

    database: Database
    dataset: Row
    shape: Shape
    ids: list[str]
    """The actors who have events. `events`, `sessions` and `attributes` are aligned with them."""
    events: Ints
    sessions: Ints
    attributes: Mapping[str, Coded]
    changed_in: Mapping[str, int]
    """By id, the last revision that changed each actor, also one who has no events any more."""
    facts: CourseFacts

    @staticmethod
    def read(database: Database, dataset: Row) -> "StoredLog":
        shape = Shape.stored(dataset)
        everyone = read_actors(database, dataset["name"])
        actors = [actor for actor in everyone if actor.get("sessions")]
        if shape is None or not actors:
            raise InputError(f"{dataset['name']!r} holds no events. Add a log with `pathloom load`.")
        attributes = sorted(unprefixed("attr_", dict.fromkeys(name for actor in actors for name in actor)))
        return StoredLog(
            database,
            dataset,
            shape,
            ids=[actor["id"] for actor in actors],
            events=np.array([actor["events"] for actor in actors]),
            sessions=np.array([actor["sessions"] for actor in actors]),
            attributes={
                name: Coded.of([actor.get(f"attr_{name}") for actor in actors]) for name in attributes
            },
            changed_in={actor["id"]: actor.get("changed_in", 0) for actor in everyone},
            facts=stored_facts(database, dataset),
        )

    @cached_property
    def _actor(self) -> Coded:
        return Coded.of(self.ids)

    def described(self, events: Events) -> Events:
        """Some of the log's events with the facts about their actors and courses."""
        return replace(
            events,
            actor=events.actor.on(self._actor.labels),
            attributes=self.attributes,
            other_columns=settings_of(self.dataset).other_columns,
            origin=Origin(self.dataset["name"], "graph", len(events)),
            course_facts=self.facts,
        )

    def pull_events(self, like: Events | None = None) -> Events:
        """All events, or only those of the actors and in the courses that some others have."""
        source = self._source()
        wanted = self.events
        if like is not None:
            wanted = wanted * (self._actor.on(like.actor.compact().labels).codes >= 0)
            if column := self.facts.key.column:
                source = replace(source, course=(f"key_{column}", like.keys[column].compact().names))
        actor_batches = self._batches(wanted)
        events = concat_events(list(spread(_pull_actors, source, actor_batches, "Pulling sessions")))
        return replace(
            self.described(events),
            rows=np.arange(len(events), dtype=np.int32),
            other_columns=_KeptColumns(source, actor_batches, self.dataset),
        )

    def count(self, grain: Grain, wanted: Ints, weeks: Sequence[int] | None) -> list[StepCounts]:
        """The counts of the sessions that began in these weeks, or of all. No events leave the workers.

        `wanted` says how many events that is for each actor. One with none is not read.
        """
        source = self._source()
        if weeks is not None:
            source = replace(
                source, spans=[(self._midnight(week), self._midnight(week + 7)) for week in weeks]
            )
        actor_batches = self._batches(wanted)
        if not actor_batches:
            return []
        parts = spread(_count_actors, (source, grain), actor_batches, "Counting sessions")
        return [part for part in parts if part is not None]

    def _source(self) -> _Source:
        return _Source(Address.of(self.database), self.dataset["name"], self.shape)

    def _batches(self, wanted: Ints) -> list[list[str]]:
        """The ids of the actors of whom some events are wanted, for one task at a time."""
        places = np.flatnonzero(wanted > 0)
        weights = wanted + SESSION_WEIGHT * self.sessions * wanted // self.events
        return [
            self._actor.take(places[batch]).to_list() for batch in batches(weights[places], _BATCH_WEIGHT)
        ]

    def _midnight(self, day: int) -> int:
        """When a day begins, in seconds."""
        return microseconds(datetime(1970, 1, 1) + timedelta(days=day), self.shape.timezone) // 10**6


def settings_of(dataset: Row) -> Events:
    """A log without events that has the dataset's settings, and the names of its kept columns."""
    shape = Shape.stored(dataset)
    assert shape is not None
    nothing = Coded.of([])
    return Events(
        nothing,
        nothing,
        time_us=np.empty(0, dtype=np.int64) if shape.timed else None,
        gap=shape.gap,
        timezone=shape.timezone,
        indicators=shape.indicators,
        other_columns=dict.fromkeys(shape.event_columns, nothing),
    )


def pull_events(database: Database, dataset: Row) -> Events:
    """The events of the revision that `dataset` describes, or an `OvertakenError`."""
    return read_unchanged(database, dataset, lambda: StoredLog.read(database, dataset).pull_events())
