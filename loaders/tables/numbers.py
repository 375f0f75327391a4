"""Numbers as they are written in any country."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from pathloom.analyses.core.arrays import Floats
from pathloom.analyses.data.numerals import parse_numbers
from pathloom.loaders.tables.cells import Column, decoded, is_text, to_coded


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The one mark that these cells use where it can only be a decimal mark."""
    marks = {match[1] for cell in cells if (match := re.fullmatch(r"[-+]?\d+([.,])\d\d?", cell.strip()))}
    return marks.pop() if len(marks) == 1 else None


def to_numbers(column: Column, where: str, point: str | None = None) -> Floats:
    """The column as floats, with NaN wherever a cell is no finite number.

    `point` is the decimal mark of the rest of the file, which settles a column that does not show its own.
    """
    column = decoded(column)
    if not (is_text(column) or pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        coded = to_coded(column)
        return coded.lookup(to_numbers(coded.labels, where, point), np.nan)
    if is_text(column):
        column = parse_numbers(column, where, point)
    numbers = np.asarray(column.cast(pa.float64(), safe=False).fill_null(np.nan))
    return np.where(np.isfinite(numbers), numbers, np.nan)
