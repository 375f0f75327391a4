"""A stream of nested records as a table. A column is a path such as `actor.account.name`."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from operator import methodcaller
from typing import Any

import numpy as np
import pyarrow as pa

from pathloom.analyses.core.arrays import Ints
from pathloom.errors import InputError
from pathloom.loaders.common.limits import MAX_NESTING, check_columns, nested_too_deeply
from pathloom.loaders.tables.cells import Column, cell_text, text_array
from pathloom.loaders.tables.table import SAMPLE_ROWS, NoRows, Table

Record = dict[str, Any]
Getter = Callable[[Record], Any]
Numbered = tuple[int, Record | str]
"""Where a record is, and the record or else what is wrong with it."""
_BATCH = 64
"""Few records are alive at once, so that the garbage collector seldom has to look at them."""


def at(*path: str | int) -> Getter:
    """The function that gives a record's value at this path, or None."""
    if len(path) == 1:
        return methodcaller("get", path[0])

    def get(value: Any) -> Any:
        try:
            for step in path:
                value = value.get(step) if type(value) is dict else value[step]
                if value is None:
                    break
        except (TypeError, IndexError):
            return None
        return value

    return get


class RecordTable(Table):
    def __init__(self, name: str, records: Callable[[], Iterator[Numbered]], unit: str) -> None:
        """`records` starts a new pass. Its numbers count the `unit`: a line, an item or an event."""
        super().__init__(name, [])
        self._records = records
        self.unit = unit
        self._getters: dict[str, Getter] = {}
        self._numbers: Ints = np.empty(0, dtype=np.int64)
        first = list(islice(records(), SAMPLE_ROWS))
        self.top = [record for _, record in first if isinstance(record, dict)]
        if not self.top:
            if not first:
                raise NoRows(f"There are no events in {name}.")
            raise InputError(
                f"There are no events in {name}: {unit} {first[0][0]} cannot be read, as {first[0][1]}."
            )
        self._discover(self.top)

    def derive(self, getters: Mapping[str, Getter]) -> None:
        """Add columns that are computed from each record."""
        self._getters |= getters
        self.names = list(self._getters)
        self.header = self.names

    def _discover(self, records: Iterable[Record | str]) -> None:
        paths: dict[tuple[str | int, ...], None] = {}

        def visit(value: Any, path: tuple[str | int, ...]) -> None:
            if len(path) > MAX_NESTING:
                raise nested_too_deeply(self.name)
            if isinstance(value, dict):
                for key, inner in value.items():
                    visit(inner, (*path, key))
            elif isinstance(value, list) and value and isinstance(value[0], dict):
                visit(value[0], (*path, 0))
            else:
                paths[path] = None

        for record in records:
            if isinstance(record, dict):
                visit(record, ())
                check_columns(self.name, len(paths))
        found = {".".join(str(step) for step in path if step != 0).strip(): path for path in paths}
        self.derive({name: at(*path) for name, path in found.items() if name not in self._getters})

    def find(self, name: str, role: str) -> str:
        if name not in self.names and not self.first_of(name):
            self._discover(record for _, record in self._records())
        return super().find(name, role)

    def first_cells(self, name: str) -> list[str]:
        if name not in self._getters:  # columns that were joined
            return super().first_cells(name)
        return [cell_text(self._getters[name](record)) or "" for record in self.top]

    @property
    def row_numbers(self) -> Callable[[Ints], Ints]:
        return self._numbers.take

    def _read(self, names: Sequence[str], plain: Collection[str]) -> Iterable[Column]:
        chunks: dict[str, list[pa.Array]] = {name: [] for name in names}
        numbers = []
        done = 0
        stream = self._records()
        while batch := list(islice(stream, _BATCH)):
            places, records = zip(*batch, strict=True)
            numbers.append(np.array(places))
            if str in map(type, records):
                self.unreadable |= {done + i: why for i, why in enumerate(records) if isinstance(why, str)}
                records = tuple({} if isinstance(record, str) else record for record in records)
            for name, column in chunks.items():
                column.append(text_array(list(map(self._getters[name], records))))
            done += len(batch)
        self._numbers = np.concatenate(numbers)
        return [pa.chunked_array(column) for column in chunks.values()]
