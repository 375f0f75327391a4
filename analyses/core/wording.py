"""Words for messages and notes."""

from typing import SupportsInt

from pathloom.notes import Plain


def counted(count: SupportsInt, noun: str, several: str = "") -> Plain:
    """A number with its noun: "1 actor", "1,200 actors". `several` is a plural that takes more than an s."""
    return Plain(f"{int(count):,} {noun if int(count) == 1 else several or noun + 's'}")


def confidence(alpha: float) -> str:
    """The level of an interval at this error rate, such as "95%" or "99.9%"."""
    return f"{100 * (1 - alpha):g}%"


def units_of(count: int, unit: str) -> Plain:
    """A number of resampling units. A unit that a column names has no plural."""
    if unit in ("actor", "sequence", "row", "transition"):
        return counted(count, unit)
    return Plain(f"{counted(count, 'unit')} ({unit})")
