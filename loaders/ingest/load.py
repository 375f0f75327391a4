"""Load events into a dataset: all of them at once, or none."""

import hashlib
import json
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import datetime

import numpy as np
import pyarrow.compute as pc

from pathloom.analyses.arrays import Bools, Ints
from pathloom.analyses.coded import Coded
from pathloom.analyses.events import Events
from pathloom.analyses.wording import counted
from pathloom.cypher import datasets, sessions
from pathloom.cypher.database import Database, Row, Transaction
from pathloom.cypher.writer import Writer
from pathloom.errors import InputError
from pathloom.loaders.ingest.account import FileAccount, LoadReport, all_set_aside, totals
from pathloom.loaders.ingest.changes import Changes, plan_changes
from pathloom.loaders.ingest.exclusions import forgotten, require_same_key, void_digest, voided
from pathloom.loaders.ingest.merge import Known, merge
from pathloom.loaders.ingest.packing import Pulled, batches, pack, stored_properties, unpack
from pathloom.loaders.ingest.respelling import (
    doubt_new_ids,
    with_known_labels,
    with_stored_labels,
)
from pathloom.loaders.ingest.shape import Shape, last_reading
from pathloom.loaders.lookalikes import kept_exact, require_distinct
from pathloom.loaders.options import option
from pathloom.loaders.pseudonyms import KeySource

Progress = Callable[[str, float], AbstractContextManager[Callable[[float], None]]]

# One transaction publishes a load, and these keep it within the managed server's heap.
MAX_ACTORS = 500_000
MAX_REPLACED = 250_000


def load_events(
    database: Database, name: str, files: list[Events], *, key: KeySource, conflicts: str, progress: Progress
) -> LoadReport:
    """Merge the files in turn with what is stored. `files` is emptied, so that their memory can go early."""
    datasets.check_name("dataset", name)
    for events in files:
        require_storable(events.origin.name, events.actor)
    with Writer(database, name) as writer:
        load = _Load(database, name, key)
        files[:] = [load.admit(events) for events in files]
        changes = load.plan(files, conflicts)
        changed = bool(load.new_voids or (changes and changes.actors))
        if changes and changed:
            _write(writer, load, changes, progress)
        elif changed:
            writer.write(load.publish)
        shown = totals(database, name, "sessions", "events")
    return LoadReport(name, tuple(load.accounts), changed, shown, notes=tuple(dict.fromkeys(load.notes)))


def require_storable(file: str, actors: Coded) -> None:
    if len(actors.labels) > MAX_ACTORS:
        raise InputError(
            f"{file} has {len(actors.labels):,} actors, and one load takes at most {MAX_ACTORS:,}. Split it "
            "by actor, and load the parts one after another."
        )
    if (longest := pc.max(pc.utf8_length(actors.labels)).as_py() or 0) > datasets.MAX_NAME:
        raise InputError(f"An actor's id has {longest:,} characters; the limit is {datasets.MAX_NAME:,}.")


