"""What a job file remembers of its last run, so that it need not read a file or write a report again.

It is kept in the graph, so it is dropped and restored with the data that it speaks of. It holds only digests.
"""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from pathloom.cypher.database import Database
from pathloom.cypher.writer import Writer

_WAIT_SECONDS = 10.0
"""How long a memo waits for another writer. It only saves time, so it is not worth a long wait."""


def fingerprint(*facts: object, files: Iterable[Path] = ()) -> str:
    """A digest of some plain values, and of the path, size and time of each of these files that exists."""
    found = [(str(file), file.stat()) for file in files if file.is_file()]
    states = [(path, status.st_size, status.st_mtime_ns) for path, status in found]
    return hashlib.sha256(json.dumps([facts, states], default=str).encode()).hexdigest()[:24]


@dataclass(slots=True)
class Memo:
    """The memory of one job file."""

    logs: dict[str, tuple[str | None, int | None]] = field(default_factory=dict)
    """By the fingerprint of each log that was read: its Load's digest, and the time in microseconds of the
    first event that was held back."""
    taken_back: int = 0
    """How many loads the dataset had taken back by then."""
    tables: list[str] = field(default_factory=list)
    """The fingerprints of the other loads, whose outcome also depends on what is stored."""
    stamp: str = ""
    """The dataset's stamp after the loads."""
    report: str = ""
    """The fingerprint of what the report shows, and of its files."""
    pages: str = ""
    """The same of a report by course."""
    kept: str = ""
    """The fingerprint of the report that was last kept as an edition, and of its long tables."""
    mailed: str = ""
    """The fingerprint of the last pages that reached everyone, and of who that was."""
    plots: dict[str, str] = field(default_factory=dict)
    """By the label of each step that has plots: the fingerprint of its result, and of their files."""

    @classmethod
    def read(cls, database: Database, dataset: str, job_file: Path) -> Self:
        found = database.read("memos/read", dataset=dataset, name=fingerprint(job_file))
        return cls(**json.loads(found[0]["data"])) if found else cls()

    def text(self) -> str:
        return json.dumps(asdict(self), sort_keys=True)

    def save(self, database: Database, dataset: str, job_file: Path) -> None:
        """Store it, unless it is stored already. So a run with nothing new waits for no lock."""
        if self.text() != self.read(database, dataset, job_file).text():
            with Writer(database, dataset, timeout=_WAIT_SECONDS) as writer:
                writer.run("memos/write", dataset=dataset, name=fingerprint(job_file), data=self.text())
