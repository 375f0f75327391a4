"""A read-only connection to an SQL database, whose rows come as Arrow tables."""

import ssl
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from pathloom.errors import InputError, PathloomError
from pathloom.loaders.sources.address import Address
from pathloom.loaders.sources.drivers import driver_for, family_of
from pathloom.loaders.sources.source import Source, T
from pathloom.loaders.tables.cells import text_array

FETCH_ROWS = 20_000
"""How many rows are turned into columns at a time."""
_MYSQL_TIMESTAMP = 7
_MYSQL_LOGIN = (1044, 1045, 1130, 1698)
_MYSQL_PASSING = (0, 1040, 1053, 1205, 1213, 1317, 1927, 2003, 2006, 2013, 2014, 2055)
"""The codes of a lost connection, a server that is full or stopping, and a deadlock."""
_POSTGRESQL_PASSING = ("08", "40", "53", "57")
"""The classes of SQLSTATE for the same."""


class SqlSource(Source):
    def __init__(self, address: Address, *selection: object) -> None:
        super().__init__(address, *selection)
        self.family = family_of(address)
        driver = driver_for(address)
        self._engine = sa.create_engine(f"{driver.dialect}://", poolclass=sa.NullPool, **driver.settings)

    def read(self, work: Callable[[sa.Connection], T]) -> T:
        """Run `work` in a read-only transaction, on a new connection. None stays open during a load."""

        def attempt() -> T:
            with self._engine.connect() as connection:
                if self.family != "sqlite":
                    # Not a setting of the session, which a pooler such as PgBouncer would hand on to others.
                    connection.exec_driver_sql("SET TRANSACTION READ ONLY")
                return work(connection)

        return self.patiently(attempt)

    def pages(self, connection: sa.Connection, statement: sa.Executable) -> Iterator[Sequence[Any]]:
        """A statement's rows in pages."""
        # PyMySQL's cursor on the server prints tracebacks when its connection is cut.
        streaming = {} if self.family == "mysql" else {"yield_per": FETCH_ROWS}
        with connection.execute(statement, execution_options=streaming) as result:
            yield from result.partitions(FETCH_ROWS)

    def schema_of(self, connection: sa.Connection, statement: sa.Select[Any]) -> dict[str, bool]:
        """A statement's columns, and whether each has times that are in UTC but do not say so."""
        with connection.execute(statement.limit(0)) as result:
            described = result.cursor.description
        names = [column[0] for column in described]
        if len(set(names)) < len(names):
            raise InputError("Two columns of the query have the same name. Rename one with AS.")
        return {column[0]: self.family == "mysql" and column[1] == _MYSQL_TIMESTAMP for column in described}

    def explain(self, error: Exception) -> PathloomError | None:
        cause = error.orig if isinstance(error, sa.exc.DBAPIError) and error.orig else error
        detail = cause.args[0] if cause.args else None
        if isinstance(cause, ssl.SSLCertVerificationError) or "SSL" in str(cause):
            return InputError(f"No secure connection to {self.name} was made: {cause}. Check its sslmode.")
        if isinstance(detail, dict):  # the fields of PostgreSQL's message
            words = detail.get("M", "")
            login = detail.get("C", "").startswith("28")
            passing = detail.get("C", "").startswith(_POSTGRESQL_PASSING)
        elif self.family == "mysql" and isinstance(detail, int) and not isinstance(cause, OSError):
            words = cause.args[-1]
            login = detail in _MYSQL_LOGIN
            passing = detail in _MYSQL_PASSING
        elif isinstance(error, sa.exc.DBAPIError | OSError):
            words = cause
            login = False
            passing = self.family != "sqlite" or "locked" in str(cause)
        else:
            return None
        if login:
            return self.refused_login(words)
        return self.unreachable(words) if passing else InputError(f"{self.name} answered: {words}")


def to_table(rows: Sequence[Sequence[Any]], schema: dict[str, bool]) -> pa.Table:
    """The rows under the names of `schema_of`. Any further values of a row are left out."""
    columns = {}
    for (name, in_utc), values in zip(schema.items(), zip(*rows, strict=True), strict=False):
        try:
            column = pa.array(values, pa.timestamp("us", "UTC") if in_utc else None)
        except (pa.ArrowException, OverflowError):
            column = text_array(values)
        # Arrow takes a UUID for bytes, and a JSON document for a structure.
        opaque = isinstance(column.type, pa.BaseExtensionType) or pa.types.is_nested(column.type)
        columns[name] = text_array(values) if opaque else column
    return pa.table(columns)


def joined(tables: Sequence[pa.Table]) -> pa.Table:
    """The pages as one table. A column whose type differs between them, as SQLite allows, becomes text."""
    try:
        return pa.concat_tables(tables, promote_options="permissive")
    except pa.ArrowException:
        names = tables[0].column_names
        texts = [[text_array(column.to_pylist()) for column in table.columns] for table in tables]
        return pa.concat_tables(pa.table(columns, names) for columns in texts)
