"""The compiled log posterior of the block model with its gradient, and a Hamiltonian trajectory through it.

A tie has the probability sharesᵢ · blocks · sharesⱼ, so the roles of the pairs are summed out. `data` is as
for the latent models. Every coordinate lies on the whole line:

- `alpha`, the effects on log γ, and then any random intercepts, rescaled to have the effects' prior variance;
- `xi`, the logs of gamma variates that are proportional to ξ;
- `blocks`, as logits, of which undirected networks use the upper half;
- `q`, groups × actors. (1 - σ²) log ξ + σ sinh(λq) / λ is the log of a share, plus a normal level for each
  actor that only makes the coordinates free. Where γ is small the logs of the smallest shares spread as 1/γ,
  and λ grows to match. Where it is large the shares close in on ξ, and σ shrinks. Without the two, γ could
  move only as fast as all the shares do.

The gradient is worked out backwards by the chain rule. A name `in_x` is the log posterior's derivative in x.
"""

import math
from typing import Any

import numpy as np

from pathloom.analyses.core.arrays import Floats
from pathloom.analyses.core.simd import exp, inlined, kernel, log, subroutine
from pathloom.analyses.ties.grid import SEEN, Layout, Y

Parts = tuple[Floats, Floats, Floats, Floats]
"""Of a point or of its gradient: `alpha`, `xi`, `blocks` and `q`."""
Problem = tuple[Layout, Floats, bool, Floats, float, Floats, float, float, Floats]
"""The layout, the data, whether ties are directed, the covariates, the scale of the random intercepts (0
without them), the prior means and variance of `alpha`, the Dirichlet prior of ξ, and the two shapes of the
beta prior of each block.
"""
Scratch = tuple[Floats, Floats, Floats, Floats, Floats]
"""By group and actor, by actor, by group and actor of one network, by actor of one network, and by block."""

LEVEL_SD = 0.7
MAX_LOG_MIXING = 25.0
SHARE, LOG, SINH, COSH, GROUP_ROWS = range(5)
MIXING, BEND, SPREAD, LEVEL, SUM, ACTOR_ROWS = range(6)
POINT, SLOPE, MOMENTUM = range(3)
_NUDGE = 1e-6


def stretch_at(mixing: Any, groups: int) -> tuple[Any, Any]:
    """λ and σ for this γ."""
    return (1 + np.log1p(groups / mixing)) / 2, np.sqrt(groups / (groups + mixing))


_stretch_at = inlined(stretch_at)


@subroutine
def _log_gamma(x: float) -> tuple[float, float]:
    """With its derivative in log x, which need not be exact: it only steers the trajectory."""
    value = math.lgamma(x)
    return value, (math.lgamma(x * (1 + _NUDGE)) - value) / _NUDGE


@subroutine
def _prepare(
    layout: Layout, k: int, covariates: Floats, intercept_scale: float, point: Parts, scratch: Scratch
) -> None:
    """Give each actor of one network its γ, λ and σ, and the centre of the logs of its shares."""
    alpha = point[0]
    xi = point[1]
    by_group = scratch[0]
    by_actor = scratch[1]
    groups = xi.shape[1]
    first = layout[k, 3]
    linear = 0.0
    whole = 0.0
    for p in range(covariates.shape[1]):
        linear += covariates[k, p] * alpha[p]
    if intercept_scale:
        linear += intercept_scale * alpha[covariates.shape[1] + k]
    for g in range(groups):
        whole += exp(xi[k, g])
    mixing = exp(min(max(linear, -MAX_LOG_MIXING), MAX_LOG_MIXING))
    (bend, spread) = _stretch_at(mixing, groups)
    log_whole = log(whole)
    for i in range(first, first + layout[k, 0]):
        by_actor[MIXING, i], by_actor[BEND, i], by_actor[SPREAD, i] = mixing, bend, spread
        for g in range(groups):
            by_group[LOG, g, i] = (1 - spread * spread) * (xi[k, g] - log_whole)


