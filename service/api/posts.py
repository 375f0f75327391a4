"""Read posts of events, and store several of them as one load.

Without ids, a retry and a second event that looks the same cannot be told apart: one would be doubled, or the
other lost. So every posted event has an id, its own or one made from the post's idempotency key.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from pathloom.analyses.arrays import offsets_of, tuple_codes
from pathloom.analyses.events import Events, Origin, concat_events
from pathloom.analyses.options.base import Options
from pathloom.cypher.database import Database, Row
from pathloom.cypher.datasets import find_dataset
from pathloom.cypher.posts import FORMAT
from pathloom.errors import InputError
from pathloom.loaders.draft import Request
from pathloom.loaders.formats.detect import READERS, detect_format
from pathloom.loaders.ingest.load import load_events
from pathloom.loaders.ingest.shape import Shape, last_reading
from pathloom.loaders.options import ReadOptions
from pathloom.loaders.table_options import borrowed
from pathloom.loaders.tables.records import Record, RecordTable
from pathloom.service.api.bodies import parsed
from pathloom.service.home import pseudonym_key
from pathloom.service.progress import progress

_COLUMNS = ("actor", "action", "time", "session", "order", "course", "event_id", "keep", "attr")
_SETTINGS = ("timezone", "date_order", "time_format", "time_unit", "pseudonymise", "keep_system", "verb_ids")
_ID = "(event id)"
if TYPE_CHECKING:
    _Reading = Options
else:
    _Reading = borrowed(*_COLUMNS, *_SETTINGS, "skip_unreadable")


class PostOptions(_Reading):
    format: Literal["auto", "long", "xapi", "caliper"] = Field(
        default="auto", description="long is one object for each event. Default: found from the content."
    )


@dataclass(frozen=True, slots=True, eq=False)
class Post:
    body: bytes
    options: PostOptions
    key: str | None


def store_posts(database: Database, name: str, posts: Sequence[Post]) -> list[Row | InputError]:
    """For each post its receipt, or why none of it was stored. A faulty post holds back no other."""
    reader, outcomes = _Reader(name, find_dataset(database, name)), dict[Post, Row | InputError]()
    read: dict[Post, Events] = {}
    for post in posts:
        try:
            read[post] = reader.read(post)
        except InputError as error:
            outcomes[post] = error
    try:
        outcomes.update(zip(read, _load(database, name, [*read.values()]) if read else (), strict=True))
    except InputError as error:
        for post in read:
            outcomes[post] = error if len(read) == 1 else store_posts(database, name, [post])[0]
    return [outcomes[post] for post in posts]


class _Reader:
    """Reads posts in turn, each in the light of the dataset and of the posts before it."""

    def __init__(self, name: str, dataset: Row | None) -> None:
        self._name, self._shape = name, Shape.stored(dataset)
        # That a file ran newest first says nothing about tied events in a post, nor the other way round.
        self._facts = _unordered(last_reading(dataset))

    def read(self, post: Post) -> Events:
        records = _records(parsed(post.body))
        given = post.options.model_dump(exclude_unset=True)
        if self._shape:
            given.setdefault("timezone", self._shape.timezone)
        options = ReadOptions(**given)
        format_ = detect_format(_table(records), options)
        format_ = format_ if format_ in ("xapi", "caliper") else "long"
        _identify(records, options.event_id, format_, post.key)
        vocabulary = self._facts.get("vocabulary", {})
        request = Request(options.but(event_id=_ID), pseudonym_key, False, vocabulary, self._facts)
        events = READERS[format_](_table(records), request)
        facts = _unordered(events.origin.facts)
        for role in ("actor", "time"):
            if role not in facts:
                raise InputError(f"Posted events need their {role}. Name its field with ?{role}=.")
        if len(events):
            shape = self._shape or Shape.of(events)
            events = shape.conform(events, self._name)
            self._shape = shape.widened(events)
        self._facts |= facts
        return replace(events, origin=replace(events.origin, facts=facts))


def _unordered(facts: Any) -> Row:
    return {name: value for name, value in facts.items() if name not in ("newest_first", "event_id")}


def _table(records: list[Record]) -> RecordTable:
    return RecordTable("the post", lambda: enumerate(records, 1), "item")


def _records(value: Any) -> list[Record]:
    """One event, a list of them, a page of xAPI statements or a Caliper envelope."""
    if isinstance(value, dict):
        value = value.get("data" if "sensor" in value else "statements", value)
    records = value if isinstance(value, list) else [value]
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise InputError(f"Item {number:,} of the post is not a JSON object. Send one for each event.")
    return records


def _identify(records: list[Record], field: str | None, format_: str, key: str | None) -> None:
    fields = [field] if field else ["event_id"] if format_ == "long" else ["id", "@id"]
    for number, record in enumerate(records, 1):
        own = next((record[name] for name in fields if str(record.get(name, "")).strip()), None)
        if own is None and not key:
            raise InputError(
                f"Item {number:,} of the post has no {fields[0]}, so a retry could not be told from a new "
                "event. Give every event an id, or send an Idempotency-Key header that is new for each post."
            )
        if own is None:
            own = hashlib.sha256(f"{number} {key}".encode()).hexdigest()[:32]
        # As text, since a large number would be rounded. xAPI's ids are the same in any letter case.
        record[_ID] = str(own).lower() if format_ == "xapi" else str(own)


def _load(database: Database, name: str, parts: list[Events]) -> list[Row]:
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
        rows=len(first) + sum(len(own.set_aside) for own in origins),
        # Row 0 tells these from the rows that the load itself sets aside.
        set_aside=pd.DataFrame(
            {"row": 0, "reason": [why for own in origins for why in own.set_aside["reason"]]}
        ),
        facts={
            **{fact: value for own in origins for fact, value in own.facts.items()},
            "vocabulary": {
                v: label for own in origins for v, label in own.facts.get("vocabulary", {}).items()
            },
        },
        voided=tuple(id_ for own in origins for id_ in own.voided),
        key_fingerprint=next(filter(None, (own.key_fingerprint for own in origins)), None),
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
    """`stored` counts the post's events that the graph now has, so a retry gets the same answer."""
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
