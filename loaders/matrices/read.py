"""Read a square table of numbers, whose rows and columns are named for states."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pathloom.analyses.core.arrays import Floats, Ints
from pathloom.analyses.core.csv_out import unguarded
from pathloom.analyses.data.numerals import label_numbers
from pathloom.analyses.network.matrix_options import Matrix
from pathloom.errors import InputError, listing
from pathloom.loaders.tables.numbers import to_numbers
from pathloom.loaders.tables.options import SavedOptions, SourceOptions
from pathloom.loaders.tables.sources import open_table
from pathloom.loaders.tables.table import Table, folded

MatrixSource: TypeAlias = (
    str
    | os.PathLike[str]
    | pd.DataFrame
    | NDArray[Any]
    | Sequence[Sequence[float]]
    | Mapping[str, Mapping[str, float]]
)

_TOTALS = {"total", "totals", "sum", "all", "grandtotal"}
_NOTHING = {None, "-", "–", "—"}
"""What a table prints in a cell that has no number."""


def read_matrix(
    source: object, saved: SavedOptions | None = None, states: Sequence[str] = ()
) -> tuple[Matrix, dict[str, float]]:
    """The numbers by row and column, and those of a column `initial` if there is one.

    The rows are named in the first column, or else are in the order of the columns. `states` names the rows
    and columns of an array.
    """
    if isinstance(source, Mapping):
        return dict(source), {}
    if isinstance(source, np.ndarray | list | tuple):
        source = _framed(source, states)
    elif states:
        raise InputError("states names the rows of an array. A table has its own names, so leave states out.")
    table = _opened(source, saved)
    columns = [name for name in table.names if name in table.headed or len(table.text(name).labels)]
    rows = np.flatnonzero(np.any([table.text(name).codes >= 0 for name in columns], axis=0))
    initial = next((name for name in columns if folded(name) == "initial"), None)
    labels = [unguarded(label) for label in table.text(columns[0]).take(rows).to_list("")]
    if initial and "initial" in map(folded, labels):  # it is a state
        initial = None
    if initial:
        columns.remove(initial)

    if len(columns) == len(rows) and not np.isnan(_numbers(table, columns[0], rows, check=False)).all():
        labels = [unguarded(name) for name in columns]
    else:
        columns = columns[1:]
    if columns and folded(columns[-1]) in _TOTALS and _is_total(table, columns, rows):
        columns.pop()
    if len(labels) == len(columns) + 1 and folded(labels[-1]) in _TOTALS:
        labels.pop()
        rows = rows[:-1]

    numbers = {
        state: _numbers(table, name, rows).tolist()
        for state, name in _matched(table, labels, columns).items()
    }
    matrix = {source: {target: numbers[target][at] for target in labels} for at, source in enumerate(labels)}
    return matrix, dict(zip(labels, _numbers(table, initial, rows).tolist(), strict=True)) if initial else {}


def read_initial(source: object) -> dict[str, float]:
    """A number for each state, from a table whose first column has the states and its last the numbers."""
    table = _opened(source, None)
    if len(table.names) < 2:
        raise InputError(f"{table.name} needs two columns, state and initial; it has {listing(table.names)}.")
    states = table.text(table.names[0])
    rows = np.flatnonzero(states.codes >= 0)
    numbers = _numbers(table, table.first_of("initial") or table.names[-1], rows)
    return dict(zip(map(unguarded, states.take(rows).to_list()), numbers.tolist(), strict=True))


def _framed(array: Any, states: Sequence[str]) -> pd.DataFrame:
    try:
        numbers = np.asarray(array, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError("A matrix is rows of numbers, which are all equally long.") from None
    if numbers.ndim != 2 or numbers.shape[0] != numbers.shape[1] or not numbers.size:
        raise InputError(f"A matrix must be square, and this has the shape {numbers.shape}.")
    if states and len(states) != len(numbers):
        raise InputError(f"The matrix has {len(numbers):,} rows, and states names {len(states):,}.")
    names = pd.Index(states or [str(number + 1) for number in range(len(numbers))])
    return pd.DataFrame(numbers, index=names, columns=names)


def _opened(source: object, saved: SavedOptions | None) -> Table:
    if not isinstance(source, str | os.PathLike | pd.DataFrame):
        raise InputError(
            "A matrix is a file, a DataFrame, an array, or a mapping from each row's name to its numbers; "
            f"got {type(source).__name__}."
        )
    if isinstance(source, pd.DataFrame) and not isinstance(source.index, pd.RangeIndex):
        source = source.rename_axis(index="(from)").reset_index()
    table = open_table(source, (saved or SavedOptions()).only(SourceOptions))
    table.fetch(table.names)
    for position, problem in table.unreadable.items():
        raise InputError(f"In {table.place(position)}: {problem}.")
    if table.is_empty():
        raise InputError(f"{table.name} has no rows.")
    return table


def _numbers(table: Table, name: str, rows: Ints, *, check: bool = True) -> Floats:
    """A column's numbers. With `check`, an empty cell is 0, and any other that is no number is refused."""
    texts = table.text(name)
    if any(label.endswith("%") for label in texts.names):
        numbers = texts.lookup(label_numbers(texts, name) / 100, np.nan)[rows]
    else:
        numbers = to_numbers(table.column(name), f"the column {name!r} of {table.name}", table.decimal_mark)[
            rows
        ]
    if not check:
        return numbers
    for row in rows[np.isnan(numbers)]:
        if texts.take(slice(row, row + 1)).to_list()[0] not in _NOTHING:
            raise InputError(
                f"In {table.place(row)}, the column {name!r} has {table.quoted(name, row)}, not a number."
            )
    return np.where(np.isnan(numbers), 0.0, numbers)


def _is_total(table: Table, columns: Sequence[str], rows: Ints) -> bool:
    *parts, total = (_numbers(table, name, rows) for name in columns)
    return bool(np.allclose(np.sum(parts, axis=0), total, rtol=0.05))


def _matched(table: Table, labels: Sequence[str], columns: Sequence[str]) -> dict[str, str]:
    """For each row's name, the column of that name. Letter case and punctuation count only in a doubt."""
    if repeated := [label for label, count in Counter(labels).items() if count > 1 or not label]:
        raise InputError(f"Each row of {table.name} needs a name of its own; got {listing(repeated)}.")
    exact = {unguarded(name): name for name in columns}
    alike = {folded(name): name for name in columns}
    found = {label: exact.get(label) or alike.get(folded(label), "") for label in labels}
    if sorted(found.values()) != sorted(columns) or not labels:
        raise InputError(
            f"A matrix has the same states in its rows and its columns. The rows of {table.name} are "
            f"{listing(labels)}, and its columns are {listing(columns)}. Put the states in the first row "
            "and in the first column."
        )
    return found
