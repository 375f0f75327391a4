"""An outcome or a covariate as numbers, from a column as people type it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pathloom.analyses.core.arrays import Floats
from pathloom.analyses.core.spelling import plain_texts
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.numerals import label_numbers, numbers_in, with_values
from pathloom.errors import InputError, listing, unknown

OTHERS = "anything else"


@dataclass(frozen=True, slots=True, eq=False)
class Fact:
    """A column with a number for each event: its own, or the place of its word in `levels`. NaN is none."""

    name: str
    values: Floats
    levels: tuple[str, ...] = ()
    """Empty for a column of numbers."""

    def text(self, value: float) -> str:
        return self.levels[int(value)] if self.levels else f"{value:g}"


def read_fact(column: Coded, name: str, role: str) -> Fact:
    """Numbers if most of the column's different values are, and otherwise words in any letter case."""
    column = _stated(column, name)
    words = np.isnan(label_numbers(column, name))
    if not words.any() or (len(words) > 2 and words.mean() <= 0.5):
        return Fact(name, numbers_in(column, name, role))
    return _words(column, name)


def read_outcome(column: Coded, name: str, contrast: Sequence[str]) -> Fact:
    """Numbers, or 0 and 1 with two levels. Of two words, the later in the alphabet is 1, as pass is."""
    if contrast:
        return _contrasted(_stated(column, name), name, contrast)
    fact = read_fact(column, name, "An outcome with many values")
    if len(fact.levels) > 2:
        first, second = fact.levels[-1], fact.levels[0]
        raise InputError(
            f"The outcome {name} has {len(fact.levels):,} values: {listing(fact.levels)}. Give numbers, or "
            f"name the two to compare, as in contrast=[{first!r}, {second!r}], or one against the rest."
        )
    return fact


def _stated(column: Coded, name: str) -> Coded:
    column = with_values(column)
    if not len(column.labels):
        raise InputError(f"No one in the network has a value in column {name!r}.")
    return column


def _words(column: Coded, name: str) -> Fact:
    plain = np.array(plain_texts(text.strip() for text in column.names), dtype=object)
    _, first, level = np.unique(plain, return_index=True, return_inverse=True)
    levels = tuple(text.strip() for text in column.labels.take(first).to_pylist())
    return Fact(name, column.lookup(level.astype(np.float64), np.nan), levels)


def _contrasted(column: Coded, name: str, contrast: Sequence[str]) -> Fact:
    """1 for the first value of the contrast, and 0 for the second, or for all others."""
    plain = np.array(plain_texts(text.strip() for text in column.names), dtype=object)
    numbers = label_numbers(column, name)
    marks = []
    for value, wanted in zip(contrast, plain_texts(contrast), strict=True):
        as_number = label_numbers(Coded.of([value or "-"]), name)[0]
        marks.append((plain == wanted) | (numbers == as_number))
        if not marks[-1].any():
            raise unknown(f"value of {name}", value, sorted(column.names))
    if len(marks) == 2 and (marks[0] & marks[1]).any():
        raise InputError(f"contrast needs two different values of {name}; got {listing(contrast)}.")
    others = marks[1] if len(marks) == 2 else ~marks[0]
    by_label = np.select([marks[0], others], [1.0, 0.0], np.nan)
    levels = (contrast[1] if len(marks) == 2 else OTHERS, contrast[0])
    return Fact(name, column.lookup(by_label, np.nan), levels)
