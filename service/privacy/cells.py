"""Which states and edges of the shown tables to withhold.

Those that rest on too few people are secret. Others are withheld with them, where a secret would follow from
a row's total, a column's total, or a whole less its parts.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pathloom.analyses.core.arrays import Bools, Ints, offsets_of
from pathloom.service.privacy.counts import Counts
from pathloom.service.privacy.footprints import Keys
from pathloom.service.privacy.suppression import (
    COVER,
    EXPOSED,
    KNOWN,
    OPEN,
    PARTNER,
    SECRET,
    Statuses,
    System,
    suppress,
)
from pathloom.service.privacy.tables import Table


@dataclass(frozen=True, slots=True, eq=False)
class Total:
    """A sum that a reader knows: in every cell, the parts and the rest add up to the whole."""

    whole: Table
    parts: Sequence[Table]
    rest: Sequence[Table] | None = None
    """The tables that make up the rest, unless that is the whole less the parts."""

    @property
    def tables(self) -> list[Table]:
        return [*self.parts, self.whole]


def judge_cells(family: Sequence[Table], totals: Sequence[Total], min_actors: int, named: Keys) -> None:
    """Fill in the statuses of the family's states and edges. Those of other tables are left as they are.

    `named` are the states whose names a reader may learn. A count of any other says nothing of what was done.
    """
    _judge_once(family, totals, min_actors, named)
    while sum(_bar_ends_of_exposed(table, min_actors) for table in family):
        _judge_once(family, totals, min_actors, named)


def _bar_ends_of_exposed(table: Table, min_actors: int) -> bool:
    """Bar an end of each edge of a few that follows from totals alone. Returns whether there was one.

    That happens in sparse tables. A state that is withheld takes the totals of its row and column with it.
    """
    exposed = (table.edge_statuses == EXPOSED) & (table.steps.support < min_actors)
    targets = table.targets[exposed]
    ends = np.where(np.isin(targets, table.barred), table.sources[exposed], targets)
    further = np.setdiff1d(ends, table.barred)
    table.barred = np.append(table.barred, further)
    return bool(len(further))


def _judge_once(family: Sequence[Table], totals: Sequence[Total], min_actors: int, named: Keys) -> None:
    for table in family:
        visits = table.visits
        statuses = np.where((visits.support < min_actors) | np.isin(visits.cells, table.barred), SECRET, OPEN)
        table.state_statuses = np.where(np.isin(visits.cells, named), statuses, COVER).astype(np.int8)
    found = _Equations(family, totals, min_actors, of_edges=False).judged()
    for table, statuses in zip(family, found, strict=True):
        table.state_statuses = statuses
        table.edge_statuses = _first_edge_statuses(table, min_actors)
    alike = [total for total in totals if len({table.counting for table in total.tables}) == 1]
    for table, statuses in zip(
        family, _Equations(family, alike, min_actors, of_edges=True).judged(), strict=True
    ):
        table.edge_statuses = statuses


def assumed_total(shown: Sequence[Table], hidden: Sequence[Table], min_actors: int, named: Keys) -> Total:
    """The sum of a split's groups, of which a reader is taken to know what the gate would show of it.

    Were every cell of enough people known, the rare ones would follow from its own rows.
    """
    whole = Table.sum([*shown, *hidden])
    judge_cells([whole], [], min_actors, named)
    whole.state_statuses = np.minimum(whole.state_statuses, COVER)
    whole.edge_statuses = np.minimum(whole.edge_statuses, COVER)
    return Total(whole, shown, hidden)


def _first_edge_statuses(table: Table, min_actors: int) -> Statuses:
    """The statuses that a table's edges have before any is withheld to protect another."""
    steps = table.steps
    states = table.visits.cells

    def touches(chosen: Bools) -> Bools:
        return np.isin(table.sources, states[chosen]) | np.isin(table.targets, states[chosen])

    statuses = np.full(len(steps.cells), OPEN, dtype=np.int8)
    statuses[np.isin(steps.cells, table.absent)] = KNOWN  # it protects nothing, as it may follow
    statuses[(steps.support < min_actors) | np.isin(steps.cells, table.barred)] = SECRET
    # The edges into a state would add up to its count.
    statuses[touches(table.state_statuses >= PARTNER)] = SECRET
    statuses[touches(table.state_statuses == COVER)] = COVER
    return statuses


