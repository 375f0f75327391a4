"""Read posts of events, and store several of them as one load.

Without ids, a retry and a second event that looks the same cannot be told apart: one would be doubled, or the
other lost. So every posted event has an id, its own or one made from the post's idempotency key.
Caliper 1.0 has neither, but its events say enough to be known by their content.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Literal, Self

import numpy as np
import orjson
import pandas as pd
from pydantic import Field
from starlette.datastructures import QueryParams

from pathloom.analyses.core.arrays import offsets_of, tuple_codes
from pathloom.analyses.data.events import Events, Origin, concat_events
from pathloom.cypher.database import Database, Row
from pathloom.cypher.datasets import find_dataset
from pathloom.cypher.posts import FORMAT
from pathloom.errors import InputError
from pathloom.loaders.events.draft import Request
from pathloom.loaders.events.formats.detect import READERS, detect_format
from pathloom.loaders.events.ingest.load import load_events
from pathloom.loaders.events.ingest.shape import Shape, as_stored, last_reading
from pathloom.loaders.events.options import EventOptions
from pathloom.loaders.tables.cells import among
from pathloom.loaders.tables.json_records import unwrapped
from pathloom.loaders.tables.options import ClockOptions, RecordOptions
from pathloom.loaders.tables.records import Record, RecordTable
from pathloom.service.database.home import pseudonym_key
from pathloom.service.engine.progress import progress
from pathloom.service.http.bodies import parsed_lines

_ID = "(event id)"


class PostOptions(RecordOptions, ClockOptions, EventOptions):
    """How to read a post. These are the parameters in the address of `POST /api/events`."""

    format: Literal["auto", "long", "xapi", "caliper"] = Field(
        default="auto",
        description="The format of the posted events: long (one JSON object for each event), "
        "xapi or caliper. Default: detected from the content.",
    )

    time: str | None = Field(
        default=None,
        description="The field of times, or two joined as Date+Time. Every posted event needs one. Default: "
        "a field with a usual name, such as timestamp.",
    )

    @classmethod
    def from_query(cls, parameters: QueryParams, *others: str) -> Self:
        """The options among the parameters of an address: all but the `others`."""
        given: dict[str, Any] = {name: parameters.getlist(name) for name in parameters if name not in others}
        return cls(**{name: values if len(values) > 1 else values[0] for name, values in given.items()})


@dataclass(frozen=True, slots=True, eq=False)
class Post:
    """One request's body, with its options and its Idempotency-Key header."""

    body: bytes
    options: PostOptions
    key: str | None
    timed_here: frozenset[str] = frozenset()
    """The ids of events that were given the time of their arrival, so that a retry has another time."""


class PostReader:
    """Reads posts in order. Each must fit the columns of the dataset and of the posts before it."""

    def __init__(self, name: str, dataset: Row | None) -> None:
        self._name = name
        self._shape = Shape.stored(dataset)
        # That a file ran newest first says nothing about tied events in a post, nor the other way round.
        self._facts = _without_row_order(last_reading(dataset))

    def read(self, post: Post) -> Events:
        try:
            return self._read(post)
        except InputError as error:
            raise InputError(_worded_for_http(str(error))) from None

    def _read(self, post: Post) -> Events:
        records = _records(parsed_lines(post.body))
        options = as_stored(_with_plus_signs(post.options, records), self._shape, self._name)
        format_ = detect_format(_table(records), options)
        format_ = format_ if format_ in ("xapi", "caliper") else "long"
        _assign_ids(records, options.event_id, format_, post.key)
        vocabulary = self._facts.get("vocabulary", {})
        request = Request(options.but(event_id=_ID), pseudonym_key, False, vocabulary, self._facts)
        events = READERS[format_](_table(records), request)
        facts = _without_row_order(events.origin.facts)
        for role in ("actor", "time"):
            if role not in facts:
                raise InputError(f"Posted events need their {role}. Name its field with ?{role}=.")
        if len(events):
            shape = self._shape or Shape.of(events)
            events = shape.conform(events, self._name)
            self._shape = shape.widened(events)
            self._facts |= facts
        return replace(events, origin=replace(events.origin, facts=facts))


def _with_plus_signs(options: PostOptions, records: Sequence[Record]) -> PostOptions:
    """In an address, the + of Date+Time arrives as a space. It is put back where two fields' names meet."""
    joined = {}
    for role in ("time", "end"):
        if " " not in (name := getattr(options, role) or ""):
            continue
        fields = {field.casefold() for field in _table(records).names}
        for space in re.finditer(" ", name) if name.casefold() not in fields else ():
            first, second = name[: space.start()], name[space.end() :]
            if {first.casefold(), second.casefold()} <= fields:
                joined[role] = f"{first}+{second}"
    return options.model_copy(update=joined)


def _worded_for_http(message: str) -> str:
    """A reader's error without its advice on flags and files, and without the internal field of ids."""
    message = re.sub(r" If each row is a whole sequence,.*| \(--[^)]*\)", "", message)
    return message.replace(f", {_ID!r}", "").replace("=True", "=true")


def _without_row_order(facts: Any) -> Row:
    return {name: value for name, value in facts.items() if name not in ("newest_first", "event_id")}


def _table(records: Sequence[Record]) -> RecordTable:
    return RecordTable("the post", lambda: enumerate(records, 1), "item")


