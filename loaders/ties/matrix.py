"""Tell an adjacency matrix from other tables, and find which actor each of its rows and columns is."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pathloom.analyses.core.arrays import Ints
from pathloom.errors import InputError, listing
from pathloom.loaders.common.actor_columns import identifiers
from pathloom.loaders.common.lookalikes import spelled_like
from pathloom.loaders.common.reader import Reader
from pathloom.loaders.tables.cells import text_array, to_coded
from pathloom.loaders.tables.table import folded

_TOTALS = {"total", "totals", "sum", "grandtotal"}


class Square(NamedTuple):
    """Where an adjacency matrix lies in a table, and whose its rows and columns are."""

    rows: Ints
    columns: list[str]
    senders: list[str]
    """The id of each of `rows`, as `receivers` has that of each of `columns`."""
    receivers: list[str]


def find_square(reader: Reader, rows: Ints, *, may_be_bare: bool) -> Square | None:
    """The cells of the matrix among these rows, if the table is one. A bare one has no ids down its side."""
    table = reader.table
    header = reader.options.header
    names = [
        name
        for name, cell in zip(table.names, table.header, strict=True)
        if (cell and header) or (table.text(name).codes[rows] >= 0).any()
    ]
    if len(rows) < 2 or len(names) < 2:
        return None
    square = len(names) == len(rows)
    blank_corner = not table.header[table.names.index(names[0])]
    bare = Square(rows, names, names, names) if square and may_be_bare else None
    if not header:
        return bare
    down = identifiers(table, names[0]).take(rows).to_list("")
    top = to_coded(text_array(_as_written(names[1:], down)))
    across = (top if reader.exact_labels else spelled_like(top, down)).to_list("")
    shared = set(map(folded, down)) & set(map(folded, across))
    labelled = len(shared) > max(min(len(down), len(across)) / 2, 1) and len(set(down)) > len(down) / 2
    if not labelled:
        return None if blank_corner else bare
    if bare and not blank_corner and names[0].isdigit():  # valued ties that happen to equal some of the ids
        return bare
    height, width = (len(ids) - (folded(ids[-1]) in _TOTALS) for ids in (down, across))
    _require_same(down[:height], across[:width], table.name)
    return Square(rows[:height], names[1 : width + 1], down[:height], across[:width])


def _as_written(across: list[str], down: Sequence[str]) -> list[str]:
    """The ids along the top, without the X or V that R puts before a number there."""
    plain = [re.sub(r"^[XV](?=\d)", "", name) for name in across]
    return plain if len(set(plain) & set(down)) > len(set(across) & set(down)) else across


def _require_same(down: Sequence[str], across: Sequence[str], source: str) -> None:
    """Refuse a matrix whose ids along the top are not those down the side."""
    ids, times = np.unique(down, return_counts=True)
    faults = {
        "Only down its side": [name for name in down if name not in across],
        "Only along its top": [name for name in across if name not in down],
        "Twice down its side": ids[times > 1].tolist(),
    }
    if found := [f"{fault}: {listing(names, 5)}." for fault, names in faults.items() if names]:
        raise InputError(
            f"The adjacency matrix {source} needs the same ids along its top and down its side. "
            + " ".join(found)
        )
