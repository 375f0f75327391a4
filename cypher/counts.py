"""The counts that a dataset keeps of its sessions, and the record of which sessions have changed since.

Counts are stored by the week in which their sessions began. A week is its Monday, in days since 1970 began.
They are personal data, and `datasets.publish` deletes them with every change that is no load.
"""

from collections.abc import Iterable, Iterator, Sequence

from pathloom.cypher.database import Database, Row
from pathloom.cypher.writer import Writer

MOST_TABLES = 4
"""How many tables of counts a dataset keeps. A network with another gap, or a kept column, needs its own."""
_WEEKS_READ_AT_ONCE = 8
_BYTES_STORED_AT_ONCE = 2_000_000


def with_changed_weeks(dataset: Row, weeks: Iterable[int]) -> Row:
    """The properties by which a dataset records that its next revision changes sessions of these weeks."""
    changed = _last_changes(dataset) | dict.fromkeys(weeks, dataset.get("revision", 0) + 1)
    return {"changed_weeks": [*changed], "changed_in": [*changed.values()]}


def weeks_changed_since(dataset: Row, revision: int) -> list[int]:
    return sorted(week for week, changed_in in _last_changes(dataset).items() if changed_in > revision)


def _last_changes(dataset: Row) -> dict[int, int]:
    return dict(zip(dataset.get("changed_weeks", ()), dataset.get("changed_in", ()), strict=True))


def list_counts(database: Database, dataset: str, grain: str) -> tuple[int | None, list[int]]:
    """The revision that a table of counts covers, if there is such a table, and its weeks."""
    [listed] = database.read("counts/list", dataset=dataset, grain=grain)
    return listed["revision"], sorted(listed["weeks"])


def read_counts(database: Database, dataset: str, grain: str, weeks: Sequence[int]) -> Iterator[bytes]:
    for first in range(0, len(weeks), _WEEKS_READ_AT_ONCE):
        some = list(weeks[first : first + _WEEKS_READ_AT_ONCE])
        for row in database.read("counts/read", dataset=dataset, grain=grain, weeks=some):
            yield row["data"]


def store_counts(
    writer: Writer,
    grain: str,
    revision: int,
    changed: Iterable[tuple[int, bytes, list[str]]],
    weeks: Sequence[int],
) -> None:
    """Store the weeks that have changed, of a table that now has these `weeks`, unless a later one is stored.

    `changed` has each week with its counts and the actions that they hold.
    If only some transactions land, the table still counts as that of its oldest week.
    """
    table = {"dataset": writer.dataset, "grain": grain}
    if (list_counts(writer.database, writer.dataset, grain)[0] or 0) > revision:
        return
    for parts in _in_transactions(changed):
        writer.run("counts/store", revision=revision, parts=parts, **table)
    writer.run("counts/cover", revision=revision, weeks=list(weeks), most=MOST_TABLES, **table)


def _in_transactions(changed: Iterable[tuple[int, bytes, list[str]]]) -> Iterator[list[Row]]:
    """The `$parts` of each `counts/store`."""
    parts: list[Row] = []
    size = 0
    for week, data, actions in changed:
        parts.append({"week": week, "data": data, "actions": actions})
        size += len(data)
        if size >= _BYTES_STORED_AT_ONCE:
            yield parts
            parts, size = [], 0
    if parts:
        yield parts
