"""Words for messages and notes."""


def counted(count: int, noun: str) -> str:
    """A number with its noun: "1 actor", "1,200 actors"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
