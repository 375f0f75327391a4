"""Read a table of facts about actors, such as grades or cohorts."""

import re
from collections.abc import Sequence

import numpy as np

from pathloom.analyses.coded import Coded
from pathloom.errors import InputError, listing
from pathloom.loaders.ledger import Ledger
from pathloom.loaders.options import ReadOptions, option
from pathloom.loaders.owners import identifiers, one_each
from pathloom.loaders.roles import obvious
from pathloom.loaders.tables.sources import Source, open_table
from pathloom.loaders.tables.table import folded

_PERSONAL = re.compile(
    r"^(full|first|last|sur|given|family|user|student|vor|nach)?name$|mail$|phone|address|birth"
)
_MOST_LEVELS = 15


def read_actor_table(
    source: Source, *, actor: str | None, columns: Sequence[str] = (), options: ReadOptions | None = None
) -> tuple[Coded, dict[str, Coded], list[str]]:
    """The distinct actors, and for each of `columns` the value of each actor, and notes.

    By default those are all the columns that do not identify people.
    Rows without an id are left out. `options` may give the encoding, the delimiter or the sheet.
    """
    options = options or ReadOptions()
    table = open_table(source, options)
    name = table.find(actor, "actor") if actor else obvious(table, "actor", options) or table.first_of("id")
    if name is None:
        raise InputError(
            f"Which column of {table.name} names the actor? "
            f"Set {option('actor')} to one of {listing(table.names)}."
        )
    named = [
        column for column, cell in zip(table.names, table.header, strict=True) if cell and column != name
    ]
    wanted = [table.find(column, "columns") for column in columns] or named
    if not wanted:
        raise InputError(f"{table.name} has no column besides the actor's, {name!r}.")
    table.fetch([name, *wanted])
    ledger, ids = Ledger(table, options), identifiers(table, name)
    rows = np.flatnonzero(ledger.kept & (ids.codes >= 0))
    if not len(rows):
        raise InputError(f"There are no actors in column {name!r} of {table.name}.")
    ids = ids.take(rows).compact()
    fix = "Keep one row for each actor."
    values = {column: _with_points(one_each(table, column, ids, rows, fix)) for column in wanted}
    personal = [] if columns else [column for column in wanted if _identifies(column, values[column])]
    note = f"{listing(personal)} may identify people, and stay out unless {option('columns')} names them."
    if len(personal) == len(wanted):
        raise InputError(f"{table.name} has nothing to store: {note}")
    kept = {column: own for column, own in values.items() if column not in personal}
    return Coded(np.arange(len(ids.labels), dtype=np.int32), ids.labels), kept, [note] * bool(personal)


def _identifies(name: str, values: Coded) -> bool:
    """By its name, or as text that is another for most people."""
    if _PERSONAL.search(folded(name)) or any("@" in value for value in values.names):
        return True
    return sum(any(map(str.isalpha, value)) for value in values.names) > max(len(values) / 2, _MOST_LEVELS)


def _with_points(values: Coded) -> Coded:
    """Numbers with decimal commas get decimal points. "1,234" alone shows no such thing, and stays."""
    numeric = [name for name in values.names if re.fullmatch(r"-?\d+(,\d+)?", name)]
    decimal = any(re.search(r",(\d{1,2}|\d{4,})$", name) for name in numeric)
    if not decimal or len(numeric) < len([name for name in values.names if re.search(r"\d", name)]):
        return values
    return values.rename([name.replace(",", ".") if name in numeric else name for name in values.names])
