"""Load events into a dataset: all of them at once, or none."""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

import numpy as np

from pathloom.analyses.core.arrays import Bools, Ints
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.events import Events, Origin
from pathloom.analyses.data.streams import GapCut
from pathloom.course_key import CourseKey
from pathloom.cypher import datasets, periods, posts, sessions
from pathloom.cypher.counts import with_changed_weeks
from pathloom.cypher.database import Database, Row, Transaction
from pathloom.cypher.sources import Bookmark
from pathloom.cypher.writer import Writer
from pathloom.errors import InputError
from pathloom.loaders.common.account import LoadReport, all_set_aside
from pathloom.loaders.common.lookalikes import kept_exact
from pathloom.loaders.common.people import People, Target
from pathloom.loaders.common.protocol import (
    MAX_REPLACED,
    Change,
    Finish,
    Loader,
    Plan,
    Progress,
    Screened,
    run_load,
)
from pathloom.loaders.common.pseudonyms import KeySource
from pathloom.loaders.courses.activity import activity_of
from pathloom.loaders.courses.retention import note_expired
from pathloom.loaders.events.ingest.changes import Changes, plan_changes
from pathloom.loaders.events.ingest.fitting import admitted, farthest_reach, look_back, reconciled
from pathloom.loaders.events.ingest.gathering import merge_in_turn
from pathloom.loaders.events.ingest.horizons import past_retention
from pathloom.loaders.events.ingest.merge import Known, Merged, merge
from pathloom.loaders.events.ingest.packing import Pulled, batches, pack, stored_properties, unpack
from pathloom.loaders.events.ingest.receipts import Receipt, receipts_of, swap_receipts
from pathloom.loaders.events.ingest.respelling import with_known_labels, with_stored_labels
from pathloom.loaders.events.ingest.shape import Shape, last_reading
from pathloom.loaders.events.ingest.voiding import void_digest, voided
from pathloom.loaders.events.ingest.window import ALL_TIME, Window
from pathloom.loaders.tables.options import option

OnStored = Callable[[Writer, Row, Changes], None]
_USUAL_HEAP = 1.9e9
"""The bytes that a Java heap of 2 GB can hold, which is the managed server's unless it is told otherwise."""


def load_events(
    database: Database,
    name: str,
    files: list[Events],
    *,
    key: KeySource,
    conflicts: str,
    progress: Progress,
    bookmark: Bookmark | None = None,
    window: Window = ALL_TIME,
    on_stored: OnStored = lambda writer, before, changes: None,
) -> LoadReport:
    """Merge the files in turn with what is stored. `files` is emptied, so that their memory can go early.

    `on_stored` gets the dataset as it was and the sessions that were written, while the lock is still held.
    """
    had_files = bool(files)
    expired = window.keys_before(files)
    held_back = window.cut(files)
    if had_files and not files and not bookmark and not datasets.find_dataset(database, name):
        raise InputError(f"There is no event to load: none is {window}.")
    loader = partial(_EventLoader, conflicts=conflicts, progress=progress, on_stored=on_stored)
    report = run_load(database, name, files, loader, key, bookmark)
    if expired:
        note_expired(database, name, expired)
    return replace(report, held_back=held_back)


