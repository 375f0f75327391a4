"""Cells as values: numbers where they all are, and text otherwise."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pathloom.analyses.core.arrays import Floats
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.numerals import NO_VALUE
from pathloom.loaders.tables.cells import text_array
from pathloom.loaders.tables.numbers import to_numbers

_TRUTHS = {"true": "1", "yes": "1", "false": "0", "no": "0"}

_NULL = (
    r"^((?i:[(\[<]?null[)\]>]?|n/a|<na>|#(n/a|n/b|n/d|nv|null!|ref!|value!|name\?|div/0!|num!))|\\N|nan|NaN)$"
)
"""What databases, spreadsheets and programs write for no value. NA and Nan are left out: they are names."""


def without_nulls(cells: Coded) -> Coded:
    # The pattern is slow on many labels, so only short ones meet it.
    short = cells.labels.filter(pc.less_equal(pc.binary_length(cells.labels), len("#value!")))
    nulls = short.filter(pc.match_substring_regex(short, _NULL))
    if not len(nulls):
        return cells
    return cells.keep_labels(~np.asarray(pc.is_in(cells.labels, value_set=nulls)))


def stated(cells: Coded) -> Coded:
    """The column, where every spelling of "no value" has become missing."""
    return cells.keep_labels(np.array([name.casefold() not in NO_VALUE for name in cells.names], dtype=bool))


def numbers(cells: Coded, where: str, point: str | None = None) -> Floats:
    """The cells as numbers, with NaN for any other. Yes and no, or true and false, are 1 and 0."""
    labels = pa.array([_TRUTHS.get(name.casefold(), name) for name in cells.names], pa.string())
    return cells.lookup(to_numbers(labels, where, point), np.nan)


def typed(cells: Coded, where: str, point: str | None = None) -> NDArray[Any]:
    """The cells as floats with NaN if all are numbers, and otherwise as text with None."""
    cells = stated(cells).compact()
    found = numbers(cells, where, point)
    return (
        found if np.array_equal(np.isnan(found), cells.codes < 0) else np.array(cells.to_list(), dtype=object)
    )


def retyped(values: Iterable[Any], where: str) -> NDArray[Any]:
    """`typed`, for values that have come from several files, or from the graph."""
    return typed(Coded.of(text_array([None if value != value else value for value in values])), where)