class _Load:
    """The reading half of a load, under the dataset's lock."""

    def __init__(self, database: Database, name: str, key: KeySource) -> None:
        self.database, self.name, self.key = database, name, key
        self.dataset = datasets.find_dataset(database, name)
        self.stored_shape = self.shape = Shape.stored(self.dataset)
        self.voids = datasets.tombstones(database, name, "event") if self.dataset else set()
        self.new_voids: dict[str, str] = {}
        self.existing: dict[str, Row] = {}
        self.settings: Row = {}
        self.accounts: list[FileAccount] = []
        self.seen: set[str] = set()
        """The digests of the files that an earlier load has stored."""
        self.notes: list[str] = []

    def admit(self, events: Events) -> Events:
        """Check that a file fits the dataset, and note what it voids."""
        origin = events.origin
        self.notes += origin.notes
        self.new_voids |= {
            digest: id_ for id_ in origin.voided if (digest := void_digest(id_)) not in self.voids
        }
        if origin.key_fingerprint:
            require_same_key(self.dataset, origin.key_fingerprint)
            self.settings["key_fingerprint"] = origin.key_fingerprint
        if len(events):
            self.shape = self.shape or Shape.of(events)
            events = self.shape.conform(events, self.name)
            self.shape = self.shape.widened(events)
            earlier = last_reading(self.settings if "reading" in self.settings else self.dataset)
            if kept_exact(earlier) and not origin.exact_labels:
                if origin.facts.get("respelled"):
                    raise InputError(
                        f"{self.name!r} keeps apart labels that are spelled differently, and {origin.name} "
                        f"was read with some joined. Read it with {option('exact_labels', True)}."
                    )
                origin = replace(origin, exact_labels=True, facts={**origin.facts, "exact_labels": True})
                events = replace(events, origin=origin)
            vocabulary = {**earlier.get("vocabulary", {}), **origin.facts.get("vocabulary", {})}
            self.settings["reading"] = json.dumps({**earlier, **origin.facts, "vocabulary": vocabulary})
        return replace(events, spare={})

    def plan(self, files: list[Events], conflicts: str) -> Changes | None:
        """What must be written, or None if no session can change."""
        self.voids |= self.new_voids.keys()
        fresh: list[Events] = []
        numbers = []
        while files:
            events, account = self._screened(files.pop(0))
            self.accounts.append(account)
            if self.dataset and datasets.was_loaded(self.database, self.name, account.digest):
                self.seen.add(account.digest)
            elif len(events):
                fresh.append(events)
                numbers.append(len(self.accounts) - 1)
            del events
        if self.shape is None and not self.voids:
            raise InputError("There is no event to load: every row was set aside.")
        if self.shape is None or not (fresh or self.new_voids):
            return None

        self._find_actors(fresh)
        if self.stored_shape:
            fresh = [with_stored_labels(self.database, self.name, events) for events in fresh]
        pulled = self._pull(fresh, self.shape)
        known = Known(pulled.events, np.arange(len(pulled.events), dtype=np.int32))
        known = known.take(~voided(known.events.ids, self.new_voids, len(pulled.events)))
        if withdrawn := len(pulled.events) - len(known.events):
            self.notes.append(f"Voiding statements remove {counted(withdrawn, 'stored event')}.")
        for number in numbers:
            merged = merge(known, with_known_labels(fresh.pop(0), known.events), conflicts)
            known, account = merged.known, self.accounts[number]
            self.accounts[number] = replace(
                account, added=merged.added, repeated=account.repeated - merged.added, updated=merged.updated
            )
            del merged
        changes = plan_changes(known, pulled, self.existing, self.shape.gap)
        if self.stored_shape is None:
            self.notes += changes.notes
        return changes

    def publish(self, tx: Transaction) -> None:
        """Record the load, and remember what it voids, also for statements that are yet to come."""
        loads = [account.properties() for account in self.accounts if account.digest not in self.seen]
        datasets.publish(tx, self.name, self.settings, loads)
        if self.new_voids:
            tx.run("datasets/bury", dataset=self.name, kind="event", digests=[*self.new_voids])

    def _screened(self, events: Events) -> tuple[Events, FileAccount]:
        """Without the events that must stay out. Until they are merged, the rest count as repeated."""
        origin, digest = events.origin, _digest(events)
        reasons = {
            "forgotten actor": forgotten(self.database, self.name, self.dataset, events.actor, self.key),
            "voided statement": voided(events.ids, self.voids, len(events)),
        }
        more, out = {}, np.zeros(len(events), dtype=bool)
        for reason, marked in reasons.items():
            if marked.any():
                more[reason] = _row_numbers(events, marked & ~out)
                out |= marked
        if out.any():
            events = events.take(~out)
            events = events.with_actors(events.actor.compact())
        listed = all_set_aside(origin, more)
        account = FileAccount(
            origin.name, origin.format, digest, origin.rows, 0, len(events), listed, span=_span(events)
        )
        return replace(events, rows=None), account

    def _look_up(self, ids: Collection[str]) -> None:
        if self.dataset and ids:
            self.existing |= {
                row["id"]: row for row in sessions.find_actors(self.database, self.name, [*ids])
            }

    def _find_actors(self, files: list[Events]) -> None:
        """Look up the actors, and doubt any that is stored or in another file in another spelling."""
        exact = all(events.origin.exact_labels for events in files)
        if len(files) > 1 and not exact:
            require_distinct(
                Coded.concat([Coded.each(events.actor.labels) for events in files]), "these files"
            )
        if self.dataset:
            given = {id_ for events in files for id_ in events.actor.names}
            self._look_up(given)
            if self.shape and not self.shape.pseudonymous:
                self.notes += doubt_new_ids(
                    self.database, self.name, given - self.existing.keys(), exact=exact
                )

    def _pull(self, files: Sequence[Events], shape: Shape) -> Pulled:
        """The stored sessions that could change: each actor's, from a gap before their first new event."""
        since: dict[str, int | None] = {}
        for events in files if self.dataset else ():
            earliest: list[int | None] = [None] * len(events.actor.labels)
            if events.time_us is not None and shape.gap is not None:
                first = np.full(len(earliest), np.iinfo(np.int64).max)
                np.minimum.at(first, events.actor.codes, events.time_us - round(min(shape.gap, 1e10) * 1e6))
                earliest = first.tolist()
            for id_, time in zip(events.actor.names, earliest, strict=True):
                since[id_] = None if time is None else min(time, since.get(id_) or time)
        if self.new_voids and self.stored_shape:
            holders = sessions.holders_of(self.database, self.name, self.new_voids.values())
            since |= dict.fromkeys(holders)
            self._look_up(holders)

        ids = [id_ for id_ in since if self.existing.get(id_, {}).get("sessions")]
        properties, parts = stored_properties(shape, whole=True), []
        for batch in batches(
            np.array([self.existing[id_]["events"] for id_ in ids], dtype=np.int64), 500_000
        ):
            row = sessions.pull_sessions(
                self.database, self.name, ids[batch], properties, [since[i] for i in ids[batch]]
            )
            parts.append(unpack(row, ids[batch], properties, shape))
        return Pulled.joined(parts, shape)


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


