"""CSV and its relatives.

Arrow parses chunks of lines side by side. A chunk in which a line is not exactly one whole row (a blank line,
a short row, a cell with a line break, a stray quote) goes through the `csv` module, which can name the row.
"""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pathloom.analyses.core.parallel import cores, in_order
from pathloom.errors import InputError
from pathloom.loaders.common.limits import MAX_LINE, check_columns
from pathloom.loaders.tables.cells import Column, to_coded, with_one_dictionary
from pathloom.loaders.tables.files import open_chunks, open_text, text_lines
from pathloom.loaders.tables.grid import GridTable, named_header
from pathloom.loaders.tables.options import SourceOptions
from pathloom.loaders.tables.table import SAMPLE_ROWS

_CHUNK = 2**22
_WIDE_CELL = 8
"""Cells of one width that are at least this wide hold times or ids, of which a shorter one is cut off."""
_ENCODED = pa.dictionary(pa.int32(), pa.string())


class DelimitedTable(GridTable):
    def __init__(self, path: Path, options: SourceOptions) -> None:
        self._path = path
        self._encoding = options.encoding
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
        parts = [schema.empty_table()]
        done = 0
        last_line = b""
        self.blank = []
        self.unreadable = {}
        self._short_rows = 0

        def parse(chunk: bytes) -> tuple[bytes, pa.Table | None]:
            return chunk, self._regular(chunk, schema)

        def remembered(chunks: Iterator[bytes]) -> Iterator[bytes]:
            nonlocal last_line
            for chunk in chunks:
                last_line = chunk[chunk.rfind(b"\n") + 1 :]
                yield chunk

        with open_text(self._path, self._encoding) as text:
            above = csv.reader(
                text_lines(text, self._path.name), delimiter=self._delimiter, skipinitialspace=True
            )
            list(islice(above, self.skipped))
        with (
            open_chunks(self._path, self._encoding, _CHUNK, above.line_num) as chunks,
            ThreadPoolExecutor(cores()) as pool,
        ):
            parsed = in_order(lambda chunk: pool.submit(parse, chunk), remembered(chunks), cores() + 1)
            for chunk, regular in parsed:
                part = regular or self._irregular(
                    chain([chunk], (later for later, _ in parsed)), schema, done
                )
                parts.append(part)
                done += len(part)
        columns = with_one_dictionary(pa.concat_tables(parts))
        if last_line.strip() and done > 1:
            last_column = dict(zip(names, columns, strict=True)).get(self.names[-1])
            self.cut_off = self.cut_off or self._why_cut_off(last_line.decode(), last_column)
        return columns

    def _why_cut_off(self, line: str, last_column: Column | None) -> str | None:
        """The sign that the file was cut off in its last row, if there is one.

        Many whole files lack a last line break, so the last row must also be unlike all the others.
        """
        if line.count('"') % 2:  # the end of a cell of several lines
            return None
        cells = next(_rows([line], self._delimiter), [])
        width = len(self.names)
        if len(cells) < width:
            return f"it has {len(cells)} of {width} cells" if self._short_rows == 1 else None
        if last_column is None:
            return None
        # A column that is not encoded has too many values to look at them all.
        encoded = pa.types.is_dictionary(last_column.type)
        values = to_coded(last_column if encoded else last_column[-SAMPLE_ROWS:])
        last = values.take(slice(-1, None)).to_list("")[0]
        others = values.take(slice(-1))
        if (others.codes == values.codes[-1]).any():
            return None
        others = others.compact()
        if not last:
            return f"only this row lacks a value for {self.names[-1]!r}"
        lengths = pc.min_max(pc.utf8_length(others.labels)).as_py()
        width = lengths["min"] if lengths["min"] == lengths["max"] and len(others) > 1 else 0
        too_short = bool(width) and width >= _WIDE_CELL and len(last) < width and last[0].isdigit()
        recurring = 2 * len(others.labels) <= len(others) and others.numbers() is None
        if too_short or (recurring and pc.any(pc.starts_with(others.labels, last)).as_py()):
            return f"its last cell, {last[:80]!r}, is only the beginning of a value"
        return None

    def _regular(self, data: bytes, schema: pa.Schema) -> pa.Table | None:
        last = data[data.rfind(b"\n", 0, -1) + 1 :]
        spaced_quote = b'"' in data and f'{self._delimiter} "'.encode() in data
        if max(data.find(b"\n"), len(last)) > MAX_LINE or last.count(b'"') % 2 or spaced_quote:
            return None
        if not data.isascii():
            data.decode()  # refuses what is not text, also in a column that is not read
        places = [str(place) for place in range(len(self.names))]
        try:
            part = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=places),
                pyarrow.csv.ParseOptions(delimiter=self._delimiter),
                pyarrow.csv.ConvertOptions(
                    column_types=schema, include_columns=schema.names, check_utf8=False
                ),
            )
        except pa.ArrowInvalid:
            return None
        lines = np.count_nonzero(np.frombuffer(data, np.uint8)[:-1] == ord("\n")) + 1
        return part if len(part) == lines else None

    def _irregular(self, chunks: Iterator[bytes], schema: pa.Schema, done: int) -> pa.Table:
        """The rows of the first chunk, and of as many more as it takes for a row to end with one."""
        line = ""
        at_end = False

        def lines() -> Iterator[str]:
            nonlocal line, at_end
            for chunk in map(bytes.decode, chunks):
                text = io.StringIO(chunk)
                for line in text_lines(text, self._path.name, self.skipped + done + reader.line_num):
                    at_end = text.tell() == len(chunk)
                    yield line

        reader = csv.reader(lines(), delimiter=self._delimiter, skipinitialspace=True, strict=True)
        width = len(self.names)
        places = list(map(int, schema.names))
        rows = list[list[str]]()
        while not at_end:
            start = reader.line_num
            position = done + len(rows)
            try:
                row = next(reader)
            except csv.Error:
                if reader.line_num > start + 1 or line.count('"') % 2:
                    raise InputError(
                        f"A quotation mark in {self.place(position)} is never closed, so the rows after it "
                        "cannot be told apart. Close it or remove it."
                    ) from None
                row = next(_rows([line], self._delimiter))
            if len(row) != width:
                if len(row) < 2 and not "".join(row).strip():
                    self.blank.append(position)
                elif "".join(row[width:]).strip():
                    self.unreadable[position] = (
                        f"it has {len(row)} cells but the header has {width}; "
                        f"a cell that holds {self._delimiter!r} needs quotation marks"
                    )
                    row = []
                elif len(row) < width:
                    self._short_rows += 1
                row += [""] * (width - len(row))
            rows.append([row[place] for place in places])
        columns = [pa.array(cells, pa.string()) for cells in zip(*rows, strict=True)]
        return pa.table(columns, schema.names).cast(schema)


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    try:
        yield from csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    except csv.Error:
        return


def _fit(lines: Sequence[str], delimiter: str, options: SourceOptions) -> tuple[bool, float]:
    """Whether a delimiter gives the named columns, and how evenly and cleanly it splits these lines."""
    rows = [row for row in _rows(lines, delimiter) if len(row) > 1]
    if not rows:
        return False, 0
    width, agreeing = Counter(map(len, rows)).most_common(1)[0]
    torn = sum(any('"' in cell or "\t" in cell for cell in row) for row in rows)
    return named_header(rows, options) is not None, (len(rows) + agreeing - torn / 2) * (1 - 0.5 / width)
