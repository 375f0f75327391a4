"""Read a table of facts about actors, such as grades or cohorts."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from pathloom.analyses.data.coded import Coded
from pathloom.errors import InputError, listing, unknown
from pathloom.loaders.common.actor_columns import one_each
from pathloom.loaders.common.personal import identifies
from pathloom.loaders.common.reader import Reader
from pathloom.loaders.common.roles import obvious
from pathloom.loaders.tables.cells import cell_text
from pathloom.loaders.tables.numbers import to_numbers
from pathloom.loaders.tables.options import SourceOptions, option
from pathloom.loaders.tables.sources import Source, open_table
from pathloom.loaders.tables.values import stated

_CODE = re.compile(r"[-+]?0\d|\+|.*\d{16}")
"""What a number would lose: leading zeros, a telephone's plus, or digits."""
_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d{1,2}|\.\d{4,})?", re.ASCII)


def read_actor_table(
    source: Source,
    *,
    actor: str | None,
    columns: Sequence[str] = (),
    options: SourceOptions | None = None,
    in_log: Sequence[str] | None = None,
) -> tuple[Coded, dict[str, Coded], list[str]]:
    """The distinct actors, and for each of `columns` the value of each actor, and notes.

    By default those are all the columns that do not identify people.
    Rows without an id are left out. `options` may give the encoding, the delimiter or the sheet.
    `in_log` is given where the table is read beside a log, and holds the name of that log's column of actors.
    """
    options = options or SourceOptions()
    table = open_table(source, options)
    id_option = option("actor") if in_log is None else "actors_id"
    columns_option = option("columns") if in_log is None else "actors_columns"
    if actor:
        name = table.first_of(actor) if actor not in table.names else actor
        if name is None:
            hint = f"Set {id_option} to a column of {table.name}."
            raise unknown("actor column", actor, table.names, hint)
    else:
        name = table.first_of(*in_log or ()) or obvious(table, "actor", options) or table.first_of("id")
    if name is None:
        raise InputError(
            f"Which column of {table.name} names the actor? Set {id_option} to one of {listing(table.names)}."
        )
    wanted = [table.find(column, "columns") for column in columns] or [c for c in table.headed if c != name]
    if not wanted:
        raise InputError(f"{table.name} has no column besides the actor's, {name!r}.")
    reader = Reader(table, options)
    row_account = reader.fetch([name, *wanted])
    reader.set_aside_headers(name, wanted)
    ids = reader.ids(name)
    rows = np.flatnonzero(row_account.kept & (ids.codes >= 0))
    if not len(rows):
        raise InputError(f"There are no actors in column {name!r} of {table.name}.")
    ids = ids.take(rows).compact()
    personal = [
        column
        for column in wanted
        if not columns and identifies(column, table.text(column).names, len(ids.labels))
    ]
    note = f"{listing(personal)} may identify people, and stay out unless {columns_option} names them."
    if len(personal) == len(wanted):
        raise InputError(f"{table.name} has nothing to store: {note}")
    kept = {
        column: one_each(table, column, _values(reader, column), ids, rows, "Keep one row for each actor.")
        for column in wanted
        if column not in personal
    }
    return Coded.each(ids.labels), kept, [*reader.notes, *[note] * bool(personal)]


def _values(reader: Reader, name: str) -> Coded:
    """Numbers get decimal points and no marks between thousands, and true and false get small letters."""
    cells = reader.table.text(name)
    cells = Coded(np.where(reader.row_account.kept, cells.codes, -1), cells.labels).compact()
    given = stated(cells)
    if given.names and {text.lower() for text in given.names} <= {"true", "false"}:
        return given.rename([text.lower() for text in given.names])
    if given.names and all(map(_PLAIN_NUMBER.fullmatch, given.names)):  # 2023.10 may be a term
        return given
    if given.names and not any(map(_CODE.match, given.names)):
        with suppress(InputError):  # in doubt, it stays text
            found = to_numbers(given.labels, reader.where(name), reader.table.decimal_mark)
            if not np.isnan(found).any():
                return given.rename([cell_text(number) for number in found])
    return reader.labels(cells, reader.where(name))
