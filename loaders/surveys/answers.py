"""Tell the columns of a survey that hold answers from those that hold ids or text."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pathloom.analyses.core.arrays import Floats
from pathloom.analyses.data.numerals import NO_VALUE
from pathloom.loaders.common.reader import Reader
from pathloom.loaders.common.roles import OBVIOUS
from pathloom.loaders.tables.numbers import to_numbers
from pathloom.loaders.tables.table import folded

RESPONDENT = {*OBVIOUS["actor"], "id", "respondent", "respondentid", "responseid"}
_ID = re.compile(r"(?i:[\W_]id)$|[a-z]I[dD]$|^Unnamed: \d+$|^\(column 1\)$")
_NUMERIC = r"^[-+]?[\d.,'’\s\x{a0}\x{202f}]*\d[.,]?(e[-+]?\d+)?$"
_LEAST_COUNTED = 30
_LEAST_SUMMED = 5
_SUMMARY_ROWS = 3


@lru_cache(maxsize=4096)
def is_id_name(name: str) -> bool:
    return bool(_ID.search(name)) or re.sub("(number|num|no|nr)$", "", folded(name)) in RESPONDENT


def counts_rows(values: Floats) -> bool:
    """Whether a column only numbers the rows, or the people with a long number each."""
    if len(values) >= _LEAST_COUNTED and values[0] >= 1e6:
        alike = values.min() >= 1e6 and values.max() < 10 * values.min() and not (values % 1).any()
        return bool(alike) and len(np.unique(values)) == len(values)
    return (
        len(values) >= _LEAST_COUNTED
        and values[-1] - values[0] == len(values) - 1
        and bool((np.diff(values) == 1).all())
    )


def total_row(values: Floats) -> int | None:
    """The place of a row near the end that only adds up the rows above it, as a spreadsheet's may."""
    if len(values) <= _LEAST_SUMMED:
        return None
    running = np.nancumsum(values[:, 0])
    for place in range(max(len(values) - _SUMMARY_ROWS, _LEAST_SUMMED), len(values)):
        row = values[place]
        above = values[:place]
        if abs(row[0] - running[place - 1]) <= 1e-3 * abs(row[0]) and row.any():
            summed = np.allclose(row, np.nansum(above, axis=0), rtol=1e-3)
            if summed and np.abs(row).max() > np.nanmax(np.abs(above)):
                return place
    return None


def read_answers(reader: Reader, name: str, missing: Sequence[str], *, demanded: bool) -> Floats | None:
    """A column as numbers, with NaN for no answer; or None if it is mostly text and is not `demanded`."""
    column = reader.table.column(name)
    if (
        pa.types.is_integer(column.type)
        or pa.types.is_floating(column.type)
        or pa.types.is_boolean(column.type)
    ):
        values = np.asarray(column.cast(pa.float64(), safe=False).fill_null(np.nan))
        wrong = np.isinf(values)
    else:
        cells = reader.table.text(name)
        labels = pc.replace_substring(pc.utf8_lower(pc.utf8_normalize(cells.labels, "NFKC")), "−", "-")
        labels = pc.replace_substring_regex(labels, r"(\d)\s*\*+$", r"\1")  # stars of significance
        labels = pc.replace_substring_regex(pc.replace_substring_regex(labels, "^true$", "1"), "^false$", "0")
        marks = pa.array([*NO_VALUE, *(mark.lower() for mark in missing)], pa.large_string())
        answered = (
            cells.lookup(~np.asarray(pc.is_in(labels, value_set=marks)), False) & reader.row_account.kept
        )
        numeric = pc.match_substring_regex(labels, _NUMERIC)
        if not demanded and 2 * (cells.lookup(np.asarray(numeric), False) & answered).sum() < answered.sum():
            return None
        numbers = to_numbers(pc.if_else(numeric, labels, None), reader.where(name), reader.table.decimal_mark)
        values = np.where(answered, cells.lookup(numbers, np.nan), np.nan)
        wrong = answered & np.isnan(values)
        if not demanded and 2 * wrong.sum() > answered.sum():  # dates such as 31.01.2024
            return None
    reader.unreadable(wrong, name, "a finite number. If it means no answer, add it to missing")
    codes = [float(mark) for mark in missing if re.fullmatch(r"[-+]?\d+(\.\d*)?", mark)]
    return np.where(np.isin(values, codes), np.nan, values)
