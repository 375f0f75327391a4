"""Dumping the whole graph to a file, and restoring it from one."""

import dataclasses
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from os import PathLike
from pathlib import Path

from pathloom.analyses.core.wording import counted
from pathloom.cypher import room
from pathloom.cypher.backup.export import export_graph
from pathloom.cypher.backup.records import Batch
from pathloom.cypher.backup.restore import contents, import_graph
from pathloom.cypher.backup.writers import shut_out_writers, sweep_everywhere, wait_for_writers
from pathloom.cypher.database import Database, Login, Transaction
from pathloom.cypher.forget import all_tombstones
from pathloom.errors import DatabaseError, InputError
from pathloom.service.database.dumpfile import DumpSummary, check_dump, read_dump, write_dump, written_at
from pathloom.service.database.locate import managed_server
from pathloom.service.database.server import Server
from pathloom.service.engine.progress import progress


def dump(database: Database, path: str | PathLike[str], *, overwrite: bool = False) -> DumpSummary:
    """Write everything in the graph to a file. Pathloom's writers wait meanwhile; readers do not."""
    path = Path(path).expanduser()
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file for the dump.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists. Choose another name, or pass --overwrite.")
    if contents(database).unfinished:
        raise InputError("The database holds an unfinished restore. Run that restore again first.")
    with progress("Writing the dump"):
        return _export(database, path)


def restore(database: Database, path: str | PathLike[str], *, replace: bool = False) -> DumpSummary:
    """Fill an empty database from a dump, which is checked to its end first.

    With `replace`, the dump takes the place of all that the managed database holds, at once. On an
    outside server, `replace` only clears away an unfinished restore. Whoever has been forgotten since the
    dump was written stays forgotten.
    """
    server = managed_server(database.login)
    if replace and server:
        summary = replace_managed(server, path)
        _reconnect(database)
        return summary
    summary = _checked(path)
    found = contents(database)
    if found.unfinished and not replace:
        raise InputError(
            "The database holds an unfinished restore. Pass --replace to delete all that it holds and "
            "begin again."
        )
    if found.nodes and not found.unfinished:
        advice = (
            "Pass --replace to put the dump in their place, or set PATHLOOM_HOME to a new folder."
            if server
            else "Pathloom does not empty a server that it does not manage: restore into an empty database."
        )
        raise InputError(f"The database already holds {counted(found.nodes, 'node')}. {advice}")
    summary = _fill(database, summary, _dumped_at(summary), live=True)
    if summary.forgotten and server:
        rewrite_store(server, database)
    return summary


def replace_managed(server: Server, path: str | PathLike[str]) -> DumpSummary:
    """Put a dump in place of the managed store, which need not be able to start."""
    from pathloom.service.privacy.tombstones import remember

    summary = _checked(path)
    dumped_at = _dumped_at(summary)
    # The old store may have tombstones that the home lacks. If it cannot start, the home's must do.
    if server.uri():
        with suppress(DatabaseError), Database(server.start()) as old:
            remember(all_tombstones(old))

    def fill(login: Login, _: Path) -> None:
        nonlocal summary
        with Database(login) as fresh:
            summary = _fill(fresh, summary, dumped_at, live=False)

    server.rebuild(fill, size=_stored_size(summary))
    if summary.forgotten:
        with Database(server.start()) as database:
            rewrite_store(server, database)
    return summary


def rewrite_store(server: Server, database: Database) -> None:
    """Copy the live graph into a new store, so that nothing deleted remains in the server's files."""

    def export(login: Login, scratch: Path) -> None:
        with Database(login) as old:
            shut_out_writers(old)
            _export(old, scratch)

    def fill(login: Login, scratch: Path) -> None:
        with Database(login) as fresh:
            import_graph(fresh, read_dump(scratch))

    with progress("Rebuilding the store"):
        wait_for_writers(database)
        server.rebuild(fill, export)
    _reconnect(database)


def _export(database: Database, path: Path) -> DumpSummary:
    with closing(export_graph(database)) as batches:  # lets the writers go on, also if the disk is full
        return write_dump(path, batches)


def _stored_size(summary: DumpSummary) -> int:
    return summary.size + room.stored_size(nodes=summary.nodes)


def _reconnect(database: Database) -> None:
    """Drop the pooled connections to a server that has since been restarted."""
    with database.explained():
        database.driver.verify_connectivity()


def _checked(path: str | PathLike[str]) -> DumpSummary:
    with progress("Checking the dump"):
        return check_dump(Path(path).expanduser())


def _dumped_at(summary: DumpSummary) -> float:
    """When the dump was written. It is never in the future, whatever another machine's clock said."""
    return min(written_at(Path(summary.path)), time.time())


def _fill(database: Database, summary: DumpSummary, dumped_at: float, *, live: bool) -> DumpSummary:
    """Import a dump, without the actors forgotten since. A store that is not `live` is not yet in use."""
    from pathloom.service.privacy.tombstones import forget_again

    forgotten = 0

    def amend(tx: Transaction) -> None:
        nonlocal forgotten
        forgotten = forget_again(tx, dumped_at)
        if live:
            tx.completes("The dump was restored.")

    database.require_room(_stored_size(summary), "this restore")
    with progress("Restoring", summary.nodes + summary.relationships + summary.schema) as advance:
        import_graph(database, _counted(read_dump(Path(summary.path)), advance), amend)
    sweep_everywhere(database)
    return dataclasses.replace(summary, forgotten=forgotten)


def _counted(batches: Iterable[Batch], advance: Callable[[float], None]) -> Iterator[Batch]:
    for batch in batches:
        yield batch
        advance(len(batch.rows))
