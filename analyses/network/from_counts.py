"""Networks from counts of steps. They equal those that `build` makes from the events behind the counts.

Once the filters, the state map and the split are applied, each kind of step is a transition, begins a
sequence, or is neither.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from pathloom.analyses.core.arrays import (
    Bools,
    Ints,
    offsets_of,
    rownorm,
    run_starts,
    stable_order,
    stable_runs,
)
from pathloom.analyses.core.result import Grouped, grouped
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.events import Events
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.data.steps import INNER_GAP, StepCounts
from pathloom.analyses.network.actor_counts import ActorCounts
from pathloom.analyses.network.build import doubts, titled
from pathloom.analyses.network.count_selection import CountSelection, select_counts
from pathloom.analyses.network.countable import SequencesNeeded
from pathloom.analyses.network.estimator import Estimator
from pathloom.analyses.network.model import Network
from pathloom.analyses.network.options import EstimatorOptions, NetworkOptions
from pathloom.analyses.network.staff import unenrolled_notes
from pathloom.analyses.network.tally import Tally
from pathloom.analyses.network.weeks import WeeklyCounts, WeeklyTotals

_BATCH_ENTRIES = 500_000
"""About how many entries are worked on at a time, which bounds the memory."""
_PART_ENTRIES = 2_000_000
"""The same, of the groups whose batches are joined."""
_FIRST_WEEKDAY = np.array([(bits & -bits).bit_length() - 1 for bits in range(128)])
_LAST_WEEKDAY = np.array([bits.bit_length() - 1 for bits in range(128)])


@dataclass(frozen=True, slots=True, eq=False)
class _Batch:
    """All that some actors add. The matrices have a row for each group, actor and week, in that order."""

    actor: Ints
    group: Ints
    week: Ints
    steps: csr_array
    visits: csr_array
    firsts: csr_array
    """How many sequences begin in each state."""
    sequences: Ints
    weekdays: NDArray[np.uint8]
    joined_groups: Ints
    """The groups that have a sequence of more than one event."""


@dataclass(frozen=True, eq=False)
class CountedLog:
    """Counts of steps under the options of a network. `gap` is the one that they were counted with."""

    counts: StepCounts
    options: NetworkOptions
    gap: float | None

    @cached_property
    def _selection(self) -> CountSelection:
        return select_counts(self.counts, self.options, self.gap)

    def networks(self, pull: Callable[[str | None], Sequences]) -> Network | Grouped[Network]:
        """The network, or one for each group. `pull` gives a group's sequences, if one is ever asked for."""
        networks = {name: one for rows in self._parts() for name, one in self._networks(rows, pull).items()}
        if None in networks:
            return networks[None]
        return titled(
            grouped({str(name): one for name, one in networks.items()}), self.counts.rows, self.options
        )

    def _networks(self, part: Ints, pull: Callable[[str | None], Sequences]) -> dict[str | None, Network]:
        selection = self._selection
        size = len(selection.states)
        n_groups = len(selection.groups)
        weeks = np.unique(self.counts.week[part])
        sequences = np.zeros(n_groups, dtype=np.int64)
        joined = np.zeros(n_groups, dtype=bool)
        weekdays = np.zeros((n_groups, len(weeks)), dtype=np.uint8)
        firsts = csr_array((n_groups, size), dtype=np.int64)
        weekly = [csr_array((weekdays.size, width), dtype=np.int64) for width in (size**2, size**2, size)]
        by_actor = []
        for batch in self._batches(part):
            week = np.searchsorted(weeks, batch.week)
            np.add.at(sequences, batch.group, batch.sequences)
            np.bitwise_or.at(weekdays, (batch.group, week), batch.weekdays)
            joined[batch.joined_groups] = True
            firsts += _adding(batch.group, n_groups) @ batch.firsts
            to_weeks = _adding(batch.group * len(weeks) + week, weekdays.size)
            for place, sparse in enumerate((batch.steps, batch.steps.sign(), batch.visits)):
                weekly[place] += to_weeks @ sparse
            opens = run_starts(batch.actor, batch.group)
            to_actors = _adding(np.cumsum(opens) - 1, int(opens.sum()))
            by_actor.append(
                (batch.actor[opens], batch.group[opens], to_actors @ batch.steps, to_actors @ batch.visits)
            )
        actor, group, steps, visits = _joined(by_actor)

        estimator = Estimator(self.options.only(EstimatorOptions))
        timed = self.counts.rows.time_us is not None
        initial = rownorm(firsts.toarray())
        networks = {}
        for number, labels, rows in self._rows_by_group(actor, group):
            name = selection.groups[number]
            active = np.flatnonzero(weekdays[number])
            cases = ActorCounts(
                Coded.each(labels.labels),
                _tally(steps, rows, size),
                _tally(visits, rows, size),
                span=None,
                pull=partial(pull, name),
            )
            if timed and len(active):
                first = weeks[active[0]] + _FIRST_WEEKDAY[weekdays[number, active[0]]]
                last = weeks[active[-1]] + _LAST_WEEKDAY[weekdays[number, active[-1]]]
                totals = [_tally(sparse, number * len(weeks) + active, size) for sparse in weekly]
                cases = replace(
                    cases,
                    span=tuple(np.array([first, last], dtype="datetime64[D]").tolist()),
                    weekly=WeeklyTotals(weeks[active].astype("datetime64[D]"), *totals),
                )
            sums = cases.steps.total()
            matrix = cases.steps.dense(sums)
            notes = doubts(
                selection.states,
                matrix,
                estimator.options,
                seen=np.isin(np.arange(size), cases.visits.cells),
                lone_events=not joined[number],
                lone_actor=name is None and len(cases) == 1,
            )
            networks[name] = Network(
                states=selection.states,
                weights=cases.steps.dense(estimator.finish(sums[None], cases.steps)[0]),
                initial=initial[number],
                counts=matrix,
                estimator=estimator,
                n_sequences=int(sequences[number]),
                gap=self.gap if timed else None,
                cut=selection.cut if timed else None,
                group=name,
                source=cases,
                unenrolled=selection.unenrolled[number],
                notes=(*selection.notes, *unenrolled_notes(selection.unenrolled[number]), *notes),
            )
        return networks

    def rows_of(self, group: str | None) -> Events:
        """The first event of each row that a group rests on."""
        return self.counts.rows.take(self._selection.group_of_row == self._selection.groups.index(group))

    def weekly_counts(self) -> dict[str | None, WeeklyCounts]:
        """Each group's counts by actor and week. Without a split, the only key is None."""
        return {name: one for rows in self._parts() for name, one in self._weekly_counts(rows).items()}

    def _weekly_counts(self, part: Ints) -> dict[str | None, WeeklyCounts]:
        states = self._selection.states
        actor, group, week, steps, visits, weekdays = _joined(
            [
                (one.actor, one.group, one.week, one.steps, one.visits, one.weekdays)
                for one in self._batches(part)
            ]
        )
        return {
            self._selection.groups[number]: WeeklyCounts(
                states,
                labels,
                week[rows].astype("datetime64[D]"),
                _tally(steps, rows, len(states)),
                _tally(visits, rows, len(states)),
                weekdays[rows],
            )
            for number, labels, rows in self._rows_by_group(actor, group)
        }

    def _rows_by_group(self, actor: Ints, group: Ints) -> Iterator[tuple[int, Coded, Ints]]:
        """Each group's number, the actors of its rows, and those rows, in the natural order of its actors."""
        by_group, starts = stable_runs(group)
        for rows in np.split(by_group, np.flatnonzero(starts)[1:]):
            distinct, codes = np.unique(actor[rows], return_inverse=True)
            labels = Coded(codes, self.counts.rows.actor.labels.take(distinct)).in_natural_order()
            order = stable_order(labels.codes)
            yield int(group[rows[0]]), labels.take(order), rows[order]

    def _parts(self) -> list[Ints]:
        """The rows that are in a group, by group, actor and week, in parts that each have whole groups."""
        counts = self.counts
        group = self._selection.group_of_row
        rows = np.flatnonzero(group >= 0)
        rows = rows[np.lexsort((counts.week[rows], counts.rows.actor.codes[rows], group[rows]))]
        return self._cut(rows, run_starts(group[rows]), _PART_ENTRIES)

    def _batches(self, rows: Ints) -> Iterator[_Batch]:
        # A batch has all of an actor in a group, so that no row of its matrices goes on in another.
        opens = run_starts(self._selection.group_of_row[rows], self.counts.rows.actor.codes[rows])
        return map(self._batch, self._cut(rows, opens, _BATCH_ENTRIES))

    def _cut(self, rows: Ints, may_open: Bools, entries: int) -> list[Ints]:
        """The rows in runs of about this many entries."""
        offsets = self.counts.offsets
        starts = np.flatnonzero(may_open)
        before = offsets_of(offsets[rows + 1] - offsets[rows])[starts]
        return np.split(rows, starts[run_starts(before // entries)][1:])

    def _batch(self, rows: Ints) -> _Batch:
        counts = self.counts
        selection = self._selection
        size = len(selection.states)
        keys = (counts.rows.actor.codes[rows], selection.group_of_row[rows], counts.week[rows])
        opens = run_starts(*keys)
        line_of_row = np.cumsum(opens, dtype=np.int32) - 1
        n_lines = int(line_of_row[-1]) + 1

        entries, place = counts.entries_of(rows)
        if not (kept := selection.kept_tokens[counts.target[entries]]).all():
            entries = entries[kept]
            place = place[kept]
        line = line_of_row[place]
        group = keys[1][place]
        count = counts.count[entries].astype(np.int64)
        source_token = counts.source[entries]
        target_token = counts.target[entries]
        source = selection.state_of_token[source_token]
        target = selection.state_of_token[target_token]

        # A step is `joined` if both of its events passed the filters, and `within` if they share a group too.
        joined = selection.kept_tokens[source_token]
        within = joined.copy()
        crossing = np.flatnonzero(counts.back[entries])
        row = rows[place[crossing]]
        earlier = row - counts.back[entries[crossing]]
        joined[crossing] &= selection.kept_rows[earlier]
        within[crossing] &= selection.group_of_row[earlier] == group[crossing]
        entering = joined[crossing] & ~within[crossing]
        for column in counts.rows.columns.values():
            if (column.codes[row] != column.codes[earlier])[entering].any():
                raise SequencesNeeded  # a sequence may leave such a group and come back
        if (target_token[~within] == INNER_GAP).any():
            raise SequencesNeeded  # the next action would be a sequence's first, and is not counted as one

        def summed(*terms: tuple[Ints, Any, Ints], width: int) -> csr_array:
            lines, cells, values = map(
                np.concatenate, zip(*(np.broadcast_arrays(*t) for t in terms), strict=True)
            )
            matrix = csr_array((values, (lines, cells)), shape=(n_lines, width))
            matrix.eliminate_zeros()
            return matrix

        present = target >= 0
        moved = within & present & (source >= 0)
        first = present & ~moved & ~(within & (source_token == INNER_GAP))
        steps = [(line[moved], (source * size + target)[moved], count[moved])]
        visits: list[tuple[Ints, Any, Ints]] = [(line[present], target[present], count[present])]
        firsts = (line[first], 0 if self.options.start else target[first], count[first])
        if self.options.start:
            opening = present & ~joined
            steps.append((line[opening], target[opening], count[opening]))
            visits.append(firsts)
        if self.options.end:
            # Every event leads to End, less those that another event follows.
            source_line = line.copy()
            by_row = np.argsort(rows)
            inside = within[crossing]
            source_line[crossing[inside]] = line_of_row[
                by_row[np.searchsorted(rows, earlier[inside], sorter=by_row)]
            ]
            for lines, states, values in (
                (line, target, count),
                (source_line[moved], source[moved], -count[moved]),
            ):
                steps.append((lines, states * size + size - 1, values))
                visits.append((lines, size - 1, values))

        weekdays = np.zeros(n_lines, dtype=np.uint8)
        np.bitwise_or.at(weekdays, line[present], counts.weekdays[entries[present]])
        left = selection.group_of_row[earlier[entering]]
        return _Batch(
            actor=keys[0][opens],
            group=keys[1][opens],
            week=keys[2][opens],
            steps=summed(*steps, width=size**2),
            visits=summed(*visits, width=size),
            firsts=summed(firsts, width=size),
            sequences=np.bincount(line[~within], count[~within], n_lines).astype(np.int64),
            weekdays=weekdays,
            joined_groups=np.union1d(np.flatnonzero(np.bincount(group[joined])), left[left >= 0]),
        )


def _adding(total_of_row: Ints, n_totals: int) -> csr_array:
    """The matrix that adds each row of another to its total."""
    n_rows = len(total_of_row)
    ones = np.ones(n_rows, dtype=np.int32)
    return csr_array((ones, (total_of_row, np.arange(n_rows))), shape=(n_totals, n_rows))


def _joined(batches: list[tuple[Any, ...]]) -> list[Any]:
    """Each field of the batches, joined. The list is emptied, so that its memory can go early."""
    fields = [list(parts) for parts in zip(*batches, strict=True)]
    batches.clear()
    joined = []
    while fields:
        parts = fields.pop(0)
        joined.append(
            vstack(parts, dtype=np.int32) if isinstance(parts[0], csr_array) else np.concatenate(parts)
        )
    return joined


def _tally(matrix: csr_array, rows: Ints, size: int) -> Tally:
    part = matrix[rows]
    part.sort_indices()
    return Tally.of_rows(size, part.indptr.astype(np.int64), part.indices, part.data.astype(np.float64))