@subroutine
def _unfold(q: Floats, by_group: Floats, by_actor: Floats) -> float:
    """From `q` to the shares. Returns the log of the Jacobian and of the levels' density, but for σ."""
    groups, actors = q.shape
    total = 0.0
    for i in range(actors):
        by_actor[LEVEL, i], by_actor[SUM, i] = -1e300, 0.0
    for g in range(groups):
        for i in range(actors):
            rise = exp(by_actor[BEND, i] * q[g, i])
            by_group[SINH, g, i] = away = by_actor[SPREAD, i] * (rise - 1 / rise) / (2 * by_actor[BEND, i])
            by_group[LOG, g, i] = x = by_group[LOG, g, i] + away
            by_group[COSH, g, i] = (rise + 1 / rise) / 2
            by_actor[LEVEL, i] = max(by_actor[LEVEL, i], x)
    for g in range(groups):
        for i in range(actors):
            by_group[SHARE, g, i] = weight = exp(by_group[LOG, g, i] - by_actor[LEVEL, i])
            by_actor[SUM, i] += weight
    for g in range(groups):
        for i in range(actors):
            by_group[SHARE, g, i] /= by_actor[SUM, i]
            total += log(by_group[COSH, g, i])
    for i in range(actors):
        by_actor[LEVEL, i] = level = by_actor[LEVEL, i] + log(by_actor[SUM, i])
        by_actor[SUM, i] = -level / (LEVEL_SD * by_actor[SPREAD, i]) ** 2
        total += 0.5 * level * by_actor[SUM, i]
    return total


@subroutine
def _blocks(k: int, logits: Floats, shapes: Floats, directed: bool, blocks: Floats, slope: Floats) -> float:
    """From one network's logits to its probabilities. Returns their log prior."""
    total = 0.0
    for g in range(len(blocks)):
        for h in range(len(blocks)):
            if h < g and not directed:
                blocks[g, h], slope[k, g, h] = blocks[h, g], 0.0
                continue
            logit = logits[k, g, h]
            ties = shapes[0, g, h]
            pairs = shapes[0, g, h] + shapes[1, g, h]
            blocks[g, h] = 1 / (1 + exp(-logit))
            slope[k, g, h] = ties - pairs * blocks[g, h]
            total += ties * logit - pairs * (max(logit, 0.0) + log(1 + exp(-abs(logit))))
    return total


@subroutine
def _ties(layout: Layout, k: int, data: Floats, slope: Parts, scratch: Scratch, valued: bool) -> float:
    """One network's log-likelihood if `valued`. Its gradient in the shares takes the place of that in `q`."""
    n = layout[k, 0]
    width = layout[k, 1]
    cell = layout[k, 2]
    first = layout[k, 3]
    _, _, in_blocks, in_shares = slope
    by_group, _, tables, row, blocks = scratch
    groups = len(blocks)
    total = 0.0
    for g in range(groups):
        for j in range(width):
            tables[0, g, j] = tables[1, g, j] = 0.0
        for h in range(groups):
            block = blocks[g, h]
            for j in range(width):
                tables[0, g, j] += block * by_group[SHARE, h, first + j]
    for i in range(n):
        start = cell + i * width
        for g in range(groups):
            share = by_group[SHARE, g, first + i]
            for j in range(width):
                row[0, j] = share * tables[0, g, j] + (row[0, j] if g else 0.0)
        for j in range(width):
            sign = 2 * data[Y, start + j] - data[SEEN, start + j]
            row[1, j] = chance = max(1 - data[Y, start + j] + sign * row[0, j], 1e-300)
            row[0, j] = sign / chance
        if valued:
            for j in range(width):
                total += log(row[1, j])
        for g in range(groups):
            share = by_group[SHARE, g, first + i]
            sent = 0.0
            for j in range(width):
                sent += row[0, j] * tables[0, g, j]
                tables[1, g, j] += share * row[0, j]
            in_shares[g, first + i] = sent
    for g in range(groups):
        for h in range(groups):
            block = blocks[g, h]
            pull = 0.0
            for j in range(n):
                pull += tables[1, g, j] * by_group[SHARE, h, first + j]
                in_shares[h, first + j] += block * tables[1, g, j]
            in_blocks[k, g, h] += pull * block * (1 - block)
    return total


