"""Any SQL query as a source, with a cursor column."""

import re
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.events import Events
from pathloom.errors import InputError
from pathloom.loaders.sources.address import Address
from pathloom.loaders.sources.cursor import MODULUS, CursorSource, Rows
from pathloom.loaders.sources.options import AddressOptions
from pathloom.loaders.sources.source import Part
from pathloom.loaders.tables.cells import Column, to_coded
from pathloom.loaders.tables.frames import ArrowTable
from pathloom.loaders.tables.options import option

_TIME_OF_CHANGE = re.compile("updat|modif|(?<!ex)chang|(?<!cr)edit|(?<!con)version", re.IGNORECASE)
"""The name of a cursor that a row gets anew when it is changed. credit_id and the like are plain ids."""
_QUOTED_OR_PERCENT = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*|\$\$.*?\$\$|%""", re.DOTALL)
"""pg8000 wants a percent sign doubled outside quotes in any statement with a parameter, such as a limit."""


class QuerySource(CursorSource):
    def __init__(self, address: Address, options: AddressOptions) -> None:
        if options.query is None or options.cursor is None:
            raise InputError(
                f"A query needs {option('cursor')}: its column that grows as rows are added, such as an id."
            )
        query = options.query.strip().rstrip(";")
        super().__init__(address, options, query.split(), options.cursor.casefold())
        self._query = f"SELECT * FROM {query}" if re.fullmatch(r"[\w.\"`]+", query) else query
        self._cursor = options.cursor

    def rows(self, connection: sa.Connection) -> Rows:
        # SQLAlchemy would take a colon for a parameter, and the line break ends a closing comment.
        query = self._query.replace(":", r"\:") + "\n"
        if self.family == "postgresql":
            query = _QUOTED_OR_PERCENT.sub(lambda match: "%%" if match[0] == "%" else match[0], query)
        text = sa.text(query)
        whole: sa.Select[Any] = sa.select(sa.literal_column("*")).select_from(
            text.columns().subquery("events")
        )
        schema = self.schema_of(connection, whole)
        table = text.columns(*(sa.column(sa.quoted_name(name, True)) for name in schema)).subquery("events")
        header = ArrowTable(pa.table({name: [] for name in schema}), "the query")
        name = header.find(self._cursor, "cursor")
        cursor = table.c[name]
        total, filled, last = connection.execute(
            sa.select(sa.func.count(), sa.func.count(cursor), sa.func.max(cursor)).limit(1)
        ).one()
        if total > filled:
            raise InputError(
                f"The cursor {name!r} is NULL in {counted(total - filled, 'row')}, which no load would read. "
                f"Choose another column, or add WHERE {name} IS NOT NULL to the query."
            )
        row_id = header.first_of("id", "event_id")
        return Rows(table, schema, name, self._share(cursor, last), [row_id] if row_id else [])

    def _share(self, cursor: sa.ColumnElement[Any], example: object) -> sa.ColumnElement[Any]:
        """With a checksum of the cursor, a row that came late shows even if another was deleted."""
        if isinstance(example, date) and self.family == "postgresql":
            cursor = sa.cast(sa.extract("epoch", cursor), sa.BigInteger)
        elif isinstance(example, date):
            cursor = sa.func.to_seconds(cursor)
        elif not isinstance(example, int):
            return sa.literal_column("0")
        return cursor % MODULUS

    def part(self, table: pa.Table, rows: Rows, *, again: bool) -> Part:
        part = super().part(table, rows, again=again)
        # A row that is changed comes again under a new time of change, and is still the same event.
        if _TIME_OF_CHANGE.search(rows.cursor):
            return part
        return replace(part, identify=partial(_with_cursor_as_id, rows.cursor, table[rows.cursor]))


def _with_cursor_as_id(cursor: str, values: Column, events: Events) -> Events:
    """Two rows that differ only in their cursor are two events, also when they come in different loads."""
    if events.ids is not None or events.rows is None or events.origin.facts.get("time") == cursor:
        return events
    return replace(events, ids=to_coded(values).take(events.rows))
