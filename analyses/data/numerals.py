"""Numbers as people write them: 7,5 and 1 250, "85 %", and "-" for none."""

from contextlib import suppress
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pathloom.analyses.core.arrays import Floats
from pathloom.analyses.data.coded import Coded
from pathloom.errors import InputError, listing

Texts: TypeAlias = pa.Array | pa.ChunkedArray

NO_VALUE = ("na", "n/a", "#n/a", "nan", "null", "#null!", "\\n", "<na>", ".", "-", "–", "—", "?")
"""The ways of writing that a value is missing, in lower case."""
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_SPACES = "[ \u00a0\u202f'’]"


def with_values(column: Coded) -> Coded:
    """The column with only the labels that are used, and that do not stand for a missing value."""
    used = column.compact()
    lowered = pc.utf8_lower(pc.utf8_trim_whitespace(used.labels))
    absent = pc.is_in(lowered, value_set=pa.array([*NO_VALUE, ""], lowered.type))
    return used.keep_labels(~np.asarray(absent))


def label_numbers(column: Coded, name: str) -> Floats:
    """Each label as a number, or NaN where it is none. 85 % is 85."""
    if not len(column.labels):
        return np.empty(0)
    bare = pc.replace_substring_regex(column.labels, r"[\s\x{a0}\x{202f}]*%$", "")
    parsed = parse_numbers(bare, f"column {name!r}", None)
    numbers = np.asarray(parsed.cast(pa.float64()).fill_null(np.nan))
    percent = np.asarray(pc.ends_with(column.labels, "%"))
    fractions = ~percent & (numbers > 0) & (numbers < 1)
    if fractions.any() and (numbers[percent] > 1).any():
        raise InputError(
            f"Column {name!r} mixes percentages, such as {column.names[percent.argmax()]!r}, with fractions, "
            f"such as {column.names[fractions.argmax()]!r}. Write all of them in one way."
        )
    return np.where(np.isfinite(numbers), numbers, np.nan)


def numbers_in(column: Coded, name: str, needed_by: str) -> Floats:
    """Each row's number, or NaN where it has no value. Any other text is refused."""
    column = with_values(column)
    numbers = label_numbers(column, name)
    if np.isnan(numbers).any():
        words = sorted(column.labels.filter(np.isnan(numbers)).to_pylist())
        raise InputError(
            f"{needed_by} needs numbers, and column {name!r} has {listing(words, 3)}. Write those as numbers "
            f"or leave their cells empty, or leave them out with a filter such as '{name}!={words[0]}'."
        )
    return column.lookup(numbers, np.nan)


def parse_numbers(texts: Texts, where: str, point: str | None) -> Texts:
    """Floats, or texts that cast to floats, with null wherever a text is no number.

    `point` is the decimal mark of the rest of the file, which settles texts that do not show their own.
    """
    with suppress(pa.ArrowInvalid):
        numbers = texts.cast(pa.float64())
        # Only among numbers below a thousand can a point be a mark between thousands.
        if (pc.max(numbers).as_py() or 0) >= 1000:
            return numbers
    return _respelled(texts, where, point)


def _has(texts: Texts, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(texts, pattern)).as_py())


def _respelled(texts: Texts, where: str, point: str | None) -> Texts:
    """With a decimal point and no marks between thousands. The whole column decides what a mark means."""
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        # Digits of full width, but not the raised ones of a footnote or a power.
        narrow = pc.if_else(
            pc.match_substring_regex(texts, "[０-９]"), pc.utf8_normalize(texts, "NFKC"), texts
        )
        texts = pc.replace_substring(narrow, "−", "-")
    texts = pc.replace_substring_regex(pc.utf8_trim_whitespace(texts), rf"{_SPACES}(\d{{3}})", r"\1")
    for mark, other in (",.", ".,"):
        grouped = pc.match_substring_regex(texts, rf"^[-+]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{other}]\d+)?$")
        if not pc.any(grouped).as_py():
            continue
        others = texts.filter(pc.invert(grouped))
        in_doubt = not _has(others, rf"[{mark}]|\d{{4}}")
        if _has(texts.filter(grouped), "[.,].*[.,]") or (in_doubt and point == other):
            texts = pc.if_else(grouped, pc.replace_substring(texts, mark, ""), texts)
            break
        # Fixed decimals, as in 1.250 and 2.000, leave no number bare.
        if in_doubt and point != mark and (mark == "," or _has(others, r"^\d{3}$")):
            raise InputError(
                f"In {where}, the {mark!r} in {texts.filter(grouped)[0].as_py()!r} may mark decimals or "
                "thousands. Save the column with a decimal point and without marks between thousands."
            )
    texts = pc.replace_substring(texts, ",", ".")
    return pc.if_else(pc.match_substring_regex(texts, _NUMBER), pc.utf8_ltrim(texts, "+"), None)
