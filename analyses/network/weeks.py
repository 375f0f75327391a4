"""A network's counts week by week, for each actor and in all.

A transition belongs to the week of its second event, so later events never change a past week, and the weeks
add up to the network. Pairs that are counted over windows or whole sequences go by the sequence's first week.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pathloom.analyses.core.arrays import Floats, Ints
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.days import local_days, mondays
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.network.estimator import Estimator
from pathloom.analyses.network.tally import Tally


@dataclass(frozen=True, slots=True, eq=False)
class WeeklyTotals:
    """Tallies with a row for each week that has events."""

    weeks: NDArray[np.datetime64]
    """The Mondays, ascending."""
    steps: Tally
    actors: Tally
    """How many actors made each edge."""
    visits: Tally


@dataclass(frozen=True, slots=True, eq=False)
class WeeklyCounts:
    """Tallies with a row for each actor in each week in which they have events, by actor and then by week."""

    states: tuple[str, ...]
    actor: Coded
    """Of each row. The labels are the actors' ids in natural order."""
    week: NDArray[np.datetime64]
    """Of each row: its Monday."""
    steps: Tally
    visits: Tally
    """A cell of this tally is a state."""
    weekdays: NDArray[np.uint8]
    """Of each row: a bit for each day on which the actor has events, the lowest for Monday."""

    @staticmethod
    def of(sequences: Sequences, estimator: Estimator) -> "WeeklyCounts":
        actor = sequences.actor.in_natural_order()
        days = local_days(sequences.events)
        weeks, week = np.unique(mondays(days), return_inverse=True)
        of_event = actor.codes[sequences.sequence_of_event].astype(np.int64)
        pairs, row = np.unique(of_event * len(weeks) + week, return_inverse=True)
        present = sequences.codes >= 0
        is_active = np.zeros((len(pairs), 7), dtype=bool)
        is_active[row[present], (days - weeks[week])[present]] = True
        return WeeklyCounts(
            sequences.states,
            Coded(pairs // len(weeks), actor.labels),
            weeks[pairs % len(weeks)].astype("datetime64[D]"),
            estimator.tally_by_event(sequences, row),
            Tally.of_terms(len(sequences.states), len(pairs), row[present], sequences.codes[present], None),
            np.packbits(is_active, axis=1, bitorder="little")[:, 0],
        )

    @property
    def weeks(self) -> NDArray[np.datetime64]:
        """Every Monday from the first week to the last, which is the second axis of the arrays below."""
        return np.arange(self.week.min(), self.week.max() + 1, 7)

    @property
    def edges(self) -> tuple[Ints, Ints]:
        """The source and the target of each edge that anyone made, as positions in `states`."""
        return np.divmod(self.steps.cells, len(self.states))

    def steps_array(self) -> Floats:
        """Actors × weeks × edges. For many actors or edges, use the sparse `steps` instead."""
        return self._spread(self.steps.at(self.steps.cells))

    def visits_array(self) -> Floats:
        """Actors × weeks × states: the number of events."""
        return self._spread(self.visits.at(np.arange(len(self.states))))

    def _spread(self, by_row: Floats) -> Floats:
        weeks = self.weeks
        array = np.zeros((len(self.actor.labels), len(weeks), by_row.shape[1]))
        array[self.actor.codes, np.searchsorted(weeks, self.week)] = by_row
        return array

    def totals(self) -> WeeklyTotals:
        weeks = np.unique(self.week[np.diff(self.visits.offsets) > 0])
        week = np.minimum(np.searchsorted(weeks, self.week), len(weeks) - 1)
        return WeeklyTotals(
            weeks, self.steps.merged(week), self.steps.signs().merged(week), self.visits.merged(week)
        )
