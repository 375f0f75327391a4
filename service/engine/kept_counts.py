"""Keep a dataset's counts of steps in the graph, and count again only the sessions that have changed.

A load records the weeks and the actors whose sessions it changed. The kept rows of those actors in those
weeks are replaced by new ones, which the workers count.
"""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pyarrow as pa

from pathloom.analyses.core.arrays import tuple_codes
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.events import Events
from pathloom.analyses.data.steps import (
    ENTRY_FIELDS,
    ROW_FIELDS,
    Grain,
    StepCounts,
    concat_counts,
    count_steps,
)
from pathloom.analyses.network.countable import grain_for
from pathloom.analyses.network.options import NetworkOptions
from pathloom.cypher.counts import list_counts, read_counts, store_counts, weeks_changed_since
from pathloom.cypher.database import Database, Row
from pathloom.cypher.datasets import require_dataset
from pathloom.cypher.writer import Writer
from pathloom.errors import DatabaseError
from pathloom.loaders.events.ingest.changes import Changes
from pathloom.service.engine.pulling import StoredLog, settings_of
from pathloom.service.privacy.footprints import packed, unpacked

_LAYOUT = 1
"""Raise it when the stored form or the meaning of the counts changes. Other tables are then not read."""


@dataclass(frozen=True, slots=True, eq=False)
class KeptCounts:
    """The counts of one revision of a dataset."""

    log: StoredLog
    grain: Grain
    counts: StepCounts
    unstored_weeks: set[int]
    """The weeks in which they differ from the graph's. `store` empties it."""

    def cut_at(self, instants: tuple[int, ...]) -> StepCounts:
        """The counts with no row that straddles one of these times. Only such rows are counted again."""
        counts = self.counts
        if not instants or not (straddling := counts.straddling(instants)).any():
            return counts
        actors = counts.rows.actor.take(straddling).compact().names
        weeks = np.unique(counts.session_week[straddling]).tolist()
        return _recounted(self.log, replace(self.grain, instants=instants), counts, actors, weeks)[0]

    def store(self, writer: Writer, other_weeks: Collection[int] = ()) -> None:
        """Store the weeks that differ. The graph's `other_weeks`, which these counts leave out, stay."""
        if not self.unstored_weeks:
            return
        session_week = self.counts.session_week
        weeks = np.unique(session_week).tolist()
        parts = (
            (week, self.counts.take(session_week == week).compact())
            for week in weeks
            if week in self.unstored_weeks
        )
        changed = ((week, _to_bytes(part), part.actions.to_pylist()) for week, part in parts)
        revision = self.log.dataset["revision"]
        store_counts(writer, _name_of(self.grain), revision, changed, [*weeks, *other_weeks])
        self.unstored_weeks.clear()


@dataclass(frozen=True, slots=True)
class CountsOf:
    """A pull, for `Revision.read`, that brings the kept counts of one grain up to date."""

    grain: Grain

    def __call__(self, database: Database, dataset: Row) -> KeptCounts:
        log = StoredLog.read(database, dataset)
        revision, counts = _read(log, self.grain)
        if counts is not None:
            actors = [id_ for id_, changed_in in log.changed_in.items() if changed_in > revision]
            weeks = weeks_changed_since(dataset, revision)
            counts, changed = _recounted(log, self.grain, counts, actors, weeks)
            # A week may be lacking, if the job that stored them was killed.
            if counts.row_events.sum() == log.events.sum():
                return KeptCounts(log, self.grain, counts, changed)
        counts = concat_counts(log.count(self.grain, log.events, None))
        return KeptCounts(log, self.grain, counts, set(np.unique(counts.session_week).tolist()))


def count_loaded(writer: Writer, before: Row, changes: Changes) -> None:
    """Bring the plain table of counts up to the load that this writer has just stored, from its sessions.

    `before` is the dataset as the load found it. A table that was behind already is left to the next job.
    """
    dataset = require_dataset(writer.database, writer.dataset)
    log = StoredLog.read(writer.database, dataset)
    if log.shape.indicators:
        return
    grain = grain_for(NetworkOptions(), settings_of(dataset))
    revision, stored_weeks = list_counts(writer.database, writer.dataset, _name_of(grain))
    if before.get("events") and (revision is None or weeks_changed_since(before, revision)):
        return
    counts = concat_counts(
        [count_steps(replace(part, ids=None, attributes={}), grain) for part in changes.written()]
    )
    if overlap := sorted({*stored_weeks} & {*changes.weeks}):
        # Rows cannot be merged, so actors with both kept and new rows of a week are read from the graph.
        n_new = len(counts.rows)
        counts = concat_counts([counts, *_read_weeks(log, grain, overlap)])
        pair = tuple_codes(counts.rows.actor.codes, counts.session_week)
        in_both = counts.rows.actor.take(np.flatnonzero(np.isin(pair[:n_new], pair[n_new:])))
        actors = {*in_both.compact().names, *changes.actors_with_dropped}
        counts = _recounted(log, grain, counts, actors, changes.weeks)[0]
    KeptCounts(log, grain, counts, set(changes.weeks)).store(writer, {*stored_weeks} - {*changes.weeks})


