"""P-values and intervals from replicates of a null hypothesis, drawn for as long as they can matter.

With m tests, a lone finding needs p < alpha / m, which 1,000 replicates cannot give once m passes 50. So
further replicates are drawn, but only while some statistic could still become significant by them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from pathloom.analyses.core.adjustment import adjust
from pathloom.analyses.core.arrays import Bools, Floats, divide
from pathloom.analyses.core.parallel import spread
from pathloom.analyses.resampling.engine import ROUNDING, Batch, batches_of, monte_carlo_p

_TIE = 1e-9
"""A replicate this close to a statistic, relatively, has reached it."""
_MARGIN = 10
"""At most this many times the replicates that a lone finding needs are drawn, so a few may reach it."""
_MOST_WORK = 2e11
"""The most work for further replicates, in the units of `Source.cost`: about a minute on one core."""
_LITTLE_WORK = 2e8
"""The same where no verdict can change, and further replicates only sharpen a p-value."""
_FOR_INTERVALS = 100
"""Intervals rest on the first 100 / alpha replicates, which bounds their memory."""
_MOST_HELD = 1 << 22


@dataclass(frozen=True, slots=True, eq=False)
class Drawn:
    """A batch of replicates. Each array is versions of the null hypothesis × statistics × replicates.

    A statistic is significant only if it is so under every version. NaN marks a replicate that failed.
    """

    values: Floats
    below: Floats | None = None
    """How far below its estimate a true value may lie before this replicate stops reaching the statistic.
    By default that is the size of the replicate, as is `above`."""
    above: Floats | None = None


class Source(Protocol):
    """A source of replicates. It travels to the workers, so it holds only what they need."""

    @property
    def width(self) -> int:
        """How many replicates make a batch."""

    @property
    def cost(self) -> float:
        """Roughly, the multiplications that one replicate takes."""

    def draw(self, batch: Batch) -> Drawn: ...


class Null(Source, Protocol):
    def only(self, statistics: Bools) -> Source:
        """Replicates of some of the statistics. Where those cost as much as all, this is `Chosen`."""


@dataclass(frozen=True, slots=True, eq=False)
class Chosen:
    """Some statistics of a source whose replicates can only be made whole."""

    whole: Source
    statistics: Bools

    @property
    def width(self) -> int:
        return self.whole.width

    @property
    def cost(self) -> float:
        return self.whole.cost

    def draw(self, batch: Batch) -> Drawn:
        return Drawn(self.whole.draw(batch).values[:, self.statistics])


@dataclass(frozen=True, slots=True)
class Rule:
    """How many replicates are drawn, and when a p-value is a finding."""

    seed: int
    iterations: int = 1000
    alpha: float = 0.05
    adjust: str = "bh"
    fixed: bool = False
    """Whether to draw exactly `iterations`."""
    comparisons: int = 1
    """How many such sets of p-values the caller will adjust together."""


@dataclass(frozen=True, slots=True, eq=False)
class Tails:
    """Where each statistic lies among its replicates."""

    p_values: Floats
    below: Floats
    """The interval runs from the estimate less this, to the estimate plus `above`."""
    above: Floats
    sd: Floats
    replicates: int
    """The most that were drawn for any statistic."""
    unsettled: Bools
    """The statistics that more replicates might have made significant."""


def tails(
    null: Null, observed: Floats, rule: Rule, families: Sequence[slice], least_p: Floats | None = None
) -> Tails:
    """Two-sided Monte Carlo p-values of `observed`, and the intervals that invert them.

    The p-values of each of `families` will be adjusted together. None falls below its `least_p`, which
    another test has set. A statistic that is NaN is not tested.
    """
    least_p = np.where(np.isnan(observed), np.nan, 0.0 if least_p is None else least_p)
    drawn = rule.iterations if rule.fixed else max(rule.iterations, math.ceil(1 / rule.alpha))
    batches = batches_of(rule.seed, drawn, null.width)
    (defined, hits, total, squares), reach = _first_round(null, observed, batches, rule.alpha)
    sd = _sd(defined[0], total[0], squares[0])

    tests = max(np.count_nonzero(~np.isnan(observed[family])) for family in families) if families else 0
    most = drawn if rule.fixed else _MARGIN * tests * rule.comparisons / rule.alpha
    next_batch = len(batches)
    while True:
        unsettled, blunt = _wanting(hits, defined, least_p, rule, families)
        wanting = unsettled | blunt
        if drawn >= most or not wanting.any():
            break
        narrowed = null.only(wanting)
        more = min(drawn, math.ceil(most) - drawn)
        if (drawn + more) * narrowed.cost > (_MOST_WORK if unsettled.any() else _LITTLE_WORK):
            break
        batches = batches_of(rule.seed, more, narrowed.width, next_batch)
        for counts in spread(_count, (narrowed, observed[wanting]), batches, "Testing further"):
            defined[:, wanting] += counts[0]
            hits[:, wanting] += counts[1]
        next_batch += len(batches)
        drawn += more

    p_values = np.maximum(monte_carlo_p(hits, defined).max(axis=0), least_p)
    # At the most replicates, what is still unsettled lies on the very threshold.
    unsettled &= rule.fixed or drawn < most
    return Tails(p_values, reach[0], reach[-1], sd, drawn, unsettled)


def interval(estimate: Floats, below: Floats, above: Floats, p_values: Floats, alpha: float) -> Floats:
    """The lower and upper ends, which leave out 0 exactly where p < alpha.

    Later replicates sharpen only the p-value, so on the very threshold an end may have to follow it.
    """
    size, rejected = np.abs(estimate), p_values < alpha
    toward_zero = np.where(estimate > 0, below, above)
    toward_zero = np.where(
        rejected, np.minimum(toward_zero, size * (1 - _TIE)), np.maximum(toward_zero, size)
    )
    below = np.where(estimate > 0, toward_zero, below)
    above = np.where(estimate > 0, above, toward_zero)
    return np.where(np.isnan(p_values), np.nan, [estimate - below, estimate + above])


def _reached(values: Floats, observed: Floats) -> Floats:
    """How many replicates are defined, and how many are at least as large as the statistic."""
    size = np.abs(observed)[:, None]
    hits = np.count_nonzero(np.abs(values) >= size * (1 - _TIE) - ROUNDING, axis=-1)
    return np.array([values.shape[-1] - np.count_nonzero(np.isnan(values), axis=-1), hits], dtype=np.float64)


def _count(plan: tuple[Source, Floats], batch: Batch) -> Floats:
    null, observed = plan
    return _reached(null.draw(batch).values, observed)


def _describe(plan: tuple[Source, Floats, int], batch: Batch) -> tuple[Floats, Floats | None]:
    """The counts, sum and squares of a batch, and how far its replicates reach if intervals rest on it."""
    null, observed, batches_for_intervals = plan
    drawn = null.draw(batch)
    counts = _reached(drawn.values, observed)
    values = drawn.values if (counts[0] == batch.replicates).all() else np.nan_to_num(drawn.values)
    squares = np.einsum("vsb,vsb->vs", values, values)
    sums = np.array([*counts, values.sum(axis=-1), squares])
    if batch.number >= batches_for_intervals:
        return sums, None
    reach = [np.abs(values)] if drawn.below is None else [drawn.below, drawn.above]
    return sums, np.array(reach, dtype=np.float32)


def _first_round(null: Source, observed: Floats, batches: list[Batch], alpha: float) -> tuple[Floats, Floats]:
    """The sums of `_describe`, and how far the intervals reach below and above the estimates."""
    for_intervals = batches[: math.ceil(_FOR_INTERVALS / alpha / null.width)]
    # A value stays in the interval while this many replicates reach it, which is while p >= alpha.
    rank = math.ceil(alpha * (1 + sum(batch.replicates for batch in for_intervals)) - ROUNDING) - 1
    total = np.zeros(1)
    reaches: list[Floats] = []
    for sums, reach in spread(_describe, (null, observed, len(for_intervals)), batches, "Testing"):
        total = total + sums
        if reach is not None:
            reaches.append(reach)
        held = sum(part.shape[-1] for part in reaches)
        if held > 3 * rank and held * len(observed) > _MOST_HELD:
            reaches = [_largest(reaches, max(rank, 1))]
    furthest = _largest(reaches, max(rank, 1))[..., 0].max(axis=1).astype(np.float64)
    return total, furthest if rank else np.full_like(furthest, np.inf)


def _largest(parts: list[Floats], count: int) -> Floats:
    """The `count` largest along the last axis, the smallest of them first."""
    joined = np.concatenate(parts, axis=-1)
    joined.partition(-count, axis=-1)
    return joined[..., -count:].copy()


def _wanting(
    hits: Floats, defined: Floats, least_p: Floats, rule: Rule, families: Sequence[slice]
) -> tuple[Bools, Bools]:
    """The statistics that more replicates would serve: the unsettled ones, and the blunt ones.

    A family is unsettled while a member would be significant if the few replicates that reached it were luck.
    A statistic is blunt if none has reached it, and its adjusted p-value still looks marginal.
    """
    now = np.maximum(monte_carlo_p(hits, defined).max(axis=0), least_p)
    fewest = np.where(hits < _MARGIN, np.maximum(hits - 2 * np.sqrt(hits), 0), hits + 1)
    at_best = np.maximum(divide(fewest, defined, empty=1.0).max(axis=0), least_p)
    could_fall = at_best < now
    level = rule.alpha / rule.comparisons
    unsettled, blunt = np.zeros((2, len(least_p)), dtype=bool)
    for family in families:
        adjusted = adjust(now[family], rule.adjust)
        hopeful = adjust(at_best[family], rule.adjust) < level
        if (hopeful & (adjusted >= level)).any():
            unsettled[family] = hopeful & could_fall[family]
        blunt[family] = hopeful & could_fall[family] & (adjusted >= level / _MARGIN)
    return unsettled, blunt & ~hits.any(axis=0)


def _sd(count: Floats, total: Floats, squares: Floats) -> Floats:
    mean_square = divide(squares, count, empty=0.0)
    variance = mean_square - divide(total, count, empty=0.0) ** 2
    return np.sqrt(np.where(variance > ROUNDING * mean_square + ROUNDING**2, variance, 0))
