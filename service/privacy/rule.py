"""The rule for tables of counts, with no database: what may be shown, given all that has been shown."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from pathloom.service.privacy.cells import Total, assumed_total, judge_cells
from pathloom.service.privacy.counts import Counts
from pathloom.service.privacy.differences import (
    Subtraction,
    guessed_to_withhold,
    subtractions,
    tables_to_withhold,
)
from pathloom.service.privacy.footprints import Keys
from pathloom.service.privacy.tables import Table

_NONE = np.empty(0, dtype=np.uint64)


@dataclass(frozen=True, slots=True)
class Verdict:
    """The outcome of judging one family of tables. Each shown table has its statuses filled in."""

    withheld: dict[Table, list[Table]]
    """Each with the known tables from which it would be subtracted."""
    overlapping: set[Table]
    """The shown tables that are a part of another, or hold one."""


@dataclass
class Reader:
    """A model of a reader who keeps every table shown. Tables are judged in turn, and earlier ones stand."""

    min_actors: int
    known: list[Table] = field(default_factory=list)
    rests: list[Table] = field(default_factory=list)
    """What they can work out as a whole less its parts, which a later edition must not nearly repeat."""
    stored: Collection[str] = ()
    """The stamps of the networks that are in the graph now."""

    def offer(
        self,
        family: Sequence[Table],
        *,
        left_out: Sequence[Table] = (),
        unnamed: Keys = _NONE,
    ) -> Verdict:
        """Judge one table, or the groups of one split, and remember those that pass.

        `left_out` are further groups of the split, and `unnamed` states, that are withheld for other reasons.
        """
        small = [table for table in family if table.actors < self.min_actors]
        candidates = [table for table in family if table not in small]
        if not candidates:
            return Verdict({table: [] for table in small}, set())
        guessed = bool(candidates[0].guess)
        known = [table for table in self.known if bool(table.guess) == guessed]
        if guessed:
            withheld = guessed_to_withhold(candidates, [*small, *left_out], known, self.min_actors)
        else:
            withheld = tables_to_withhold(
                candidates, [*small, *left_out], [*known, *self.rests], self.min_actors
            )
        withheld |= {table: [] for table in small}
        shown = [table for table in candidates if table not in withheld]
        if not shown:
            return Verdict(withheld, set())

        hidden = [*withheld, *left_out]
        named = np.setdiff1d(self._named([*family, *left_out]), unnamed)
        totals = self._guessed_totals(shown, hidden, known) if guessed else self._totals(shown, known)
        groups = [*shown, *hidden]
        wholes = (total.whole for total in totals if total.parts == shown)
        if len(groups) > 1 and not any(guessed or _adds_up(whole, groups) for whole in wholes):
            totals.append(assumed_total(shown, hidden, self.min_actors, named))
        judge_cells(shown, totals, self.min_actors, named)
        self.known += shown
        overlapping = {table for total in totals if not _is_copy(total) for table in total.tables}
        return Verdict(withheld, overlapping.intersection(shown))

    def _totals(self, shown: list[Table], known: list[Table]) -> list[Total]:
        """The sums that tie the shown tables, cell by cell, to other tables of the same data.

        Earlier editions are left out. Each remainder that a reader could work out is added to `rests`.
        """
        revision = shown[0].label.revision
        beside = [t for t in known if t.label.revision == revision or t.label.stamp in self.stored]
        totals = []
        for found in subtractions(shown, beside):
            rest = found.rest()
            if len(rest.visits) and any(table.label.revision != revision for table in found.tables):
                continue
            totals.append(Total(found.whole, found.parts))
            if len(rest.visits):
                self.rests.append(rest)
        return totals

    def _guessed_totals(self, shown: list[Table], hidden: list[Table], known: list[Table]) -> list[Total]:
        """As `_totals`, for tables without footprints. Only a split's groups are tied to their whole."""
        if len(shown) + len(hidden) == 1:
            return []
        first = shown[0]
        assert first.guess is not None
        wholes = [
            table
            for table in known
            if table.guess
            and not table.label.split
            and table.label.stamp in self.stored
            and (table.counting, table.guess.filter) == (first.counting, first.guess.filter)
            and table.label.revision == first.label.revision
        ]
        return [Total(whole, shown, hidden) for whole in wholes]

    def _named(self, family: Sequence[Table]) -> Keys:
        """The states that enough people visit, in the family as a whole or in a table that is known."""
        every = [Counts.sum([table.visits for table in family]), *(table.visits for table in self.known)]
        return np.concatenate([one.cells[one.support >= self.min_actors] for one in every])


def _adds_up(whole: Table, groups: Sequence[Table]) -> bool:
    return whole.counting == groups[0].counting and not len(Subtraction(whole, groups).rest().visits)


def _is_copy(total: Total) -> bool:
    """Whether a total only says that two tables hold the same events."""
    return len(total.parts) == 1 and _adds_up(total.whole, total.parts)
