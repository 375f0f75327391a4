"""Whether an edge or a state rises or falls over the periods, and whether groups differ in that."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pathloom.analyses.comparison.by_learner import Slopes, slopes_by_learner
from pathloom.analyses.comparison.replicates import Rule
from pathloom.analyses.core.adjustment import adjust
from pathloom.analyses.core.arrays import Ints
from pathloom.analyses.core.edge_names import ARROW, edge_ends, known_state
from pathloom.analyses.core.result import Grouped, Result, for_each
from pathloom.analyses.core.wording import units_of
from pathloom.analyses.network.clustered import ClusterNetwork
from pathloom.analyses.network.model import BaseNetwork
from pathloom.analyses.trends.counts import PeriodCounts, count_by_period, series_frame
from pathloom.analyses.trends.options import TrendOptions
from pathloom.analyses.trends.sentences import difference_sentence, trend_sentence
from pathloom.errors import InputError
from pathloom.notes import Note, Plain

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing

MAX_PAIRS = 45
_FEW_UNITS = 10


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Trend(Result):
    """The share of each edge or state period by period, and a test of whether it rises or falls."""

    options: TrendOptions
    """The options that were used, with the seed."""
    scheme: str
    """"within" if the test asks whether learners changed, and "between" if whether the periods differ."""
    states: tuple[str, ...]
    """All the states of the network."""
    periods: tuple[str, ...]
    """The periods that have events. A week is named by its Monday."""
    active: tuple[int, ...]
    """How many units were active in each period."""
    slopes: pd.DataFrame
    """The table that `to_frame` gives."""
    series: pd.DataFrame
    """The table that `period_frame` gives."""

    def headline(self) -> str:
        finding = trend_sentence(self.slopes, self.options.period, len(self.periods), self.scheme)
        first = units_of(self.active[0], self.options.unit)
        return f"{finding} Active in the first: {first}; in the last: {self.active[-1]:,}."

    def to_frame(self) -> pd.DataFrame:
        """A row for each edge or state. `slope` is its change in share from one period to the next."""
        return self.slopes.copy()

    def period_frame(self) -> pd.DataFrame:
        """A row for each edge or state in each period: its `share`, which is `count` `out_of` the departures
        or events, with a band. `actors` have it, of those who were `active`."""
        return self.series.copy()

    def preview(self) -> pd.DataFrame:
        return clearest_first(self.slopes).drop(columns=["count", "actors", "p"])

    def drawing(self) -> "Drawing":
        from pathloom.analyses.trends.plots import draw_series, with_slopes

        cells = with_slopes(clearest_first(self.slopes), self.options.period)
        return draw_series({"": self.series}, cells, self.options.period, self.options.alpha, self.states)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Trends(Grouped[Trend]):
    """Each group's trend by its name, and a test of whether the groups' trends differ."""

    differences: pd.DataFrame | None
    """The table that `difference_frame` gives, where there is one."""

    def headline(self) -> str:
        if self.differences is None:
            return super().headline()
        period = next(iter(self.values())).options.period
        titled = self.differences.assign(
            **{side: self.differences[side].map(self.title_of) for side in ("group_a", "group_b")}
        )
        return f"{difference_sentence(titled, period)}\n{super().headline()}"

    def difference_frame(self) -> pd.DataFrame:
        """A row for each pair of groups and each edge or state. `diff` is `group_a`'s slope less
        `group_b`'s. P-values are adjusted over all the rows."""
        if self.differences is None:
            raise InputError(f"The groups' trends were not compared. {self.notes[-1]}")
        return self.differences.copy()

    def drawing(self) -> "Drawing":
        from pathloom.analyses.trends.plots import draw_series

        first = next(iter(self.values()))
        tests = [trend.slopes for trend in self.values()]
        if self.differences is not None:
            tests.append(self.differences.rename(columns={"diff": "slope"}))
        series = {self.title_of(group): trend.series for group, trend in self.items()}
        cells = clearest_first(pd.concat(tests))
        return draw_series(series, cells, first.options.period, first.options.alpha, first.states)


def clearest_first(slopes: pd.DataFrame) -> pd.DataFrame:
    """The steepest significant slopes, and then the others by their p-values."""
    order = np.lexsort((slopes["p"], -slopes["slope"].abs().where(slopes["significant"], 0)))
    return slopes.iloc[order]


def find_trend(network: BaseNetwork, options: TrendOptions) -> Trend:
    counts = count_by_period([network], options.unit, options.period, of_states=options.of_states)
    return _trend(counts.by_unit(), options)


def find_trends(groups: Mapping[str, BaseNetwork], options: TrendOptions) -> Trends:
    networks = list(groups.values())
    counts = count_by_period(networks, options.unit, options.period, of_states=options.of_states).by_unit()
    _chosen_cells(counts, options)  # a misspelt name is an error, and no note on each group
    starts = np.searchsorted(counts.group, np.arange(len(groups) + 1))
    rows = {name: np.arange(starts[at], starts[at + 1]) for at, name in enumerate(groups)}
    trends = for_each(rows, lambda own: _trend(counts.where(own), options))
    titles = groups.titles if isinstance(groups, Grouped) else {}
    n_pairs = math.comb(len(trends), 2)
    if any(isinstance(network, ClusterNetwork) for network in networks):
        doubt = Note("Clusters are made to differ, so their trends are not tested against each other.")
    elif not 1 <= n_pairs <= MAX_PAIRS:
        doubt = Note("Trends are tested against each other for 2 to 10 groups.")
    else:
        differences = _differences(counts, {name: rows[name] for name in trends}, trends, options)
        return Trends(trends.members, titles=titles, differences=differences, notes=trends.notes)
    return Trends(trends.members, titles=titles, differences=None, notes=(*trends.notes, doubt))


