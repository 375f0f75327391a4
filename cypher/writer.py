"""The safe way to change a dataset: one writer at a time, and none that a killed one can corrupt."""

from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from typing import Any, Self, TypeVar
from uuid import uuid4

from pathloom.cypher.database import Database, Row, Transaction
from pathloom.cypher.locks import held, lock_name, lock_timeout
from pathloom.cypher.schema import FORMAT_VERSION, ensure_schema
from pathloom.errors import DatabaseError, InputError

T = TypeVar("T")

PART_TYPES = ["HAS_SESSION", "HAS_SEQUENCE", "HAS_RESPONSE", "HAS_STATE", "HAS_RUN", "HAS_PERIOD", "SAID"]
"""Relationships whose end node is deleted with their start node. So is any node with `produced_by`."""
_SWEEP_BATCH = 10_000


class SupersededError(DatabaseError):
    """What a job has read may not be stored: it was erased, or another job has replaced its network."""


class Writer:
    """Holds a dataset's lock from `with` to its end.

    The lock alone is not enough: a killed writer frees it at once, while its last commit can land seconds
    later. So a writer first commits its token on the dataset's fence, and each of its transactions locks
    the fence and checks the token. Only then does it sweep what earlier writers left staged.

    Large writes are staged under `(:PathloomStaged {dataset})` nodes, which no query of a dataset reaches,
    and published in one transaction.

    A dataset of an earlier format is migrated on entry, unless the writer only deletes.
    """

    def __init__(
        self, database: Database, dataset: str, *, timeout: float | None = None, migrates: bool = True
    ) -> None:
        self._migrates = migrates
        self.database = database
        self.dataset = dataset
        self._timeout = lock_timeout() if timeout is None else timeout
        self._claim = {"dataset": dataset, "token": uuid4().hex}
        self._held = ExitStack()

    def __enter__(self) -> Self:
        ensure_schema(self.database)
        with ExitStack() as stack:
            stack.enter_context(held(self.database, self.dataset, self._timeout))
            [claimed] = self.database.write(lambda tx: tx.run("writer/claim", **self._claim))
            self.sweep()
            if self._migrates and (claimed["format_version"] or FORMAT_VERSION) < FORMAT_VERSION:
                from pathloom.cypher.migration import migrate  # it uses much that uses this module

                migrate(self)
            self._held = stack.pop_all()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        # Tidying is a courtesy: if the server has gone, the next writer does it.
        with suppress(DatabaseError), self._held:
            if kind is None or issubclass(kind, InputError | SupersededError):
                self.sweep()
                self.run("writer/retire", dataset=self.dataset)

    def write(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in one transaction, provided that this is still the dataset's writer."""

        def fenced(tx: Transaction) -> T:
            if tx.run("writer/check", **self._claim) != [{"ours": True}]:
                raise DatabaseError(
                    f"Another command took over {self.dataset!r}, so this one stopped. Run it again."
                )
            return work(tx)

        return self.database.write(fenced)

    def run(self, name: str, /, **parameters: Any) -> list[Row]:
        """Run one named statement in a transaction of its own, as `write` does."""
        return self.write(lambda tx: tx.run(name, **parameters))

    def sweep(self) -> None:
        """Delete whatever is staged, in batches."""
        if not self.database.read("writer/leftovers", dataset=self.dataset)[0]["found"]:
            return
        batch = {"dataset": self.dataset, "part_types": PART_TYPES, "batch": _SWEEP_BATCH}
        for statement in ("findings/sweep", "expansion/sweep", "writer/sweep"):
            while self.run(statement, **batch)[0]["deleted"]:
                pass


def try_writing(database: Database) -> None:
    """Begin as every writer does, and roll back. It waits for as long as a dump holds the writers up."""
    with database.session() as session, closing(session.begin_transaction()) as trial:
        Transaction(trial).run("writer/claim", dataset=lock_name("", uuid4().hex), token="")