class _EventLoader(Loader[Events]):
    skips_loaded = True

    def __init__(self, target: Target, conflicts: str, progress: Progress, on_stored: OnStored) -> None:
        super().__init__(target)
        self.conflicts = conflicts
        self.progress = progress
        self.on_stored = on_stored
        self.stored_shape = self.shape = Shape.stored(target.dataset)
        self.voids = datasets.tombstones(target.database, target.name, "event") if target.dataset else set()
        self.new_voids: dict[str, str] = {}
        self.cut: GapCut | None = None
        self.activity: periods.Activity = Counter()
        """What the load adds to the weeks of each course, or takes from them."""
        self.digests: dict[Origin, str] = {}
        self.receipts: list[Receipt] = []

    def conform(self, events: Events) -> Events:
        """Check that a file fits the dataset, and note what it voids."""
        target = self.target
        origin = events.origin
        self.new_voids |= {
            digest: id_ for id_ in origin.voided if (digest := void_digest(id_)) not in self.voids
        }
        self.voids |= self.new_voids.keys()
        if len(events):
            earlier = last_reading(target.settings if "reading" in target.settings else target.dataset)
            events = admitted(events, earlier)
            origin = events.origin
            self.shape = self.shape or Shape.of(events)
            events = self.shape.conform(events, target.name)
            self.shape = self.shape.widened(events)
            if kept_exact(earlier) and not origin.exact_labels:
                if origin.facts.get("respelled"):
                    raise InputError(
                        f"{target.name!r} keeps apart labels that are spelled differently, and {origin.name} "
                        f"was read with some joined. Read it with {option('exact_labels', True)}."
                    )
                origin = replace(origin, exact_labels=True, facts={**origin.facts, "exact_labels": True})
                events = replace(events, origin=origin)
            vocabulary = {**earlier.get("vocabulary", {}), **origin.facts.get("vocabulary", {})}
            target.settings["reading"] = json.dumps({**earlier, **origin.facts, "vocabulary": vocabulary})
        return replace(events, other_columns={})

    def digest(self, events: Events) -> str:
        header = (Shape.of(events), [*events.attributes], events.origin.voided)
        digest = hashlib.sha256(repr(header).encode())
        texts = [events.actor, events.action, events.ids, *events.keys.values(), *events.columns.values()]
        for column in (*texts, *events.attributes.values()):
            if column is not None:
                digest.update(np.ascontiguousarray(column.codes, dtype=np.int32).data)
                digest.update(json.dumps(column.names).encode())
        for numbers in (events.time_us, events.order):
            digest.update(b"" if numbers is None else np.ascontiguousarray(numbers).data)
        self.digests[events.origin] = digest.hexdigest()
        return digest.hexdigest()

    def people(self, events: Events) -> People:
        return People(events.origin, events.actor.names)

    def screen(self, events: Events, forgotten: Bools) -> Screened[Events]:
        reasons = {
            "voided statement": voided(events.ids, self.voids, len(events)),
            "past retention": past_retention(events, self.target.dataset),
        }
        if forgotten.any():
            reasons = {"forgotten actor": events.actor.lookup(forgotten, False), **reasons}
        rows = {}
        out = np.zeros(len(events), dtype=bool)
        for reason, marked in reasons.items():
            if marked.any():
                rows[reason] = _row_numbers(events, marked & ~out)
                out |= marked
        if out.any() or forgotten.any():
            events = events.take(~out)
            events = events.with_actors(events.actor.compact())
        if expired := len(rows.get("past retention", ())):
            self.target.notes.append(
                f"Set aside: {counted(expired, 'row')} past retention. To load them, first repeat the trim "
                f"that set the end of retention, with {option('reloadable', True)}."
            )
        set_aside = all_set_aside(events.origin, rows)
        return Screened(replace(events, rows=None), len(events), set_aside, _span(events))

    def merge(self, files: list[Events]) -> Plan:
        target = self.target
        added = [0] * len(files)
        updated = [0] * len(files)
        numbers = [number for number, events in enumerate(files) if len(events)]
        digests = [self.digests[events.origin] for events in files]
        files[:] = [files[number] for number in numbers]
        if self.shape is None and not self.voids and target.bookmark is None:
            raise InputError("There is no event to load: the files have no rows, or all were set aside.")
        only_voids = Change(lambda _: self._store_voids, len(self.new_voids), 0) if self.new_voids else None
        if self.shape is None or not (files or self.new_voids):
            return Plan(added, only_voids)

        if self.stored_shape:
            files[:] = with_stored_labels(target.database, target.name, files)
        pulled = self._pull(files, self.shape)
        known = Known(pulled.events, np.arange(len(pulled.events), dtype=np.int32))
        known = known.take(~voided(known.events.ids, self.new_voids, len(pulled.events)))
        if withdrawn := len(pulled.events) - len(known.events):
            target.notes.append(f"Voiding statements remove {counted(withdrawn, 'stored event')}.")
        waiting = iter(numbers)

        def merge_next(earlier: Known, file: Events) -> Merged:
            number = next(waiting)
            earlier, new = reconciled(earlier, file, self.conflicts)
            if new.origin.format != posts.FORMAT:  # each post would leave a node behind
                self.receipts += receipts_of(new, digests[number], _reading_without_verbs(target.dataset))
            merged = merge(earlier, new, self.conflicts)
            added[number] = merged.added
            updated[number] = merged.updated
            return merged

        files[:] = with_known_labels(files, known.events)
        reach = farthest_reach(self.shape.gap, last_reading(target.settings))
        known = merge_in_turn(known, files, merge_next, reach)
        changes = plan_changes(known, pulled, target.actors, self.shape.gap)
        self.cut = changes.sessions.cut
        if self.stored_shape is None:
            changes.sessions.require_fitting_gap()
            target.notes += changes.sessions.notes()
            course_key = CourseKey.of(self.shape.key_columns, last_reading(target.settings))
            target.settings |= course_key.properties()
        if column := CourseKey.stored((target.dataset or {}) | target.settings).column:
            self.activity = activity_of(changes.events, column, self.shape.timezone)
            self.activity.subtract(activity_of(pulled.events, column, self.shape.timezone))
        change = self._change(changes, self.shape) if changes.actors or self.new_voids else None
        return Plan(added, change, updated)

    def totals(self, listed: Row) -> Row:
        return super().totals(listed) | {count: listed.get(count) for count in ("sessions", "events")}

    def remarks(self) -> list[str]:
        if self.shape is None or not self.shape.timed:
            return []
        if self.shape.gap is None or self.cut is None:
            return [GapCut(self.shape.gap, 0, 0).summary()]
        scope = (
            "" if self.stored_shape is None else " These are the new events and the stored ones near them."
        )
        return [self.cut.summary() + scope]

    def _pull(self, files: Sequence[Events], shape: Shape) -> Pulled:
        """The stored sessions that could change: each actor's, from a gap before their first new event."""
        target = self.target
        since = affected_since(files, shape.gap, last_reading(target.settings)) if target.dataset else {}
        if self.new_voids and self.stored_shape:
            holders = sessions.holders_of(target.database, target.name, self.new_voids.values())
            since |= dict.fromkeys(holders)
            target.look_up(holders)

        ids = [id_ for id_ in since if target.actors.get(id_, {}).get("sessions")]
        properties = stored_properties(shape, whole=True)
        parts = []
        for batch in batches(
            np.array([target.actors[id_]["events"] for id_ in ids], dtype=np.int64), 500_000
        ):
            row = sessions.pull_sessions(
                target.database, target.name, ids[batch], properties, [since[i] for i in ids[batch]]
            )
            parts.append(unpack(row, ids[batch], properties, shape))
        return Pulled.joined(parts, shape)

    def _change(self, changes: Changes, shape: Shape) -> Change:
        target = self.target
        old = np.array([id_ in target.actors for id_ in changes.events.actor.names], dtype=bool)
        attached = int(old[changes.events.actor.codes[changes.starts]].sum())
        replaced = len(changes.dropped) + len(changes.renumbered)
        _require_fitting_heap(target.database, attached, replaced)
        before = target.dataset or {}
        target.settings |= shape.properties() | with_changed_weeks(before, changes.weeks)
        target.settings["sessions"] = before.get("sessions", 0) + changes.session_change
        target.settings["events"] = before.get("events", 0) + changes.event_change
        lists = 1 + shape.timed + shape.ordered + shape.has_ids + len(shape.event_columns)
        return Change(
            partial(self._stage, changes, shape.timezone),
            nodes=len(changes.starts) + len(changes.actors),
            values=int(changes.lengths.sum()) * lists + sum(len(receipt.marks) for receipt in self.receipts),
            afterwards=lambda writer: self.on_stored(writer, before, changes),
        )

    def _stage(self, changes: Changes, timezone: str, writer: Writer) -> Finish:
        staged: dict[str, str] = {}
        with self.progress("Writing sessions", len(changes.actors)) as advance:
            packed = pack(changes.events, changes.starts, changes.lengths, changes.index)
            for nodes in sessions.stage_sessions(writer, packed, timezone):
                advance(len(nodes.keys() - staged.keys()))
                staged |= nodes
        actors = [
            {"id": id_, "staged": staged.get(id_), "properties": properties}
            for id_, properties in changes.actors.items()
        ]
        new = [actor for actor in actors if actor["id"] not in self.target.actors]
        changing = [actor for actor in actors if actor["id"] in self.target.actors]
        receipts = [receipt.stage(writer.run, writer.dataset) for receipt in self.receipts]

        def finish(tx: Transaction) -> None:
            self._store_voids(tx)
            if receipts:
                swap_receipts(tx, writer.dataset, receipts)
            sessions.reveal_actors(tx, writer.dataset, new)
            if self.activity:
                periods.add(tx, writer.dataset, self.activity)
            # This comes late, as so many changes slow every further statement of the transaction.
            sessions.swap_sessions(tx, writer.dataset, changing, changes.dropped, changes.renumbered)
            periods.prune(tx, writer.dataset, self.activity)

        return finish

    def _store_voids(self, tx: Transaction) -> None:
        """Remember what the load voids, also for statements that are yet to come."""
        if self.new_voids:
            tx.run("datasets/bury", dataset=self.target.name, kind="event", digests=[*self.new_voids])


