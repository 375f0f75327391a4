"""The graph's format version, constraints and indexes."""

from neo4j.exceptions import ClientError

from pathloom.cypher.database import Database, statement

FORMAT_VERSION = 2
"""Stored on every Dataset. Raising it needs a tested migration from each earlier one."""


def ensure_schema(database: Database) -> None:
    parts = statement("schema/create").split(";")
    if database.read("schema/present")[0]["present"] >= len(parts):
        return
    with database.session() as session:
        try:
            session.execute_write(lambda tx: [tx.run(part).consume() for part in parts])
        except ClientError as error:
            # IF NOT EXISTS does not see what another first writer is committing at this moment.
            if "Already" not in str(error.code):
                raise
    database.read("schema/await")
