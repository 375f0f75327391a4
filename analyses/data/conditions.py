"""A filter as it is written, such as course=Maths or grade>=50. This module imports no numerics."""

import re
from typing import NamedTuple

FORMS = "COLUMN=VALUE or COLUMN!=VALUE, or for numbers COLUMN<5, COLUMN<=5, COLUMN>5 or COLUMN>=5"

_COMPARISON = re.compile(r"([^=<>]+)(<=|>=|<|>)([^=<>]*)")
_EQUALITY = re.compile(r"([^=]*?[^=!<>])\s*(!=|=)(.*)", re.DOTALL)
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")


class Condition(NamedTuple):
    """One filter: a column, one of = != < <= > >=, and a value."""

    column: str
    operator: str
    value: str

    @property
    def compares(self) -> bool:
        """Whether it compares numbers by size."""
        return self.operator not in ("=", "!=")

    def __str__(self) -> str:
        return "".join(self)


def condition_in(text: str) -> Condition | None:
    """The filter that a text spells, if it spells one."""
    match = _COMPARISON.fullmatch(text) or _EQUALITY.fullmatch(text)
    return Condition(*(part.strip() for part in match.groups())) if match else None


def parse_condition(text: str) -> Condition:
    """The filter that a text spells. Any other text raises ValueError."""
    condition = condition_in(text)
    if condition is None or not condition.column:
        raise ValueError(f"A filter is {FORMS}; got {text!r}. For a range, give two filters.")
    if condition.compares and typed_number(condition.value) is None:
        raise ValueError(
            f"The filter {text!r} needs a number after {condition.operator}. For dates, use since and until."
        )
    return condition


def typed_number(text: str) -> float | None:
    """A number in an option, with a point or a comma for its decimals, and perhaps a percent sign.

    1,000 is none, as its comma may mark decimals or thousands.
    """
    text = text.strip().removesuffix("%").strip()
    if not _NUMBER.fullmatch(text) or re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        return None
    return float(text.replace(",", "."))
