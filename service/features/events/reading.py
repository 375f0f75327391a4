"""Read the sources of one load as the dataset's earlier loads were read, and store them."""

from contextlib import suppress
from typing import Any

from pathloom.analyses.data.events import Events
from pathloom.cypher.database import Row
from pathloom.cypher.datasets import find_dataset
from pathloom.cypher.sources import Bookmark
from pathloom.cypher.writer import Writer
from pathloom.errors import DatabaseError
from pathloom.loaders.common.account import LoadReport
from pathloom.loaders.events.draft import Request
from pathloom.loaders.events.formats.detect import READERS, detect_format
from pathloom.loaders.events.ingest.changes import Changes
from pathloom.loaders.events.ingest.load import load_events
from pathloom.loaders.events.ingest.shape import Shape, as_stored, last_reading
from pathloom.loaders.events.read import read_source
from pathloom.loaders.tables.table import Table
from pathloom.service.database.home import pseudonym_key
from pathloom.service.engine.context import Context
from pathloom.service.engine.progress import progress
from pathloom.service.features.events.jobs import LoadOptions

_MANY_EVENTS = 250_000


class LogReader:
    """Reads sources in turn. How one was read settles what the next leaves ambiguous."""

    def __init__(self, context: Context, options: LoadOptions) -> None:
        dataset = find_dataset(context.database, context.dataset)
        self.options = as_stored(options, Shape.stored(dataset), context.dataset)
        self._previous = last_reading(dataset)
        self._vocabulary = self._previous.get("vocabulary", {})

    def read(self, source: Any) -> Events:
        """Read a file, data in memory, or a `Table` of rows from a database or a record store."""
        if isinstance(source, Events):
            return self._remember(source)
        return (
            self._remember(self._read_rows(source)) if isinstance(source, Table) else self.read_file(source)
        )

    def read_file(self, source: Any) -> Events:
        """Read a file or data in memory, or the `Table` that was opened from one."""
        events = read_source(
            source,
            self.options,
            key=pseudonym_key,
            vocabulary=self._vocabulary,
            previous=self._previous,
            may_be_empty=True,
        )
        return self._remember(events)

    def _remember(self, events: Events) -> Events:
        self._vocabulary = {**self._vocabulary, **events.origin.facts.get("vocabulary", {})}
        if len(events):
            self._previous = {**self._previous, **events.origin.facts}
        return events

    def _read_rows(self, table: Table) -> Events:
        """These rows come in the order of their writing, and a quiet night may have none of a learner."""
        options = self.options
        if options.row_order == "auto":
            options = options.but(row_order="oldest-first")
        request = Request(options, pseudonym_key, False, self._vocabulary, self._previous, may_be_empty=True)
        return READERS[detect_format(table, options)](table, request)


def store_events(
    context: Context, files: list[Events], options: LoadOptions, bookmark: Bookmark | None = None
) -> LoadReport:
    return load_events(
        context.database,
        context.dataset,
        files,
        key=pseudonym_key,
        conflicts=options.conflicts,
        progress=progress,
        bookmark=bookmark,
        window=context.window,
        on_stored=_count_if_large,
    )


def _count_if_large(writer: Writer, before: Row, changes: Changes) -> None:
    """Counting sessions while they are in memory takes a tenth of the time that pulling them later does."""
    if changes.event_change > _MANY_EVENTS:
        from pathloom.service.engine.kept_counts import count_loaded  # which a small load need not import

        with suppress(DatabaseError):  # the load is stored, and the next job can count
            count_loaded(writer, before, changes)
