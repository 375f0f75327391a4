"""Load what has arrived in a source since the last load: batch by batch, each with its bookmark."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace

import numpy as np

from pathloom.analyses.data.events import Events
from pathloom.course_key import CourseKey
from pathloom.cypher.database import Row
from pathloom.cypher.datasets import find_dataset
from pathloom.cypher.sources import Bookmark, BookmarkMoved, read_bookmark
from pathloom.errors import InputError, PathloomError
from pathloom.loaders.common.account import LoadReport, all_set_aside, joined
from pathloom.loaders.common.row_account import is_set_aside_note, set_aside_note
from pathloom.loaders.courses.options import CourseOptions, EnrolmentOptions
from pathloom.loaders.events.read import no_events
from pathloom.loaders.sources.source import Batch, Part, Source
from pathloom.loaders.tables.cells import among
from pathloom.loaders.tables.frames import FrameTable
from pathloom.service.engine.context import Context
from pathloom.service.engine.progress import progress
from pathloom.service.features import courses
from pathloom.service.features.events.jobs import LoadOptions
from pathloom.service.features.events.reading import LogReader, store_events

_RESTARTS = 5


def follow(context: Context, source: Source, options: LoadOptions) -> LoadReport:
    """Load a source's new events, and then its courses and enrolments."""
    reports: list[LoadReport] = []
    try:
        for _ in range(_RESTARTS):
            with suppress(BookmarkMoved):
                reports.extend(_load_batches(context, source, options))
                break
        else:
            reports.extend(_load_batches(context, source, options))
        report = _as_one(reports)
        if find_dataset(context.database, context.dataset) is None:
            span = f" {context.window}" if str(context.window) else ""
            raise InputError(" ".join([f"There is no event to load in {source.name}{span}.", *report.notes]))
        report = joined([report, *_load_catalog(context, source)])
    except PathloomError as error:
        if added := sum(report.added for report in reports):
            kept = f"The {added:,} new events before that are stored, and the next load goes on after them."
            raise type(error)(f"{error} {kept}") from None
        raise
    return replace(report, notes=(*report.notes, *source.notes))


def _load_batches(context: Context, source: Source, options: LoadOptions) -> Iterator[LoadReport]:
    """Load each batch with its bookmark. Gives at least one report with a file."""
    bookmark = read_bookmark(context.database, context.dataset, source.id, source.name)
    if options.from_start:
        bookmark = replace(bookmark, position={}, trimmed=())
    has_rows = False
    is_held_back = False
    with closing(source.batches(bookmark.position)) as batches:
        while batch := _next_batch(source, batches):
            reader = LogReader(context, options)
            files = [_events_of(part, reader, bookmark) for part in batch.parts]
            # A replay leaves out the events after its day, so the bookmark stays before them.
            is_held_back |= any(map(context.window.holds_back, files))
            moved = bookmark.moved_to(bookmark.position if is_held_back else batch.position)
            if not files and moved.position == bookmark.position:
                continue
            report = store_events(context, files, options, moved)
            # A bookmark belongs to a dataset, which is made only once there is an event for it.
            bookmark = moved if report.totals.get("revision") else replace(moved, stamp=None)
            if report.files:
                has_rows = True
                yield report
    if not has_rows:
        nothing = [no_events(source.name)]
        yield store_events(context, nothing, options, bookmark.moved_to(bookmark.position))


def _as_one(reports: Sequence[LoadReport]) -> LoadReport:
    """The reports of a source's batches, which may be hundreds, without a line for each."""
    whole = joined(reports)
    if len(reports) == 1:
        return whole
    notes = [note for note in whole.notes if not is_set_aside_note(note)]
    if whole.rejected:
        reasons = Counter(whole.set_aside["reason"])
        notes.append(set_aside_note(reasons, sum(file.rows for file in whole.files)))
    return replace(whole, remarks=(), notes=tuple(notes))


def _next_batch(source: Source, batches: Iterator[Batch]) -> Batch | None:
    with progress(f"Reading {source.name}"):
        return source.guarded(lambda: next(batches, None))


def _events_of(part: Part, reader: LogReader, bookmark: Bookmark) -> Events:
    events = reader.read(part.content)
    if part.identify:
        events = part.identify(events)
    return _without_trimmed(events, bookmark.trimmed) if part.again else events


def _without_trimmed(events: Events, spans: Sequence[Row]) -> Events:
    if events.time_us is None or events.rows is None:
        return events
    course = CourseKey.of(events.keys, events.origin.facts).column
    gone = np.zeros(len(events), dtype=bool)
    for span in spans:
        inside = (events.time_us >= span["first_us"]) & (events.time_us <= span["last_us"])
        if span["courses"] and course:
            inside &= among(events.keys[course], span["courses"])
        gone |= inside
    if not gone.any():
        return events
    origin = events.origin
    set_aside = all_set_aside(origin, {"trimmed": origin.row_numbers(events.rows[gone])})
    kept = events.take(~gone)
    return replace(kept.with_actors(kept.actor.compact()), origin=replace(origin, set_aside=set_aside))


def _load_catalog(context: Context, source: Source) -> Iterator[LoadReport]:
    with progress(f"Reading the courses of {source.name}"):
        catalog = source.guarded(source.catalog)
    if len(catalog.courses):
        table = FrameTable(catalog.courses, f"the courses of {source.name}")
        columns = CourseOptions(course="id", exact_labels=True)
        yield _as_remark("Courses", courses.load.load_courses(context, [table], columns))
    if len(catalog.enrolments):
        table = FrameTable(catalog.enrolments, f"the enrolments of {source.name}")
        keys = EnrolmentOptions(actor="userid", course="courseid", exact_labels=True)
        yield _as_remark("Enrolments", courses.load.load_enrolments(context, [table], keys))


def _as_remark(kind: str, report: LoadReport) -> LoadReport:
    """A table's counts as one line, so that the counts of the load stay those of its events."""
    [account] = report.files
    remark = f"{kind}: {account.rows:,} read, {account.added:,} new, {account.updated:,} changed."
    return replace(report, files=(), remarks=(remark,))
