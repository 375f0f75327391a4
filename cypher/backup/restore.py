"""Writes an exported graph into an empty database."""

import re
import secrets
from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from neo4j.exceptions import ClientError
from numpy.typing import NDArray

from pathloom.cypher.backup.records import Batch
from pathloom.cypher.database import Database, Row, Transaction
from pathloom.errors import DatabaseError, InputError

T = TypeVar("T")

CLEARED_AT_ONCE = 20_000
SCHEMA_STATEMENT = re.compile(r"CREATE (CONSTRAINT|[A-Z]+ INDEX) `")
SAME_RULE_EXISTS = {
    f"Neo.ClientError.Schema.{name}AlreadyExists" for name in ("EquivalentSchemaRule", "Index", "Constraint")
}


@dataclass(frozen=True, slots=True)
class Contents:
    nodes: int
    unfinished: bool
    """Whether a restore was interrupted here, or is still running."""


def contents(database: Database) -> Contents:
    return Contents(**database.read("backup/contents")[0])


def import_graph(
    database: Database, batches: Iterable[Batch], amend: Callable[[Transaction], None] | None = None
) -> None:
    """Write a graph into a database that is empty, or holds an unfinished restore, which is cleared first.

    Datasets get their label in the last transaction, so no command ever sees half of a dataset. `amend`
    runs in that transaction too, so no command sees the datasets without its changes.
    """
    target = _Target(database)
    writers = {"schema": target.schema, "nodes": target.nodes, "relationships": target.relationships}
    for kind, rows in batches:
        writers[kind](rows)
    database.read("backup/await_indexes")

    def finish(tx: Transaction) -> None:
        tx.run("backup/finish", datasets=target.datasets)
        if amend:
            amend(tx)

    target.fenced(finish)


class _Target:
    """The database that is being restored, with the new id of each node that was written to it."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._token = secrets.token_hex(16)
        self._old_ids = array("q")
        self._new_ids = array("q")
        self.datasets: list[int] = []
        unfinished = contents(database).unfinished
        database.write(lambda tx: tx.run("backup/claim", token=self._token))
        while unfinished and self.write("backup/clear", most=CLEARED_AT_ONCE)[0]["deleted"]:
            pass

    def write(self, name: str, /, **parameters: Any) -> list[Row]:
        return self.fenced(lambda tx: tx.run(name, **parameters))

    def fenced(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in one transaction, unless another restore has begun.

        A killed restore's last commit may land late, and must not add to the next restore.
        """

        def checked(tx: Transaction) -> T:
            if tx.run("backup/fence")[0]["tokens"] != [self._token]:
                raise DatabaseError("Another restore into this database has begun, so this one has stopped.")
            return work(tx)

        return self._database.write(checked)

    def schema(self, rows: list[list[Any]]) -> None:
        names = {name for name, _ in rows}
        for index in self._database.read("backup/indexes"):
            # A new database has both of its lookup indexes already, so these must make way for the dump's.
            if index["type"] == "LOOKUP" and index["name"] not in names:
                self._drop_index(index["name"])
        with self._database.session() as session:
            for name, text in rows:
                if not SCHEMA_STATEMENT.match(text):
                    raise InputError(f"The dump's rule {name!r} is neither an index nor a constraint.")
                try:
                    # Cypher reads \u0060 in a name as its closing backtick, and Neo4j does not escape it.
                    session.run(text.replace("\\", "\\u005C")).consume()
                except ClientError as error:
                    if error.code not in SAME_RULE_EXISTS:
                        raise

    def _drop_index(self, name: str) -> None:
        self._database.write(lambda tx: tx.run("backup/drop_index", name=name))

    def nodes(self, rows: list[list[Any]]) -> None:
        nodes = [
            {"labels": [label for label in labels if label != "Dataset"], **_properties(keys, values)}
            for (_, labels), keys, values in rows
        ]
        ids = self.write("backup/import", nodes=nodes, relationships=[])[0]["ids"]
        self._old_ids.extend(head[0] for head, _, _ in rows)
        self._new_ids.extend(ids)
        self.datasets += [new for new, (head, _, _) in zip(ids, rows, strict=True) if "Dataset" in head[1]]

    def relationships(self, rows: list[list[Any]]) -> None:
        old, new = self._id_table
        ends = np.array([head[:2] for head, _, _ in rows])
        places = np.searchsorted(old[:-1], ends)
        # A node is unknown only if someone created it while the graph was being exported.
        known = (old[places] == ends).all(axis=1)
        relationships = [
            {"start": start, "end": end, "type": head[2], **_properties(keys, values)}
            for (start, end), (head, keys, values), keep in zip(
                new[places].tolist(), rows, known, strict=True
            )
            if keep
        ]
        self.write("backup/import", nodes=[], relationships=relationships)

    @cached_property
    def _id_table(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The exported ids in order and the new id of each, with a last entry that matches none."""
        order = np.argsort(self._old_ids)
        return np.append(np.asarray(self._old_ids)[order], -1), np.append(
            np.asarray(self._new_ids)[order], -1
        )


def _properties(keys: list[str], values: list[Any]) -> Row:
    plain = {}
    coded = []
    for key, value in zip(keys, values, strict=True):
        if isinstance(value, dict):
            coded.append({"key": key, **value})
        else:
            plain[key] = value
    return {"plain": plain, "coded": coded}
