"""The steps that tables of contacts and of responses share: the account of the rows, and pseudonyms."""

from collections.abc import Collection, Iterable
from typing import Any

import pyarrow.compute as pc

from pathloom.analyses.arrays import Bools, Ints
from pathloom.analyses.coded import Coded
from pathloom.analyses.events import Origin
from pathloom.loaders.ledger import Ledger
from pathloom.loaders.options import ReadOptions
from pathloom.loaders.pseudonyms import KeySource, fingerprint, pseudonym
from pathloom.loaders.tables.cells import among, decoded, is_text
from pathloom.loaders.tables.sources import Source, open_table


class PeopleTable:
    ledger: Ledger
    """Open once the columns are fetched."""

    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.table, self.options = open_table(source, options), options
        self.notes: list[str] = []
        self.facts: dict[str, Any] = {}
        self._key_fingerprint: str | None = None

    def fetch(self, names: Iterable[str], *, plain: Collection[str] = ()) -> Ledger:
        """Read these columns, and set aside the header where joined files repeat it."""
        table, names = self.table, list(names)
        table.fetch(names, plain=plain)
        self.ledger = Ledger(table, self.options)
        last = decoded(table.column(names[-1]))
        if is_text(last) and pc.index(last, names[-1]).as_py() >= 0:
            self.ledger.set_aside_headers(among(table.text(names[-1]), names[-1:]), names)
        return self.ledger

    def where(self, name: str) -> str:
        return f"column {name!r} of {self.table.name}"

    def unreadable(self, rows: Bools | Ints, name: str, expected: str) -> None:
        """Stop at a cell that is not what is `expected`, unless the user lets such rows be set aside."""

        def explain(position: int) -> str:
            return f"column {name!r} is {self.table.quoted(name, position)}, not {expected}."

        self.ledger.unreadable(rows, f"unreadable {name}", explain)

    def named(self, actors: Coded, key: KeySource) -> Coded:
        """The actors as they are to be stored: under pseudonyms, where that is asked for."""
        if not self.options.pseudonymise:
            return actors
        secret = key()
        self._key_fingerprint = fingerprint(secret)
        return actors.rename([pseudonym(secret, name) for name in actors.names])

    def origin(self, format: str, rows: Ints) -> Origin:
        """`rows` holds the position in the table of each thing that was read."""
        table, set_aside = self.table, self.ledger.to_frame()
        notes = [*table.notes, *dict.fromkeys(self.notes), *self.ledger.notes()]
        facts = {**self.facts, **table.facts}
        numbers = table.row_numbers(rows).__getitem__
        return Origin(
            table.name,
            format,
            table.length,
            set_aside,
            facts,
            tuple(notes),
            (),
            self._key_fingerprint,
            numbers,
        )
