"""Words for messages and notes."""


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """A number with its noun: "1 actor", "1,200 actors"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def units_of(count: int, unit: str) -> str:
    """A number of resampling units. A unit that a column names has no plural."""
    if unit in ("actor", "sequence", "row"):
        return counted(count, unit)
    return f"{counted(count, 'unit')} ({unit})"
