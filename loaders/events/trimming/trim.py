"""Delete events as a load adds them: under the lock, staged out of sight, and published in one transaction.

What is left is what a load of only the remaining events would have stored.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np
import pandas as pd

from pathloom.analyses.core.result import Result
from pathloom.analyses.core.wording import counted
from pathloom.cypher import datasets, history, periods, sessions
from pathloom.cypher.alerts import following_deletion
from pathloom.cypher.database import Database, Row, Transaction
from pathloom.cypher.sources import note_trim
from pathloom.cypher.views import read_loads
from pathloom.cypher.writer import Writer
from pathloom.errors import InputError, listing
from pathloom.loaders.common.protocol import MAX_REPLACED, Progress
from pathloom.loaders.courses import retention
from pathloom.loaders.events.ingest.changes import Changes, plan_changes
from pathloom.loaders.events.ingest.merge import Known
from pathloom.loaders.events.ingest.packing import Pulled, batches, pack, stored_properties, unpack
from pathloom.loaders.events.ingest.receipts import Marks, Receipt, marks_of, positions_in, swap_receipts
from pathloom.loaders.events.ingest.shape import Shape
from pathloom.loaders.events.trimming.choice import Choice, choose_load, choose_span, id_of, loads_of_events
from pathloom.loaders.events.trimming.options import TrimOptions

_BATCH_WEIGHT = 500_000
_SESSION_WEIGHT = 5
"""With these, the sessions of one batch of actors stay well below what one transaction may change."""


@dataclass(frozen=True, eq=False, repr=False)
class TrimReport(Result):
    """What `trim` deleted, or in a dry run what it would delete."""

    dataset: str
    """The dataset's name."""
    dry_run: bool
    events: int
    sessions: int
    """How many sessions went whole."""
    shortened: int
    """How many sessions lost some of their events, and were shortened or cut in two."""
    actors: int
    """How many actors went, as nothing of theirs was left."""
    events_left: int
    loads: tuple[str, ...] = ()
    """The files whose loads were taken back."""
    stays_out: bool = False
    """Whether later loads leave such events out."""
    enrolments: int = 0
    """How many enrolments went, with their grades, as retention left their course no event."""

    def headline(self) -> str:
        if not self.events:
            lines = [f"{self.dataset} has no such events to delete."]
        else:
            verb = "Would delete" if self.dry_run else "Deleted"
            lines = [
                f"{verb} {counted(self.events, 'event')} from {self.dataset}, leaving {self.events_left:,}."
            ]
            counts = {
                "whole sessions": self.sessions,
                "shortened sessions": self.shortened,
                "actors with nothing left": self.actors,
            }
            lines += [f"  {name}: {count:,}" for name, count in counts.items() if count]
        if self.enrolments:
            verb = "Would delete" if self.dry_run else "Deleted"
            lines.append(f"{verb} {counted(self.enrolments, 'enrolment')} in courses with no event left.")
        if self.loads:
            verb = "Would take" if self.dry_run else "Took"
            lines.append(f"{verb} back {listing(self.loads)}. The same or a mended file can be loaded again.")
        if self.stays_out:
            lines.append("Later loads leave such events out.")
        return "\n".join(lines)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame([self.facts()])

    def preview(self) -> pd.DataFrame:
        return pd.DataFrame()


@dataclass(frozen=True, slots=True, eq=False)
class _Cut:
    """What a trim does to one batch of actors."""

    marks: Marks
    """Those of the deleted events."""
    times: tuple[int, ...]
    """The first and the last of their times, if they have any."""
    courses: Sequence[str | None]
    """Their courses. A log that names no courses has None."""
    whole: int
    shortened: int
    gone: list[Row]
    """The actors who go whole, and are not in `changes`."""
    changes: Changes

    @property
    def replaced(self) -> int:
        return max(len(self.changes.starts), len(self.changes.dropped) + len(self.changes.renumbered))


