"""Words for messages and notes."""

from typing import SupportsInt


def counted(count: SupportsInt, noun: str, several: str = "") -> str:
    """A number with its noun: "1 actor", "1,200 actors". `several` is a plural that takes more than an s."""
    return f"{int(count):,} {noun if int(count) == 1 else several or noun + 's'}"


def units_of(count: int, unit: str) -> str:
    """A number of resampling units. A unit that a column names has no plural."""
    if unit in ("actor", "sequence", "row", "transition"):
        return counted(count, unit)
    return f"{counted(count, 'unit')} ({unit})"
