"""Numbers as they are written in any country."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pathloom.analyses.arrays import Floats
from pathloom.errors import InputError
from pathloom.loaders.tables.cells import Column, decoded, is_text, to_coded

NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_SPACES = "[ \u00a0\u202f'’]"


def to_numbers(column: Column, where: str) -> Floats:
    """The column as floats, with NaN wherever a cell is no finite number."""
    column = decoded(column)
    if not (is_text(column) or pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        coded = to_coded(column)
        return coded.lookup(to_numbers(coded.labels, where), np.nan)
    if is_text(column) and not _has(column[:100], r"\.\d{3}$"):
        try:
            column = column.cast(pa.float64())
        except pa.ArrowInvalid:
            column = _respelled(column, where)
    elif is_text(column):
        column = _respelled(column, where)
    numbers = np.asarray(column.cast(pa.float64(), safe=False).fill_null(np.nan))
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _has(texts: Column, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(texts, pattern)).as_py())


def _respelled(texts: Column, where: str) -> Column:
    """With a decimal point and no marks between thousands. The whole column decides what a comma means."""
    texts = pc.utf8_trim_whitespace(texts)
    if _has(texts, _SPACES):
        texts = pc.replace_substring_regex(texts, rf"{_SPACES}(\d{{3}})", r"\1")
    if _has(texts, r"^[-+]?\d{1,3}((,\d{3}){2,}|(,\d{3})+\.\d+)$"):
        grouped = pc.match_substring_regex(texts, r"^[-+]?\d{1,3}(,\d{3})+(\.\d+)?$")
        texts = pc.if_else(grouped, pc.replace_substring(texts, ",", ""), texts)
    else:
        if _has(texts, r"^[-+]?\d{1,3}((\.\d{3}){2,}|(\.\d{3})+,\d+)$"):
            grouped = pc.match_substring_regex(texts, r"^[-+]?\d{1,3}(\.\d{3})+(,\d+)?$")
            texts = pc.if_else(grouped, pc.replace_substring(texts, ".", ""), texts)
        elif _has(texts, ",") and not _has(texts, r",(\d{0,2}|\d{4,})$|\d{4},|^[-+]?0,|[eE]"):
            example = texts.filter(pc.match_substring(texts, ","))[0].as_py()
            raise InputError(
                f"In {where}, {example!r} may have a decimal comma or a comma between thousands. "
                "Save the column without marks between thousands, and with a decimal point."
            )
        texts = pc.replace_substring(texts, ",", ".")
    return pc.if_else(pc.match_substring_regex(texts, NUMBER), pc.utf8_ltrim(texts, "+"), None)
