"""The parameters of library queries: their types, and how typed-in text becomes a value."""

import csv
import json
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from numbers import Integral
from typing import Any, NamedTuple

from pathloom.errors import InputError


class _Type(NamedTuple):
    convert: Callable[[Any], Any]
    wanted: str


def _text(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | Integral):
        raise ValueError
    return str(value)


def _texts(value: Any) -> list[str]:
    if isinstance(value, str):
        listed = None
        with suppress(ValueError, RecursionError):
            listed = json.loads(value)
        value = listed if isinstance(listed, list) else next(csv.reader([value], skipinitialspace=True), [])
    if not isinstance(value, list | tuple) or not value:
        raise ValueError
    return [_text(item) for item in value]


def _number(value: Any) -> float:
    if isinstance(value, bool) or not math.isfinite(float(value)):
        raise ValueError
    return float(value)


def _clustering(value: Any) -> str:
    if value not in ("cluster", "mixture"):
        raise ValueError
    return str(value)


def _date(value: Any) -> str:
    return date.fromisoformat(str(value).strip().removesuffix(" 00:00:00")).isoformat()


def _whole(most: int) -> _Type:
    def convert(value: Any) -> int:
        if not (_number(value).is_integer() and 1 <= float(value) <= most):
            raise ValueError
        return int(float(value))

    return _Type(convert, f"a whole number from 1 to {most:,}")


_NAMES = ("dataset", "network", "comparison", "split", "model", "state", "measure", "actor", "course", "fact")
TYPES = {
    **dict.fromkeys(_NAMES, _Type(_text, "text")),
    "states": _Type(_texts, 'a list of states, such as read,quiz or ["read", "quiz"]'),
    "clustering": _Type(_clustering, "cluster or mixture"),
    "date": _Type(_date, "a date, such as 2026-10-26"),
    "number": _Type(_number, "a number"),
    "count": _whole(1_000_000),
    "few": _whole(100),
    "steps": _whole(12),
}


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    type: str
    """A key of `TYPES`. What a dataset, a network, a state and so on name must exist."""
    default: Any
    """None where the parameter is required."""
    description: str

    def convert(self, value: Any) -> Any:
        convert, wanted = TYPES[self.type]
        try:
            return convert(value)
        except (ValueError, TypeError, OverflowError, csv.Error):
            raise InputError(f"The parameter {self.name} must be {wanted}; got {value!r}.") from None
