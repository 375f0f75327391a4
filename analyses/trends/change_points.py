"""The periods from which learners behaved differently, found by halving the term again and again."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Floats, Ints, divide, stable_order
from pathloom.analyses.core.options import MAX_ITERATIONS
from pathloom.analyses.core.result import Kinds, Result
from pathloom.analyses.core.wording import units_of
from pathloom.analyses.network.model import BaseNetwork
from pathloom.analyses.trends.counts import PeriodCounts, count_by_period, series_frame
from pathloom.analyses.trends.cuts import Cuts
from pathloom.analyses.trends.options import REPLICATES_IN_TAIL, ChangePointOptions
from pathloom.analyses.trends.sentences import changes_sentence
from pathloom.errors import InputError
from pathloom.notes import Note

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing

MAX_PERIODS = 255
"""The shuffles hold a period's number in one byte."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ChangePoints(Result):
    """The periods from which learners behaved differently, and the edges that changed there."""

    options: ChangePointOptions
    """The options that were used, with the seed."""
    states: tuple[str, ...]
    """All the states of the network."""
    changes: tuple[str, ...]
    """The first period after each change that was found, in order of time. A week is named by its Monday."""
    best: str
    """The first period after the clearest change, or after the likeliest one if none is significant."""
    p: float
    """Of the hypothesis that learners never changed. It allows for all the periods and edges tried."""
    p_shuffled: float
    """The same by shuffling alone, which is too small where each learner drifts."""
    edges: pd.DataFrame
    """The table that `to_frame` gives."""
    cuts: pd.DataFrame
    """The table that `cut_frame` gives."""
    series: pd.DataFrame
    """The table that `period_frame` gives."""

    def headline(self) -> str:
        return changes_sentence(self.edges, self.options.period, self.p)

    def to_frame(self) -> pd.DataFrame:
        """A row for each edge at each change, or at the likeliest one if there is none.

        `period` is the first after the change. `before` and `after` are the edge's probability as far as the
        neighbouring changes, among those who were active on both sides.
        """
        return self.edges.copy()

    def cut_frame(self) -> pd.DataFrame:
        """A row for each period but the first: the largest `z` of any edge, for a change just before it."""
        return self.cuts.copy()

    def period_frame(self) -> pd.DataFrame:
        """The edges that changed, or the likeliest one, period by period: as `Trend.period_frame`."""
        return self.series.copy()

    def preview(self) -> pd.DataFrame:
        found = self.edges[self.edges["significant"]] if self.changes else self.edges
        return found.sort_values("z", key=abs, ascending=False).drop(columns=["actors", "p"])

    def plot_kinds(self) -> Kinds:
        return {"edges": self._edges, "evidence": self._evidence}

    def _edges(self) -> "Drawing":
        from pathloom.analyses.trends.plots import draw_series

        cells = self.preview() if self.changes else self.preview().head(1)
        options = self.options
        drawing = draw_series(
            {"": self.series}, cells, options.period, options.alpha, self.states, self.changes
        )
        return drawing if self.changes else drawing.noting("No change was found. This edge came nearest.")

    def _evidence(self) -> "Drawing":
        from pathloom.analyses.trends.plots import draw_evidence

        return draw_evidence(self.cuts, self.changes, self.options.period)


@dataclass(frozen=True, slots=True, eq=False)
class _Look:
    """The likeliest cut of a stretch of periods, and each edge's evidence there."""

    cut: int
    stretch: range
    cuts: Cuts
    p_values: Floats
    """As if at the full error rate: a stretch that is tested at half of it has these doubled."""
    p_shuffled: float
    found: bool


def find_change_points(network: BaseNetwork, options: ChangePointOptions) -> ChangePoints:
    counts = count_by_period([network], options.unit, options.period)
    if len(counts.periods) > MAX_PERIODS:
        raise InputError(
            f"There are {len(counts.periods):,} periods, and changes are looked for among at most "
            f"{MAX_PERIODS}. Choose a longer period, or part of the log with since and until."
        )
    counts = counts.where(stable_order(counts.unit))
    first = _look(counts, range(len(counts.periods)), 1, options)
    if first is None:
        raise InputError(
            f"No change can be tested: that takes {units_of(options.min_units, options.unit)} who take one "
            f"edge, and are seen in more than one {options.period}. Lower min_units, or choose a shorter "
            "period."
        )
    looks = _further(counts, first, options)
    labels = counts.periods.labels
    by_unit = counts.by_unit()
    bounds = [0, *(look.cut for look in looks), len(labels)]
    edges = pd.concat(
        [
            _edge_frame(by_unit, look, range(bounds[at], bounds[at + 2]), options)
            for at, look in enumerate(looks)
        ]
    )
    shown = edges[edges["significant"]] if first.found else edges.iloc[[int(edges["z"].abs().argmax())]]
    largest = np.abs(first.cuts.z).max(axis=1)
    notes = [Note("No more than {most} changes were looked for.", most=options.max_changes)]
    return ChangePoints(
        options=options,
        states=counts.states,
        changes=tuple(labels[look.cut] for look in looks if look.found),
        best=labels[first.cut],
        p=float(first.p_values.min()),
        p_shuffled=first.p_shuffled,
        edges=edges.reset_index(drop=True),
        cuts=pd.DataFrame({"period": labels, "position": counts.periods.positions, "z": largest})[1:],
        series=series_frame(by_unit, np.unique(shown.index), options.alpha),
        notes=tuple(notes if len(looks) == options.max_changes > 1 else ()),
    )


