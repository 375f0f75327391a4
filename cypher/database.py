"""The connection to Neo4j, and the one path by which statements run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any, Self, TypeVar

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError

from pathloom.errors import DatabaseError

T = TypeVar("T")
Row = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Login:
    """Where a server is, and how to get in."""

    uri: str
    username: str
    password: str = field(repr=False)
    database: str | None = None
    """None is the user's home database."""


@cache
def statement(name: str) -> str:
    """The text of `statements/<name>.cypher`."""
    return files("pathloom.cypher").joinpath(f"statements/{name}.cypher").read_text(encoding="utf-8")


class Transaction:
    """Runs named statements inside one transaction. Values travel as parameters, never as text."""

    def __init__(self, inner: neo4j.ManagedTransaction | neo4j.Transaction) -> None:
        self._inner = inner

    def run(self, name: str, /, **parameters: Any) -> list[Row]:
        return [dict(record) for record in self._inner.run(statement(name), parameters)]


class Database:
    """An open connection. It may be shared between threads."""

    def __init__(self, login: Login) -> None:
        self.login, self.closed = login, False
        with self.explained():
            self.driver = neo4j.GraphDatabase.driver(
                login.uri,
                auth=(login.username, login.password),
                telemetry_disabled=True,
                notifications_min_severity="OFF",
                connection_timeout=10,
                max_transaction_retry_time=5,
            )
            self.driver.verify_connectivity()
        # Lets each session see what the earlier ones wrote, also on a cluster.
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()

    def close(self) -> None:
        self.closed = True
        self.driver.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn the driver's errors into ours."""
        try:
            yield
        except AuthError as error:
            raise DatabaseError(
                f"Neo4j at {self.login.uri} refused the password of user {self.login.username!r}."
            ) from error
        except Neo4jError as error:
            if error.code == "Neo.TransientError.General.MemoryPoolOutOfMemoryError":
                raise DatabaseError(
                    f"Neo4j at {self.login.uri} has too little memory for this. Ask for less, or give it a "
                    "larger heap: for the managed server, run `pathloom db stop` and set PATHLOOM_HEAP=8g."
                ) from error
            raise DatabaseError(f"Neo4j at {self.login.uri} reported: {error.message}") from error
        except DriverError as error:
            reason = str(error).splitlines()[0] if str(error) else type(error).__name__
            raise DatabaseError(f"Neo4j at {self.login.uri} cannot be reached: {reason}") from error

    @contextmanager
    def session(self) -> Iterator[neo4j.Session]:
        with (
            self.explained(),
            self.driver.session(database=self.login.database, bookmark_manager=self._bookmarks) as session,
        ):
            yield session

    def read(self, name: str, /, **parameters: Any) -> list[Row]:
        """Run a named statement in a read transaction."""
        with self.session() as session:
            return session.execute_read(lambda inner: Transaction(inner).run(name, **parameters))

    def write(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in one write transaction, again if that fails for a passing reason.

        Changes to a dataset go through `Writer.write`, which adds the lock and the fence.
        """
        with self.session() as session:
            return session.execute_write(lambda inner: work(Transaction(inner)))
