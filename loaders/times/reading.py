"""What reading a column of times gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from pathloom.analyses.core.arrays import Bools, Ints
from pathloom.errors import InputError

SECOND = 1_000_000
DAY = 86_400 * SECOND
TIMES_OF_DAY = "times of day"
UNREADABLE = np.iinfo(np.int64).min


class AmbiguousTimes(InputError):
    """The times can be read in more than one way, and an option must say which."""

    def __init__(self, message: str, guess: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.guess = guess or {}
        """The options for one of the readings."""


@dataclass(slots=True)
class Times:
    micros: Ints
    """Microseconds since 1970, or `UNREADABLE`."""
    local: Bools | bool
    """Which times are readings of a local clock, still to be placed in a zone."""
    spelling: str
    """How they were read, in words."""
    settled: dict[str, str] = field(default_factory=dict)
    """What a later file may need in order to be read the same way."""
    notes: list[str] = field(default_factory=list)