def _look(counts: PeriodCounts, stretch: range, depth: int, options: ChangePointOptions) -> _Look | None:
    """Each halving of the term halves the error rate. None if no cut of the stretch can be tested."""
    inside = counts.where((counts.period >= stretch.start) & (counts.period < stretch.stop))
    if len(stretch) < 2 or not inside.hits.nnz:
        return None
    cuts = Cuts(inside, options.min_units)
    if not cuts.tested.any():
        return None
    share = 0.5 ** (depth - 1)
    needed = math.ceil(REPLICATES_IN_TAIL / (options.alpha * share))
    replicates = max(options.iterations, min(needed, MAX_ITERATIONS))
    shuffled = cuts.shuffled_p_values(options.seed, replicates)
    flipped = cuts.flipped_p_values(options.seed, replicates)
    p_values = np.minimum(np.max([shuffled, flipped, cuts.lone_p_values], axis=0) / share, 1)
    significant = p_values < options.alpha
    evidence = np.where(significant if significant.any() else cuts.tested, np.abs(cuts.z), -1)
    cut = int(evidence.max(axis=1).argmax())
    return _Look(cut, stretch, cuts, p_values[cut], float(shuffled.min()), bool(significant.any()))


def _further(counts: PeriodCounts, first: _Look, options: ChangePointOptions) -> list[_Look]:
    """The first look, and those that found a change on either side of one, in order of time."""
    looks = [first]
    waiting = [(first, 1)] if first.found else []
    while waiting:
        look, depth = waiting.pop(0)
        for stretch in (range(look.stretch.start, look.cut), range(look.cut, look.stretch.stop)):
            if len(looks) < options.max_changes:
                further = _look(counts, stretch, depth + 1, options)
                if further and further.found:
                    looks.append(further)
                    waiting.append((further, depth + 1))
    return sorted(looks, key=lambda look: look.cut)


def _edge_frame(
    by_unit: PeriodCounts, look: _Look, between: range, options: ChangePointOptions
) -> pd.DataFrame:
    """The edges that were tested at a cut, indexed by their numbers."""
    before, after, actors = before_and_after(by_unit, look.cut, between)
    frame = by_unit.cell_names().assign(
        before=before,
        after=after,
        diff=after - before,
        actors=actors,
        z=look.cuts.z[look.cut],
        p=look.cuts.lone_p_values[look.cut],
        p_adjusted=look.p_values,
        significant=look.p_values < options.alpha,
    )
    frame.insert(0, "period", by_unit.periods.labels[look.cut])
    return frame.iloc[np.flatnonzero(look.cuts.tested[look.cut])]


def before_and_after(counts: PeriodCounts, cut: int, stretch: range) -> tuple[Floats, Floats, Ints]:
    """Each cell's share before a cut and from it on, and how many units have it on the side with fewer.

    A unit weighs the same on both sides, so the shares differ by nothing that is due to who took part.
    """
    inside = counts.where((counts.period >= stretch.start) & (counts.period < stretch.stop))
    sides = replace(inside, period=(inside.period >= cut).astype(np.int64)).by_unit()
    fit = sides.fit(sides.period.astype(np.float64), within=True)
    levers = np.maximum([-fit.x, fit.x], 0)
    before, after = (divide(fit.by_cell(own), fit.information[sides.family], empty=np.nan) for own in levers)
    makers = np.array(
        [np.bincount(sides.hits.indices, own[fit.entry_of_hit] > 0, len(before)) for own in levers]
    )
    fewest = np.where(makers.min(axis=0) > 0, makers.min(axis=0), makers.max(axis=0))
    return before, after, fewest.astype(np.int64)
