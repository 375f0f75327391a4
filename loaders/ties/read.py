"""Read a table of pairs, an adjacency matrix, a table of actors or a table of networks.

Each is known by its columns.
"""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pathloom.analyses.arrays import Bools, Floats
from pathloom.analyses.coded import Coded
from pathloom.analyses.events import Origin
from pathloom.analyses.multilevel.design import MAX_LEVELS
from pathloom.analyses.multilevel.ties import UNSTATED
from pathloom.errors import InputError, listing
from pathloom.loaders.ledger import EMPTY, Ledger
from pathloom.loaders.options import ReadOptions, option
from pathloom.loaders.owners import identifiers
from pathloom.loaders.people import PeopleTable
from pathloom.loaders.pseudonyms import KeySource
from pathloom.loaders.tables.cells import among
from pathloom.loaders.tables.table import folded
from pathloom.loaders.ties.doubts import doubts, stray_text
from pathloom.loaders.ties.matrix import find_square
from pathloom.loaders.ties.options import TieOptions
from pathloom.loaders.ties.records import ACTOR, NETWORK, PAIR, VALUE, Records, keyed
from pathloom.loaders.ties.values import numbers, stated, typed

_NAMES = {
    "network": ("network", "school", "class", "classroom", "network_id", "school_id", "class_id"),
    "sender": ("sender", "source", "from", "ego", "i"),
    "receiver": ("receiver", "target", "to", "alter", "j"),
    "tie": ("tie", "value", "weight", "y"),
    "node": ("node", "actor", "id", "node_id"),
}
ANY_NETWORK = ""
"""The network of an actor in a table that has no such column."""


@dataclass(frozen=True, slots=True)
class Part:
    records: Records
    origin: Origin


def read_parts(
    sources: Sequence[Any], options: TieOptions, key: KeySource, keep: Collection[str] | None = None
) -> list[Part]:
    """Ties first, then what describes them. With `keep`, any other column of free text is left out."""
    parts = [
        _Reader(name, table, options, key, keep).read() for one in sources for name, table in _tables(one)
    ]
    return sorted(parts, key=lambda part: not len(part.records.pairs))


def _tables(source: Any) -> Iterator[tuple[str, Any]]:
    """Each table, with the name of the network that it is if it has no such column."""
    if isinstance(source, Mapping):
        yield from ((str(name), _labelled(table)) for name, table in source.items())
    elif isinstance(source, str | os.PathLike):
        yield Path(Path(source).name.removesuffix(".gz")).stem, source
    elif isinstance(source, np.ndarray) and source.ndim == 2:
        yield "1", _labelled(source)
    elif isinstance(source, list | tuple | np.ndarray) and not any(isinstance(one, dict) for one in source):
        for number, one in enumerate(source, 1):
            yield from _tables(one if isinstance(one, str | os.PathLike) else {number: one})
    else:
        yield "1", _labelled(source)


def _labelled(table: Any) -> Any:
    """A matrix in memory, as it would be in a file."""
    if isinstance(table, np.ndarray | list):
        if np.ndim(square := np.array(table, dtype=object)) != 2 or len(square) != len(square.T):
            raise InputError(f"An adjacency matrix must be square, and one has the shape {square.shape}.")
        return pd.DataFrame(table, columns=range(1, len(square) + 1))
    if (
        isinstance(table, pd.DataFrame)
        and len(table) == len(table.columns)
        and set(table.index) == set(table)
    ):
        return table.loc[table.columns].reset_index(drop=True)
    return table


