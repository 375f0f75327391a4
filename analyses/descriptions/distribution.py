"""Which states come when: at each position of the sequences, or in each period."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import entr

from pathloom.analyses.core.arrays import (
    Floats,
    Ints,
    commonest_in,
    count_distinct,
    divide,
    offsets_of,
    stable_order,
)
from pathloom.analyses.core.result import Result
from pathloom.analyses.core.wording import counted, units_of
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.descriptions.groups import Groups, ends_of
from pathloom.analyses.descriptions.indices import INDICES, indices_of, means_by
from pathloom.analyses.descriptions.options import DistributionOptions
from pathloom.analyses.trends.periods import periods_of
from pathloom.errors import InputError

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing
    from pathloom.analyses.core.result import Kinds

MOST_ROWS = 2_000
"""Of one panel of the index plot."""
MOST_COLUMNS = 2_000


@dataclass(frozen=True, slots=True, eq=False)
class Placed:
    """The events of one group that have a state, each with its row and its column in the plots."""

    sequences: Sequences
    row_of_sequence: Ints
    """-1 for a sequence that has no state."""
    events: Ints
    row: Ints
    column: Ints
    lengths: Ints
    """Of each row: the columns up to its last state."""

    @staticmethod
    def of(sequences: Sequences, per: str, period_of_event: Ints | None) -> "Placed":
        filled, first, _ = ends_of(sequences)
        row_of_sequence = np.full(len(sequences), -1)
        row_of_sequence[filled] = np.unique(sequences.units(per)[filled], return_inverse=True)[1]
        events = np.flatnonzero(sequences.codes >= 0)
        sequence = sequences.sequence_of_event[events]
        if period_of_event is not None:
            events = events[period_of_event[events] >= 0]
            column = period_of_event[events]
        elif per == "sequence":
            column = events - sequences.offsets[sequence]
        else:  # a unit's sequences follow each other, in order of time
            if (times := sequences.events.time_us) is not None:
                began = np.zeros(len(sequences), dtype=np.int64)
                began[filled] = times[first]
                events = events[np.argsort(began[sequence], kind="stable")]
            row = row_of_sequence[sequences.sequence_of_event[events]]
            events = events[stable_order(row)]
            totals = np.bincount(row)
            column = np.arange(len(events)) - np.repeat(offsets_of(totals)[:-1], totals)
        row = row_of_sequence[sequences.sequence_of_event[events]]
        lengths = np.zeros(int(row_of_sequence.max()) + 1, dtype=np.int64)
        np.maximum.at(lengths, row, column.astype(np.int64) + 1)
        return Placed(sequences, row_of_sequence, events, row, column, lengths)

    def counts(self, width: int) -> pd.DataFrame:
        """A row for each column and state that has events."""
        size = len(self.sequences.states)
        shown = self.column < width
        events = self.events[shown]
        cell = self.column[shown].astype(np.int64) * size + self.sequences.codes[events]
        totals = np.bincount(cell)
        cells = np.flatnonzero(totals)
        column, state = np.divmod(cells, size)
        count = totals[cells]
        running = np.bincount(column, count)[column]
        entropy = np.bincount(column, entr(count / running))[column]
        actors = count_distinct(self.sequences.events.actor.codes[events], cell, len(totals))
        return pd.DataFrame(
            {
                "position": column + 1,
                "state": pd.Index(self.sequences.states).take(state),
                "count": count,
                "share": count / running,
                "actors": actors[cells],
                "running": running.astype(np.int64),
                "entropy_norm": divide(entropy, float(np.log(size)), empty=0.0),
            }
        )

    def grid(self, width: int, *, from_end: bool = False) -> Ints:
        """Rows × columns: each cell's commonest state, or -1 where it has none."""
        size = len(self.sequences.states)
        column = self.lengths[self.row] - 1 - self.column if from_end else self.column
        shown = column < width
        place = self.row[shown].astype(np.int64) * width + column[shown]
        places, states = commonest_in(place, self.sequences.codes[self.events[shown]], size)
        grid = np.full(len(self.lengths) * width, -1, dtype=np.int16)
        grid[places] = states
        return grid.reshape(-1, width)

    def sorted_grid(self, width: int, sort: str) -> Ints:
        """The grid in the order wanted. Of too many rows, it has evenly spaced ones."""
        grid = self.grid(width)
        by_states = self.grid(width, from_end=True) if sort == "end" else grid
        order = np.lexsort(by_states.T[::-1])
        if sort not in ("start", "end"):
            order = order[np.argsort(self._sort_key(sort)[order], kind="stable")]
        if len(order) > MOST_ROWS:
            order = order[np.linspace(0, len(order) - 1, MOST_ROWS).round().astype(np.int64)]
        return grid[order]

    def _sort_key(self, sort: str) -> Floats:
        """Of each row: its length, or the mean over its sequences of an index or a column."""
        if sort == "length":
            return np.bincount(self.row, minlength=len(self.lengths)).astype(np.float64)
        filled = self.row_of_sequence >= 0
        if sort in INDICES:
            values = indices_of(self.sequences)[0][sort]
        else:
            try:
                column = self.sequences.attribute(sort).in_reading_order()
            except InputError as error:
                raise InputError(
                    f"sort is start, end, length, an index such as turbulence, or a column. {error}"
                ) from None
            values = column.lookup(np.arange(len(column.labels), dtype=np.float64), np.nan)[filled]
        return means_by(self.row_of_sequence[filled], values, len(self.lengths))