def _digest(events: Events) -> str:
    """Of what was read, so it covers the file and the options, and a frame as well as a file."""
    digest = hashlib.sha256(repr((Shape.of(events), [*events.attributes], events.origin.voided)).encode())
    texts = [events.actor, events.action, events.ids, *events.keys.values(), *events.columns.values()]
    for column in (*texts, *events.attributes.values()):
        if column is not None:
            digest.update(np.ascontiguousarray(column.codes, dtype=np.int32).data)
            digest.update(json.dumps(column.names).encode())
    for numbers in (events.time_us, events.order):
        digest.update(b"" if numbers is None else np.ascontiguousarray(numbers).data)
    return digest.hexdigest()


def _write(writer: Writer, load: _Load, changes: Changes, progress: Progress) -> None:
    assert load.shape is not None
    old = np.array([id_ in load.existing for id_ in changes.events.actor.names], dtype=bool)
    attached = int(old[changes.events.actor.codes[changes.starts]].sum())
    if (replaced := max(attached, len(changes.dropped) + len(changes.renumbered))) > MAX_REPLACED:
        raise InputError(
            f"This load adds or replaces {replaced:,} sessions of actors who are already stored, and one "
            f"load takes at most {MAX_REPLACED:,}. Split it by date and load the parts, or load everything "
            "into a new dataset."
        )
    staged: dict[str, str] = {}
    with progress("Writing sessions", len(changes.actors)) as advance:
        packed = pack(changes.events, changes.starts, changes.lengths, changes.index)
        for nodes in sessions.stage_sessions(writer, packed, load.shape.timezone):
            advance(len(nodes.keys() - staged.keys()))
            staged |= nodes

    before = load.dataset or {}
    load.settings |= load.shape.properties()
    load.settings["sessions"] = before.get("sessions", 0) + changes.session_change
    load.settings["events"] = before.get("events", 0) + changes.event_change
    actors = [
        {"id": id_, "staged": staged.get(id_), "properties": own} for id_, own in changes.actors.items()
    ]

    def publish(tx: Transaction) -> None:
        load.publish(tx)
        sessions.reveal_actors(tx, load.name, [actor for actor in actors if actor["id"] not in load.existing])
        changing = [actor for actor in actors if actor["id"] in load.existing]
        sessions.swap_sessions(tx, load.name, changing, changes.dropped, changes.renumbered)

    writer.write(publish)
