"""Whether a course's learners behaved differently in its latest weeks.

This is the test by learner with an intercept for each, so those who join or leave cannot fake a change.
Two tails must both be small. That by event knows how rare an edge is. That by learner, under random signs,
allows for learners who each drift their own way. A faculty's error budget needs them near one in a million,
which is too far out to simulate every week, so both are computed.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from pathloom.analyses.alerts.alert import Move
from pathloom.analyses.comparison.scores import Sparse
from pathloom.analyses.core.arrays import Floats, Ints, divide, offsets_of, positions_in_runs
from pathloom.analyses.network.weeks import WeeklyCounts
from pathloom.analyses.trends.change_points import before_and_after
from pathloom.analyses.trends.counts import PeriodCounts
from pathloom.analyses.trends.periods import Periods

MIN_UNITS = 10
"""An edge that was taken in fewer learners' weeks cannot pass, and gets no share of the error budget."""
_SCREEN = 2.0
_NEWTON_STEPS = 25


@dataclass(frozen=True, eq=False)
class Stretch:
    """Some of a course's weeks. An entry is one learner's count of one edge in one of them."""

    counts: WeeklyCounts
    period_of_row: Ints
    """For each row of the counts, its place among these weeks, or -1."""
    n_periods: int

    @cached_property
    def _rows(self) -> Ints:
        return np.flatnonzero(self.period_of_row >= 0)

    @cached_property
    def _lengths(self) -> Ints:
        return np.diff(self.counts.steps.offsets)[self._rows]

    @cached_property
    def _entries(self) -> Ints:
        return positions_in_runs(self.counts.steps.offsets[self._rows], self._lengths)

    @cached_property
    def edge(self) -> Ints:
        return self.counts.steps.columns[self._entries].astype(np.intp)

    @cached_property
    def hits(self) -> Floats:
        return self.counts.steps.values[self._entries]

    @cached_property
    def unit(self) -> Ints:
        return np.repeat(self.counts.actor.codes[self._rows].astype(np.intp), self._lengths)

    @cached_property
    def period(self) -> Ints:
        return np.repeat(self.period_of_row[self._rows], self._lengths)

    def learners_on_both_sides(self, cut: int) -> int:
        actor = self.counts.actor.codes[self._rows]
        later = self.period_of_row[self._rows] >= cut
        return len(np.intersect1d(actor[later], actor[~later]))

    def moves(self, cut: int, edges: Ints) -> tuple[Move, ...]:
        """These edges' probabilities before a cut and from it on."""
        states = self.counts.states
        sources, targets = self.counts.edges
        offsets = offsets_of(self._lengths)
        counts = PeriodCounts(
            states,
            Periods("week", tuple(map(str, range(self.n_periods))), np.arange(float(self.n_periods))),
            sources,
            targets,
            Sparse((self.hits, self.edge, offsets), (len(self._rows), len(sources))),
            np.zeros(len(self._rows), dtype=np.int64),
            self.counts.actor.codes[self._rows],
            self.period_of_row[self._rows],
        )
        before, after, actors = before_and_after(counts, cut, range(self.n_periods))
        return tuple(
            Move(
                states[sources[at]], states[targets[at]], float(before[at]), float(after[at]), int(actors[at])
            )
            for at in edges
        )


@dataclass(frozen=True, slots=True, eq=False)
class Evidence:
    """The arrays are cuts × the edges that may have moved. A cut lies just before a week."""

    edges: Ints
    tested: int
    """How many edges were tried, with those that the screen let go."""
    move: Floats
    """The change in probability within learners."""
    z: Floats
    """The move in standard deviations, if every step were an independent draw at its learner's own rate."""
    scores: Floats
    """Cuts × learners × edges: each learner's later hits, less what their own rate would give."""

    @property
    def p_by_event(self) -> Floats:
        return np.asarray(2 * ndtr(-np.abs(self.z)))

    def p_values(self, at_most: float) -> Floats:
        """The larger of the two tails. Where that by event is above `at_most`, the other is skipped."""
        p_values = self.p_by_event
        cut, edge = np.nonzero(p_values <= at_most)
        if len(cut):
            p_values[cut, edge] = np.maximum(p_values[cut, edge], tail_of_signs(self.scores[cut, :, edge]))
        return p_values


