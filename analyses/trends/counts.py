"""What each unit did in each period."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pathloom.analyses.comparison.pooling import unit_numbers
from pathloom.analyses.comparison.scores import Fit, Rows, Sparse
from pathloom.analyses.comparison.shares import GroupShares
from pathloom.analyses.core.arrays import Bools, Floats, Ints, run_numbers, run_starts
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.events import Events
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.network.model import BaseNetwork
from pathloom.analyses.network.plain import plain_sequences
from pathloom.analyses.trends.periods import Periods, periods_of
from pathloom.errors import InputError

MAX_POINTS = 5_000_000
"""Of periods × cells."""
_DAYS = {"day": 1, "week": 7, "month": 28, "year": 365}


@dataclass(frozen=True, eq=False)
class PeriodCounts:
    """A row for each unit in each group and period, or for each of its sequences there.

    A cell is an edge, whose trials are the departures from its source, or a state, whose trials are events.
    """

    states: tuple[str, ...]
    periods: Periods
    sources: Ints | None
    """Of each cell, or None if the cells are states."""
    targets: Ints
    hits: Sparse
    """Rows × cells."""
    group: Ints
    unit: Ints
    period: Ints

    @cached_property
    def family(self) -> Ints:
        return np.zeros(len(self.targets), dtype=np.int64) if self.sources is None else self.sources

    @cached_property
    def trials(self) -> Sparse:
        """Rows × families."""
        trials = Sparse(self.hits @ membership(self.family, len(self.states)).T)
        trials.sort_indices()
        return trials

    def cell_names(self) -> pd.DataFrame:
        """A row for each cell: its `state`, or its `source` and `target`."""
        names = pd.Index(self.states)
        if self.sources is None:
            return pd.DataFrame({"state": names[self.targets]})
        return pd.DataFrame({"source": names[self.sources], "target": names[self.targets]})

    def where(self, rows: Bools | Ints) -> "PeriodCounts":
        """Some of the rows."""
        group, unit, period = self.group[rows], self.unit[rows], self.period[rows]
        return replace(self, hits=self.hits[rows], group=group, unit=unit, period=period)

    def by_unit(self) -> "PeriodCounts":
        """With one row for all of a unit's sequences in a group and period."""
        keys = (self.group.astype(np.int64) * (self.unit.max() + 1) + self.unit) * len(self.periods)
        _, first, row = np.unique(keys + self.period, return_index=True, return_inverse=True)
        hits = Sparse(membership(row, len(first)) @ self.hits)
        hits.sort_indices()
        return replace(
            self, hits=hits, group=self.group[first], unit=self.unit[first], period=self.period[first]
        )

    def shares(self) -> GroupShares:
        """Periods × cells. The rows must be `by_unit`, and of one group."""
        return GroupShares(self.hits, self.trials, self.family, self.period, len(self.periods))

    def fit(
        self, x: Floats, *, within: bool, cells: Ints | None = None, covariates: Floats | None = None
    ) -> Fit:
        """The regression for the test by learner, of all cells or some. `x` is of each row."""
        hits = self.hits if cells is None else self.hits[:, cells]
        family = self.family if cells is None else self.family[cells]
        unit = np.unique(self.unit, return_inverse=True)[1]
        return Fit(Rows(hits, self.trials, family, unit, x, covariates, within=within))

    def residuals(self) -> Sparse:
        """Rows × cells: the hits, less those that the unit's own shares over all its rows would give."""
        size = len(self.states)
        trials = self.trials
        keys = self.unit[run_numbers(trials.indptr)].astype(np.int64) * size + trials.indices
        distinct, key_of_trial = np.unique(keys, return_inverse=True)
        hits = self.hits.tocoo()
        key_of_hit = np.searchsorted(
            distinct, self.unit[hits.row].astype(np.int64) * size + self.family[hits.col]
        )
        shares = hits.data / np.bincount(key_of_trial, trials.data)[key_of_hit]
        own_shares = Sparse((shares, (key_of_hit, hits.col)), (len(distinct), hits.shape[1]))
        own_trials = Sparse((trials.data, key_of_trial, trials.indptr), (len(self.unit), len(distinct)))
        residuals = Sparse(self.hits - own_trials @ own_shares)
        residuals.data[np.abs(residuals.data) < 1e-9] = 0
        residuals.eliminate_zeros()
        return residuals


