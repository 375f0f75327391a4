"""Numbers of things, in words."""

from collections.abc import Mapping


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "actor"), counted(1200, "actor")
    ('1 actor', '1,200 actors')
    """
    return f"{count:,} {noun}{'s' * (int(count) != 1)}"


def tally(counts: Mapping[str, int]) -> str:
    """
    >>> tally({"states": 1, "edges": 4, "groups": 0})
    '1 state, 4 edges'
    """
    return ", ".join(counted(count, kind.removesuffix("s")) for kind, count in counts.items() if count)
