"""The account of a table's rows: each either gives an event or is set aside for one reason."""

import re
from collections.abc import Callable, Iterable, Mapping

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Bools, Ints
from pathloom.analyses.core.wording import counted
from pathloom.errors import InputError
from pathloom.loaders.tables.cells import among, to_coded
from pathloom.loaders.tables.options import TableOptions, option
from pathloom.loaders.tables.table import NoRows, Table

EMPTY = "empty row"


class UnreadableRows(InputError):
    """Some rows cannot be read, and the user has not allowed setting them aside."""


class RowAccount:
    def __init__(self, table: Table, options: TableOptions) -> None:
        self._table = table
        self._skip_unreadable = options.skip_unreadable
        self._reasons: list[str] = []
        self._reason = np.zeros(table.length, dtype=np.int16)
        self.set_aside(np.array(table.blank, dtype=np.int64), EMPTY)
        broken = np.array(list(table.unreadable), dtype=np.int64)
        self.unreadable(broken, "unreadable row", lambda position: f"{table.unreadable[position]}.")

    def refuse_cut_off_row(self) -> None:
        if why := self._table.cut_off:
            self.unreadable(
                np.array([self._table.length - 1]),
                "cut-off row",
                lambda _: (
                    f"the file seems to be cut off there, as {why} and no line break follows. Export it "
                    "again or, if it is whole, end it with a line break."
                ),
            )

    @property
    def kept(self) -> Bools:
        return np.equal(self._reason, 0)

    @property
    def rows(self) -> Ints:
        """The positions of the rows that are kept."""
        every = np.arange(len(self._reason), dtype=np.int32)
        return every[self.kept] if self._reasons else every

    def _still_kept(self, rows: Bools | Ints) -> Ints:
        positions = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.int64)
        return np.compress(self._reason[positions] == 0, positions)

    def set_aside(self, rows: Bools | Ints, reason: str) -> None:
        """Set these rows aside. A row that is already set aside keeps its first reason."""
        if len(positions := self._still_kept(rows)):
            if reason not in self._reasons:
                self._reasons.append(reason)
            self._reason[positions] = self._reasons.index(reason) + 1

    def unreadable(self, rows: Bools | Ints, reason: str, explain: Callable[[int], str]) -> None:
        """Stop at the first of these rows that is still kept, unless the user lets them be set aside."""
        positions = self._still_kept(rows)
        if len(positions) and not self._skip_unreadable:
            others = f" {len(positions):,} rows have this fault." if len(positions) > 1 else ""
            raise UnreadableRows(
                f"Cannot read {self._table.place(int(positions[0]))}: {explain(int(positions[0]))}{others} "
                f"To set such rows aside, use {option('skip_unreadable', True)}."
            )
        self.set_aside(positions, reason)

    def to_frame(self) -> pd.DataFrame:
        positions = np.flatnonzero(self._reason != 0)
        reasons = pd.Categorical.from_codes(self._reason[positions] - 1, pd.Index(self._reasons, dtype="str"))
        return pd.DataFrame({"row": self._table.row_numbers(positions), "reason": reasons})

    def set_aside_headers(self, rows: Bools, names: Iterable[str]) -> None:
        """Set aside those of the rows that repeat the header in all these columns."""
        table = self._table
        positions = np.flatnonzero(rows)
        for name in names:
            if len(positions) and name in table.names and (cell := table.header[table.names.index(name)]):
                positions = positions[among(to_coded(table.column(name).take(positions)), [cell])]
        self.set_aside(positions, "repeated header")

    def nothing_left(self, what: str) -> InputError:
        start = f"There are no {what} in {self._table.name}"
        if not self._table.length:
            return NoRows(f"{start}: it has no rows.")
        return InputError(f"{start}: every row was set aside ({_by_reason(self._counts())}).")

    def notes(self) -> list[str]:
        if not self._reasons:
            return []
        return [set_aside_note(self._counts(), self._table.length)]

    def _counts(self) -> dict[str, int]:
        return dict(zip(self._reasons, np.bincount(self._reason)[1:].tolist(), strict=True))


def set_aside_note(counts: Mapping[str, int], rows: int) -> str:
    """How many of all the `rows` were set aside, given the count for each reason."""
    return f"Set aside: {sum(counts.values()):,} of {counted(rows, 'row')} ({_by_reason(counts)})."


def is_set_aside_note(note: str) -> bool:
    return bool(re.search(r"Set aside: [\d,]+ of ", note))


def _by_reason(counts: Mapping[str, int]) -> str:
    return "; ".join(f"{reason}: {count:,}" for reason, count in counts.items())
