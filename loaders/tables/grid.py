"""What delimited text and worksheets share: rows of cells, with a header somewhere near the top."""

from collections.abc import Sequence
from functools import cached_property
from statistics import median_high

from pathloom.errors import InputError
from pathloom.loaders.common.roles import OBVIOUS
from pathloom.loaders.tables.numbers import decimal_mark
from pathloom.loaders.tables.options import SourceOptions
from pathloom.loaders.tables.table import Table, folded

Row = Sequence[str]
_TITLE_ROWS = 10


class GridTable(Table):
    """A table that finds its header among its first rows."""

    def __init__(self, name: str, top: Sequence[Row], options: SourceOptions, width: int) -> None:
        if not any(map(_filled, top)):
            raise InputError(f"{name} is empty.")
        if options.header:
            above = _header_row(top, options)
            header = list(top[above])
            self.skipped = above + 1
        else:
            above = 0
            header = [str(place + 1) for place in range(width)]
            self.skipped = 0
        super().__init__(name, header, first_row=self.skipped + 1)
        self._top = top[self.skipped :]
        if any(map(_filled, top[:above])):
            self.notes.append(f"The header is row {above + 1}. What stands above it was taken for a title.")

    @cached_property
    def decimal_mark(self) -> str | None:
        mark = decimal_mark({cell for row in self._top for cell in row})
        # Where commas separate the cells, "1,2" is more likely a list.
        return None if mark == self.facts.get("delimiter") else mark

    def first_cells(self, name: str) -> list[str]:
        if name not in self.names:  # columns that were joined
            return super().first_cells(name)
        place = self.names.index(name)
        return [row[place].strip() if place < len(row) else "" for row in self._top]


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def named_header(top: Sequence[Row], options: SourceOptions) -> int | None:
    """The first row that holds the columns that the options name, if they name several."""
    named = {folded(name) for name in (*options.actor, options.action, options.time) if name} - {"none", ""}
    holders = (place for place, row in enumerate(top) if named <= {folded(cell) for cell in row})
    return next(holders, None) if len(named) > 1 else None


def _names_roles(row: Row) -> bool:
    """Whether a row holds no numbers, and the usual names of two roles."""
    cells = {folded(cell) for cell in row}
    return sum(not cells.isdisjoint(names) for names in OBVIOUS.values()) > 1 and not any(
        map(str.isdigit, cells)
    )


def _header_row(top: Sequence[Row], options: SourceOptions) -> int:
    """The row that the options show to be the header, or else the first that is no title."""
    if (named := named_header(top, options)) is not None:
        return named
    counts = [_filled(row) for row in top]
    usual = median_high(count for count in counts if count)
    for place, (row, count) in enumerate(zip(top, counts, strict=True)):
        if not count:
            continue
        unnamed_index = count > 1 and not row[0].strip()
        set_apart = row[0].startswith("#") or counts[place + 1 : place + 2] == [0]
        narrow = count + unnamed_index < usual and (count <= 2 or count <= usual / 2 or set_apart)
        if not (narrow or (count == 1 and max(counts) > 1)):
            wider = (at for at in range(place + 1, min(place + _TITLE_ROWS, len(top))) if counts[at] > count)
            return place if _names_roles(row) else next((at for at in wider if _names_roles(top[at])), place)
    return counts.index(max(counts))
