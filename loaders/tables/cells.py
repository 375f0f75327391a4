"""Cells of any type as text, the same whichever kind of file held them."""

import math
import unicodedata
from collections.abc import Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from typing import TypeAlias

import numpy as np
import orjson
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pathloom.analyses.core.arrays import Bools
from pathloom.analyses.core.parallel import side_by_side
from pathloom.analyses.data.coded import Coded, encode

Column: TypeAlias = pa.Array | pa.ChunkedArray
_EXACT = 2**53


def cell_text(value: object) -> str | None:
    """One value as text. A whole float loses its ".0", unless it is too large to be exact."""
    if value is None or isinstance(value, str):
        return value
    if value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float | np.floating):
        if math.isnan(value):
            return None
        if _EXACT <= abs(float(value)) < math.inf:
            return f"{value:.16E}"
        return str(int(value)) if float(value).is_integer() else str(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Decimal) and value.as_tuple().exponent:  # a whole one keeps all its digits
        return cell_text(float(value))
    if isinstance(value, timedelta):
        return cell_text(value.total_seconds())
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, dict | list):
        try:
            return orjson.dumps(value, default=str, option=orjson.OPT_SORT_KEYS).decode()
        except TypeError:
            return "…"
    return str(value)


def text_array(values: Sequence[object]) -> pa.Array:
    try:
        return pa.array(values, pa.string())
    except (pa.ArrowException, OverflowError, UnicodeError):
        texts = map(cell_text, values)
        return pa.array([text and text.encode(errors="backslashreplace") for text in texts], pa.string())


def is_text(column: Column) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def decoded(column: Column) -> Column:
    """The plain values of a dictionary-encoded column."""
    return column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column


def with_one_dictionary(table: pa.Table) -> list[Column]:
    """A table's columns, with one dictionary for all the chunks of each encoded one."""

    def joined(column: pa.ChunkedArray) -> Column:
        return column.combine_chunks() if pa.types.is_dictionary(column.type) else column

    return side_by_side(joined, table.columns, len(table))


def to_coded(column: Column) -> Coded:
    """The column as text without surrounding spaces. Each distinct value is converted once."""
    try:
        codes, distinct = encode(column)
    except pa.ArrowException:
        codes, distinct = encode(text_array(column.to_pylist()))
    clean = is_text(distinct) or pa.types.is_integer(distinct.type)
    labels = (
        distinct if clean else pa.array([cell_text(value) for value in distinct.to_pylist()], pa.string())
    )
    labels = labels.cast(pa.large_string())
    coded = Coded(codes, labels)
    trimmed = pc.utf8_trim_whitespace(_composed(labels))
    if clean and not labels.null_count and trimmed.equals(labels) and pc.index(labels, "").as_py() < 0:
        return coded
    return coded.rename(trimmed)


def _composed(labels: pa.Array) -> pa.Array:
    """The texts in one Unicode spelling: accents joined to their letters, and plain spaces."""
    foreign = pc.invert(pc.string_is_ascii(labels)).fill_null(False)
    if not foreign.true_count:
        return labels
    texts = labels.filter(foreign).to_pylist()
    plain = [unicodedata.normalize("NFC", text).replace("\u00a0", " ").strip("\ufeff") for text in texts]
    return pc.replace_with_mask(labels, foreign, pa.array(plain, labels.type))


def among(values: Coded, labels: Sequence[str]) -> Bools:
    """True wherever the value is one of the labels."""
    found = pc.is_in(values.labels, value_set=pa.array(labels, pa.large_string()))
    if not found.true_count:
        return np.zeros(len(values), dtype=bool)
    return values.lookup(found.to_numpy(zero_copy_only=False), False)


def filled(values: Coded, label: str) -> Coded:
    """The column with `label` in place of each missing value."""
    if values.codes.min(initial=0) >= 0:
        return values
    both = Coded.concat([values, Coded.of([label])])
    return Coded(np.where(values.codes < 0, both.codes[-1], both.codes[:-1]), both.labels)