def _recounted(
    log: StoredLog, grain: Grain, counts: StepCounts, actors: Collection[str], weeks: Sequence[int]
) -> tuple[StepCounts, set[int]]:
    """The counts with these actors' sessions of these weeks counted again, and the weeks that changed."""
    # With another gap, a stored session is no whole sequence, so all of an actor's are counted again.
    by_week = log.shape.timed and grain.gap == log.shape.gap
    if not actors or (by_week and not weeks):
        return counts, set()
    outdated = counts.rows.actor.on(list(actors)).codes >= 0
    if by_week:
        outdated &= np.isin(counts.session_week, weeks)
    touched = set(np.unique(counts.session_week[outdated]).tolist())
    counts = counts.take(~outdated)
    known = np.bincount(counts.rows.actor.on(log.ids).codes + 1, counts.row_events, len(log.ids) + 1)[1:]
    wanted = np.where(Coded.of(log.ids).on(list(actors)).codes >= 0, log.events - known.astype(np.int64), 0)
    fresh = log.count(grain, wanted, weeks if by_week else None)
    touched.update(week for part in fresh for week in np.unique(part.session_week).tolist())
    return concat_counts([counts, *fresh]).compact(), touched


def _name_of(grain: Grain) -> str:
    return json.dumps({"layout": _LAYOUT, "gap": grain.gap and float(grain.gap), "columns": grain.columns})


def _read(log: StoredLog, grain: Grain) -> tuple[int, StepCounts | None]:
    """The revision that the kept counts cover, and those counts, if there are any."""
    revision, weeks = list_counts(log.database, log.dataset["name"], _name_of(grain))
    try:
        parts = _read_weeks(log, grain, weeks)
    except (DatabaseError, BadZipFile, OSError):  # another job is replacing them
        return 0, None
    return revision or 0, concat_counts(parts) if parts else None


def _read_weeks(log: StoredLog, grain: Grain, weeks: Sequence[int]) -> list[StepCounts]:
    stored = read_counts(log.database, log.dataset["name"], _name_of(grain), weeks)
    return [_from_bytes(data, log) for data in stored]


def _to_bytes(counts: StepCounts) -> bytes:
    rows = counts.rows
    texts = [rows.actor, *rows.keys.values(), *rows.columns.values()]
    header = {
        "keys": [*rows.keys],
        "columns": [*rows.columns],
        "labels": [column.names for column in texts],
        "actions": counts.actions.to_pylist(),
    }
    arrays: dict[str, Any] = {name: getattr(counts, name) for name in ("offsets", *ROW_FIELDS, *ENTRY_FIELDS)}
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), dtype=np.uint8)
    arrays["codes"] = np.array([column.codes for column in texts], dtype=np.int32)
    if rows.time_us is not None:
        arrays["time_us"] = rows.time_us
    sink = pa.BufferOutputStream()
    with pa.CompressedOutputStream(sink, "zstd") as stream:
        stream.write(packed(**arrays))
    return bytes(sink.getvalue())


def _from_bytes(data: bytes, log: StoredLog) -> StepCounts:
    arrays = unpacked(pa.CompressedInputStream(pa.BufferReader(data), "zstd").read())
    header = json.loads(arrays.pop("header").tobytes())
    texts = (
        Coded(codes, Coded.of(labels).labels)
        for codes, labels in zip(arrays.pop("codes"), header["labels"], strict=True)
    )
    actor = next(texts)
    rows = Events(
        actor=actor,
        action=Coded.constant(None, len(actor)),
        time_us=arrays.pop("time_us", None),
        keys={name: next(texts) for name in header["keys"]},
        columns={name: next(texts) for name in header["columns"]},
        gap=log.shape.gap,
        timezone=log.shape.timezone,
    )
    return StepCounts(rows=rows, actions=Coded.of(header["actions"]).labels, **arrays)
