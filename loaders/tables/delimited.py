"""CSV and its relatives.

Arrow parses each block of lines. A block in which a line is not exactly one whole row (a blank line, a
short row, a cell with a line break, a stray quote) goes through the `csv` module, which can name the row.
"""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from pathloom.errors import InputError
from pathloom.loaders.limits import MAX_LINE, check_columns, line_too_long
from pathloom.loaders.options import ReadOptions
from pathloom.loaders.tables.cells import Column
from pathloom.loaders.tables.files import open_text, text_lines
from pathloom.loaders.tables.grid import GridTable, named_header
from pathloom.loaders.tables.table import SAMPLE_ROWS

_BLOCK = 2**22
_ENCODED = pa.dictionary(pa.int32(), pa.string())


class DelimitedTable(GridTable):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._path, self._encoding = path, options.encoding
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
        with open_text(path, options.encoding) as text:
            lines = list(islice(text_lines(text, self._path.name), SAMPLE_ROWS))
            self._delimiter = options.delimiter or max(",;\t|", key=lambda mark: _fit(lines, mark, options))
            rest = () if options.header else text_lines(text, self._path.name, len(lines))
            width = max((line.count(self._delimiter) + 1 for line in chain(lines, rest)), default=0)
        check_columns(path.name, 0 if options.header else width)
        super().__init__(path.name, list(_rows(lines, self._delimiter)), options, width)
        self.facts["delimiter"] = self._delimiter

    def _read(self, names: Sequence[str], plain: Collection[str]) -> Iterable[Column]:
        places = {name: place for place, name in enumerate(self.names)}
        schema = pa.schema({str(places[name]): pa.string() if name in plain else _ENCODED for name in names})
        parts, done = [schema.empty_table()], 0
        self.blank, self.unreadable = [], {}
        with open_text(self._path, self._encoding) as text:
            list(islice(_rows(text_lines(text, self._path.name), self._delimiter), self.skipped))
            while block := text.read(_BLOCK):
                end = text.readline(MAX_LINE + 1)
                if len(end) > MAX_LINE:
                    raise line_too_long(self.name, self.first_row + done + block.count("\n"))
                block += end
                part = self._regular(block, schema) or self._irregular(block, text, schema, done)
                parts.append(part)
                done += len(part)
        return list(pa.concat_tables(parts).columns)

    def _regular(self, block: str, schema: pa.Schema) -> pa.Table | None:
        last = block[block.rfind("\n", 0, -1) + 1 :]
        if last.count('"') % 2 or ('"' in block and f'{self._delimiter} "' in block):
            return None
        data = block.encode()
        try:
            part = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(column_names=[str(place) for place in range(len(self.names))]),
                pyarrow.csv.ParseOptions(delimiter=self._delimiter),
                pyarrow.csv.ConvertOptions(
                    column_types=schema, include_columns=schema.names, check_utf8=False
                ),
            )
        except pa.ArrowInvalid:
            return None
        lines = np.count_nonzero(np.frombuffer(data, np.uint8)[:-1] == ord("\n")) + 1
        return part if len(part) == lines else None

    def _irregular(self, block: str, text: IO[str], schema: pa.Schema, done: int) -> pa.Table:
        """The block's rows, and as much more of the text as its last row needs."""
        lines = io.StringIO(block).readlines()
        more = text_lines(text, self._path.name, self.skipped + done + len(lines))
        reader = csv.reader(chain(lines, more), delimiter=self._delimiter, skipinitialspace=True, strict=True)
        width, rows = len(self.names), list[list[str]]()
        while (start := reader.line_num) < len(lines):
            position = done + len(rows)
            try:
                row = next(reader)
            except csv.Error:
                if reader.line_num > start + 1 or lines[start].count('"') % 2:
                    raise InputError(
                        f"A quotation mark in {self.place(position)} is never closed, so the rows after it "
                        "cannot be told apart. Close it or remove it."
                    ) from None
                row = next(_rows([lines[start]], self._delimiter))
            if len(row) != width:
                if len(row) < 2 and not "".join(row).strip():
                    self.blank.append(position)
                elif "".join(row[width:]).strip():
                    self.unreadable[position] = (
                        f"it has {len(row)} cells but the header has {width}; "
                        f"a cell that holds {self._delimiter!r} needs quotation marks"
                    )
                    row = []
                row += [""] * (width - len(row))
            rows.append(row)
        columns = [pa.array([row[int(name)] for row in rows], pa.string()) for name in schema.names]
        return pa.table(columns, schema.names).cast(schema)


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    try:
        yield from csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    except csv.Error:
        return


def _fit(lines: Sequence[str], delimiter: str, options: ReadOptions) -> tuple[bool, float]:
    """Whether a delimiter gives the named columns, and how evenly and cleanly it splits these lines."""
    rows = [row for row in _rows(lines, delimiter) if len(row) > 1]
    if not rows:
        return False, 0
    width, agreeing = Counter(map(len, rows)).most_common(1)[0]
    torn = sum(any('"' in cell or "\t" in cell for cell in row) for row in rows)
    return named_header(rows, options) is not None, (len(rows) + agreeing - torn / 2) * (1 - 0.5 / width)
