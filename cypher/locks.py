"""Named locks in the server, which frees them when their holder dies."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import uuid4

from neo4j.exceptions import DriverError, Neo4jError

from pathloom.cypher.database import Database, Transaction
from pathloom.errors import DatabaseError, InputError

LOCK_TIMEOUT = 600.0


class LockTimeoutError(DatabaseError):
    """Another command held the lock for as long as this one would wait."""


class Lock:
    """A lock that is held. It ends with its transaction, so a restart of the server ends it too."""

    def __init__(self, transaction: Transaction) -> None:
        self._transaction = transaction

    def is_held(self) -> bool:
        try:
            self._transaction.run("server/ping")
        except (Neo4jError, DriverError):
            return False
        return True


def lock_name(dataset: str, purpose: str) -> str:
    """The name of a dataset's lock for some purpose. No dataset's name has a line break, so none clashes."""
    return f"{dataset}\n{purpose}"


def lock_timeout() -> float:
    given = os.environ.get("PATHLOOM_LOCK_TIMEOUT") or LOCK_TIMEOUT
    try:
        return max(float(given), 0.1)
    except ValueError:
        raise InputError(f"PATHLOOM_LOCK_TIMEOUT must be a number of seconds; got {given!r}.") from None


@contextmanager
def held(database: Database, name: str, timeout: float) -> Iterator[Lock]:
    """Hold a lock, after waiting at most `timeout` seconds for it. The schema must be in place."""
    token = uuid4().hex
    gave_up = threading.Event()

    def give_up() -> None:
        gave_up.set()
        with suppress(DatabaseError):
            database.write(lambda tx: tx.run("writer/give_up", token=token))

    with database.session() as session:
        waiting = session.begin_transaction({"pathloom_writer": token}, timeout=0)
        timer = threading.Timer(timeout, give_up)
        timer.daemon = True
        try:
            timer.start()
            try:
                Transaction(waiting).run("writer/lock", dataset=name, token=token)
            except (Neo4jError, DriverError):
                if not gave_up.is_set():
                    raise
            finally:
                timer.cancel()
            # A timer that fires just as the lock is granted still ends the transaction that holds it.
            timer.join()
            if gave_up.is_set():
                raise LockTimeoutError(
                    f"Another command has been writing to {name.splitlines()[0]!r} for {timeout:g} s. Try "
                    "again when it is done, or wait longer with PATHLOOM_LOCK_TIMEOUT."
                )
            yield Lock(Transaction(waiting))
        finally:
            # If the server has gone, so has the lock.
            with suppress(Neo4jError, DriverError):
                waiting.close()
