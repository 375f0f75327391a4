"""The filters and groups that events and survey responses share."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Bools, Ints, stable_order
from pathloom.analyses.core.spelling import plain_texts
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.coded import MISSING, Coded
from pathloom.analyses.data.conditions import parse_condition, typed_number
from pathloom.analyses.data.numerals import numbers_in
from pathloom.errors import InputError, unknown

MAX_GROUPS = 5_000
_COMPARISONS: dict[str, np.ufunc] = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}


def passing(conditions: Sequence[str], column_of: Callable[[str], Coded], count: int) -> Bools:
    """The rows that meet each filter. Values that one column is to equal are alternatives.

    A row without a number meets no comparison. Comparisons look only at the rows that the other filters
    keep, so `grade!=absent` makes `grade>=50` possible.
    """
    parsed = [parse_condition(text) for text in conditions]
    wanted: defaultdict[tuple[str, bool], list[str]] = defaultdict(list)
    for condition in parsed:
        if not condition.compares:
            wanted[condition.column, condition.operator == "!="].append(condition.value)
    keep = np.ones(count, dtype=bool)
    for (name, negated), values in wanted.items():
        keep &= _has_value(column_of(name), values, name) != negated
    for condition in parsed:
        if condition.compares:
            numbers = numbers_in(
                column_of(condition.column).take(keep), condition.column, f"The filter {condition}"
            )
            keep[keep.copy()] = _COMPARISONS[condition.operator](numbers, typed_number(condition.value))
    return keep


def _has_value(column: Coded, values: Sequence[str], name: str) -> Bools:
    """Which rows have one of these values.

    An empty value matches the missing ones. A value that no row has in any spelling is refused as a slip.
    """
    names = column.names
    absent = [*set(values) - {*names, ""}]
    plain_names = plain_texts(names) if absent else []
    for value, wanted in zip(absent, plain_texts(absent), strict=True):
        alike = [known for known, plain in zip(names, plain_names, strict=True) if plain == wanted]
        if len(alike) != 1:
            raise unknown(f"value of {name}", value, sorted(names))
        values = [*values, *alike]
    return column.lookup(np.isin(np.array(names, dtype=object), values), "" in values)


def require_values(column: Coded, name: str, noun: str, weights: Ints | None = None) -> Coded:
    """The column, if it can put every row in a group. A row stands for one `noun`, or for its `weights`."""
    missing = column.codes < 0
    if lacking := int(missing.sum() if weights is None else weights[missing].sum()):
        raise InputError(
            f"{counted(lacking, f'{noun} has', f'{noun}s have')} no {name}, and so no group. Leave those out "
            f"with the filter {name}!= or give them a value."
        )
    return column


def group_codes(columns: Sequence[Coded]) -> Ints:
    """Each row's group, from 0 in the order of the columns' labels. It is -1 where a value is missing."""
    grouped = np.logical_and.reduce([column.codes >= 0 for column in columns])
    codes = np.zeros(np.count_nonzero(grouped), dtype=np.int64)
    for column in columns:
        # Hashing numbers the pairs that occur in one pass, and only those few are sorted.
        codes, groups = pd.factorize(codes * len(column.labels) + column.codes[grouped], sort=True)
    if not 0 < len(groups) <= MAX_GROUPS:
        raise InputError(f"The split makes {len(groups):,} groups, and from 1 to {MAX_GROUPS:,} are allowed.")
    group = np.full(len(grouped), MISSING, dtype=np.int32)
    group[grouped] = codes
    return group


def group_members(group: Ints) -> list[Ints]:
    """The rows of each group, in their order, from one sort."""
    return np.split(stable_order(group), np.cumsum(np.bincount(group + 1)))[1:-1]


def group_name(columns: Sequence[Coded], row: int) -> str:
    """A row's values joined by commas, quoted as in CSV, so that two tuples never get one name."""
    values: list[str] = [column.take(np.array([row])).to_list()[0] for column in columns]
    if len(values) == 1:
        return values[0]
    return ",".join('"' + v.replace('"', '""') + '"' if "," in v or '"' in v else v for v in values)
