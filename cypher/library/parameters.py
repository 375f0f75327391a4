"""The parameters of library queries: their types, and how typed-in text becomes a value."""

import csv
import json
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from pathloom.errors import InputError

MAX_STEPS = 12


def _text(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | Integral):
        raise ValueError
    return str(value)


def _texts(value: Any) -> list[str]:
    if isinstance(value, str):
        listed = None
        with suppress(ValueError):
            listed = json.loads(value)
        value = listed if isinstance(listed, list) else next(csv.reader([value], skipinitialspace=True), [])
    if not isinstance(value, list | tuple) or not value:
        raise ValueError
    return [_text(item) for item in value]


def _number(value: Any) -> float:
    if isinstance(value, bool) or not math.isfinite(float(value)):
        raise ValueError
    return float(value)


def _whole(most: int) -> Callable[[Any], int]:
    def convert(value: Any) -> int:
        if not (_number(value).is_integer() and 1 <= float(value) <= most):
            raise ValueError
        return int(float(value))

    return convert


TYPES: dict[str, tuple[Callable[[Any], Any], type, str]] = {
    **dict.fromkeys(("text", "dataset", "network", "comparison", "split", "model"), (_text, str, "text")),
    **dict.fromkeys(("state", "measure", "actor"), (_text, str, "text")),
    "states": (_texts, list, 'a list of states, such as read,quiz or ["read", "quiz"]'),
    "number": (_number, float, "a number"),
    "count": (_whole(1_000_000), int, "a whole number from 1 to 1,000,000"),
    "steps": (_whole(MAX_STEPS), int, f"a whole number from 1 to {MAX_STEPS}"),
}
"""For each type: its conversion, the Python type that results, and what a value must be."""


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    type: str
    """A key of `TYPES`. A dataset, network, comparison, split, model, state, measure or actor must exist."""
    default: Any
    """None where the parameter is required."""
    description: str

    @property
    def required(self) -> bool:
        return self.default is None

    @property
    def python_type(self) -> Any:
        return TYPES[self.type][1]

    def convert(self, value: Any) -> Any:
        convert, _, wanted = TYPES[self.type]
        try:
            return convert(value)
        except (ValueError, TypeError, OverflowError, csv.Error):
            raise InputError(f"The parameter {self.name} must be {wanted}; got {value!r}.") from None
