"""Tables that already have typed columns: DataFrames, Arrow tables, Parquet files and lists of rows."""

from collections.abc import Collection, Iterable, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pathloom.errors import InputError
from pathloom.loaders.tables.cells import Column, text_array, with_one_dictionary
from pathloom.loaders.tables.files import reading
from pathloom.loaders.tables.table import SAMPLE_ROWS, Table


class FrameTable(Table):
    """A DataFrame. Named index levels are columns too."""

    def __init__(self, frame: pd.DataFrame, name: str = "the frame") -> None:
        levels = [level for level in frame.index.names if level is not None and level not in frame.columns]
        self._frame = frame.reset_index(levels) if levels else frame.copy(deep=False)
        super().__init__(name, [str(column) for column in self._frame.columns])

    def hold(self, names: Iterable[str]) -> list[str]:
        return []

    def _head(self, name: str) -> Column:
        return _to_arrow(self._frame.iloc[:SAMPLE_ROWS, self.names.index(name)])

    def _read(self, names: Sequence[str], plain: Collection[str]) -> Iterable[Column]:
        return [_to_arrow(self._frame.iloc[:, self.names.index(name)]) for name in names]


def _to_arrow(series: "pd.Series[Any]") -> Column:
    kind = series.dtype
    if isinstance(kind, pd.CategoricalDtype) and isinstance(kind.categories.dtype, pd.DatetimeTZDtype):
        return _to_arrow(series.astype(kind.categories.dtype))
    if isinstance(kind, pd.DatetimeTZDtype):
        # Arrow reads a zoned series through an attribute that pandas has deprecated.
        return pa.array(series.dt.tz_convert(None), pa.timestamp(kind.unit, "UTC"))
    try:
        return text_array(series.tolist()) if kind == np.dtype(object) else pa.array(series)
    except pa.ArrowException:
        return text_array(series.tolist())


class ArrowTable(Table):
    def __init__(self, table: pa.Table, name: str = "the frame") -> None:
        super().__init__(name, table.column_names)
        self._table = table

    def _read(self, names: Sequence[str], plain: Collection[str]) -> Iterable[Column]:
        return [self._table.column(self.names.index(name)) for name in names]


class ParquetTable(Table):
    def __init__(self, path: Path) -> None:
        import pyarrow.parquet

        self._path = path
        self._stored: list[str] = self._attempt(lambda: pyarrow.parquet.read_schema(path).names)
        super().__init__(path.name, self._stored)

    def _read(self, names: Sequence[str], plain: Collection[str]) -> Iterable[Column]:
        import pyarrow.parquet

        stored = [self._stored[self.names.index(name)] for name in names]
        encoded = [column for name, column in zip(names, stored, strict=True) if name not in plain]
        table = self._attempt(
            lambda: pyarrow.parquet.ParquetFile(self._path, read_dictionary=encoded).read(stored)
        )
        return with_one_dictionary(table.select(stored))

    def _head(self, name: str) -> Column:
        import pyarrow.parquet

        stored = self._stored[self.names.index(name)]

        def first_rows() -> Column:
            with pyarrow.parquet.ParquetFile(self._path) as file:
                batch = next(file.iter_batches(SAMPLE_ROWS, columns=[stored]), None)
            return pa.array([], pa.string()) if batch is None else batch.column(stored)

        return self._attempt(first_rows)

    def _attempt(self, read: Any) -> Any:
        with reading(self._path):
            try:
                return read()
            except (pa.ArrowException, UnicodeError) as error:
                raise OSError(error) from None


class SequenceTable(ArrowTable):
    """A list of lists of states, as a wide table."""

    def __init__(self, sequences: Sequence[Any]) -> None:
        for number, row in enumerate(sequences, 1):
            if isinstance(row, str | bytes | dict) or not isinstance(row, Collection):
                raise InputError(
                    f"Sequence {number} is {row!r}. Give a list of lists of states: [['A', 'B']]."
                )
        columns = [text_array(cells) for cells in zip_longest(*sequences)]
        if not columns:
            raise InputError("The sequences hold no states.")
        super().__init__(
            pa.table(columns, [str(place + 1) for place in range(len(columns))]), "the sequences"
        )
