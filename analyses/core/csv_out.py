"""The one way in which CSV is written for people."""

import os
import re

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


def csv_text(frame: pd.DataFrame) -> str:
    """The same cells as text for a pipe, without the byte-order mark."""
    return _safe(frame).to_csv(index=False, lineterminator="\n")


def _safe(frame: pd.DataFrame) -> pd.DataFrame:
    safe = frame.copy(deep=False)
    for place, kind in enumerate(frame.dtypes):
        if kind.kind == "O":
            safe.isetitem(place, frame.iloc[:, place].map(_guarded).array)
    safe.columns = pd.Index([_guarded(name) for name in frame.columns])
    return safe
