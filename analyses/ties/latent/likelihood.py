"""The compiled log-likelihood of each kind of tie, and its derivative in the predictor.

`data` is `Grid.both_ways`. `work` has a column for each cell too, and the rows that are named below. Adding 1
to ETA or BASE gives the row of the tie that runs the other way.
"""

import math
from typing import Any

from pathloom.analyses.core.arrays import Floats
from pathloom.analyses.core.simd import exp, inlined, log, normal, subroutine
from pathloom.analyses.ties.grid import SEEN, Index, Y

LOGIT, NORMAL, PROBIT, POISSON, NEGATIVE_BINOMIAL, P2, PAIRED_NORMAL = range(7)
ETA = 0  # the linear predictor, in two rows
MUTUAL = 2  # the predictor of reciprocity
DISTANCE = 3
LOGLIK = 4
SCORE = 5  # the derivative of LOGLIK in ETA
MUTUAL_SCORE = 6  # its derivative in MUTUAL
BASE = 7  # the predictor without the distance, in two rows
WORK_ROWS = 9


@inlined
def logit(data: Floats, cell: Index, size: Index, work: Floats, side: int, shape: Floats) -> None:
    for c in range(size):
        y = data[Y + side, cell + c]
        seen = data[SEEN + side, cell + c]
        eta = work[ETA + side, c]
        odds = seen * exp(eta)
        work[LOGLIK, c] = y * min(eta, 230.0) - log(1 + odds)
        work[SCORE, c] = y - odds / (1 + odds)


@inlined
def gaussian(data: Floats, cell: Index, size: Index, work: Floats, side: int, shape: Floats) -> None:
    """Normal ties. `shape` is the variance."""
    precision = 1 / shape[0]
    constant = math.log(2 * math.pi * shape[0])
    for c in range(size):
        seen = data[SEEN + side, cell + c]
        error = data[Y + side, cell + c] - work[ETA + side, c]
        work[LOGLIK, c] = -0.5 * seen * (constant + error * error * precision)
        work[SCORE, c] = seen * error * precision


@inlined
def probit(data: Floats, cell: Index, size: Index, work: Floats, side: int, shape: Floats) -> None:
    """Ordinal ties, by a probit. `shape` is the thresholds, with a far one at either end."""
    for c in range(size):
        level = int(data[Y + side, cell + c])
        work[LOGLIK, c], work[SCORE, c] = shape[level], shape[level + 1]
    for c in range(size):
        low = work[LOGLIK, c] - work[ETA + side, c]
        high = work[SCORE, c] - work[ETA + side, c]
        sign = -1.0 if low + high > 0 else 1.0  # the lower tail has the precision
        below, density_below = normal(sign * low)
        above, density_above = normal(sign * high)
        chance = max(abs(above - below), 1e-100)
        seen = data[SEEN + side, cell + c]
        work[LOGLIK, c] = seen * log(chance)
        work[SCORE, c] = seen * (density_below - density_above) / chance


@inlined
def poisson(data: Floats, cell: Index, size: Index, work: Floats, side: int, shape: Floats) -> None:
    """Poisson counts, without the factorial."""
    for c in range(size):
        y = data[Y + side, cell + c]
        eta = work[ETA + side, c]
        rate = data[SEEN + side, cell + c] * exp(eta)
        work[LOGLIK, c], work[SCORE, c] = y * eta - rate, y - rate


@inlined
def negative_binomial(data: Floats, cell: Index, size: Index, work: Floats, side: int, shape: Floats) -> None:
    """Negative binomial counts of variance mean + shape × mean², without the gamma functions."""
    dispersion = shape[0]
    for c in range(size):
        y = data[Y + side, cell + c]
        eta = min(work[ETA + side, c], 230.0)
        rate = data[SEEN + side, cell + c] * exp(eta)
        work[LOGLIK, c] = y * eta - (y + 1 / dispersion) * log(1 + dispersion * rate)
        work[SCORE, c] = (y - rate) / (1 + dispersion * rate)


@inlined
def p2(data: Floats, cell: Index, size: Index, work: Floats, side: int, shape: Floats) -> None:
    """The p2 model: each direction gets half of its pair's term. A missing direction is summed out."""
    for c in range(size):
        out = exp(work[ETA + side, c])
        back = exp(work[ETA + 1 - side, c])
        both = out * back * exp(work[MUTUAL, c])
        # Whether the data allow each direction to be absent, and to be present
        no = 1 - data[Y + side, cell + c]
        no_back = 1 - data[Y + 1 - side, cell + c]
        yes = 2 - no - data[SEEN + side, cell + c]
        yes_back = 2 - no_back - data[SEEN + 1 - side, cell + c]
        mutual = yes * yes_back * both
        sent = mutual + yes * no_back * out
        allowed = sent + no * (no_back + yes_back * back)
        total = 1 + out + back + both
        of_allowed = 1 / allowed
        of_total = 1 / total
        work[LOGLIK, c] = 0.5 * log(allowed * of_total)
        work[SCORE, c] = sent * of_allowed - (out + both) * of_total
        work[MUTUAL_SCORE, c] = 0.5 * (mutual * of_allowed - both * of_total)


@inlined
def paired_gaussian(data: Floats, cell: Index, size: Index, work: Floats, side: int, shape: Floats) -> None:
    """Normal ties that correlate with the tie back. `shape` is the variance and the correlation.

    The terms of the two directions add up to the pair's.
    """
    variance = shape[0]
    correlation = shape[1]
    alone = math.log(2 * math.pi * variance)
    gain = 0.5 * math.log(1 - correlation**2)
    for c in range(size):
        seen = data[SEEN + side, cell + c]
        paired = data[SEEN + 1 - side, cell + c]
        error = data[Y + side, cell + c] - work[ETA + side, c]
        error_back = data[Y + 1 - side, cell + c] - work[ETA + 1 - side, c]
        rho = paired * correlation
        score = seen * (error - rho * error_back) / (variance * (1 - rho * rho))
        work[LOGLIK, c] = -0.5 * (seen * (alone + paired * gain) + error * score)
        work[SCORE, c] = score


@subroutine
def terms(kind: int, data: Floats, cell: Index, size: Index, work: Floats, side: Any, shape: Floats) -> None:
    """Fill the rows LOGLIK and SCORE for `size` cells."""
    if kind == LOGIT:
        logit(data, cell, size, work, side, shape)
    elif kind == NORMAL:
        gaussian(data, cell, size, work, side, shape)
    elif kind == PROBIT:
        probit(data, cell, size, work, side, shape)
    elif kind == POISSON:
        poisson(data, cell, size, work, side, shape)
    elif kind == NEGATIVE_BINOMIAL:
        negative_binomial(data, cell, size, work, side, shape)
    elif kind == P2:
        p2(data, cell, size, work, side, shape)
    elif kind == PAIRED_NORMAL:
        paired_gaussian(data, cell, size, work, side, shape)
