"""Before a store is replaced: wait for its writers, delete what killed ones left, and stop any new ones."""

from pathloom.cypher.database import Database
from pathloom.cypher.writer import Writer


def wait_for_writers(database: Database) -> None:
    """Let every load or job that is writing now finish."""
    for dataset in database.read("backup/fences")[0]["datasets"]:
        with Writer(database, dataset, migrates=False):
            pass


def sweep_everywhere(database: Database) -> None:
    """Delete whatever is staged, in every dataset."""
    for dataset in database.read("backup/staged")[0]["datasets"]:
        with Writer(database, dataset, migrates=False):
            pass


def shut_out_writers(database: Database) -> None:
    """Stop each writer at its next transaction. The element ids that it holds mean nothing in a new store."""
    database.write(lambda tx: tx.run("backup/shut_out"))
