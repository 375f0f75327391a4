"""The two compiled passes over the pairs: the likelihood with its gradient, and moves for every actor.

`work` and `space` are scratch. `space` holds one network's positions, an axis to a row, and a spare column.

`kind` is None for binary ties with no terms but covariates and positions. numba then drops the other branches
before it compiles, which more than halves the wait on a first run.
"""

import math

import numpy as np

from pathloom.analyses.arrays import Floats, Ints
from pathloom.analyses.multilevel.grid import SEEN, Index, Layout, Y
from pathloom.analyses.multilevel.latent.likelihood import (
    BASE,
    DISTANCE,
    ETA,
    LOGLIK,
    MUTUAL,
    MUTUAL_SCORE,
    P2,
    SCORE,
    logit,
    terms,
)
from pathloom.analyses.simd import LN2, exp, helper, kernel, routine, split

POSITION, SENDER, RECEIVER, SOCIALITY, LABEL, STAY = range(6)


@routine
def _predict(
    kind: int | None,
    layout: Layout,
    k: int,
    x: Floats,
    mutual_from: int,
    beta: Floats,
    positions: Floats,
    traits: Floats,
    labels: Ints,
    blocks: Floats,
    work: Floats,
    space: Floats,
) -> None:
    """One network's reciprocity, and its predictor without the distance."""
    n, width, cell, first = layout[k, 0], layout[k, 1], layout[k, 2], layout[k, 3]
    for p in range(len(x)):
        weight, target = beta[k, p], ETA if p < mutual_from else MUTUAL
        fresh = p == 0 or p == mutual_from
        for c in range(n * width):
            work[target, c] = weight * x[p, cell + c] + (0.0 if fresh else work[target, c])
    stretch = math.exp(beta[k, len(x)])
    for axis in range(len(space)):
        for i in range(n):
            space[axis, i] = stretch * positions[first + i, axis]
    if kind is not None:
        for i in range(n):
            if len(traits):
                for j in range(n):
                    work[ETA, i * width + j] += traits[first + i, 0] + traits[first + j, 1]
            if len(labels):
                for j in range(n):
                    work[ETA, i * width + j] += blocks[k, labels[first + i], labels[first + j]]


@routine
def _distances(space: Floats, point: Index, width: Index, work: Floats, start: Index) -> None:
    """From one column of `space` to the first `width`."""
    if len(space) == 2:
        across, up = space[0, point], space[1, point]
        for j in range(width):
            a, b = space[0, j] - across, space[1, j] - up
            work[DISTANCE, start + j] = math.sqrt(a * a + b * b)
        return
    for axis in range(len(space)):
        here, first, last = space[axis, point], axis == 0, axis == len(space) - 1
        for j in range(width):
            gap = space[axis, j] - here
            square = gap * gap + (0.0 if first else work[DISTANCE, start + j])
            work[DISTANCE, start + j] = math.sqrt(square) if last else square


@kernel
def evaluate(
    kind: int | None,
    layout: Layout,
    data: Floats,
    x: Floats,
    mutual_from: int,
    beta: Floats,
    positions: Floats,
    traits: Floats,
    labels: Ints,
    blocks: Floats,
    shape: Floats,
    work: Floats,
    space: Floats,
    totals: Floats,
    pointwise: Floats,
) -> None:
    """Each network's gradient in `beta`, whose last entry is the log of a stretch of the space, and then
    its log-likelihood. `pointwise`, unless empty, gets each cell's predictor, reciprocity and log-likelihood.
    """
    for k in range(len(layout)):
        n, width, cell = layout[k, 0], layout[k, 1], layout[k, 2]
        size = n * width
        _predict(kind, layout, k, x, mutual_from, beta, positions, traits, labels, blocks, work, space)
        for i in range(n):
            _distances(space, i, width, work, i * width)
        for c in range(size):
            work[ETA, c] -= work[DISTANCE, c]
        if kind is None:
            logit(data, cell, size, work, 0, shape)
        else:
            if kind >= P2:
                for i in range(n):
                    for j in range(n):
                        work[ETA + 1, i * width + j] = work[ETA, j * width + i]
            terms(kind, data, cell, size, work, np.int64(0), shape[k])
        for p in range(len(x)):
            slope, score = 0.0, SCORE if p < mutual_from else MUTUAL_SCORE
            for c in range(size):
                slope += x[p, cell + c] * work[score, c]
            totals[k, p] = slope
        pull = loglik = 0.0
        for c in range(size):
            pull -= work[DISTANCE, c] * work[SCORE, c]
            loglik += work[LOGLIK, c]
        totals[k, len(x)], totals[k, len(x) + 1] = pull, loglik
        for row in range(len(pointwise)):
            source = (ETA, MUTUAL, LOGLIK)[row]
            for c in range(size):
                pointwise[row, cell + c] = work[source, c]


