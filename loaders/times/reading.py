"""What reading a column of times gives."""

from dataclasses import dataclass, field

import numpy as np

from pathloom.analyses.arrays import Bools, Ints
from pathloom.errors import InputError

SECOND = 1_000_000
DAY = 86_400 * SECOND
UNREADABLE = np.iinfo(np.int64).min


class AmbiguousTimes(InputError):
    """The times can be read in more than one way, and an option must say which."""


@dataclass(slots=True)
class Times:
    micros: Ints
    """Microseconds since 1970, or `UNREADABLE`."""
    local: Bools | bool
    """Which of them are readings of a local clock, still to be placed in a zone."""
    spelling: str
    """How they were read, in words."""
    settled: dict[str, str] = field(default_factory=dict)
    """The options that would read them so again."""
    notes: list[str] = field(default_factory=list)