@dataclass(slots=True)
class _Pending:
    """What is staged for the next transaction."""

    marks: list[Marks] = field(default_factory=list)
    times: list[int] = field(default_factory=list)
    courses: set[str | None] = field(default_factory=set)
    gone: list[str] = field(default_factory=list)
    actors: list[Row] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    renumbered: list[list[object]] = field(default_factory=list)
    session_change: int = 0
    replaced: int = 0

    def add(self, writer: Writer, cut: _Cut, timezone: str) -> None:
        changes = cut.changes
        staged: dict[str, str] = {}
        packed = pack(changes.events, changes.starts, changes.lengths, changes.index)
        for nodes in sessions.stage_sessions(writer, packed, timezone):
            staged |= nodes
        for id_, properties in changes.actors.items():
            self.actors.append({"id": id_, "staged": staged.get(id_), "properties": properties})
        self.marks.append(cut.marks)
        self.times += cut.times
        self.courses.update(cut.courses)
        self.gone += [actor["id"] for actor in cut.gone]
        self.dropped += changes.dropped
        self.renumbered += changes.renumbered
        self.session_change += changes.session_change - sum(actor["sessions"] for actor in cut.gone)
        self.replaced += cut.replaced


@dataclass(slots=True)
class _Expiry:
    """What the end of retention takes besides events: old editions, and the enrolments of ended courses."""

    until: datetime
    courses: Sequence[str]
    ended: dict[str, int]
    """The number of enrolments of each course that keeps no event."""
    named: Collection[str]
    actors: int = 0
    """How many actors went with their last enrolment."""

    def apply(self, tx: Transaction, dataset: Row) -> None:
        name = dataset["name"]
        if any(self.ended.values()):
            self.actors = retention.unenrol(tx, name, self.ended, self.named)
        tx.run("datasets/settings", dataset=name, settings=retention.noting_expired(dataset, self.ended))
        history.expire(tx, name, self.until, self.courses, list(self.ended))


def trim_events(
    database: Database, name: str, options: TrimOptions, progress: Progress, named: Collection[str]
) -> TrimReport:
    """Delete the chosen events, all at once. The actors in `named` stay, even with no events left.

    Only the end of retention may be larger than one transaction. It then goes in parts, each of some actors.
    """
    datasets.require_dataset(database, name)
    with Writer(database, name) as writer:
        dataset = datasets.require_dataset(database, name)
        if (shape := Shape.stored(dataset)) is None:
            raise InputError(f"{name!r} holds no event log, and trim deletes only events.")
        stored_loads = read_loads(database, name)
        receipts = _receipts(writer)
        loads = loads_of_events(stored_loads, receipts)
        if options.takes_back:
            choice = choose_load(database, dataset, loads, receipts, options)
        else:
            choice = choose_span(database, dataset, shape, options)
        expires = bool(options.until) and not options.since
        # Facts from a table of their own are no part of a bad log.
        keep_facts = not expires and any(load.get("format") == "actors" for load in stored_loads)
        expiry = None
        if choice.stays_out and choice.until is not None:
            until = sessions.moment(choice.until, shape.timezone)
            ended = retention.ending_courses(database, name, until, choice.courses)
            expiry = _Expiry(until, choice.courses, ended, named)
        enrolments = sum(expiry.ended.values()) if expiry else 0

        totals = np.zeros(4, dtype=np.int64)
        pending = _Pending()
        for cut in _cuts(writer, shape, choice, progress, keep_facts=keep_facts, named=named):
            totals += (len(cut.marks), cut.whole, cut.shortened, len(cut.gone))
            if pending.replaced + cut.replaced > MAX_REPLACED and not expires:
                raise InputError(
                    f"This trim changes more than {MAX_REPLACED:,} sessions of actors who keep other events, "
                    "which is the most that one takes. Trim a course or a shorter span at a time, the latest "
                    "first."
                )
            if options.dry_run:
                pending.replaced += cut.replaced
                continue
            if pending.marks and pending.replaced + cut.replaced > MAX_REPLACED:
                _publish(writer, shape, choice, loads, pending, expiry, is_last=False)
                pending = _Pending()
            pending.add(writer, cut, shape.timezone)
        if not options.dry_run and (pending.marks or choice.taken_back or enrolments):
            _publish(writer, shape, choice, loads, pending, expiry, is_last=True)
        elif not options.dry_run and (choice.settings or expiry):
            writer.write(lambda tx: _move_horizon(tx, dataset, choice, expiry))

    events, whole, shortened, actors = totals.tolist()
    files = tuple(dict.fromkeys(load["file"] for load in choice.taken_back))
    notes = []
    if updated := sum(load.get("updated", 0) for load in choice.taken_back):
        notes.append(
            f"The load also changed kept values of {counted(updated, 'earlier event')}, which stay so."
        )
    left = dataset["events"] - events
    return TrimReport(
        name,
        options.dry_run,
        events,
        whole,
        shortened,
        actors + (expiry.actors if expiry else 0),
        left,
        files,
        choice.stays_out,
        enrolments,
        notes=tuple(notes),
    )


