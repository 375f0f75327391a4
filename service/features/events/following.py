"""Load what has arrived in a source since the last load: batch by batch, each with its bookmark."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from pathloom.analyses.data.events import Events
from pathloom.cypher.database import Row
from pathloom.cypher.datasets import find_dataset
from pathloom.cypher.sources import Bookmark, BookmarkMoved, read_bookmark
from pathloom.errors import InputError, PathloomError
from pathloom.loaders.common.account import LoadReport, all_set_aside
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


def follow(context: Context, source: Source, options: LoadOptions) -> list[LoadReport]:
    """Load a source's new events, and then its courses and enrolments. Each batch gives a report."""
    reports: list[LoadReport] = []
    try:
        for _ in range(_RESTARTS):
            with suppress(BookmarkMoved):
                reports.extend(_load_batches(context, source, options))
                break
        else:
            reports.extend(_load_batches(context, source, options))
        if find_dataset(context.database, context.dataset) is None:
            notes = [note for report in reports for note in report.notes]
            raise InputError(" ".join([f"There is no event to load in {source.name}.", *notes[:1]]))
        for kind, report in _load_catalog(context, source):
            # The counts of a load stay those of its events.
            [account] = report.files
            remark = f"{kind}: {account.rows:,} read, {account.added:,} new, {account.updated:,} changed."
            reports.append(replace(report, files=(), remarks=(remark,), set_aside_file=None))
    except PathloomError as error:
        if added := sum(report.added for report in reports):
            kept = f"The {added:,} new events before that are stored, and the next load goes on after them."
            raise type(error)(f"{error} {kept}") from None
        raise
    last = reports.pop()
    return [*reports, replace(last, notes=(*last.notes, *source.notes))]


def _load_batches(context: Context, source: Source, options: LoadOptions) -> Iterator[LoadReport]:
    bookmark = read_bookmark(context.database, context.dataset, source.id, source.name)
    if options.from_start:
        bookmark = replace(bookmark, position={}, trimmed=())
    has_rows = False
    with closing(source.batches(bookmark.position)) as batches:
        while batch := _next_batch(source, batches):
            reader = LogReader(context, options)
            files = [_events_of(part, reader, bookmark) for part in batch.parts]
            moved = bookmark.moved_to(batch.position)
            if not files and moved.position == bookmark.position:
                continue
            has_rows |= bool(files)
            report = store_events(context, files, options, moved)
            # A bookmark belongs to a dataset, which is made only once there is an event for it.
            bookmark = moved if report.totals.get("revision") else replace(moved, stamp=None)
            yield report
    if not has_rows:
        yield store_events(context, [no_events(source.name)], options, bookmark.moved_to(bookmark.position))


def _next_batch(source: Source, batches: Iterator[Batch]) -> Batch | None:
    with progress(f"Reading {source.name}"):
        return source.guarded(partial(next, batches, None))


def _events_of(part: Part, reader: LogReader, bookmark: Bookmark) -> Events:
    events = reader.read(part.content)
    if part.identify:
        events = part.identify(events)
    return _without_trimmed(events, bookmark.trimmed) if part.again else events


def _without_trimmed(events: Events, spans: Sequence[Row]) -> Events:
    if events.time_us is None or events.rows is None:
        return events
    gone = np.zeros(len(events), dtype=bool)
    for span in spans:
        inside = (events.time_us >= span["first_us"]) & (events.time_us <= span["last_us"])
        if span["courses"]:
            inside &= among(events.keys[events.course_key], span["courses"])
        gone |= inside
    if not gone.any():
        return events
    origin = events.origin
    set_aside = all_set_aside(origin, {"trimmed": origin.row_numbers(events.rows[gone])})
    kept = events.take(~gone)
    return replace(kept.with_actors(kept.actor.compact()), origin=replace(origin, set_aside=set_aside))


def _load_catalog(context: Context, source: Source) -> Iterator[tuple[str, LoadReport]]:
    with progress(f"Reading the courses of {source.name}"):
        catalog = source.guarded(source.catalog)

    def tables(kind: str, frame: pd.DataFrame) -> list[FrameTable]:
        return [FrameTable(frame, f"the {kind} of {source.name}")]

    if len(catalog.courses):
        chosen = CourseOptions(course="id", exact_labels=True)
        yield "Courses", courses.load.load_courses(context, tables("courses", catalog.courses), chosen)
    if len(catalog.enrolments):
        roles = EnrolmentOptions(actor="userid", course="courseid", exact_labels=True)
        yield (
            "Enrolments",
            courses.load.load_enrolments(context, tables("enrolments", catalog.enrolments), roles),
        )
