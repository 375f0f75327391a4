"""The one way in which CSV is written for people."""

import os
import re
from functools import partial

import pandas as pd

from pathloom.errors import InputError

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")


def _guarded(cell: object) -> object:
    risky = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if risky else cell


def unguarded(cell: str) -> str:
    """A cell as it was before `write_csv` wrote it."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_csv(frame: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write the frame without its index.

    The byte-order mark tells Excel that the text is UTF-8, and an apostrophe keeps a cell such as
    `=1+1` from being run as a formula.
    """
    try:
        _safe(frame).to_csv(path, index=False, encoding="utf-8-sig", lineterminator="\r\n")
    except OSError as error:
        raise InputError(f"Cannot write {os.fspath(path)}: {error.strerror or error}.") from None


def check_table_file(path: str | os.PathLike[str]) -> None:
    """Refuse the name of a workbook, which no program would open with CSV inside."""
    if (name := os.fspath(path)).lower().endswith((".xlsx", ".xls", ".ods")):
        raise InputError(f"A table is saved as CSV, which spreadsheets open. End {name} in .csv.")


def save_table(frame: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a result's table, where a pattern is "Quiz → Review" and any other tuple "Video | Reading"."""
    check_table_file(path)
    write_csv(_with_joined_cells(frame), path)


def table_bytes(frame: pd.DataFrame) -> bytes:
    """What `save_table` writes."""
    return _safe(_with_joined_cells(frame)).to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def _with_joined_cells(frame: pd.DataFrame) -> pd.DataFrame:
    plain = frame.copy(deep=False)
    for place, (name, kind) in enumerate(frame.dtypes.items()):
        if kind.kind == "O":
            joiner = " → " if name in ("pattern", "path", "sequence") else " | "
            plain.isetitem(place, frame.iloc[:, place].map(partial(_joined, joiner)).array)
    return plain


def _joined(joiner: str, cell: object) -> object:
    return joiner.join(map(str, cell)) if isinstance(cell, tuple | list) else cell


def csv_text(frame: pd.DataFrame) -> str:
    """The same cells as text for a pipe, without the byte-order mark."""
    return _safe(frame).to_csv(index=False, lineterminator="\n")


def _safe(frame: pd.DataFrame) -> pd.DataFrame:
    safe = frame.copy(deep=False)
    for place, kind in enumerate(frame.dtypes):
        column = frame.iloc[:, place]
        if isinstance(kind, pd.StringDtype):  # a long table has few distinct texts
            column = column.astype("category")
        if kind.kind == "O":
            safe.isetitem(place, column.map(_guarded).array)
    safe.columns = pd.Index([_guarded(name) for name in frame.columns])
    return safe