def _require_fitting_heap(database: Database, attached: int, replaced: int) -> None:
    """Refuse a load whose last transaction, which gives stored actors their new sessions, is too large."""
    needed = max(attached, replaced)
    if needed <= MAX_REPLACED:
        return
    most = MAX_REPLACED * max(1, round(database.read("server/heap")[0]["bytes"] / _USUAL_HEAP))
    if needed > most:
        raise InputError(
            f"This load adds or replaces {needed:,} sessions of actors who are already stored, and the most "
            f"in one load is {most:,}. Split it by date and load the parts, or give Neo4j a larger heap: for "
            "the managed server, run `pathloom db stop` and set "
            f"PATHLOOM_HEAP={2 * math.ceil(needed / MAX_REPLACED)}g."
        )


def affected_since(files: Sequence[Events], gap: float | None, reading: Row) -> dict[str, int | None]:
    """For each actor, the time from which these files may change stored sessions, or None for any time."""
    since: dict[str, int | None] = {}
    for events in files:
        if events.time_us is None or gap is None:
            since |= dict.fromkeys(events.actor.names)
            continue
        reach = min(gap + look_back(events, reading), 1e10)
        first = np.full(len(events.actor.labels), np.iinfo(np.int64).max)
        np.minimum.at(first, events.actor.codes, events.time_us - round(reach * 1e6))
        for id_, time in zip(events.actor.names, first.tolist(), strict=True):
            earlier = since.get(id_)
            since[id_] = time if earlier is None else min(time, earlier)
    return since


def _reading_without_verbs(dataset: Row | None) -> str | None:
    """What a dataset remembers about reading its files, less the verbs, which `forget` may have to clear."""
    reading = last_reading(dataset)
    reading.pop("vocabulary", None)
    return json.dumps(reading) if reading else None


def _span(events: Events) -> tuple[datetime, datetime] | None:
    if events.time_us is None or not len(events):
        return None
    first, last = (
        sessions.moment(int(time), events.timezone) for time in (events.time_us.min(), events.time_us.max())
    )
    return first, last


def _row_numbers(events: Events, marked: Bools) -> Ints:
    rows = np.flatnonzero(marked) if events.rows is None else np.unique(events.rows[marked])
    return events.origin.row_numbers(rows)
