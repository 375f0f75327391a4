"""The plain words that a report's sentences share."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any, SupportsInt

from pathloom.analyses.alerts.phrases import activity_name, day_name
from pathloom.analyses.core.wording import counted

NOT_THE_CAUSE = "It does not show what causes what."
NOT_PROOF_OF_NONE = "A small difference could still be there, which more data would show."
_STRONG = 0.01
_USUAL = 0.05


def tally(counts: Mapping[str, int]) -> str:
    """
    >>> tally({"states": 1, "edges": 4, "groups": 0})
    '1 state, 4 edges'
    """
    return ", ".join(counted(count, kind.removesuffix("s")) for kind, count in counts.items() if count)


def students(count: SupportsInt) -> str:
    return counted(count, "student")


def people(count: SupportsInt) -> str:
    """Those who answer a survey, meet or are tied need not be students."""
    return counted(count, "person", "people")


def joined(items: Iterable[str]) -> str:
    """
    >>> joined(["a", "b", "c"]), joined(["a"])
    ('a, b and c', 'a')
    """
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def reading_order(name: str) -> list[str | int]:
    """The key that sorts names as a reader would.

    >>> sorted(["Unit 10", "unit 2"], key=reading_order)
    ['unit 2', 'Unit 10']
    """
    parts = re.split(r"([0-9]{1,9})", name.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)]


def full_date(day: date) -> str:
    return f"{day_name(day)} {day.year}"


def days_between(first: date, last: date) -> str:
    """
    >>> days_between(date(2026, 9, 7), date(2026, 11, 1))
    '7 September to 1 November 2026'
    """
    if first == last:
        return full_date(last)
    return f"{day_name(first) if first.year == last.year else full_date(first)} to {full_date(last)}"


def share_text(share: float) -> str:
    """A whole percentage that rounds nothing to none or to all.

    >>> share_text(0.742), share_text(0.002), share_text(0)
    ('74%', 'under 1%', '0%')
    """
    if 0 < share < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def states_of(row: Any) -> tuple[str, ...]:
    """The state, or the two ends of the edge, that a table's row is about."""
    return (row["state"],) if "state" in row else (row["source"], row["target"])


def path_name(states: Sequence[str]) -> str:
    """An activity, a step or a longer path, as the subject of a sentence.

    >>> path_name(["Quiz", "Video"])
    'the step from “Quiz” to “Video”'
    """
    names = [activity_name(state) for state in states]
    if len(names) == 2:
        return f"the step from {names[0]} to {names[1]}"
    return names[0] if len(names) == 1 else f"the path {' → '.join(names)}"


def evidence(p: float, basis: str, adjustment: str | None = "holm") -> str:
    """How far to trust what a test supported. `basis` says on whom it rests, as in "180 students"."""
    if adjustment == "none":
        strength = "Only a lead: many things were tested with no allowance for that, so it may be chance."
    elif p < _STRONG:
        strength = "Strong evidence: very unlikely to be chance."
    elif p <= _USUAL:
        strength = "Some evidence: unlikely to be chance, but worth checking on new data."
    else:
        strength = "Weak evidence: it passed only a lenient test, and may be chance."
    return f"{strength} It rests on {basis}."


def only_counted(basis: str) -> str:
    """How far to trust a description."""
    return f"A plain count of what {basis} did. Others might do differently."
