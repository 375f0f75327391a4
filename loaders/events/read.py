"""Read any source into the one event table."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.events import Events, Origin
from pathloom.loaders.common.pseudonyms import KeySource
from pathloom.loaders.events.draft import Request
from pathloom.loaders.events.formats.detect import READERS, detect_format
from pathloom.loaders.events.options import ReadOptions
from pathloom.loaders.tables.sources import Source, open_table
from pathloom.loaders.tables.table import NoRows, Table


def read_source(
    source: Source | Table,
    options: ReadOptions,
    *,
    key: KeySource,
    other_columns: bool = False,
    vocabulary: Mapping[str, str] | None = None,
    previous: Mapping[str, Any] | None = None,
    may_be_empty: bool = False,
) -> Events:
    """Read a path, a DataFrame, an Arrow table or a list of lists of states.

    With `other_columns`, the unused columns stay within reach of analyses. `vocabulary` holds the
    names that the dataset already has for xAPI verbs, and `previous` the `Origin.facts` of its last load,
    which settle what this source leaves ambiguous. If it `may_be_empty`, an export without rows gives no
    events, as that of a quiet week does.
    """
    try:
        table = open_table(source, options)
    except NoRows:
        if not may_be_empty:
            raise
        return _no_rows(Path(source).name if isinstance(source, str | os.PathLike) else "the records")
    if may_be_empty and table.is_empty():
        return _no_rows(table.name)
    request = Request(options, key, other_columns, vocabulary or {}, previous or {}, typed=True)
    events = READERS[detect_format(table, options)](table, request)
    del table
    pa.default_memory_pool().release_unused()  # Arrow would keep what the text took, out of NumPy's reach
    return events


def no_events(name: str, *notes: str) -> Events:
    return Events(Coded.of([]), Coded.of([]), origin=Origin(name, "empty", notes=notes))


def _no_rows(name: str) -> Events:
    return no_events(name, f"{name} has no rows.")