@subroutine
def _population(
    layout: Layout, k: int, prior: float, point: Parts, slope: Parts, scratch: Scratch
) -> tuple[float, float]:
    """The log prior of one network's ξ and shares, and its derivative in log γ.

    It carries the gradient in the shares on to `q`, and so comes after `_ties`.
    """
    n = layout[k, 0]
    first = layout[k, 3]
    xi = point[1]
    q = point[3]
    in_xi = slope[1]
    in_q = slope[3]
    by_group = scratch[0]
    by_actor = scratch[1]
    groups = len(in_q)
    mixing = by_actor[MIXING, first]
    bend = by_actor[BEND, first]
    spread = by_actor[SPREAD, first]
    in_spread = n * (groups - 1.0)
    whole = in_weights = in_bend = in_centres = 0.0
    for g in range(groups):
        whole += exp(xi[k, g])
    norm, in_norm = _log_gamma(mixing)
    total = n * norm - whole + in_spread * log(spread)
    for i in range(first, first + n):
        in_spread -= by_actor[LEVEL, i] * by_actor[SUM, i]
    for g in range(groups):
        weight = mixing * exp(xi[k, g]) / whole
        logs = 0.0
        for i in range(first, first + n):
            logs += by_group[LOG, g, i] - by_actor[LEVEL, i]
            in_q[g, i] = in_log = in_q[g, i] * by_group[SHARE, g, i] + weight
            by_actor[SUM, i] -= in_log
        value, derivative = _log_gamma(weight)
        total += weight * logs - n * value + prior * xi[k, g]
        in_xi[k, g] = weight * logs - n * derivative
        in_weights += in_xi[k, g]
    for g in range(groups):
        in_centre = 0.0
        for i in range(first, first + n):
            away = by_group[SINH, g, i]
            cosh = by_group[COSH, g, i]
            in_log = in_q[g, i] + by_actor[SUM, i] * by_group[SHARE, g, i]
            in_q[g, i] = in_log * spread * cosh + bend * bend * away / (spread * cosh)
            in_bend += q[g, i] * in_q[g, i] - in_log * away
            in_spread += in_log * away
            in_centre += in_log
        in_spread -= 2 * spread * spread * in_centre * (xi[k, g] - log(whole))
        in_xi[k, g] += (1 - spread * spread) * in_centre
        in_centres += (1 - spread * spread) * in_centre
    for g in range(groups):
        in_xi[k, g] += prior - exp(xi[k, g]) * (1 + (in_weights + in_centres) / whole)
    through_stretch = -(in_bend / bend * groups + in_spread * mixing) / (groups + mixing) / 2
    return total, in_weights + n * in_norm + through_stretch


@kernel
def trajectory(
    problem: Problem,
    point: Parts,
    slope: Parts,
    scratch: Scratch,
    flat: Floats,
    steps: Floats,
    leaps: int,
    ends: Floats,
) -> None:
    """Leapfrog, with a step for each coordinate.

    The rows of `flat` are the point and the gradient, of which `point` and `slope` are views, and the
    momentum. `ends` gets the log density, with that of the momentum, and the
    log-likelihood: in one row from before, and in one from after.
    """
    layout, data, directed, covariates, intercept_scale, centre, variance, share_prior, shapes = problem
    alpha, _, logits, q = point
    in_alpha, _, in_blocks, _ = slope
    by_group, by_actor, _, _, blocks = scratch
    groups = len(q)
    for leap in range(leaps + 1):
        at_end = leap == 0 or leap == leaps
        for k in range(len(layout)):
            _prepare(layout, k, covariates, intercept_scale, point, scratch)
        total = _unfold(q, by_group, by_actor)
        loglik = 0.0
        for p in range(len(alpha)):
            in_alpha[p] = (centre[p] - alpha[p]) / variance
            total -= 0.5 * variance * in_alpha[p] * in_alpha[p]
        for k in range(len(layout)):
            total += _blocks(k, logits, shapes, directed, blocks, in_blocks)
            loglik += _ties(layout, k, data, slope, scratch, at_end)
            if not directed:
                for g in range(groups):
                    for h in range(g):
                        in_blocks[k, h, g] += in_blocks[k, g, h]
                        in_blocks[k, g, h] = 0.0
            value, in_mixing = _population(layout, k, share_prior, point, slope, scratch)
            total += value
            for p in range(covariates.shape[1]):
                in_alpha[p] += covariates[k, p] * in_mixing
            if intercept_scale:
                in_alpha[covariates.shape[1] + k] += intercept_scale * in_mixing
        kick = 0.5 if at_end else 1.0
        drift = 0.0 if leap == leaps else 1.0
        for c in range(len(steps)):
            before = flat[MOMENTUM, c]
            flat[MOMENTUM, c] = after = before + kick * steps[c] * flat[SLOPE, c]
            flat[POINT, c] += drift * steps[c] * after
            total -= 0.5 * (after * after if leap else before * before)
        if at_end:
            ends[min(leap, 1), 0], ends[min(leap, 1), 1] = total + loglik, loglik