def _move_horizon(tx: Transaction, dataset: Row, choice: Choice, expiry: _Expiry | None) -> None:
    """Finish a trim that finds no event to delete, so that nothing becomes stale."""
    tx.run("datasets/settings", dataset=dataset["name"], settings=choice.settings)
    if expiry:
        expiry.apply(tx, dataset)


def _receipts(writer: Writer) -> list[Row]:
    return writer.database.read("receipts/list", dataset=writer.dataset, actors=None)


def _cuts(
    writer: Writer,
    shape: Shape,
    choice: Choice,
    progress: Progress,
    *,
    keep_facts: bool,
    named: Collection[str],
) -> Iterator[_Cut]:
    """What the trim does to the actors that it reaches, batch by batch, so that memory stays bounded."""
    since, until = (
        None if bound is None else sessions.moment(bound, "UTC") for bound in (choice.since, choice.until)
    )
    actors = writer.database.read(
        "trim/actors",
        dataset=writer.dataset,
        since=since,
        until=until,
        courses=list(choice.courses) or None,
        course_key=f"key_{choice.course_key}",
        among=None if choice.actors is None else dict.fromkeys(choice.actors, True),
        keep_facts=keep_facts,
        named=list(named),
    )[0]["actors"]
    weights = np.array([one["events"] + _SESSION_WEIGHT * one["sessions"] for one in actors], dtype=np.int64)
    properties = stored_properties(shape, whole=True)
    with progress("Trimming", len(actors)) as advance:
        for batch in batches(weights, _BATCH_WEIGHT) if actors else ():
            ids = [actor["id"] for actor in actors[batch]]
            row = sessions.pull_sessions(
                writer.database, writer.dataset, ids, properties, [choice.since] * len(ids)
            )
            if cut := _cut(unpack(row, ids, properties, shape), actors[batch], choice, shape.gap):
                yield cut
            advance(len(ids))


def _cut(pulled: Pulled, actors: Sequence[Row], choice: Choice, gap: float | None) -> _Cut | None:
    events = pulled.events
    deleted = choice.marks(events)
    if not deleted.any():
        return None
    session = np.repeat(np.arange(len(pulled.lengths)), pulled.lengths)
    lost = np.bincount(session[deleted], minlength=len(pulled.lengths))
    names = events.actor.names
    lost_by = dict(zip(names, np.bincount(events.actor.codes[deleted], minlength=len(names)), strict=True))
    gone = [actor for actor in actors if not actor["stays"] and lost_by.get(actor["id"]) == actor["events"]]

    # An actor who goes is hidden in one step, however many sessions they have.
    staying = ~events.actor.lookup(pd.Index(names).isin([actor["id"] for actor in gone]), False)
    kept = np.unique(session[staying])
    rest = Pulled(
        events.take(staying), pulled.lengths[kept], pulled.index[kept], [pulled.handles[at] for at in kept]
    )
    known = Known(rest.events, np.arange(len(rest.events), dtype=np.int32)).take(~deleted[staying])
    changes = plan_changes(known, rest, {actor["id"]: actor for actor in actors}, gap)
    removed = events.take(deleted)
    times = () if removed.time_us is None else (int(removed.time_us.min()), int(removed.time_us.max()))
    whole = int((lost == pulled.lengths).sum())
    courses = list(removed.keys[choice.course_key].compact().names) if choice.course_key else [None]
    return _Cut(marks_of(removed), times, courses, whole, int(np.count_nonzero(lost)) - whole, gone, changes)