def membership(group: Ints, n_groups: int) -> Sparse:
    """Groups × members. Multiplying a matrix by it sums the rows of each group."""
    return Sparse((np.ones(len(group)), (group, np.arange(len(group)))), (n_groups, len(group)))


def count_by_period(
    networks: Sequence[BaseNetwork], unit: str, period: str, *, of_states: bool = False
) -> PeriodCounts:
    """A row for each sequence in each period."""
    logs = [plain_sequences(network) for network in networks]
    periods, period_of_events = periods_of([_timed_by_start(own, period) for own in logs], period)
    states = tuple(dict.fromkeys(state for sequences in logs for state in sequences.states))
    rows, cells, facts = [], [], []
    n_rows = 0
    for group, (sequences, units, when) in enumerate(
        zip(logs, unit_numbers(networks, unit), period_of_events, strict=True)
    ):
        codes = sequences.events.action.on(states).codes.astype(np.int64)
        counts = (codes >= 0) & (when >= 0)
        sequence, when = sequences.sequence_of_event[counts], when[counts]
        starts = run_starts(sequence, when)
        row = n_rows + np.cumsum(starts) - 1
        n_rows += int(starts.sum())
        facts.append([np.full(starts.sum(), group), units[sequence[starts]], when[starts]])
        if of_states:
            rows.append(row)
            cells.append(codes[counts])
            continue
        following = np.append(codes[1:], -1)
        following[sequences.offsets[1:] - 1] = -1
        leaves = following[counts] >= 0
        rows.append(row[leaves])
        cells.append((codes * len(states) + following)[counts][leaves])

    flat = np.concatenate(cells)
    occurs = np.bincount(flat) > 0
    distinct = np.flatnonzero(occurs)
    _require_periods(periods, len(distinct))
    at = (np.concatenate(rows), (np.cumsum(occurs) - 1)[flat])
    hits = sparse.coo_array((np.ones(len(flat)), at), (n_rows, len(distinct))).tocsr()
    sources, targets = np.divmod(distinct, len(states))
    return PeriodCounts(states, periods, None if of_states else sources, targets, hits, *np.hstack(facts))


def _timed_by_start(sequences: Sequences, period: str) -> Events:
    """A session that runs over midnight stays whole, in the period in which it began.

    A sequence that lasts as long as a period is no session, and each of its events keeps its own time.
    """
    times = sequences.events.time_us
    if times is None or period.casefold() not in _DAYS:
        return sequences.events
    starts = times[sequences.offsets[:-1]]
    short = times[sequences.offsets[1:] - 1] - starts < _DAYS[period.casefold()] * 86_400_000_000
    sequence = sequences.sequence_of_event
    return replace(sequences.events, time_us=np.where(short[sequence], starts[sequence], times))


def _require_periods(periods: Periods, n_cells: int) -> None:
    if len(periods) < 2:
        raise InputError(
            f"All the events are of one {periods.name}, so there is no change to follow. Choose a shorter "
            "period, such as day."
        )
    if not n_cells:
        raise InputError("The network has no transitions to follow.")
    if len(periods) * n_cells > MAX_POINTS:
        raise InputError(
            f"{counted(len(periods), 'period')} of {n_cells:,} edges or states are more than the "
            f"{MAX_POINTS:,} points that can be followed. Choose a longer period, such as month."
        )


def series_frame(counts: PeriodCounts, cells: Ints, alpha: float) -> pd.DataFrame:
    """A row for each of these cells in each period in which it had trials, with its share and its band."""
    shares = counts.shares()
    lower, upper = shares.interval(alpha)
    cell, period = np.nonzero(shares.trials[:, cells].T)
    at = (period, cells[cell])
    values: dict[str, Any] = {
        "period": pd.Index(counts.periods.labels)[period],
        "position": counts.periods.positions[period],
        "share": shares.share[at],
        "ci_lower": lower[at],
        "ci_upper": upper[at],
        "count": shares.hits[at].astype(np.int64),
        "out_of": shares.trials[at].astype(np.int64),
        "actors": shares.makers[at].astype(np.int64),
        "active": shares.units[at].astype(np.int64),
    }
    return counts.cell_names().iloc[at[1]].reset_index(drop=True).assign(**values)
