"""Open any source as a table. A file is known by its content, not by its name."""

import os
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa

from pathloom.errors import InputError
from pathloom.loaders.sources.address import refuse_address
from pathloom.loaders.tables.delimited import DelimitedTable
from pathloom.loaders.tables.files import ZIP, not_text, open_bytes, open_text, reading
from pathloom.loaders.tables.frames import ArrowTable, FrameTable, ParquetTable, SequenceTable
from pathloom.loaders.tables.json_records import is_json, json_table, unwrapped
from pathloom.loaders.tables.options import SourceOptions
from pathloom.loaders.tables.records import RecordTable
from pathloom.loaders.tables.statistical import R_DATA, SPSS, STATA, labelled_table, r_table
from pathloom.loaders.tables.table import Table
from pathloom.loaders.tables.xes_records import xes_table

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame | pa.Table | Sequence[Any]


_XLS = b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_XML = re.compile(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*<(\?xml|!|(\w+:)?log[\s>]|html)", re.IGNORECASE)


def open_table(source: Source | Table, options: SourceOptions) -> Table:
    if isinstance(source, Table):
        return source
    if isinstance(source, str | os.PathLike):
        refuse_address(source)
        return _open_file(Path(source).expanduser(), options)
    if isinstance(source, pd.DataFrame):
        return FrameTable(source)
    if isinstance(source, list) and source and all(isinstance(item, dict) for item in source):
        return RecordTable("the records", partial(enumerate, unwrapped(list(source)), 1), "item")
    if isinstance(source, list | tuple | np.ndarray):
        return SequenceTable(list(source))
    if hasattr(source, "__arrow_c_stream__") and not isinstance(source, pd.Series):
        return ArrowTable(pa.table(source))
    found = "None" if source is None else f"An object of type {type(source).__name__}"
    raise InputError(
        f"{found} cannot be read. Give a path, a DataFrame, an Arrow table or a list of lists of states."
    )


def _open_file(path: Path, options: SourceOptions) -> Table:
    with reading(path), path.open("rb") as file:
        head = file.read(16)
        magic = head[:4]
        if magic == b"PAR1":
            return ParquetTable(path)
        if magic == _XLS or (magic == ZIP and _WORKBOOK_PARTS.intersection(ZipFile(file).namelist())):
            from pathloom.loaders.tables.workbook import WorkbookTable

            return WorkbookTable(path, options)
    if SPSS.match(head) or STATA.match(head):
        return labelled_table(path, options, spss=bool(SPSS.match(head)))
    with open_bytes(path) as stream:
        head = stream.read(512)
    if R_DATA.match(head):
        return r_table(path)
    # XML declares its own encoding, so it is known before any decoding.
    if _XML.match(head.replace(b"\0", b"")):
        return xes_table(path)
    with open_text(path, options.encoding) as text:
        start = text.read(2**16).lstrip()
    if "\0" in start:
        raise not_text(path, options.encoding)
    return json_table(path, options.encoding, start) if is_json(start) else DelimitedTable(path, options)
