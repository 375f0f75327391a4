"""Read a table of pairs, an adjacency matrix, a table of actors or a table of networks.

Each is known by its columns.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.events import Origin
from pathloom.analyses.data.ties import UNSTATED
from pathloom.errors import InputError, listing
from pathloom.loaders.common.pseudonyms import KeySource
from pathloom.loaders.common.row_account import EMPTY
from pathloom.loaders.tables.options import option
from pathloom.loaders.ties.matrix import find_square
from pathloom.loaders.ties.options import TieOptions
from pathloom.loaders.ties.records import ACTOR, NETWORK, PAIR, VALUE, Records, keyed
from pathloom.loaders.ties.sources import named_tables
from pathloom.loaders.ties.table import TieTable

ANY_NETWORK = ""
"""The network of an actor in a table that has no such column."""


@dataclass(frozen=True, slots=True)
class Part:
    records: Records
    origin: Origin


def read_parts(
    sources: Sequence[Any], options: TieOptions, key: KeySource, keep: Collection[str] | None = None
) -> list[Part]:
    """What each source holds, with the ties before the tables that describe them.

    If `keep` is given, a column that may identify people is left out unless `keep` names it.
    """
    parts = [
        _Reader(name, table, options, key, keep).read()
        for one in sources
        for name, table in named_tables(one)
    ]
    return sorted(parts, key=lambda part: not len(part.records.pairs))


class _Reader(TieTable):
    def __init__(
        self, name: str, source: Any, asked: TieOptions, key: KeySource, keep: Collection[str] | None
    ):
        super().__init__(source, asked, keep)
        self.network = name
        self.key = key

    def read(self) -> Part:
        table = self.table
        roles = self.roles
        if "sender" in roles and "receiver" in roles:
            return self._part(self._pairs(), "ties")
        row_account = self.fetch(table.names)
        row_account.set_aside(np.all([table.text(name).codes < 0 for name in table.names], axis=0), EMPTY)
        if (matrix := self._matrix()) is not None:
            return self._part(matrix, "matrix")
        self.set_aside_headers(table.names[0], table.names)
        if not row_account.kept.any():
            raise InputError(f"{table.name} has no rows.")
        if "sender" not in roles and "receiver" not in roles:
            if "node" in roles:
                return self._part(self._actors(), "nodes")
            if "network" in roles and (networks := self._networks()) is not None:
                return self._part(networks, "networks")
        for role in ("sender", "receiver"):
            if (given := getattr(self.asked, role)) and role not in roles and roles.keys() & set(PAIR[1:]):
                table.find(given, role)
        raise InputError(
            f"What does {table.name} hold? Its columns are {listing(table.names)}. For ties, set "
            f"{option('sender')} and {option('receiver')}; for actors, {option('node')}. An adjacency matrix "
            f"needs the same ids along its top and down its side, or {option('header', False)} if it has "
            "none."
        )

    def _part(self, records: Records, format: str) -> Part:
        self.facts |= self.roles
        return Part(records, self.origin(format, self.row_account.rows))

    def _tie_column(self) -> str | None:
        """The column of the ties' values, or None if every row is a tie, or the table is a covariate."""
        table = self.table
        options = self.asked
        if options.covariate or (options.tie == "none" and "tie" not in self.roles):
            return None
        if options.tie:
            return table.find(options.tie, "tie")
        if "tie" not in self.roles and (others := self.others(*PAIR)):
            raise InputError(
                f"Which column of {table.name} holds the ties? Set {option('tie')} to one of "
                f"{listing(others)}, or use {option('tie', 'none')} if every row is a tie."
            )
        return self.roles.get("tie")

    def _pairs(self) -> Records:
        table = self.table
        roles = self.roles
        options = self.asked
        if options.network:
            table.find(options.network, "network")
        tie = self._tie_column()
        named = [*filter(None, (roles.get("network"), tie)), roles["receiver"], roles["sender"]]
        if len(set(named)) < len(named):
            raise InputError(
                f"The network, sender, receiver and tie need a column each, not {listing(named)}."
            )
        others = [name for name in self.others(*PAIR) if name != tie]
        if options.covariate:
            others = [table.find(options.covariate, "covariate")]
        row_account = self.fetch([*others, *named])
        self.set_aside_headers(named[0], named)
        network = self.networks(self.network)
        ends = self.named(self.ends(roles["sender"], roles["receiver"]), self.key)
        sender = ends.take(slice(table.length))
        receiver = ends.take(slice(table.length, None))
        row_account.set_aside((sender.codes < 0) & (receiver.codes < 0), EMPTY)
        if "network" in roles:
            self.unreadable(network.codes < 0, roles["network"], "the name of a network")
        present = np.tile(row_account.kept, 2) & (ends.codes >= 0)
        members = [Coded.concat([network, network]).take(present).to_pandas(), ends.take(present).to_pandas()]
        row_account.set_aside((sender.codes < 0) | (receiver.codes < 0), "only one actor")
        row_account.set_aside(sender.codes == receiver.codes, "self-tie")
        values = self.values(tie) if tie else np.full(table.length, UNSTATED if options.covariate else 1.0)
        rows = row_account.kept
        if not rows.any():
            raise row_account.nothing_left("ties")
        columns = self.columns(others, rows)
        if options.covariate:
            columns = {options.covariate: self.column(others[0], rows)}
        keys = [part.take(rows).to_pandas() for part in (network, sender, receiver)]
        hint = "" if "network" in roles else f" If it holds several networks, set {option('network')}."
        pairs = self.distinct(keyed(PAIR, keys, {VALUE: values[rows], **columns}), f"List a pair once.{hint}")
        if "network" not in roles and others:
            self.notes.append(f"{table.name} is taken for one network.{hint}")
        actors = keyed(ACTOR, members, {})
        return Records(pairs, actors[~actors.index.duplicated()])

    def _matrix(self) -> Records | None:
        row_account = self.row_account
        kept = row_account.rows
        bare = not self.roles.keys() & {"network", "node"}
        found = find_square(self, kept, may_be_bare=bare)
        if found is None:
            return None
        rows, names, down, across = found
        row_account.set_aside(kept[len(rows) :], "totals")
        cells = np.array([self.values(name)[rows] for name in names]).T
        ids = self.named(Coded.of([*down, *across]), self.key).to_pandas()
        sender, receiver = np.nonzero(np.not_equal.outer(down, across))
        columns = {VALUE: cells[sender, receiver]}
        if self.asked.covariate:
            columns = {VALUE: np.full(len(sender), UNSTATED), self.asked.covariate: columns[VALUE]}
        pairs = keyed(PAIR, [[self.network] * len(sender), ids[sender], ids[len(down) + receiver]], columns)
        return Records(pairs, keyed(ACTOR, [[self.network] * len(down), ids[: len(down)]], {}))

    def _actors(self) -> Records:
        row_account = self.row_account
        network = self.networks(ANY_NETWORK)
        ids = self.named(self.ids(self.roles["node"]), self.key)
        row_account.set_aside(ids.codes < 0, "no actor")
        if "network" in self.roles:
            self.unreadable(network.codes < 0, self.roles["network"], "the name of a network")
        rows = row_account.kept
        keys = [network.take(rows).to_list(ANY_NETWORK), ids.take(rows).to_list()]
        actors = keyed(ACTOR, keys, self.columns(self.others("network", "node"), rows))
        hint = "" if "network" in self.roles else f", or set {option('network')}"
        return Records(actors=self.distinct(actors, f"Keep one row for each actor{hint}."))

    def _networks(self) -> Records | None:
        row_account = self.row_account
        network = self.networks(ANY_NETWORK)
        row_account.set_aside(network.codes < 0, "no network")
        rows = row_account.kept
        columns = self.columns(self.others("network"), rows, personal=False)
        networks = keyed(NETWORK, [network.take(rows).to_list()], columns)
        if networks.index.has_duplicates and networks.index.nunique() < len(networks) / 2:
            return None
        return Records(networks=self.distinct(networks, "Keep one row for each network."))
