"""The record of what has been sent.

It is a file and not part of the graph: a failure must be told while the database is down, and restoring last
night's dump must not send this morning's mail again. It holds only digests and times.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from typing import Literal

from filelock import FileLock

from pathloom.errors import PathloomError
from pathloom.service.database.home import home

State = Literal["handed over", "unconfirmed", "sent"]
"""A message is handed over just before its last bytes leave. If no answer is ever recorded, the next look
tells of that once, and it is unconfirmed from then on."""


def key_of(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, default=str).encode()).hexdigest()[:32]


class Ledger:
    """One dataset's record. Each change is on the disk when its method returns."""

    def __init__(self, file: sqlite3.Connection) -> None:
        self._file = file
        file.execute("CREATE TABLE IF NOT EXISTS sent (key PRIMARY KEY, state, at)")
        file.execute("CREATE TABLE IF NOT EXISTS runs (job PRIMARY KEY, started, successes)")

    def state(self, key: str) -> State | None:
        row = self._file.execute("SELECT state FROM sent WHERE key = ?", [key]).fetchone()
        return row[0] if row else None

    def record(self, keys: Iterable[str], state: State) -> None:
        with self._file:
            self._file.executemany(
                "REPLACE INTO sent VALUES (?, ?, ?)", [(key, state, _now()) for key in keys]
            )

    def erase(self, keys: Iterable[str]) -> None:
        with self._file:
            self._file.executemany("DELETE FROM sent WHERE key = ?", [(key,) for key in keys])

    def begin_run(self, job: str) -> datetime | None:
        """Note that a job file is running. Returns when its last run began, if that one never ended."""
        row = self._file.execute("SELECT started FROM runs WHERE job = ?", [job]).fetchone()
        with self._file:
            self._file.execute("REPLACE INTO runs VALUES (?, ?, ?)", [job, _now(), self.successes(job)])
        return datetime.fromisoformat(row[0]) if row and row[0] else None

    def end_run(self, job: str, *, succeeded: bool) -> None:
        with self._file:
            self._file.execute(
                "REPLACE INTO runs VALUES (?, NULL, ?)", [job, self.successes(job) + succeeded]
            )

    def successes(self, job: str) -> int:
        row = self._file.execute("SELECT successes FROM runs WHERE job = ?", [job]).fetchone()
        return int(row[0]) if row else 0


def _now() -> str:
    return datetime.now(UTC).isoformat()


@contextmanager
def ledger_of(dataset: str) -> Iterator[Ledger]:
    """A dataset's record, which no other run has open meanwhile."""
    path = home() / "delivery" / f"{key_of(dataset)}.sqlite"
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with FileLock(path.with_suffix(".lock")), closing(sqlite3.connect(path)) as file:
            yield Ledger(file)
    except sqlite3.Error as error:
        raise PathloomError(f"The record of what was sent, {path}, cannot be used: {error}.") from None
