"""Sessions into and out of the graph, as plain lists."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from typing import Any

from pathloom.cypher.database import Database, Row, Transaction
from pathloom.cypher.values import in_zone
from pathloom.cypher.writer import Writer
from pathloom.errors import DatabaseError


def moment(time_us: int, timezone: str) -> datetime:
    instant = datetime.fromtimestamp(0, UTC) + timedelta(microseconds=time_us)
    return instant if timezone == "UTC" else in_zone(instant, timezone)


def epoch(timezone: str) -> datetime:
    """1970 UTC on the clock of a zone. In Cypher, adding a duration to it gives a datetime in that zone."""
    return moment(0, timezone)


def stage_sessions(writer: Writer, batches: Iterable[Row], timezone: str) -> Iterator[dict[str, str]]:
    """Write each batch (see `sessions/stage.cypher`), and yield the staged node of each of its actors.

    The next batch is made while the server writes this one.
    """
    nodes: dict[str, str] = {}

    def write(batch: Row) -> dict[str, str]:
        given = {
            "dataset": writer.dataset,
            "epoch": epoch(timezone),
            "continued": nodes.get(batch["actors"][0]),
        }
        staged = writer.write(lambda tx: tx.run("sessions/stage", **given, **batch))[0]["staged"]
        nodes.clear()
        nodes.update(zip(batch["actors"], staged, strict=True))
        return dict(nodes)

    with ThreadPoolExecutor(1) as pool:
        writing: Future[dict[str, str]] | None = None
        for batch in batches:
            done = writing.result() if writing else None
            writing = pool.submit(write, batch)
            if done:
                yield done
        if writing:
            yield writing.result()


def reveal_actors(tx: Transaction, dataset: str, actors: list[Row]) -> None:
    if actors:
        _all_done(tx.run("sessions/reveal", dataset=dataset, actors=actors), actors)


def swap_sessions(
    tx: Transaction, dataset: str, actors: list[Row], dropped: list[str], renumbered: list[list[Any]]
) -> None:
    if actors:
        _all_done(
            tx.run("sessions/swap", dataset=dataset, actors=actors, dropped=dropped, renumbered=renumbered),
            actors,
        )


def _all_done(rows: list[Row], actors: list[Row]) -> None:
    if rows[0]["done"] != len(actors):
        raise DatabaseError(
            "Something else changed the graph during this load, so nothing was stored. Run it again."
        )


def find_actors(database: Database, dataset: str, ids: Sequence[str]) -> list[Row]:
    """The properties of those of these actors who exist."""
    return list(database.read("sessions/find_actors", dataset=dataset, ids=list(ids))[0]["actors"])


def stored_labels(database: Database, dataset: str, name: str, limit: int = 2**62) -> list[str]:
    return list(database.read("sessions/labels", dataset=dataset, name=name, limit=limit)[0]["labels"])


def holders_of(database: Database, dataset: str, event_ids: Iterable[str]) -> list[str]:
    return list(
        database.read("sessions/holders", dataset=dataset, wanted=dict.fromkeys(event_ids, True))[0]["ids"]
    )


def pull_sessions(
    database: Database,
    dataset: str,
    ids: list[str],
    columns: list[str],
    since_us: list[int | None] | None = None,
    *,
    spans: list[tuple[int, int]] | None = None,
    course: tuple[str, list[str]] | None = None,
) -> Row:
    """See `sessions/pull.cypher`. With `since_us`, as a load asks, the sessions' element ids come too."""
    given: Row = {"dataset": dataset, "ids": ids, "columns": columns, "since_us": since_us}
    given |= {"spans": spans, "course": course}
    return database.read("sessions/pull", epoch=epoch("UTC"), handles=since_us is not None, **given)[0]


def pull_column(
    database: Database, dataset: str, ids: list[str], name: str, course: tuple[str, list[str]] | None
) -> list[list[str]]:
    given = {"dataset": dataset, "ids": ids, "name": name, "course": course}
    return list(database.read("sessions/pull_column", **given)[0]["values"])


def count_actions(database: Database, dataset: str) -> dict[str, int]:
    return {row["action"]: row["events"] for row in database.read("sessions/count_actions", dataset=dataset)}
