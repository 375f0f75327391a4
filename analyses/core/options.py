"""What all options share: checking, clear errors, and the types that several analyses use."""

import math
import re
import secrets
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from pathloom.errors import InputError, unknown

Part = TypeVar("Part", bound="Options")

MAX_ITERATIONS = 1_000_000
_SECONDS = {"": 1, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3_600, "d": 86_400}


class Options(BaseModel):
    """The options of one job. Python, the command line and the stored `Run` all read these fields."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise _explain(type(self), error) from None

    @field_validator("*")
    @classmethod
    def _fits_64_bits(cls, value: Any, info: ValidationInfo) -> Any:
        """Neither NumPy nor Neo4j holds a larger integer."""
        if isinstance(value, int) and abs(value) >= 2**63:
            raise ValueError(f"{info.field_name} must be less than 2**63; got {value}.")
        return value

    def only(self, part: type[Part]) -> Part:
        """The options that these share with another set."""
        return part(**{name: value for name, value in self if name in part.model_fields})

    def but(self, **changes: Any) -> Self:
        """A copy with some options changed, which is checked again."""
        return type(self)(**{**dict(self), **changes})


def _explain(options: type[Options], error: ValidationError) -> InputError:
    """The first problem that pydantic found, as an error in plain words."""
    problem = error.errors()[0]
    name = str(problem["loc"][0]) if problem["loc"] else ""
    if problem["type"] == "extra_forbidden":
        return unknown("option", name, options.model_fields)
    if problem["type"] == "missing" and isinstance(problem["loc"][-1], int):
        return InputError(
            f"{name} has too few values: {problem['input']!r}. {_meaning(options, name)}".strip()
        )
    if problem["type"] == "missing":
        return InputError(f"The option {name} is required. {_meaning(options, name)}".strip())
    if problem["type"] == "value_error":
        return InputError(str(problem["ctx"]["error"]))
    return InputError(f"{problem['msg'].replace('Input', name, 1)}, but {name} is {problem['input']!r}.")


def _meaning(options: type[Options], name: str) -> str:
    return (options.model_fields[name].description if name in options.model_fields else None) or ""


def refuse_unused(options: Options, chooser: str, owners: Mapping[str, str]) -> None:
    """Refuse an option that was changed, although the choice that reads it was not made.

    `owners` gives, for each such option, the value that the option `chooser` must have.
    """
    chosen = getattr(options, chooser)
    for name, owner in owners.items():
        if chosen != owner and getattr(options, name) != type(options).model_fields[name].default:
            raise ValueError(
                f"{name} belongs to the {chooser} {owner}, not {chosen}. Set {chooser} to {owner}, or leave "
                f"{name} out."
            )


def several(value: Any) -> Iterable[Any]:
    """The items of an option that may be given as nothing, as one value or as many."""
    if value is None:
        return ()
    return value if isinstance(value, Iterable) and not isinstance(value, str | bytes) else (value,)


def comma_separated(value: Any) -> list[str]:
    """The names in `several` texts, each of which may join some by commas."""
    return ",".join(map(str, several(value))).split(",")


def in_turn(value: Any) -> list[Any]:
    """The items of an option that takes two or more in order. One text may join them by arrows or commas."""
    items = list(several(value))
    if len(items) == 1 and isinstance(items[0], str):
        separator = "->|→" if re.search("->|→", items[0]) else ","
        return [part.strip() for part in re.split(separator, items[0])]
    return items


def _seconds(value: Any) -> Any:
    return "auto" if str(value).strip().lower() == "auto" else positive_seconds(value, "The gap")


def positive_seconds(value: Any, name: str) -> float | None:
    """900, "15m", "2h" or a timedelta as seconds, and "none" as None. `name` is the option's in an error."""
    if isinstance(value, timedelta):
        value = value.total_seconds()
    text = str(value).strip().lower()
    if text in ("none", "inf", "false"):
        return None
    match = re.fullmatch(r"((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*([a-z]*)", text)
    seconds = float(match[1]) * _SECONDS.get(match[2], 0) if match else 0
    if not 0 < seconds < math.inf:
        raise ValueError(f"{name} must be a positive time, such as 900, 15m or 2h, or none; got {value!r}.")
    return min(seconds, 1e12)


Several = BeforeValidator(several)
"""Lets a tuple option be given as one value."""
Seconds = BeforeValidator(_seconds)
"""Reads 900, "15m", "2h" or a timedelta as seconds, "none" as None, and lets "auto" through."""

Share = Annotated[float, Field(gt=0, lt=1)]
ErrorRate = Annotated[
    Share,
    Field(
        description="The error rate: an adjusted p-value below it is significant, and 0.05 gives 95% "
        "intervals."
    ),
]
Adjustment = Annotated[
    Literal["bh", "holm", "bonferroni", "none"],
    Field(description="How p-values allow for many tests; bh is Benjamini-Hochberg."),
]
Iterations = Annotated[
    int,
    Field(
        ge=2,
        le=MAX_ITERATIONS,
        description="How many resamples to draw. More give steadier results, and take longer.",
    ),
]
Unit = Annotated[
    str,
    Field(
        description="The unit that is resampled whole: actor, sequence, or the name of a column, such as "
        "team."
    ),
]


class RandomOptions(Options):
    """Options of an analysis that draws random numbers."""

    seed: int = Field(
        default_factory=lambda: secrets.randbelow(2**31),
        ge=0,
        lt=2**63,
        description="The seed of the random numbers. The same seed gives the same result on any number of "
        "workers. By default each run takes a new seed.",
    )
