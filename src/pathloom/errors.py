"""The errors and the warning that Pathloom raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class PathloomError(Exception):
    """The base of every error that Pathloom raises on purpose."""


class InputError(PathloomError, ValueError):
    """The data or the options cannot be used. The message says why, and what to do."""


class DatabaseError(PathloomError):
    """Neo4j could not be fetched, started, reached or written."""


class DiskFullError(DatabaseError):
    """A disk has no room for a write. What was stored before it is safe."""


class SourceError(PathloomError):
    """A database, a record store or an object store could not be reached, or broke off."""


class DeliveryError(PathloomError):
    """A job file did its work, but some mail or webhook was not delivered. The next run tries again."""

    def __init__(self, message: str, *, passing: bool = False) -> None:
        super().__init__(message)
        self.passing = passing
        """Whether a later run may succeed with nothing changed here, as when a server was down."""


class PathloomWarning(UserWarning):
    """A result is doubtful. The same text is in the result's `notes`."""


def listing(names: Iterable[object], most: int = 12) -> str:
    """Quote the first few names for a message."""
    quoted = [repr(str(name)) for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def unknown(kind: str, name: object, known: Iterable[str], hint: str = "") -> InputError:
    """The error for a name that is not among the known ones, with the nearest of them."""
    by_folded = {choice.casefold(): choice for choice in known}
    close = get_close_matches(str(name).casefold(), by_folded, n=1)
    parts = [
        f"There is no {kind} named {name!r}.",
        f"Did you mean {by_folded[close[0]]!r}?" if close else "",
        f"Choose from {listing(by_folded.values())}." if by_folded else "",
        hint,
    ]
    return InputError(" ".join(filter(None, parts)))
