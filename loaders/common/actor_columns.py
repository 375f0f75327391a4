"""Actors in a table: their ids, and the columns that hold one value for each of them."""

import numpy as np
import pyarrow.compute as pc

from pathloom.analyses.core.arrays import Ints
from pathloom.analyses.data.coded import Coded
from pathloom.errors import InputError
from pathloom.loaders.tables.cells import among
from pathloom.loaders.tables.table import Table

# How a spreadsheet shows a long number, and how `cell_text` shows a float too large to be exact.
_ROUNDED = r"^\d([.,]\d+)?E\+(1[1-9]|[2-9]\d)$"


def identifiers(table: Table, name: str) -> Coded:
    """A column of ids, unless they have lost digits on the way."""
    ids = table.text(name)
    rounded = ids.labels.filter(pc.match_substring_regex(ids.labels, _ROUNDED))[:1].to_pylist()
    if rounded:
        raise InputError(
            f"The id {rounded[0]} in column {name!r}, {table.place(int(among(ids, rounded).argmax()))}, has "
            "been stored as a rounded number, so different ids may have become one. Export or read the "
            "column as text."
        )
    # A program that holds whole ids as floats writes every one of them with ".0".
    if pc.all(pc.ends_with(ids.labels, ".0")).as_py() and ids.numbers() is not None:
        return ids.rename(pc.utf8_slice_codeunits(ids.labels, 0, -2))
    return ids


def one_each(
    table: Table, name: str, cells: Coded, actors: Coded, rows: Ints, fix: str, *, within: str = "an actor"
) -> Coded:
    """Among a column's `cells`, the value of each actor in `rows`. Empty cells are passed over."""
    values = cells.take(rows)
    known = np.flatnonzero(values.codes >= 0)
    first = np.full(len(actors.labels), -1)
    first[actors.codes[known[::-1]]] = known[::-1]
    differs = known[values.codes[first[actors.codes[known]]] != values.codes[known]]
    if len(differs):
        pair = np.array([first[actors.codes[differs[0]]], differs[0]])
        (one, other), places = values.take(pair).to_list(), [table.place(row) for row in rows[pair]]
        raise InputError(
            f"Column {name!r} varies within {within}: it is {one!r} in {places[0]} and {other!r} in "
            f"{places[1]}. {fix}"
        )
    return Coded(np.where(first < 0, -1, values.codes[first]), values.labels).compact()
