"""Which whole tables to withhold, because one less some others would be the counts of a few people.

Nothing here asks how a table was made. Footprints show that one table lies within another, whether it is a
group, a filter, a cluster, a period or an earlier edition.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pathloom.service.privacy.counts import NIL, Counts
from pathloom.service.privacy.tables import Label, Table


@dataclass(frozen=True, slots=True, eq=False)
class Subtraction:
    """A table less some that lie within it, and that have no event in common."""

    whole: Table
    parts: Sequence[Table]

    @property
    def tables(self) -> list[Table]:
        return [self.whole, *self.parts]

    def rest(self) -> Table:
        """The whole less the parts, in the states that they share. Their state maps may differ."""
        shared = self.whole.listed & frozenset().union(*(part.listed for part in self.parts))
        visits = Counts.sum([self.whole.visits], [part.visits for part in self.parts]).within(shared)
        names = sorted({part.label.split or part.label.name for part in self.parts})
        label = Label(f"{self.whole.label.name} less {' and '.join(names)}", self.whole.label.revision)
        return Table(label, np.fromiter(shared, dtype=np.uint64), visits)


def lies_within(part: Table, whole: Table) -> bool:
    """Whether no actor has more visits to a state in `part` than in `whole`."""
    if not part.visits.people <= whole.visits.people:
        return False
    return whole.visits.places_of(part.visits.within(whole.listed)) is not None


def _fit_side_by_side(whole: Table, candidates: Iterable[Table]) -> list[Table]:
    """As many of the candidates, largest first, as fit into the whole side by side."""
    room = whole.visits.values.astype(np.float64)
    parts = []
    for candidate in sorted(candidates, key=lambda table: -table.events):
        visits = candidate.visits.within(whole.listed)
        places = whole.visits.places_of(visits)
        if places is not None and (visits.values <= room[places] + NIL).all():
            room[places] -= visits.values
            parts.append(candidate)
    return parts


def packings(whole: Table, known: Iterable[Table]) -> Iterator[list[Table]]:
    """The sets of known tables that a reader would take from this one.

    They are each table that is no group, the groups of each split, and as many of them all as fit.
    """
    inside = [table for table in known if lies_within(table, whole)]
    families = defaultdict(list)
    for number, table in enumerate(inside):
        families[table.label.split or number, table.label.revision].append(table)
    # One that fills the whole, as an earlier edition may, would crowd out every other.
    smaller = [table for table in inside if table.events < whole.events]
    ungrouped = [table for table in smaller if not table.label.split]
    seen = set()
    for candidates in (*families.values(), ungrouped, smaller):
        parts = _fit_side_by_side(whole, candidates)
        if parts and (key := frozenset(parts)) not in seen:
            seen.add(key)
            yield parts


def subtractions(new: Sequence[Table], known: Sequence[Table]) -> Iterator[Subtraction]:
    """The subtractions that become possible with the new tables: one network, or one split's groups."""
    for table in new:
        for parts in packings(table, known):
            yield Subtraction(table, parts)
    for whole in known:
        if inside := [table for table in new if lies_within(table, whole)]:
            first = Subtraction(whole, inside)
            yield first
            for parts in packings(first.rest(), (table for table in known if table is not whole)):
                yield Subtraction(whole, [*inside, *parts])


def few_apart(one: Table, other: Table, min_actors: int) -> bool:
    """Whether two tables are nearly the same, though neither need lie within the other."""
    ours = one.visits.people
    theirs = other.visits.people
    if (
        abs(len(ours) - len(theirs)) >= min_actors
        or ours.isdisjoint(theirs)
        or len(ours ^ theirs) >= min_actors
    ):
        return False
    shared = one.listed & other.listed
    return 0 < len(Counts.sum([one.visits], [other.visits]).within(shared).actors) < min_actors


def _tables_that_expose(table: Table, known: Sequence[Table], min_actors: int) -> list[Table] | None:
    """The known tables that, with this one, give the counts of a few people.

    The list is empty if the table does so alone. None means that the table is safe.
    """
    if 0 < table.actors < min_actors:
        return []
    for other in known:
        if few_apart(table, other, min_actors):
            return [other]
    for parts in packings(table, known):
        if 0 < Subtraction(table, parts).rest().actors < min_actors:
            return parts
    return None


def _together(tables: Sequence[Table]) -> Table:
    """The sum of some groups of one split, as a table."""
    states = np.unique(np.concatenate([table.states for table in tables]))
    label = replace(tables[0].label, name=tables[0].label.split, split="")
    return Table(label, states, Counts.sum([table.visits for table in tables]))


def _is_known(table: Table, known: Iterable[Table]) -> bool:
    """Whether readers already have a table of exactly these visits."""
    return any(table.visits.equals(other.visits) for other in known if other.events == table.events)


def _derivable(
    shown: Sequence[Table], withheld: Sequence[Table], known: Sequence[Table]
) -> Iterator[tuple[Table, Sequence[Table], list[Table]]]:
    """What a reader could work out, with the shown tables and the known whole that each would take.

    The sum of a split's groups is taken to be known even if it is not stored yet, so that building it later
    finds nothing to withhold.
    """
    if shown and withheld:
        yield _together(withheld), shown, []
    if len(shown) > 1:
        yield _together(shown), shown, []
    for whole in known:
        if inside := [table for table in shown if lies_within(table, whole)]:
            yield Subtraction(whole, inside).rest(), inside, [whole]


def tables_to_withhold(
    family: Sequence[Table], withheld: Sequence[Table], known: Sequence[Table], min_actors: int
) -> dict[Table, list[Table]]:
    """Which of a network, or of a split's groups, must be withheld, each with the known tables to blame.

    `withheld` are the split's groups that are left out already, and `known` all that readers have been given.
    """
    # Withholding what readers have already would protect nobody.
    unseen = [table for table in family if not _is_known(table, known)]
    found = {}
    for table in unseen:
        if (blamed := _tables_that_expose(table, known, min_actors)) is not None:
            found[table] = blamed
    while True:
        shown = [table for table in family if table not in found]
        for derived, used, wholes in _derivable(shown, [*withheld, *found], known):
            choice = [table for table in used if table in unseen]
            others = [table for table in known if table not in wholes]
            if choice and (blamed := _tables_that_expose(derived, others, min_actors)) is not None:
                found[min(choice, key=lambda table: (table.actors, table.events))] = [*wholes, *blamed]
                break
        else:
            return found


def guessed_to_withhold(
    family: Sequence[Table], withheld: Sequence[Table], known: Sequence[Table], min_actors: int
) -> dict[Table, list[Table]]:
    """As `tables_to_withhold`, for tables without footprints, by their numbers of actors alone."""
    found = {}
    for table in family:
        for other in known:
            if _nested(table, other) and 0 < abs(table.actors - other.actors) < min_actors:
                found[table] = [other]
    shown = [table for table in family if table not in found]
    if shown and 0 < max((table.actors for table in (*withheld, *found)), default=0) < min_actors:
        found[min(shown, key=lambda table: table.actors)] = []
    return found


def _nested(one: Table, other: Table) -> bool:
    """Whether the options of two tables without footprints say that one holds the other."""
    if not one.guess or not other.guess or one.counting != other.counting:
        return False
    if one.label.revision != other.label.revision:
        return one.guess.survey and one.label.name == other.label.name
    ours = set(one.guess.filter)
    theirs = set(other.guess.filter)
    return not one.label.split and not other.label.split and (ours < theirs or theirs < ours)
