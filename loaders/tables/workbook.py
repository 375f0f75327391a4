"""A sheet of an Excel or OpenDocument workbook."""

import re
import zipfile
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported, SheetVisibleEnum

from pathloom.errors import InputError, listing, unknown
from pathloom.loaders.common.limits import MAX_CELLS, MAX_WORKBOOK, check_unpacked
from pathloom.loaders.tables.cells import Column, cell_text, text_array
from pathloom.loaders.tables.grid import GridTable, named_header
from pathloom.loaders.tables.ods_merges import merged_ranges
from pathloom.loaders.tables.options import SourceOptions, option
from pathloom.loaders.tables.table import SAMPLE_ROWS, SeveralSheets

Rows = list[list[Any]]


class WorkbookTable(GridTable):
    def __init__(self, path: Path, options: SourceOptions) -> None:
        _check_size(path)
        try:
            with path.open("rb") as file:
                sheet, rows = _chosen_sheet(CalamineWorkbook.from_filelike(file), path, options)
        except BaseException as error:
            # Some damage makes calamine panic, and that exception has no class to import.
            if not isinstance(error, CalamineError | ParseError) and type(error).__name__ != "PanicException":
                raise
            raise InputError(
                f"{path.name} cannot be read as a workbook ({error}). Save it again without a password."
            ) from None
        super().__init__(path.name, _top(rows), options, max(map(len, rows), default=0))
        self._rows = rows[self.skipped :]
        self.facts["sheet"] = sheet

    def _read(self, names: Sequence[str], plain: Collection[str]) -> Iterable[Column]:
        return [text_array([row[place] for row in self._rows]) for place in map(self.names.index, names)]


def _rows(book: CalamineWorkbook, path: Path, name: str) -> Rows:
    """The rows of a sheet.

    A cell that is merged down several rows, as an actor's often is, belongs to each of them.
    """
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        merged = [*merged_ranges(path, name)]
    rows = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return rows


def _top(rows: Rows) -> list[list[str]]:
    return [[cell_text(cell) or "" for cell in row] for row in rows[:SAMPLE_ROWS]]


def _check_size(path: Path) -> None:
    """Refuse a sheet that is too large to hold.

    A sheet is held as a full rectangle, so one stray cell far away can take all memory.
    """
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        check_unpacked(path.name, path.stat().st_size, sum(m.file_size for m in members), MAX_WORKBOOK)
        for member in members:
            if not member.filename.startswith("xl/worksheets/"):
                continue
            with archive.open(member) as sheet:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
            if corner:
                width = sum((letter - 64) * 26**power for power, letter in enumerate(corner[1][::-1]))
                if width * int(corner[2]) > MAX_CELLS:
                    raise InputError(
                        f"A sheet of {path.name} reaches cell {(corner[1] + corner[2]).decode()}, past the "
                        f"limit of {MAX_CELLS:,} cells. Delete unused rows and columns, or save it as CSV."
                    )


def _chosen_sheet(book: CalamineWorkbook, path: Path, options: SourceOptions) -> tuple[str, Rows]:
    """The sheet that is asked for, or else the only one that can be meant."""
    if options.sheet is not None:
        known = {str(number): sheet for number, sheet in enumerate(book.sheet_names, 1)}
        known |= {sheet.casefold(): sheet for sheet in book.sheet_names}
        if (sheet := known.get(options.sheet.casefold())) is None:
            raise unknown("sheet", options.sheet, book.sheet_names)
        return sheet, _rows(book, path, sheet)
    visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    sheets = {sheet: cells for sheet in visible if (cells := _rows(book, path, sheet))}
    if not sheets:
        raise InputError(f"{path.name} is empty.")
    tables = [sheet for sheet, cells in sheets.items() if len(cells) > 1 and len(cells[0]) > 1] or [*sheets]
    fitting = [sheet for sheet in tables if named_header(_top(sheets[sheet]), options) is not None] or tables
    if len(fitting) > 1:
        raise SeveralSheets(
            f"{path.name} has tables on the sheets {listing(fitting)}. Set {option('sheet')}.", fitting
        )
    return fitting[0], sheets[fitting[0]]