class _Reader:
    def __init__(
        self, name: str, source: Any, options: TieOptions, key: KeySource, keep: Collection[str] | None
    ):
        known = tuple(filter(None, (options.sender, options.receiver)))
        self.people = PeopleTable(source, options.only(ReadOptions).but(actor=known))
        self.table, self.network = self.people.table, name
        self.options, self.key, self.keep = options, key, keep
        self.roles = {role: found for role in _NAMES if (found := self._find(role))}

    def _find(self, role: str) -> str | None:
        given = getattr(self.options, role)
        if given in self.table.names:
            return str(given)
        return self.table.first_of(*([given] if given else _NAMES[role]))

    def read(self) -> Part:
        table, roles = self.table, self.roles
        if "sender" in roles and "receiver" in roles:
            return self._part(self._pairs(), "ties")
        ledger = self._fetch(table.names)
        ledger.set_aside(np.all([table.text(name).codes < 0 for name in table.names], axis=0), EMPTY)
        if (matrix := self._matrix()) is not None:
            return self._part(matrix, "matrix")
        self._skip_headers(table.names)
        if not ledger.kept.any():
            raise InputError(f"{table.name} has no rows.")
        if "sender" not in roles and "receiver" not in roles:
            if "node" in roles:
                return self._part(self._actors(), "nodes")
            if "network" in roles and (networks := self._networks()) is not None:
                return self._part(networks, "networks")
        for role in ("sender", "receiver"):
            if (given := getattr(self.options, role)) and role not in roles and roles.keys() & set(PAIR[1:]):
                table.find(given, role)
        raise InputError(
            f"What does {table.name} hold? Its columns are {listing(table.names)}. For ties, set "
            f"{option('sender')} and {option('receiver')}; for actors, {option('node')}. An adjacency matrix "
            f"needs the same ids along its top and down its side, or {option('header', False)} if it has "
            "none."
        )

    def _fetch(self, names: Sequence[str]) -> Ledger:
        self.table.fetch(names)
        self.people.ledger = Ledger(self.table, self.people.options)
        return self.people.ledger

    def _skip_headers(self, names: Sequence[str]) -> None:
        if self.people.options.header:
            self.people.ledger.set_aside_headers(among(self.table.text(names[0]), names[:1]), names)

    def _part(self, records: Records, format: str) -> Part:
        self.people.notes += doubts(records, self.table.name)
        return Part(records, self.people.origin(format, np.flatnonzero(self.people.ledger.kept)))

    def _network(self, absent: str) -> Coded:
        if "network" in self.roles:
            return identifiers(self.table, self.roles["network"])
        return Coded.of(["_"]).take(np.zeros(self.table.length, dtype=np.int32)).rename([absent or None])

    def _others(self, *roles: str) -> list[str]:
        taken = {self.roles.get(role) for role in roles}
        table = self.table
        return [
            name for name, cell in zip(table.names, table.header, strict=True) if cell and name not in taken
        ]

    def _columns(
        self, names: Sequence[str], rows: Bools, *, personal: bool = True
    ) -> dict[str, NDArray[Any]]:
        columns = {name: typed(self.table.text(name).take(rows), self.people.where(name)) for name in names}
        for name, values in columns.items():
            if values.dtype == object and (stray := stray_text(values)):
                self.people.notes.append(
                    f"Most of {self.people.where(name)} is numbers, but {listing(stray, 3)} makes it text. "
                    "Correct such cells, or leave them empty if they are missing."
                )
        if self.keep is None or not personal:
            return columns
        wanted, most = set(map(folded, self.keep)), min(MAX_LEVELS, max(rows.sum() // 2, 2))
        free = [
            name
            for name, values in columns.items()
            if values.dtype == object and len(set(values) - {None}) > most and folded(name) not in wanted
        ]
        if free:
            self.people.notes.append(
                f"Free text may identify people, so {listing(free)} of {self.table.name} is not stored. To "
                f"store such a column, name it in {option('keep')}."
            )
        return {name: values for name, values in columns.items() if name not in free}

    def _values(self, name: str) -> Floats:
        cells = stated(self.table.text(name))
        found = numbers(cells.take(self.people.ledger.kept).compact(), self.people.where(name))
        values = np.full(len(cells), np.nan)
        values[self.people.ledger.kept] = found
        self.people.unreadable(
            np.isnan(values) & (cells.codes >= 0), name, "a number, or empty if it is missing"
        )
        return values

    def _distinct(self, frame: pd.DataFrame, fix: str) -> pd.DataFrame:
        """Without the rows that repeat another. `frame` has the rows that the ledger has kept."""
        rows, again = np.flatnonzero(self.people.ledger.kept), frame.index.duplicated()
        if again.any():
            skip = "network" not in self.roles
            copies = frame.set_axis(range(frame.shape[1]), axis=1).reset_index().duplicated().to_numpy()
            for row in np.flatnonzero(again & ~copies)[:1]:
                raise InputError(
                    f"{listing(filter(None, frame.index[row][skip:]))} comes again in "
                    f"{self.table.place(rows[row])}, with other values. {fix}"
                )
            self.people.ledger.set_aside(rows[again], "duplicate")
        return frame[~again]

    def _tie_column(self) -> str | None:
        """None if every row is a tie, or none is."""
        table, options = self.table, self.options
        if options.covariate or (options.tie == "none" and "tie" not in self.roles):
            return None
        if options.tie:
            return table.find(options.tie, "tie")
        if "tie" not in self.roles and (others := self._others(*PAIR)):
            raise InputError(
                f"Which column of {table.name} holds the ties? Set {option('tie')} to one of "
                f"{listing(others)}, or use {option('tie', 'none')} if every row is a tie."
            )
        return self.roles.get("tie")

    def _pairs(self) -> Records:
        table, roles, options = self.table, self.roles, self.options
        if options.network:
            table.find(options.network, "network")
        tie = self._tie_column()
        named = [*filter(None, (roles.get("network"), tie)), roles["receiver"], roles["sender"]]
        if len(set(named)) < len(named):
            raise InputError(
                f"The network, sender, receiver and tie need a column each, not {listing(named)}."
            )
        others = [name for name in self._others(*PAIR) if name != tie]
        if options.covariate:
            others = [table.find(options.covariate, "covariate")]
        ledger = self._fetch([*others, *named])
        self._skip_headers(named)
        network = self._network(self.network)
        ends = self.people.named(
            Coded.concat([identifiers(table, roles[side]) for side in PAIR[1:]]), self.key
        )
        sender, receiver = ends.take(slice(table.length)), ends.take(slice(table.length, None))
        ledger.set_aside((sender.codes < 0) & (receiver.codes < 0), EMPTY)
        if "network" in roles:
            self.people.unreadable(network.codes < 0, roles["network"], "the name of a network")
        present = np.tile(ledger.kept, 2) & (ends.codes >= 0)
        members = [Coded.concat([network, network]).take(present).to_pandas(), ends.take(present).to_pandas()]
        ledger.set_aside((sender.codes < 0) | (receiver.codes < 0), "only one actor")
        ledger.set_aside(sender.codes == receiver.codes, "self-tie")
        values = self._values(tie) if tie else np.full(table.length, UNSTATED if options.covariate else 1.0)
        rows = ledger.kept
        if not rows.any():
            raise ledger.nothing_left("ties")
        columns = self._columns(others, rows)
        if options.covariate:
            columns = dict.fromkeys([options.covariate], typed(table.text(others[0]).take(rows), others[0]))
        keys = [part.take(rows).to_pandas() for part in (network, sender, receiver)]
        hint = "" if "network" in roles else f" If it holds several networks, set {option('network')}."
        pairs = self._distinct(
            keyed(PAIR, keys, {VALUE: values[rows], **columns}), f"List a pair once.{hint}"
        )
        if "network" not in roles and others:
            self.people.notes.append(f"{table.name} is taken for one network.{hint}")
        actors = keyed(ACTOR, members, {})
        return Records(pairs, actors[~actors.index.duplicated()])

    def _matrix(self) -> Records | None:
        ledger = self.people.ledger
        kept, bare = np.flatnonzero(ledger.kept), not self.roles.keys() & {"network", "node"}
        found = find_square(self.table, kept, header=self.people.options.header, may_be_bare=bare)
        if found is None:
            return None
        rows, names, down, across = found
        ledger.set_aside(kept[len(rows) :], "totals")
        cells = np.array([self._values(name)[rows] for name in names]).T
        ids = self.people.named(Coded.of([*down, *across]), self.key).to_pandas()
        sender, receiver = np.nonzero(np.not_equal.outer(down, across))
        columns = {VALUE: cells[sender, receiver]}
        if self.options.covariate:
            columns = {VALUE: np.full(len(sender), UNSTATED), self.options.covariate: columns[VALUE]}
        pairs = keyed(PAIR, [[self.network] * len(sender), ids[sender], ids[len(down) + receiver]], columns)
        return Records(pairs, keyed(ACTOR, [[self.network] * len(down), ids[: len(down)]], {}))

    def _actors(self) -> Records:
        ledger, network = self.people.ledger, self._network(ANY_NETWORK)
        ids = self.people.named(identifiers(self.table, self.roles["node"]), self.key)
        ledger.set_aside(ids.codes < 0, "no actor")
        if "network" in self.roles:
            self.people.unreadable(network.codes < 0, self.roles["network"], "the name of a network")
        rows = ledger.kept
        keys = [network.take(rows).to_list(ANY_NETWORK), ids.take(rows).to_list()]
        actors = keyed(ACTOR, keys, self._columns(self._others("network", "node"), rows))
        hint = "" if "network" in self.roles else f", or set {option('network')}"
        return Records(actors=self._distinct(actors, f"Keep one row for each actor{hint}."))

    def _networks(self) -> Records | None:
        ledger, network = self.people.ledger, self._network(ANY_NETWORK)
        ledger.set_aside(network.codes < 0, "no network")
        rows = ledger.kept
        columns = self._columns(self._others("network"), rows, personal=False)
        networks = keyed(NETWORK, [network.take(rows).to_list()], columns)
        if networks.index.has_duplicates and networks.index.nunique() < len(networks) / 2:
            return None
        return Records(networks=self._distinct(networks, "Keep one row for each network."))
