"""What all sources share: batches that each end at a position, and errors that hold no secret."""

import hashlib
import json
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from pathloom.analyses.data.events import Events
from pathloom.errors import InputError, PathloomError, SourceError
from pathloom.loaders.sources.address import Address
from pathloom.loaders.tables.table import Table

T = TypeVar("T")
Position = dict[str, Any]
"""How far a source has been read, in plain values. It is empty before the first load."""
TIMEOUT = 300
"""The seconds that a source may stay silent before its connection counts as cut."""
PAUSES = (0.5, 2.0, 5.0)
"""The seconds to wait before each further try of a step whose connection failed."""


@dataclass(frozen=True, slots=True)
class Part:
    """Rows from a source: a table in the order in which they were written, or a downloaded file."""

    content: Table | Path
    again: bool = False
    """Whether an earlier load has passed this stretch, and it is read again only for rows that came late."""
    identify: Callable[[Events], Events] | None = None
    """Gives the events ids, where the rows have none."""


@dataclass(frozen=True, slots=True)
class Batch:
    """What one load stores, and the position that it stores in the same transaction."""

    parts: Sequence[Part]
    position: Position


@dataclass(frozen=True, slots=True, eq=False)
class Catalog:
    """The courses and the enrolments of a platform, where it has any."""

    courses: pd.DataFrame = field(default_factory=pd.DataFrame)
    enrolments: pd.DataFrame = field(default_factory=pd.DataFrame)


class Source(ABC):
    """A place that events keep coming from. Making one checks its options, and connects to nothing."""

    def __init__(self, address: Address, *selection: object) -> None:
        """The `selection` holds whatever else decides which rows are read, such as a query."""
        self.address = address
        self.name = repr(address)
        self.id = hashlib.sha256(json.dumps([self.name, *selection], sort_keys=True).encode()).hexdigest()[
            :24
        ]
        self.notes: list[str] = []

    @abstractmethod
    def batches(self, position: Position) -> Generator[Batch]:
        """All that has arrived since `position`. A batch's files last until the next one is asked for."""

    def catalog(self) -> Catalog:
        return Catalog()

    @abstractmethod
    def explain(self, error: Exception) -> PathloomError | None:
        """A driver's exception as an `InputError`, or as a `SourceError` if trying again may help."""

    def guarded(self, step: Callable[[], T]) -> T:
        """Run a step that talks to the source. Whatever it raises comes out without the secrets."""
        try:
            return step()
        except MemoryError:
            raise
        except Exception as error:
            known = error if isinstance(error, PathloomError) else self.explain(error)
            known = known or PathloomError(f"Reading {self.name} failed with {type(error).__name__}: {error}")
            kind = type(known)
            # The name holds no secret, and masking a password that equals a part of it would give that away.
            message = self.name.join(map(self.address.scrubbed, str(known).split(self.name)))
        # This is raised outside the handler, so that the driver's exception is not kept as its context.
        raise kind(message)

    def patiently(self, step: Callable[[], T]) -> T:
        """As `guarded`, and a step whose connection fails is tried again."""
        for pause in PAUSES:
            with suppress(SourceError):
                return self.guarded(step)
            time.sleep(pause)
        return self.guarded(step)

    def unreachable(self, cause: object) -> SourceError:
        return SourceError(f"{self.name} cannot be reached, or broke off: {str(cause).rstrip('.')}.")

    def refused_login(self, cause: object) -> InputError:
        return InputError(
            f"{self.name} refused the login: {str(cause).rstrip('.')}. Check the secret and its rights."
        )


def require_driver(address: Address, install: str, *modules: str) -> None:
    """Refuse an address whose driver is missing, and say what to `install`."""
    for module in modules:
        try:
            import_module(module)
        except ImportError:
            raise InputError(
                f"Reading {address.scheme}:// needs the package {module}. Install it: pip install '{install}'"
            ) from None
