"""The two compiled passes over the pairs: the likelihood with its gradient, and moves for every actor.

`kind` is None for binary ties with no terms but covariates and positions. numba then drops the other branches
before it compiles, which more than halves the wait on a first run.
"""

import math

import numpy as np

from pathloom.analyses.core.arrays import Floats, Ints
from pathloom.analyses.core.simd import LN2, exp, inlined, kernel, split, subroutine
from pathloom.analyses.ties.grid import SEEN, Index, Layout, Y
from pathloom.analyses.ties.latent.likelihood import (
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

Design = tuple[Layout, Floats, Floats, int]
"""The layout, the data, the covariates by cell, and the first of those that acts on reciprocity."""
Point = tuple[Floats, Floats, Floats, Ints, Floats, Floats]
"""`beta`, positions, what each actor adds as a sender and as a receiver, labels, blocks and `shape`."""
Scratch = tuple[Floats, Floats]
"""`work`, and `space`: one network's positions, an axis to a row, and a last column for a proposal."""
Moves = tuple[Floats, Floats, Floats, Floats, Floats]
"""By network, the precision of a position and a standard normal for each axis. By actor, the step. By actor
and try, uniforms for each axis and an exponential.
"""
POSITION_TRIES = 6
"""The new positions that each actor tries in a sweep, as positions mix slowest. A new label comes last."""


@subroutine
def _predict(kind: int | None, design: Design, point: Point, scratch: Scratch, k: int) -> None:
    """One network's reciprocity, and its predictor without the distance."""
    (layout, _, x, mutual_from) = design
    (work, space) = scratch
    beta, positions, ends, labels, blocks, _ = point
    n = layout[k, 0]
    width = layout[k, 1]
    cell = layout[k, 2]
    first = layout[k, 3]
    for p in range(len(x)):
        weight = beta[k, p]
        target = ETA if p < mutual_from else MUTUAL
        fresh = p == 0 or p == mutual_from
        for c in range(n * width):
            work[target, c] = weight * x[p, cell + c] + (0.0 if fresh else work[target, c])
    stretch = math.exp(beta[k, len(x)])
    for axis in range(len(space)):
        for i in range(n):
            space[axis, i] = stretch * positions[first + i, axis]
    if kind is not None:
        for i in range(n):
            if len(ends):
                for j in range(n):
                    work[ETA, i * width + j] += ends[first + i, 0] + ends[first + j, 1]
            if len(labels):
                for j in range(n):
                    work[ETA, i * width + j] += blocks[k, labels[first + i], labels[first + j]]


@subroutine
def _distances(space: Floats, point: Index, width: Index, work: Floats, start: Index) -> None:
    """From one column of `space` to the first `width`."""
    if len(space) == 2:
        across = space[0, point]
        up = space[1, point]
        for j in range(width):
            a = space[0, j] - across
            b = space[1, j] - up
            work[DISTANCE, start + j] = math.sqrt(a * a + b * b)
        return
    for axis in range(len(space)):
        here = space[axis, point]
        first = axis == 0
        last = axis == len(space) - 1
        for j in range(width):
            gap = space[axis, j] - here
            square = gap * gap + (0.0 if first else work[DISTANCE, start + j])
            work[DISTANCE, start + j] = math.sqrt(square) if last else square


@kernel
def evaluate(
    kind: int | None,
    design: Design,
    point: Point,
    scratch: Scratch,
    totals: Floats,
    pulls: Floats,
    pointwise: Floats,
) -> None:
    """Each network's gradient in `beta`, whose last entry is the log of a stretch of the space, and then its
    log-likelihood.

    Unless they are empty, `pulls` gains the gradient in what each actor adds, and `pointwise` gets each
    cell's predictor, reciprocity and log-likelihood.
    """
    (layout, data, x, mutual_from) = design
    shape = point[5]
    (work, space) = scratch
    for k in range(len(layout)):
        n = layout[k, 0]
        width = layout[k, 1]
        cell = layout[k, 2]
        first = layout[k, 3]
        size = n * width
        _predict(kind, design, point, scratch, k)
        if len(space):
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
            if len(pulls):
                for i in range(n):
                    sent = 0.0
                    for j in range(n):
                        sent += work[SCORE, i * width + j]
                        pulls[first + j, 1] += work[SCORE, i * width + j]
                    pulls[first + i, 0] += sent
        for p in range(len(x)):
            slope = 0.0
            score = SCORE if p < mutual_from else MUTUAL_SCORE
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


@inlined
def _binary_loglik(data: Floats, cell: Index, width: Index, row: Floats) -> float:
    """The part of an actor's log-likelihood that its position changes. BASE holds odds at a distance of 0,
    so that two ties take one exponential, and the whole row one logarithm.
    """
    total = 0.0
    product = 1.0
    twos = 0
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
    design: Design,
    point: Point,
    scratch: Scratch,
    row: Floats,
    moves: Moves,
    accepted: Floats,
    squares: Floats,
) -> None:
    """Metropolis for the position and the label of one actor at a time, over only that actor's ties.

    `accepted` counts the two by actor. The likelihood ignores a network's centroid, so that is then drawn
    from its prior. `squares` gets each network's sum of squared positions.
    """
    (layout, data, _, _) = design
    (_, positions, _, labels, blocks, shape) = point
    (work, space) = scratch
    precision, centroids, steps, noise, slack = moves
    # `current` is always the log-likelihood of the actor's ties as they stand. A proposal is taken if its log
    # ratio exceeds minus `slack`, an exponential draw: the Metropolis test without a logarithm.
    steps_tried = POSITION_TRIES if len(space) else 0
    for k in range(len(layout)):
        n = layout[k, 0]
        width = layout[k, 1]
        cell = layout[k, 2]
        first = layout[k, 3]
        _predict(kind, design, point, scratch, k)
        if kind is None:
            for c in range(n * width):
                work[ETA, c] = data[SEEN, cell + c] * exp(work[ETA, c])
        for i in range(n):
            actor = first + i
            current = 0.0
            for j in range(width):
                row[BASE, j], row[BASE + 1, j] = work[ETA, i * width + j], 0.0
            for j in range(n):
                row[BASE + 1, j] = work[ETA, j * width + i]
            for m in range(-1, slack.shape[1]):  # the first round measures the actor as it is
                gain = 0.0
                label = 0
                for axis in range(len(space)):
                    here = there = space[axis, i]
                    if 0 <= m < steps_tried:
                        there += steps[actor] * (4 * noise[actor, m, axis] - 2)
                    space[axis, width] = there
                    gain += 0.5 * precision[k] * (here * here - there * there)
                _distances(space, width, width, row, np.uint64(0))
                if kind is None:
                    proposed = _binary_loglik(data, cell + i * width, width, row)
                else:
                    for j in range(width):
                        row[ETA, j] = row[BASE, j] - row[DISTANCE, j]
                        row[ETA + 1, j] = row[BASE + 1, j] - row[DISTANCE, j]
                    if m == steps_tried:
                        old = labels[actor]
                        groups = blocks.shape[1]
                        label = (old + 1 + int(noise[actor, m, 0] * (groups - 1))) % groups
                        for j in range(n):
                            other = labels[first + j]
                            row[ETA, j] += blocks[k, label, other] - blocks[k, old, other]
                            row[ETA + 1, j] += blocks[k, other, label] - blocks[k, other, old]
                    proposed = 0.0
                    for side in range(2):
                        terms(kind, data, cell + i * width, width, row, side, shape[k])
                        for j in range(width):
                            proposed += row[LOGLIK, j]
                if m >= 0 and proposed - current + gain < -slack[actor, m]:
                    continue
                current = proposed
                accepted[int(m == steps_tried), actor] += m >= 0
                for axis in range(len(space)):
                    space[axis, i] = space[axis, width]
                if kind is not None:  # noqa: SIM102  # numba prunes only a bare test
                    if m == steps_tried:
                        labels[actor] = label
                        for j in range(n):
                            work[ETA, i * width + j] = row[ETA, j] + row[DISTANCE, j]
                            work[ETA, j * width + i] = row[ETA + 1, j] + row[DISTANCE, j]
        squares[k] = 0.0
        for axis in range(len(space)):
            shift = centroids[k, axis] / math.sqrt(n * precision[k])
            for i in range(n):
                shift -= space[axis, i] / n
            for i in range(n):
                positions[first + i, axis] = moved = space[axis, i] + shift
                squares[k] += moved * moved