@dataclass(frozen=True, eq=False, repr=False)
class StateDistribution(Result):
    """The share of each state at each position of the sequences, or in each period."""

    described: Groups
    """The networks that were described."""
    options: DistributionOptions
    """The options that were used."""
    placed: tuple[Placed, ...]
    """For each group, where its events lie in the plots."""
    per: str
    """What a row of the index plot is."""
    width: int
    """How many positions or periods are shown."""
    axis: str
    """"position", or the name of the period."""
    periods: tuple[str, ...]
    """The labels of the periods, if time is the axis. A week's is the date of its Monday."""

    def headline(self) -> str:
        rows = units_of(sum(len(own.lengths) for own in self.placed), self.per)
        return " ".join([f"The states of {rows} in {counted(self.width, self.axis)}.", *self._what_is_cut()])

    def _what_is_cut(self) -> list[str]:
        longer = sum(int((own.lengths > self.width).sum()) for own in self.placed)
        if not longer:
            return []
        longest = max(int(own.lengths.max(initial=0)) for own in self.placed)
        return [f"Cut at position {self.width:,}: {units_of(longer, self.per)} of up to {longest:,} events."]

    @cached_property
    def counts(self) -> list[pd.DataFrame]:
        """For each group, its part of the table, with the periods numbered as `position`."""
        return [own.counts(self.width) for own in self.placed]

    def to_frame(self) -> pd.DataFrame:
        """A row for each position or period, and each state that occurs there.

        `running` counts the events there: at a position, those are the sequences that still have a state.
        `entropy_norm` is 0 where all are in one state, and 1 where all states are equally common.
        """
        frame = self.described.stacked(self.counts)
        if self.periods:
            frame["position"] = pd.Index(self.periods).take(frame["position"].to_numpy() - 1)
        return frame.rename(columns={"position": self.axis})

    def plotted_network(self) -> Result:
        return self.described.first

    def plot_kinds(self) -> "Kinds":
        from pathloom.analyses.descriptions import sequence_plots as plots

        names = self.described.names
        sizes = {
            name: units_of(len(own.lengths), self.per) for name, own in zip(names, self.placed, strict=True)
        }
        layout = plots.Layout(self.described.states, sizes, self.axis, self.periods, self._what_is_cut())
        counts = dict(zip(names, self.counts, strict=True))

        def draw(*, index: bool, distribution: bool) -> "Drawing":
            grids = None
            if index:
                shown = zip(names[: plots.MOST_PANELS], self.placed, strict=False)
                grids = {name: own.sorted_grid(self.width, self.options.sort) for name, own in shown}
            drawing = plots.draw_sequences(
                counts, layout, grids, distribution=distribution, sort=self.options.sort
            )
            if index and any(len(own.lengths) > MOST_ROWS for own in self.placed):
                return drawing.noting(
                    f"An index plot of more than {MOST_ROWS:,} rows shows evenly spaced ones."
                )
            return drawing

        return {
            "distribution": lambda: draw(index=False, distribution=True),
            "index": lambda: draw(index=True, distribution=False),
            "sequences": lambda: draw(index=True, distribution=True),
        }


def distribute(groups: Groups, options: DistributionOptions) -> StateDistribution:
    """Lay the events of each group out by position, or by period."""
    if (name := options.period) is None:
        placed = tuple(Placed.of(own, options.per, None) for own in groups.sequences)
        lengths = np.concatenate([own.lengths for own in placed])
        width = min(int(np.quantile(lengths, options.length_quantile, method="higher")), MOST_COLUMNS)
        return StateDistribution(groups, options, placed, options.per, width, "position", ())

    periods, numbers = periods_of([own.events for own in groups.sequences], name)
    if len(periods) > MOST_COLUMNS:
        raise InputError(
            f"The events span {counted(len(periods), name)}, and a plot takes {MOST_COLUMNS:,}. Choose a "
            "longer period, such as month."
        )
    per = "actor" if options.per == "sequence" else options.per
    placed = tuple(Placed.of(own, per, at) for own, at in zip(groups.sequences, numbers, strict=True))
    return StateDistribution(groups, options, placed, per, len(periods), name, periods.labels)
