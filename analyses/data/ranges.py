"""The groups that one column makes: one for each value, or for each range of a number."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Floats, Ints
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.coded import MISSING, Coded
from pathloom.analyses.data.numerals import label_numbers, numbers_in, with_values
from pathloom.analyses.data.subsets import MAX_GROUPS, require_values
from pathloom.errors import InputError
from pathloom.notes import Note, Plain

MOST_LEVELS = 12
"""A number with more values than this is more likely a measure than a list of groups."""
_SMALL_GROUP = 5
_ID = re.compile(
    r"(team|group|pair|dyad|class|classroom|section|cohort|course|module|school|tutor|teacher|student|user"
    r"|learner|project|session|wave|week|term)[ _.-]?(id|no|nr|number|code)?$|(^|[ _.-])id$",
    re.IGNORECASE,
)
"""The end of the name of a column whose numbers name groups."""
_GROUPING = re.compile(r"(.+?)\s*:\s*(\d+|each)")


@dataclass(frozen=True, slots=True, eq=False)
class Grouping:
    """The groups of one column."""

    name: str
    groups: Coded
    """Each row's group, with the labels in order. It is missing where a row has no number to cut."""
    notes: Sequence[str] = ()


def parse_grouping(text: str) -> tuple[str, str | None]:
    """An entry of `by` as its column, and what follows its colon: a number of ranges, or "each"."""
    match = _GROUPING.fullmatch(text)
    return (match[1], match[2]) if match else (text, None)


def in_ranges(text: str) -> bool:
    """Whether an entry of `by` asks for ranges."""
    return parse_grouping(text)[1] not in (None, "each")


def grouping_column(
    text: str,
    cuts: Sequence[float],
    column_of: Callable[[str], Coded],
    noun: str,
    *,
    units: Callable[[], Ints] | None = None,
    names_groups: bool = False,
) -> Grouping:
    """The groups for one entry of `by`, such as "cohort", "grade:3" or "team:each".

    A row is a `noun`. `units` gives each row's learner, if one can have several rows, so that the busy ones
    do not move the quantiles. A column that `names_groups`, as a course's id does, is never a measure.
    """
    name, how = parse_grouping(text)
    if how:
        with suppress(InputError):  # a column may itself be called "Quiz:1"
            column_of(text)
            name = text
            how = None
    column = column_of(name)
    if cuts and how:
        raise InputError(f"by={text!r} and cuts each say how to split {name}. With cuts, write by={name!r}.")
    if not cuts and how in (None, "each"):
        doubts = [] if how or names_groups else _doubts_about_values(column, name, units)
        return Grouping(name, require_values(column, name, noun).in_reading_order(), doubts)

    values = numbers_in(column, name, "A split into ranges")
    of_units = values if units is None else values[_one_row_each(units(), column)]
    known = np.sort(of_units[~np.isnan(of_units)])
    if not len(known):
        raise InputError(f"Column {name!r} has no numbers to cut into ranges.")
    wanted = len(cuts) + 1 if cuts else int(str(how))
    if not 2 <= wanted <= MAX_GROUPS:
        raise InputError(
            f"A number is cut into 2 to {MAX_GROUPS:,} ranges, as in '{name}:3'; got {wanted:,}."
        )
    bounds = np.array(cuts) if cuts else _quantile_cuts(known, wanted)
    filled = len(np.unique(np.searchsorted(bounds, known, side="right")))
    if filled < 2:
        raise InputError(
            f"All values of {name} fall in one range: they run from {_text(known[0])} to {_text(known[-1])}."
        )
    notes = []
    if filled < wanted:
        why = "no value lies in the others" if cuts else "equal values stay together"
        made = Plain(f"{filled} ranges, not {wanted}")
        notes.append(Note("{name} makes {made}: {why}.", name=Plain(name), made=made, why=Plain(why)))
    if lacking := len(of_units) - len(known):
        who = noun if units is None else "actor"
        count = Plain(counted(lacking, f"{who} has", f"{who}s have"))
        notes.append(Note("{count} no {name}, and so no group.", count=count, name=Plain(name)))
    codes = np.where(np.isnan(values), MISSING, np.searchsorted(bounds, values, side="right"))
    return Grouping(name, Coded(codes, Coded.of(_range_names(name, bounds)).labels), notes)


def _one_row_each(units: Ints, column: Coded) -> Ints:
    """The first row of each pair of a unit and a value."""
    pairs = units.astype(np.int64) * (len(column.labels) + 1) + column.codes
    return np.flatnonzero(~pd.Index(pairs).duplicated())


def _quantile_cuts(ascending: Floats, count: int) -> Floats:
    """The number at which each range but the first begins. A value at a quantile is in the range below it.

    The highest value is the exception, as nothing would be left above it.
    """
    quantiles = ascending[np.arange(1, count) * (len(ascending) - 1) // count]
    above = np.searchsorted(ascending, quantiles, side="right")
    lowest = np.unique(ascending[np.minimum(above, len(ascending) - 1)])
    below = np.append(-np.inf, ascending)[np.searchsorted(ascending, lowest)]
    return np.array([_roundest(*between) for between in zip(below, lowest, strict=True)])


def _roundest(below: float, lowest: float) -> float:
    """`lowest` rounded down to as few decimals as leave it above `below`: it cuts in the same place."""
    for decimals in range(12 if np.isfinite(below) else 0):
        rounded: float = math.floor(round(lowest * 10**decimals, 6)) / 10**decimals
        if below < rounded <= lowest:
            return rounded
    return lowest


def _text(number: float) -> str:
    return f"{number:.12g}"


def _range_names(name: str, cuts: Floats) -> list[str]:
    """Names that give the cuts alone: the lowest and the highest value would each be one person's."""
    texts = [_text(cut) for cut in cuts]
    if len(set(texts)) < len(texts):
        texts = [repr(float(cut)) for cut in cuts]
    middle = [f"{name} {low} to below {high}" for low, high in pairwise(texts)]
    return [f"{name} below {texts[0]}", *middle, f"{name} {texts[-1]} or more"]


def _doubts_about_values(column: Coded, name: str, units: Callable[[], Ints] | None) -> list[str]:
    """Refuse a group for each value of what is plainly a measure, and note a number that may be one."""
    used = with_values(column)
    if len(used.labels) <= MOST_LEVELS or _ID.search(name):
        return []
    numbers = label_numbers(used, name)
    if np.isnan(numbers).any():
        return []
    codes = used.codes if units is None else used.codes[_one_row_each(units(), used)]
    advice = (
        f"For ranges, write by='{name}:3' or give cuts. For a group for each value, write by='{name}:each'."
    )
    if (numbers % 1).any() or np.median(np.bincount(codes[codes >= 0])) < _SMALL_GROUP:
        raise InputError(f"{name} is a number with {len(numbers):,} different values. {advice}")
    return [
        Note(
            "{name} is a number, and each of its {count:,} values became a group. {advice}",
            name=Plain(name),
            count=len(numbers),
            advice=Plain(advice),
        )
    ]