def _trend(counts: PeriodCounts, options: TrendOptions) -> Trend:
    active = np.bincount(counts.period, minlength=len(counts.periods))
    if np.count_nonzero(active) < 2:
        raise InputError(f"Its events are all of one {options.period}.")
    cells = _chosen_cells(counts, options)
    totals = counts.hits.sum(axis=0).astype(np.int64)
    cells = cells if options.state or options.edge else cells[totals[cells] > 0]
    n_repeated = int(np.count_nonzero(np.bincount(counts.unit) > 1))
    within = options.scheme == "within" or (options.scheme == "auto" and n_repeated > 0)
    fit = counts.fit(counts.periods.positions[counts.period], within=within, cells=cells)
    tested = _tested(slopes_by_learner(fit, _rule(options)))
    makers = replace(counts, period=np.zeros_like(counts.period)).by_unit().hits.sign().sum(axis=0)
    names = counts.cell_names().assign(count=totals, actors=makers.astype(np.int64))
    slopes = names.iloc[cells].reset_index(drop=True).assign(**tested)
    return Trend(
        options=options,
        scheme="within" if within else "between",
        states=counts.states,
        periods=tuple(np.array(counts.periods.labels)[active > 0].tolist()),
        active=tuple(active[active > 0].tolist()),
        slopes=_adjusted(slopes, options),
        series=series_frame(counts, cells, options.alpha),
        notes=_notes(n_repeated, within, options),
    )


def _differences(
    counts: PeriodCounts, rows: Mapping[str, Ints], trends: Grouped[Trend], options: TrendOptions
) -> pd.DataFrame:
    """x is the period in the first group, and 0 in the second. The period and the group are adjusted for."""
    cells = _chosen_cells(counts, options)
    pairs = list(combinations(rows, 2))
    frames = []
    for first, second in pairs:
        both = counts.where(np.append(rows[first], rows[second]))
        in_first = (np.arange(len(both.unit)) < len(rows[first])).astype(np.float64)
        time = both.periods.positions[both.period]
        within = trends[first].scheme == trends[second].scheme == "within"
        fit = both.fit(in_first * time, within=within, cells=cells, covariates=np.c_[time, in_first])
        tested = _tested(slopes_by_learner(fit, _rule(options, len(pairs))))
        frame = counts.cell_names().iloc[cells].assign(**tested).rename(columns={"slope": "diff"})
        frame.insert(0, "group_b", second)
        frame.insert(0, "group_a", first)
        frames.append(frame[both.hits.sum(axis=0)[cells] > 0])
    return _adjusted(pd.concat(frames, ignore_index=True), options)


def _rule(options: TrendOptions, comparisons: int = 1) -> Rule:
    return Rule(options.seed, options.iterations, options.alpha, options.adjust, comparisons=comparisons)


def _tested(slopes: Slopes) -> dict[str, Any]:
    lower, upper = (np.where(np.isinf(end), np.nan, end) for end in (slopes.lower, slopes.upper))
    return {"slope": slopes.estimate, "ci_lower": lower, "ci_upper": upper, "p": slopes.p_values}


def _adjusted(frame: pd.DataFrame, options: TrendOptions) -> pd.DataFrame:
    adjusted = adjust(frame["p"].to_numpy(), options.adjust)
    return frame.assign(p_adjusted=adjusted, significant=adjusted < options.alpha)


def _chosen_cells(counts: PeriodCounts, options: TrendOptions) -> Ints:
    if not (options.state or options.edge):
        return np.arange(len(counts.targets))
    names = [tuple(row) for row in counts.cell_names().to_numpy()]
    wanted: list[tuple[str, ...]] = [(known_state(state, counts.states),) for state in options.state]
    wanted += [edge_ends(edge, counts.states) for edge in options.edge]
    for cell in wanted:
        if cell not in names:
            raise InputError(f"{f' {ARROW} '.join(cell)!r} never occurs, so it has no trend.")
    return np.array(sorted({names.index(cell) for cell in wanted}))


def _notes(n_repeated: int, within: bool, options: TrendOptions) -> tuple[str, ...]:
    period = Plain(options.period)
    if not within and options.scheme == "auto":
        return (
            Note(
                "Nobody is seen in more than one {period}, so a trend may only mean other people.",
                period=period,
            ),
        )
    if within and n_repeated < _FEW_UNITS:
        units = units_of(n_repeated, options.unit)
        return (
            Note(
                "With only {units} seen in more than one {period}, even a steep trend may not be found.",
                units=units,
                period=period,
            ),
        )
    return ()