def evidence_of(stretch: Stretch, first_cut: int, min_move: float) -> Evidence:
    """The evidence at each cut from `first_cut` on. Only the edges that pass a screen are held by learner."""
    sources, source_of_edge = np.unique(stretch.counts.edges[0], return_inverse=True)
    n_units = len(stretch.counts.actor.labels)
    n_edges = len(source_of_edge)
    n_cuts = stretch.n_periods - first_cut
    part = np.maximum(stretch.period - first_cut + 1, 0)

    def from_each_cut(keys: Ints, width: int, entries: Ints | slice = slice(None)) -> Floats:
        """The hits by key: first in all the weeks, and then from each cut on."""
        sums = np.bincount(part[entries] * width + keys, stretch.hits[entries], (n_cuts + 1) * width)
        return np.cumsum(sums.reshape(n_cuts + 1, width)[::-1], axis=0, dtype=np.float64)[::-1]

    departure = stretch.unit * len(sources) + source_of_edge[stretch.edge]
    trials = from_each_cut(departure, n_units * len(sources))
    later_share = trials[1:] / np.maximum(trials[0], 1)
    own_information = (trials[1:] * (1 - later_share)).reshape(n_cuts, n_units, len(sources))
    information = own_information.sum(axis=1)[:, source_of_edge]
    totals = from_each_cut(stretch.edge, n_edges)
    expected = [np.bincount(stretch.edge, stretch.hits * share[departure], n_edges) for share in later_share]
    score = totals[1:] - np.array(expected)
    move = divide(score, information, empty=0.0)

    pooled = divide(totals[0], np.bincount(source_of_edge, totals[0])[source_of_edge], empty=0.0)
    tested = (np.bincount(stretch.edge, minlength=n_edges) >= MIN_UNITS) & (pooled < 1)
    stands_out = (np.abs(move) >= min_move) & (score**2 > _SCREEN**2 * information * pooled * (1 - pooled))
    chosen = tested & stands_out.any(axis=0)
    edges = np.flatnonzero(chosen)

    entries = np.flatnonzero(chosen[stretch.edge])
    keys = stretch.unit[entries] * len(edges) + (np.cumsum(chosen) - 1)[stretch.edge[entries]]
    hits = from_each_cut(keys, n_units * len(edges), entries).reshape(n_cuts + 1, n_units, len(edges))
    own = trials.reshape(n_cuts + 1, n_units, len(sources))[:, :, source_of_edge[edges]]
    rate = hits[0] / np.maximum(own[0], 1)
    # The hypergeometric variance of a learner's later hits, given all their hits.
    spread = rate * (1 - rate) * own[0] / np.maximum(own[0] - 1, 1)
    variance = (own_information[:, :, source_of_edge[edges]] * spread).sum(axis=1)
    z = divide(score[:, edges], np.sqrt(variance), empty=0.0)
    return Evidence(edges, int(tested.sum()), move[:, edges], z, hits[1:] - own[1:] * rate)


def tail_of_signs(scores: Floats) -> Floats:
    """For each row, the chance that its scores with random signs have a sum as far from zero as theirs.

    It is Barndorff-Nielsen's saddlepoint approximation, with K(t) = Σ ln cosh(t·s). K′ is concave, so
    Newton's method climbs to the saddlepoint from below. Where nearly all signs agree the approximation
    fails, and Chernoff's bound takes over, which is exact if they all do.
    """
    sizes = np.where(np.abs(scores) > 1e-9, np.abs(scores), 0.0)
    total = np.abs(scores.sum(axis=1))
    point = np.zeros(len(scores))
    for _ in range(_NEWTON_STEPS):
        pull = np.tanh(point[:, None] * sizes)
        slope = (sizes**2 * (1 - pull**2)).sum(axis=1)
        point += divide(np.maximum(total - (sizes * pull).sum(axis=1), 0), slope + 1e-9, empty=0.0)
    scaled = point[:, None] * sizes
    rate = point * total - (np.logaddexp(scaled, -scaled) - np.log(2)).sum(axis=1)
    root = np.sqrt(2 * np.maximum(rate, 1e-12))
    standardised = point * np.sqrt((sizes**2 * (1 - np.tanh(scaled) ** 2)).sum(axis=1))
    corrected = root + np.log(np.maximum(standardised, 1e-300) / root) / root
    return np.asarray(np.minimum(2 * np.minimum(ndtr(-corrected), np.exp(-rate)), 1))
