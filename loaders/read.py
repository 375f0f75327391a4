"""Read any source into the one event table."""

from collections.abc import Mapping
from typing import Any

from pathloom.analyses.events import Events
from pathloom.loaders.draft import Request
from pathloom.loaders.formats.detect import READERS, detect_format
from pathloom.loaders.options import ReadOptions
from pathloom.loaders.pseudonyms import KeySource
from pathloom.loaders.tables.sources import Source, open_table


def read_source(
    source: Source,
    options: ReadOptions,
    *,
    key: KeySource,
    spare: bool = False,
    vocabulary: Mapping[str, str] | None = None,
    previous: Mapping[str, Any] | None = None,
) -> Events:
    """Read a path, a DataFrame, an Arrow table or a list of lists of states.

    With `spare`, the source's other columns stay within reach as `Events.spare`. `vocabulary` holds the
    names that the dataset already has for xAPI verbs, and `previous` the `Origin.facts` of its last load,
    which settle what this source leaves ambiguous.
    """
    table = open_table(source, options)
    request = Request(options, key, spare, vocabulary or {}, previous or {}, typed=True)
    return READERS[detect_format(table, options)](table, request)