def _publish(
    writer: Writer,
    shape: Shape,
    choice: Choice,
    loads: Sequence[Row],
    pending: _Pending,
    expiry: _Expiry | None,
    *,
    is_last: bool,
) -> None:
    name = writer.dataset
    dataset = datasets.require_dataset(writer.database, name)
    marks = np.sort(np.concatenate([np.zeros(0, dtype=np.uint64), *pending.marks]))
    settings = choice.settings | {
        "events": dataset["events"] - len(marks),
        "sessions": dataset["sessions"] + pending.session_change,
        "trimmed_revision": dataset["revision"] + 1,
    }
    reached = [] if choice.taken_back else [load for load in loads if choice.reaches(load)]
    new, old = _replace_receipts(writer, choice, reached, marks)
    trimmed = [
        {"revision": load["revision"], "digest": load.get("digest"), **choice.span_left(load, shape.timezone)}
        for load in reached
    ]

    def publish(tx: Transaction) -> None:
        datasets.publish(tx, name, settings, [])
        with following_deletion(tx, name):
            sessions.swap_sessions(tx, name, pending.actors, pending.dropped, pending.renumbered)
            tx.run("forget/hide", dataset=name, ids=pending.gone)
            periods.recount(tx, name, [*pending.gone, *(actor["id"] for actor in pending.actors)])
        if expiry is None:
            since = sessions.moment(min(pending.times), "UTC") if pending.times else None
            reach = [{"course": course, "since": since} for course in pending.courses]
            first = min((load["revision"] for load in choice.taken_back), default=0)
            history.clear(tx, name, reach, from_revision=first)
        elif is_last:
            expiry.apply(tx, dataset)
        swap_receipts(tx, name, new, old)
        tx.run("trim/unexpand", dataset=name)
        if pending.times and not choice.stays_out:
            note_trim(tx, name, min(pending.times), max(pending.times), list(choice.courses))
        if is_last:
            removed = [list(id_of(load)) for load in choice.taken_back]
            formats = sorted({load["format"] for load in loads})
            tx.run("trim/loads", dataset=name, removed=removed, trimmed=trimmed, formats=formats)
            if choice.taken_back and not settings["events"]:  # so the mended file may be read in another way
                unset = dict.fromkeys([*shape.properties(), "reading", "course_column"])
                tx.run("datasets/settings", dataset=name, settings=unset)
            tx.completes(f"The events were deleted from {name!r}.")

    writer.write(publish)


def _replace_receipts(
    writer: Writer, choice: Choice, reached: Sequence[Row], deleted: Marks
) -> tuple[list[str], list[str]]:
    """Stage the receipts that lose events, without those. Returns the new ones, and those that go."""
    taken_back = set(map(id_of, choice.taken_back))
    changing = set(map(id_of, reached))
    new = []
    old = []
    for row in _receipts(writer):
        if id_of(row) in taken_back:
            old.append(row["handle"])
        elif id_of(row) in changing:
            receipt = Receipt.read(writer.database.read, row["handle"])
            if not (kept := positions_in(deleted, receipt.marks) < 0).all():
                old.append(row["handle"])
                new.append(receipt.keeping(kept).stage(writer.run, writer.dataset))
    return new, old
