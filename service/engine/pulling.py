"""Workers pull a dataset's sessions, each for its own range of actors."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from pathloom.analyses.core.parallel import spread
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.events import Events, Origin, concat_events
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
    address: Address
    dataset: str
    shape: Shape


def _pull_actors(source: _Source, ids: list[str]) -> Events:
    properties = stored_properties(source.shape, whole=False)
    row = pull_sessions(source.address.connect(), source.dataset, ids, properties)
    return unpack(row, ids, properties, source.shape).events


def _pull_kept(wanted: tuple[_Source, str], ids: list[str]) -> Coded:
    source, name = wanted
    return text_column(pull_column(source.address.connect(), source.dataset, ids, f"event_{name}"))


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


def pull_events(database: Database, dataset: Row) -> Events:
    """The events of the revision that `dataset` describes, or an `OvertakenError`."""
    return read_unchanged(database, dataset, lambda: _pull_events(database, dataset))


def _pull_events(database: Database, dataset: Row) -> Events:
    shape = Shape.stored(dataset)
    actors = [actor for actor in read_actors(database, dataset["name"]) if actor.get("sessions")]
    if shape is None or not actors:
        raise InputError(f"{dataset['name']!r} holds no events. Add a log with `pathloom load`.")
    source = _Source(Address.of(database), dataset["name"], shape)
    ids = [actor["id"] for actor in actors]
    weights = np.array([actor["events"] + SESSION_WEIGHT * actor["sessions"] for actor in actors])
    actor_batches = [ids[batch] for batch in batches(weights, _BATCH_WEIGHT)]
    events = concat_events(list(spread(_pull_actors, source, actor_batches, "Pulling sessions")))
    attributes = sorted(unprefixed("attr_", dict.fromkeys(name for actor in actors for name in actor)))
    return replace(
        events,
        actor=events.actor.on(ids),
        attributes={name: Coded.of([actor.get(f"attr_{name}") for actor in actors]) for name in attributes},
        rows=np.arange(len(events), dtype=np.int32),
        other_columns=_KeptColumns(source, actor_batches, dataset),
        origin=Origin(dataset["name"], "graph", len(events)),
        course_facts=stored_facts(database, dataset),
    )
