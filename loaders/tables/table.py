"""A table whose columns are read only when they are asked for."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pathloom.analyses.core.arrays import Ints
from pathloom.analyses.data.coded import Coded
from pathloom.errors import InputError, unknown
from pathloom.loaders.common.limits import check_columns
from pathloom.loaders.tables.cells import Column, decoded, to_coded
from pathloom.loaders.tables.options import option

SAMPLE_ROWS = 200


class NoRows(InputError):
    """The source is sound, and holds no rows."""


class SeveralSheets(InputError):
    """A workbook has more than one table, and an option must say which is meant."""

    def __init__(self, message: str, sheets: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.sheets = sheets


def folded(name: str) -> str:
    """A column's name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


class Table(ABC):
    """Named columns. Every row has a position, also one that is blank or cannot be read."""

    def __init__(self, name: str, header: Sequence[str], *, first_row: int = 1) -> None:
        check_columns(name, len(header))
        self.name = name
        self.header = [cell.strip() for cell in header]
        self.names = _distinct(self.header)
        self.first_row = first_row
        self.unit = "row"
        self.length = 0
        """Known once a column has been fetched, as are `blank` and `unreadable`."""
        self.blank: list[int] = []
        self.unreadable: dict[int, str] = {}
        """What is wrong with the row at each position."""
        self.cut_off: str | None = None
        """Why the file seems to end in the middle of its last row."""
        self.notes: list[str] = []
        self.facts: dict[str, str] = {}
        self._columns: dict[str, Column] = {}
        self._texts: dict[str, Coded] = {}

    @abstractmethod
    def _read(self, names: Sequence[str], plain: Collection[str]) -> Iterable[Column]:
        """These columns, in one pass. Those in `plain` have too many distinct values to be worth encoding."""

    def sample(self, name: str) -> list[str]:
        """The values in the first rows of a column."""
        return [text for text in self.first_cells(name) if text]

    def first_cells(self, name: str) -> list[str]:
        """The first rows of a column, with an empty text where there is no value."""
        head = self._columns[name][:SAMPLE_ROWS] if name in self._columns else self._head(name)
        return to_coded(decoded(head)).to_list("")

    def _head(self, name: str) -> Column:
        return self.column(name)[:SAMPLE_ROWS]

    def fetch(self, names: Iterable[str], *, plain: Collection[str] = ()) -> None:
        wanted = [name for name in dict.fromkeys(names) if name not in self._columns]
        if wanted:
            self._columns.update(zip(wanted, self._read(wanted, plain), strict=True))
            self.length = len(self._columns[wanted[0]])

    def is_empty(self) -> bool:
        """Whether nothing stands under the header."""
        if any(map(self.sample, self.names)):
            return False
        self.fetch(self.names)
        return not self.unreadable and not any(len(self.text(name).labels) for name in self.names)

    def join(self, names: Sequence[str]) -> str:
        """Add a column of these columns' texts with spaces between them, and give its name."""
        self.fetch(names)
        parts = [pa.array(self.text(name).to_list(), pa.string()) for name in names]
        parts[0] = pc.replace_substring_regex(parts[0], "[T ]00:00:00$", "")  # a typed date has a midnight
        self._columns["+".join(names)] = pc.binary_join_element_wise(*parts, " ")
        return "+".join(names)

    @property
    def headed(self) -> list[str]:
        """The columns that have a name in the header."""
        return [name for name, cell in zip(self.names, self.header, strict=True) if cell]

    @property
    def decimal_mark(self) -> str | None:
        """The mark that the table's numbers have, where its first rows show one."""
        return None

    def hold(self, names: Iterable[str]) -> list[str]:
        """Which of these columns to fetch now, so that using them later does not depend on a file."""
        return list(names)

    def column(self, name: str) -> Column:
        self.fetch([name])
        return self._columns[name]

    def text(self, name: str) -> Coded:
        if name not in self._texts:
            self._texts[name] = to_coded(self.column(name))
        return self._texts[name]

    @property
    def row_numbers(self) -> Callable[[Ints], Ints]:
        """From positions to a spreadsheet's rows, or the lines or items of JSON. It outlives the table."""
        return partial(np.add, self.first_row)

    def place(self, position: int) -> str:
        return f"{self.unit} {self.row_numbers(np.array([position]))[0]} of {self.name}"

    def quoted(self, name: str, position: int) -> str:
        """A cell, for a message."""
        text = to_coded(self.column(name)[position : position + 1]).to_list()[0]
        return "empty" if text is None else repr(text[:80])

    def first_of(self, *names: str) -> str | None:
        """The first of these columns that the table has, in any letter case."""
        return next((found[0] for name in names if len(found := self._like(name)) == 1), None)

    def find(self, name: str, role: str) -> str:
        """The column that an option names."""
        if name in self.names:
            return name
        if found := self.first_of(name):
            return found
        raise unknown(f"{role} column", name, self.names, f"Set {option(role)} to a column of {self.name}.")

    def _like(self, name: str) -> list[str]:
        wanted = folded(name)
        return [known for known in self.names if wanted and folded(known) == wanted]


def _distinct(header: Sequence[str]) -> list[str]:
    """A name for each column. Columns that share one are numbered, so that neither is taken by accident."""
    counts = Counter(header)
    return [
        name if name and counts[name] == 1 else f"{name} (column {place})".lstrip()
        for place, name in enumerate(header, 1)
    ]


class OtherColumns(Mapping[str, Coded]):
    """Some columns of a table, each made text when it is first used."""

    def __init__(self, table: Table, names: Sequence[str]) -> None:
        self._table = table
        self._names = names

    def __getitem__(self, name: str) -> Coded:
        if name not in self._names:
            raise KeyError(name)
        return self._table.text(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