def _records(values: list[Any]) -> list[Record]:
    """Each value is one event, a list of them, a page of xAPI statements or a Caliper envelope."""
    records: list[Record] = []
    for item in chain.from_iterable(value if isinstance(value, list) else [value] for value in values):
        # A row may have fields that are named like those of an envelope.
        for record in unwrapped(item) if isinstance(item, dict) and "event_id" not in item else [item]:
            if not isinstance(record, dict):
                raise InputError(
                    f"Item {len(records) + 1:,} of the post is not a JSON object. Send one for each event."
                )
            records.append(record)
    return records


def _assign_ids(records: list[Record], field: str | None, format_: str, key: str | None) -> None:
    """Give each record an id: its own, or else one made from the idempotency key or its content."""
    if field:
        fields = [field]
    elif format_ == "long":
        fields = ["event_id"]
    else:
        fields = ["id", "@id"]
    alike = Counter[bytes]()
    for number, record in enumerate(records, 1):
        event_id = next((record[name] for name in fields if _is_id(record.get(name))), None)
        if event_id is None and not key and format_ == "caliper":
            content = orjson.dumps(record, option=orjson.OPT_SORT_KEYS)
            alike[content] += 1
            event_id = _digest(b"%d %b" % (alike[content], content))
        if event_id is None and not key:
            raise InputError(
                f"Item {number:,} of the post has no {fields[0]}, so a retry could not be told from a new "
                "event. Give every event an id, or send an Idempotency-Key header that is new for each post."
            )
        if event_id is None:
            event_id = _digest(f"{number} {key}".encode())
        # As text, since a large number would be rounded. xAPI's ids are the same in any letter case.
        record[_ID] = str(event_id).lower() if format_ == "xapi" else str(event_id)


def _is_id(value: object) -> bool:
    return value is not None and bool(str(value).strip())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def store_posts(database: Database, name: str, posts: Sequence[Post]) -> list[Row | InputError]:
    """Store posts as one load, and return for each its receipt or the error that kept all of it out.

    A faulty post does not hold back the others.
    """
    reader = PostReader(name, find_dataset(database, name))
    outcomes = dict[Post, Row | InputError]()
    read: dict[Post, Events] = {}
    for post in posts:
        try:
            read[post] = _without_retries(database, name, reader.read(post), post, read.values())
        except InputError as error:
            outcomes[post] = error
    try:
        outcomes.update(zip(read, _load(database, name, [*read.values()]) if read else (), strict=True))
    except InputError as error:
        for post in read:
            outcomes[post] = error if len(read) == 1 else store_posts(database, name, [post])[0]
    return [outcomes[post] for post in posts]


def _without_retries(
    database: Database, name: str, events: Events, post: Post, earlier: Iterable[Events]
) -> Events:
    """Without the events that are timed by their arrival, and whose ids are stored or in `earlier` posts."""
    if not post.timed_here or events.ids is None:
        return events
    wanted = {"dataset": name, "actors": events.actor.names, "ids": [*post.timed_here]}
    known = set(database.read("sessions/stored_ids", **wanted)[0]["ids"])
    known.update(id_ for part in earlier if part.ids is not None for id_ in part.ids.names)
    return events.take(~among(events.ids, [*known & post.timed_here]))


def _load(database: Database, name: str, parts: list[Events]) -> list[Row]:
    """Load the events of several posts together, and return a receipt for each post."""
    events = concat_events([part for part in parts if len(part)] or parts[:1])
    assert events.ids is not None
    assert events.time_us is not None
    # A retry may arrive while the first attempt still waits.
    texts = (events.ids, events.actor, events.action, *events.keys.values())
    same = tuple_codes(events.time_us, *(text.codes for text in texts))
    first = np.sort(np.unique(same, return_index=True)[1])
    origins = [part.origin for part in parts]
    origin = Origin(
        "posted events",
        FORMAT,
        rows=len(first) + sum(len(source.set_aside) for source in origins),
        # Row 0 tells these from the rows that the load itself sets aside.
        set_aside=pd.DataFrame(
            {"row": 0, "reason": [why for source in origins for why in source.set_aside["reason"]]}
        ),
        facts={
            **{fact: value for source in origins for fact, value in source.facts.items()},
            "vocabulary": {
                verb: label
                for source in origins
                for verb, label in source.facts.get("vocabulary", {}).items()
            },
        },
        voided=tuple(id_ for source in origins for id_ in source.voided),
        key_fingerprint=next(filter(None, (source.key_fingerprint for source in origins)), None),
        names={id_: name for source in origins for id_, name in source.names.items()},
    )
    files = [replace(events.take(first), rows=None, origin=origin)]
    report = load_events(database, name, files, key=pseudonym_key, conflicts="add", progress=progress)

    left_out = report.files[0].set_aside
    reasons = {same[first[int(row) - 1]]: why for row, why in left_out[["row", "reason"]].to_numpy() if row}
    bounds = offsets_of(np.array([len(part) for part in parts]))
    return [
        _receipt(part, [reasons.get(code) for code in same[start:stop]])
        | {"revision": report.totals["revision"]}
        for part, start, stop in zip(parts, bounds, bounds[1:], strict=False)
    ]


def _receipt(events: Events, reasons: list[str | None]) -> Row:
    """The answer to a post. `stored` counts its events that the graph now has, so a retry gets the same."""
    assert events.rows is not None
    items = [
        *events.origin.set_aside[["row", "reason"]].to_numpy(),
        *zip(events.rows + 1, reasons, strict=True),
    ]
    set_aside = sorted((int(item), why) for item, why in items if why)
    return {
        "stored": reasons.count(None),
        "set_aside": [{"item": item, "reason": why} for item, why in set_aside],
        "notes": events.origin.notes,
    }
