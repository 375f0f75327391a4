"""What the service remembers over a restart: how jobs ended, and how far each schedule has come.

It holds no options and no messages. They may name people, and `pathloom forget` does not reach this file.
"""

import sqlite3
from dataclasses import astuple, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pathloom.errors import PathloomError

Status = Literal["queued", "running", "done", "failed", "cancelled", "interrupted"]
KEPT_JOBS = 1_000
_OPENING = """
CREATE TABLE IF NOT EXISTS jobs (id PRIMARY KEY, job, dataset, schedule, status, submitted, started, ended);
CREATE TABLE IF NOT EXISTS schedules (path PRIMARY KEY, served_until, succeeded);
UPDATE jobs SET status = 'interrupted' WHERE status IN ('queued', 'running');
"""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


@dataclass(slots=True)
class Entry:
    """The record of one job. Its times are ISO text in UTC."""

    id: str
    job: str
    dataset: str
    schedule: str | None
    """The name of the job file, where the job is one."""
    status: Status
    submitted: str
    started: str | None = None
    ended: str | None = None


class Journal:
    """An SQLite file of jobs and schedules.

    One service opens it at a time, so a job that is unfinished at the start was interrupted.
    """

    def __init__(self, path: Path | None) -> None:
        """Without a path, nothing outlasts the process."""
        try:
            self._file = sqlite3.connect(path or ":memory:", isolation_level=None)
            self._file.executescript(_OPENING)
        except sqlite3.Error as error:
            raise PathloomError(
                f"{path} cannot be opened: {error}. If it is damaged, delete it. "
                "It holds only the list of past jobs and the time of each schedule's last run."
            ) from None

    def close(self) -> None:
        self._file.close()

    def entries(self) -> list[Entry]:
        """All recorded jobs, oldest first."""
        return [Entry(*row) for row in self._file.execute("SELECT * FROM jobs ORDER BY submitted")]

    def record(self, entry: Entry) -> None:
        self._file.execute("REPLACE INTO jobs VALUES (?, ?, ?, ?, ?, ?, ?, ?)", astuple(entry))

    def forget(self, entry: Entry) -> None:
        self._file.execute("DELETE FROM jobs WHERE id = ?", [entry.id])

    def schedule(self, path: Path) -> tuple[datetime, datetime | None]:
        """The time up to which a job file's due runs are done, and when a run last succeeded.

        For a file that is new to the journal, the first is now.
        """
        self._file.execute("INSERT OR IGNORE INTO schedules VALUES (?, ?, NULL)", [str(path), now()])
        [(_, until, succeeded)] = self._file.execute("SELECT * FROM schedules WHERE path = ?", [str(path)])
        return datetime.fromisoformat(until), succeeded and datetime.fromisoformat(succeeded)

    def record_run(self, path: Path, entry: Entry) -> None:
        """Record a run of a job file. It stands for every run that was due before it started."""
        self._file.execute(
            "UPDATE schedules SET served_until = ?, succeeded = coalesce(?, succeeded) WHERE path = ?",
            [entry.started or entry.ended, entry.ended if entry.status == "done" else None, str(path)],
        )