@helper
def _binary_loglik(data: Floats, cell: Index, width: Index, row: Floats) -> float:
    """The part of an actor's log-likelihood that its position changes. BASE holds odds at a distance of 0,
    so that two ties take one exponential, and the whole row one logarithm.
    """
    total, product, twos = 0.0, 1.0, 0
    for j in range(width):
        near = exp(-row[DISTANCE, j])
        total -= (data[Y, cell + j] + data[Y + 1, cell + j]) * row[DISTANCE, j]
        mantissa, power = split((1 + row[BASE, j] * near) * (1 + row[BASE + 1, j] * near))
        product *= mantissa
        twos += power
    return total - math.log(product) - twos * LN2


@kernel
def sweep(
    kind: int | None,
    layout: Layout,
    data: Floats,
    x: Floats,
    mutual_from: int,
    beta: Floats,
    positions: Floats,
    traits: Floats,
    labels: Ints,
    blocks: Floats,
    shape: Floats,
    work: Floats,
    space: Floats,
    row: Floats,
    precision: Floats,
    moves: Ints,
    noise: Floats,
    slack: Floats,
    steps: Floats,
    accepted: Floats,
    centroids: Floats,
    squares: Floats,
) -> None:
    """Random-walk Metropolis for one actor at a time, over only that actor's ties.

    `precision` has, by network, that of a position and the three entries of that of the traits. `noise` is
    uniform and `slack` exponential, by actor and move. `accepted` counts by actor and kind of move.

    The likelihood ignores a network's centroid, so that is then drawn from its prior, by the standard normal
    `centroids`. `squares` gets each network's sum of squared positions.
    """
    for k in range(len(layout)):
        n, width, cell, first = layout[k, 0], layout[k, 1], layout[k, 2], layout[k, 3]
        _predict(kind, layout, k, x, mutual_from, beta, positions, traits, labels, blocks, work, space)
        if kind is None:
            for c in range(n * width):
                work[ETA, c] = data[SEEN, cell + c] * exp(work[ETA, c])
        for i in range(n):
            actor, current = first + i, 0.0
            for j in range(width):
                row[BASE, j], row[BASE + 1, j] = work[ETA, i * width + j], 0.0
                if kind is not None:
                    row[MUTUAL, j] = work[MUTUAL, i * width + j]
            for j in range(n):
                row[BASE + 1, j] = work[ETA, j * width + i]
            for m in range(-1, len(moves)):
                move, gain = moves[m] if m >= 0 else STAY, 0.0
                for axis in range(len(space)):
                    here = there = space[axis, i]
                    if move == POSITION:
                        there += steps[actor, POSITION] * (4 * noise[actor, m, axis] - 2)
                    space[axis, width] = there
                    gain += 0.5 * precision[k, 0] * (here * here - there * there)
                _distances(space, width, width, row, np.uint64(0))
                if kind is None:
                    proposed = _binary_loglik(data, cell + i * width, width, row)
                else:
                    out = back = proposed = 0.0
                    label = 0
                    if SENDER <= move <= SOCIALITY:
                        step = steps[actor, move] * (4 * noise[actor, m, 0] - 2)
                        out, back = 0.0 if move == RECEIVER else step, 0.0 if move == SENDER else step
                        s, r = traits[actor, 0], traits[actor, 1]
                        gain -= precision[k, 1] * out * (s + out / 2) + precision[k, 3] * back * (
                            r + back / 2
                        )
                        gain -= precision[k, 2] * (s * back + r * out + out * back)
                    for j in range(width):
                        row[ETA, j] = row[BASE, j] + out - row[DISTANCE, j]
                        row[ETA + 1, j] = row[BASE + 1, j] + back - row[DISTANCE, j]
                    if move == LABEL:
                        old, groups = labels[actor], blocks.shape[1]
                        label = (old + 1 + int(noise[actor, m, 0] * (groups - 1))) % groups
                        for j in range(n):
                            other = labels[first + j]
                            row[ETA, j] += blocks[k, label, other] - blocks[k, old, other]
                            row[ETA + 1, j] += blocks[k, other, label] - blocks[k, other, old]
                    sides = 1 if kind == P2 else 2  # the two halves of its term for a pair are equal
                    for side in range(sides):
                        terms(kind, data, cell + i * width, width, row, side, shape[k])
                        for j in range(width):
                            proposed += row[LOGLIK, j]
                    proposed *= 2 / sides
                if move != STAY and proposed - current + gain < -slack[actor, m]:
                    continue
                current = proposed
                accepted[actor, move] += 1
                for axis in range(len(space)):
                    space[axis, i] = space[axis, width]
                if kind is not None:  # noqa: SIM102  # numba prunes only a bare test
                    if SENDER <= move <= LABEL:
                        if move == LABEL:
                            labels[actor] = label
                        else:
                            traits[actor, 0] += out
                            traits[actor, 1] += back
                        for j in range(n):
                            work[ETA, i * width + j] = row[BASE, j] = row[ETA, j] + row[DISTANCE, j]
                            work[ETA, j * width + i] = row[BASE + 1, j] = row[ETA + 1, j] + row[DISTANCE, j]
        squares[k] = 0.0
        for axis in range(len(space)):
            shift = centroids[k, axis] / math.sqrt(n * precision[k, 0])
            for i in range(n):
                shift -= space[axis, i] / n
            for i in range(n):
                positions[first + i, axis] = moved = space[axis, i] + shift
                squares[k] += moved * moved