class _Equations:
    """The sums that tie together the states, or the edges, of a family and of related tables.

    Each cell of each table is one term. `judged` passes the sums to `suppress`.
    """

    def __init__(
        self, family: Sequence[Table], totals: Sequence[Total], min_actors: int, *, of_edges: bool
    ) -> None:
        self.family = dict.fromkeys(family)
        self.min_actors = min_actors
        self.of_edges = of_edges
        self.counts_of_terms: list[Counts] = []
        self.statuses: list[Statuses] = []
        self.entries: list[tuple[Ints, Ints, Ints]] = []
        self.pooled: list[bool] = []
        self.terms: dict[Table, Ints] = {}
        self.size = 0
        for table in dict.fromkeys([*family, *(table for total in totals for table in total.tables)]):
            self._add_table(table)
        for total in totals:
            self._add_total(total)

    def _counts(self, tables: Collection[Table]) -> list[Counts]:
        return [table.steps if self.of_edges else table.visits for table in tables]

    def _add_terms(self, counts: Counts, statuses: Statuses) -> Ints:
        """Add a term for each cell, and return the terms' numbers."""
        self.counts_of_terms.append(counts)
        self.statuses.append(statuses)
        self.size += len(statuses)
        return np.arange(self.size - len(statuses), self.size)

    def _add_sums(self, keys: Keys, terms: Ints, signs: Ints, *, pooled: bool) -> None:
        """Add one sum for each distinct key, over the terms that have that key."""
        distinct, place = np.unique(keys, return_inverse=True)
        self.entries.append((len(self.pooled) + place, terms, signs))
        self.pooled += [pooled] * len(distinct)

    def _add_table(self, table: Table) -> None:
        """Add a table's cells, and for edges the totals of its rows and columns."""
        statuses = table.edge_statuses if self.of_edges else table.state_statuses
        if table not in self.family:
            statuses = np.where(statuses == OPEN, KNOWN, statuses).astype(np.int8)
        terms = self.terms[table] = self._add_terms(self._counts([table])[0], statuses)
        if not self.of_edges:
            return
        # A row's total is a count over its probability. A column's is the state's count less its starts.
        margins = [(table.sources, terms), (table.targets, terms)]
        if not table.directed:
            no_loop = table.sources != table.targets
            margins = [(np.append(table.sources, table.targets[no_loop]), np.append(terms, terms[no_loop]))]
        shown = table.visits.cells[table.state_statuses <= OPEN]
        for states, margin_terms in margins:
            # With one edge alone, no probability is shown, and an arrival does not say where it came from.
            distinct, edges = np.unique(states, return_counts=True)
            known = np.isin(states, shown) & np.isin(states, distinct[edges > 1])
            self._add_sums(
                states[known], margin_terms[known], np.ones(known.sum(), dtype=np.int64), pooled=False
            )

    def _add_total(self, total: Total) -> None:
        """Add, for each cell, the sum: parts + rest - whole = 0."""
        if total.rest is None:
            rest = Counts.sum(self._counts([total.whole]), self._counts(total.parts))
        else:
            rest = Counts.sum(self._counts(total.rest))
        statuses = np.where(rest.support < self.min_actors, SECRET, COVER).astype(np.int8)
        terms = [*(self.terms[table] for table in total.tables), self._add_terms(rest, statuses)]
        keys = [*(counts.cells for counts in self._counts(total.tables)), rest.cells]
        signs = [-1 if table is total.whole else 1 for table in total.tables] + [1]
        sizes = [len(part) for part in terms]
        self._add_sums(np.concatenate(keys), np.concatenate(terms), np.repeat(signs, sizes), pooled=True)

    def judged(self) -> list[Statuses]:
        """The statuses of each table of the family."""
        statuses = np.concatenate(self.statuses)
        if self.entries:
            numbers, terms, signs = map(np.concatenate, zip(*self.entries, strict=True))
            sums = sparse.csr_array((signs, (numbers, terms)), shape=(len(self.pooled), self.size))
            costs = np.concatenate([counts.totals for counts in self.counts_of_terms])
            statuses = suppress(System(sums, np.array(self.pooled), costs, self._enough()), statuses)
        return [statuses[self.terms[table]] for table in self.family]

    def _enough(self) -> Callable[[Ints], bool]:
        """A test of whether some terms together rest on at least `min_actors` people."""
        support = np.concatenate([counts.support for counts in self.counts_of_terms])
        # Who is behind a term matters only if they are few.
        offsets = offsets_of(np.where(support < self.min_actors, support, 0))
        actors = np.concatenate(
            [one.actors_of(one.support < self.min_actors) for one in self.counts_of_terms]
        )

        def enough(terms: Ints) -> bool:
            if support[terms].max() >= self.min_actors:
                return True
            people = np.concatenate([actors[offsets[term] : offsets[term + 1]] for term in terms])
            return len(np.unique(people)) >= self.min_actors

        return enough
