"""Open any source as a table. A file is known by its content, not by its name."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from pathloom.errors import InputError
from pathloom.loaders.options import ReadOptions
from pathloom.loaders.tables.delimited import DelimitedTable
from pathloom.loaders.tables.files import not_text, open_text, reading
from pathloom.loaders.tables.frames import ArrowTable, FrameTable, ParquetTable, SequenceTable
from pathloom.loaders.tables.table import Table

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame | pa.Table | Sequence[Sequence[Any]]


def open_table(source: Source, options: ReadOptions) -> Table:
    if isinstance(source, str | os.PathLike):
        return _open_file(Path(source).expanduser(), options)
    if isinstance(source, pd.DataFrame):
        return FrameTable(source)
    if isinstance(source, list | tuple | np.ndarray):
        return SequenceTable(list(source))
    if hasattr(source, "__arrow_c_stream__") and not isinstance(source, pd.Series):
        return ArrowTable(pa.table(source))
    raise InputError(
        f"A {type(source).__name__} cannot be read. Give a path, a DataFrame, an Arrow table or "
        "a list of lists of states."
    )


def _open_file(path: Path, options: ReadOptions) -> Table:
    with reading(path), path.open("rb") as file:
        magic = file.read(4)
    if magic == b"PAR1":
        return ParquetTable(path)
    with open_text(path, options.encoding) as text:
        start = text.read(4096).lstrip()
    if "\0" in start:
        raise not_text(path, options.encoding)
    return DelimitedTable(path, options)
