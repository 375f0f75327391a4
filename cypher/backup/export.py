"""Reads the whole graph, in batches of bounded size."""

from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Any, Literal

from pathloom.cypher.backup.records import Batch
from pathloom.cypher.database import Database, Transaction, statement
from pathloom.cypher.writer import PART_TYPES

BATCH_VALUES = 250_000
VALUES_PER_ENTITY = 25
"""A node or a relationship takes about as much of a transaction's memory as this many list items."""


def export_graph(database: Database) -> Generator[Batch]:
    """The whole graph, except the staged nodes. So it holds nothing that was dropped or forgotten.

    Neo4j has no snapshots, so writers wait until the graph has been read.
    """
    schema = database.read("backup/constraints") + database.read("backup/indexes")
    yield Batch("schema", [[rule["name"], rule["text"]] for rule in schema])
    with database.session() as session, closing(session.begin_transaction(timeout=0)) as pause:
        Transaction(pause).run("backup/pause")
        hidden = set(database.read("backup/hidden", part_types=PART_TYPES)[0]["ids"])
        yield from _entities(database, "nodes", hidden)
        yield from _entities(database, "relationships", hidden)
        pause.rollback()  # fails if the pause ended early


def _entities(
    database: Database, kind: Literal["nodes", "relationships"], hidden: set[int]
) -> Iterator[Batch]:
    rows: list[list[Any]] = []
    size = 0
    with database.session() as session, session.begin_transaction(timeout=0) as transaction:
        for head, keys, values in transaction.run(statement("backup/export"), nodes=kind == "nodes"):
            if head[0] in hidden or (kind == "relationships" and head[1] in hidden):
                continue
            rows.append([head, keys, values])
            size += VALUES_PER_ENTITY + sum(map(_size, values))
            if size >= BATCH_VALUES:
                yield Batch(kind, rows)
                rows = []
                size = 0
    if rows:
        yield Batch(kind, rows)


def _size(value: object) -> int:
    if isinstance(value, list):
        return len(value)
    if isinstance(value, dict):
        return len(value["items"])
    return 1 + len(value) // 32 if isinstance(value, str | bytes) else 1
