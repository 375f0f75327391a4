"""Read a table of facts about actors, such as grades or cohorts."""

from collections.abc import Sequence

import numpy as np

from pathloom.analyses.data.coded import Coded
from pathloom.errors import InputError, listing, unknown
from pathloom.loaders.common.actor_columns import one_each
from pathloom.loaders.common.facts import fact_values
from pathloom.loaders.common.personal import identifies, left_out_note
from pathloom.loaders.common.reader import Reader
from pathloom.loaders.common.roles import obvious
from pathloom.loaders.tables.options import SourceOptions, option
from pathloom.loaders.tables.sources import Source, open_table
from pathloom.loaders.tables.table import Table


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
    names = id_columns(table, actor, in_log or (), options, id_option)
    name = "+".join(names)
    wanted = [table.find(column, "columns") for column in columns]
    wanted = wanted or [column for column in table.headed if column not in names]
    if not wanted:
        raise InputError(f"{table.name} has no column besides the actor's, {name!r}.")
    reader = Reader(table, options)
    row_account = reader.fetch([*names, *wanted])
    reader.set_aside_headers(names[0], wanted)
    ids = reader.ids(name) if len(names) == 1 else _full_names(table, names)
    rows = np.flatnonzero(row_account.kept & (ids.codes >= 0))
    if not len(rows):
        raise InputError(f"There are no actors in column {name!r} of {table.name}.")
    ids = ids.take(rows).compact()
    personal = [
        column
        for column in wanted
        if not columns and identifies(column, table.text(column).names, len(ids.labels))
    ]
    note = left_out_note(personal, "may identify people", columns_option)
    if len(personal) == len(wanted):
        raise InputError(f"{table.name} has nothing to store: {note}")
    kept = {
        column: one_each(
            table, column, fact_values(reader, column), ids, rows, "Keep one row for each actor."
        )
        for column in wanted
        if column not in personal
    }
    return Coded.each(ids.labels), kept, [*reader.notes, *[note] * bool(personal)]


def id_columns(
    table: Table, actor: str | None, in_log: Sequence[str], options: SourceOptions, id_option: str
) -> list[str]:
    """The column that names the actor, or those that do so together, as "First name+Last name" does."""
    if actor:
        if whole := actor if actor in table.names else table.first_of(actor):
            return [whole]
        names = []
        for part in actor.split("+"):
            if (name := table.first_of(part)) is None:
                hint = f"Set {id_option} to a column of {table.name}."
                raise unknown("actor column", part, table.names, hint)
            names.append(name)
        return names
    usual = table.first_of(*in_log) or obvious(table, "actor", options)
    if name := usual or table.first_of("id", "full name", "name"):
        return [name]
    # Moodle's grade book has these two, where its log has the full name.
    first = table.first_of("first name")
    last = table.first_of("last name", "surname")
    if first and last:
        return [first, last]
    raise InputError(
        f"Which column of {table.name} names the actor? Set {id_option} to one of {listing(table.names)}."
    )


def _full_names(table: Table, names: Sequence[str]) -> Coded:
    """Each row's cells in these columns, joined by spaces."""
    rows = zip(*(table.text(name).to_list("") for name in names), strict=True)
    return Coded.of([" ".join(filter(None, parts)) for parts in rows])
