"""The editions of a dataset's reports: what each said, and its files. They go with the data behind them."""

from collections.abc import Collection, Sequence
from datetime import datetime

from pathloom.cypher.database import Database, Row, Transaction

CLEARED = "This finding was removed when some of the data behind it were erased."


def read_latest(database: Database, dataset: str, job: str) -> tuple[str | None, dict[str, str]]:
    """The key of a job's last edition, and the digests of its files by path."""
    found = database.read("history/latest", dataset=dataset, job=job)
    return (found[0]["key"], dict(found[0]["files"])) if found else (None, {})


def store_edition(
    tx: Transaction,
    dataset: Row,
    edition: Row,
    findings: Sequence[Row],
    files: Sequence[Row],
    unchanged: Collection[str],
) -> int | None:
    """Add an edition, and return its number. None if data were erased since `dataset` was read."""
    stored = tx.run(
        "history/store",
        dataset=dataset["name"],
        lineage=dataset.get("lineage", ""),
        edition=edition,
        findings=list(findings),
        files=list(files),
        unchanged=dict.fromkeys(unchanged, True),
    )
    return stored[0]["number"] if stored else None


def read_files(database: Database, dataset: str, number: int) -> Row | None:
    """An edition's `files` as [path, data], and whether some of it was `cleared`."""
    return next(iter(database.read("history/files", dataset=dataset, number=number)), None)


def read_said(database: Database, dataset: str, job: str | None, min_actors: int) -> list[list[object]]:
    """Each finding as [edition, day, course, week, kind, new, text, trust]."""
    return list(database.read("history/said", dataset=dataset, job=job, min_actors=min_actors)[0]["rows"])


def reach_of(tx: Transaction, dataset: str, ids: Sequence[str]) -> list[Row]:
    """In which `course`, and `since` when, editions may have counted these actors."""
    return tx.run("history/reach", dataset=dataset, ids=list(ids))


def clear(tx: Transaction, dataset: str, reach: Sequence[Row], *, from_revision: int = 0) -> None:
    """Clear what rested on erased data, as an earlier edition less the next would be those data.

    Call it once the periods are counted again.
    """
    tx.run("history/clear", dataset=dataset, reach=list(reach), revision=from_revision, text=CLEARED)
    tx.run("history/orphans", dataset=dataset, ended=[])


def expire(
    tx: Transaction, dataset: str, until: datetime, courses: Sequence[str], ended: Sequence[str]
) -> None:
    """Delete what is past retention, in these courses or in all. The `ended` courses have no event left."""
    tx.run("history/expire", dataset=dataset, until=until, courses=list(courses) or None)
    tx.run("history/orphans", dataset=dataset, ended=list(ended))
