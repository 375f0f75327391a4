"""Whether a gap parts two clusters, or they are slices of one continuum.

Any method that is asked for two clusters cuts a continuum in two, and a likelihood prefers the cut. Kinds
differ from slices in that few units lie between them. So the units of two clusters are placed on the line
through both clusters' chains, and the question is whether their density along it has two peaks or one.

A unit's place is uncertain, the more so the fewer its events and the stronger the habits. It therefore enters
by its whole likelihood along the line, from counts that are discounted for habits, and the densities are
those of the true places. The line on which a unit is placed comes from other actors, since a unit's own
events would pull it towards its cluster and open a gap where there is none.
"""

from functools import cache
from itertools import combinations, filterfalse

import numpy as np
from scipy.sparse import csr_array

from pathloom.analyses.clusters.habits import DirichletRows
from pathloom.analyses.core.arrays import Floats, Ints, number_by_first_member, rownorm

NEEDED_GAIN = 3.0
"""Two peaks must beat one by this much log-likelihood, which chance seldom gives..."""
NEEDED_GAIN_EACH = 0.02
"""...and by this much more for each unit of the smaller cluster, which a shallow dip does not give."""
_OWN_SIDE = 0.75
"""The share of each cluster that must lie on its own side, or else the gap is not between the clusters."""
_PLACES = np.linspace(-1, 2, 37)
"""Points on the line. The clusters' chains are at 0 and 1."""
_FOLDS = 10
_MOST_UNITS = 2_000
_ROUNDS = 100
_FLOOR = 1e-12
_Pair = tuple[tuple[int, ...], tuple[int, ...]]
"""Two groups of clusters."""


def join_slices(rows: DirichletRows, kappa: Floats, labels: Ints, actors: Ints) -> Ints:
    """For each cluster, its group from 0, after joining clusters until a gap parts every two groups.

    The most similar are joined first, and then judged as one. So a cluster that is too small to show any gap
    joins its nearest, and is no bridge between two kinds. `kappa` is the concentration of habits within the
    clusters, and `actors` gives the actor behind each unit.
    """
    tally = rows.discounted(kappa)
    counts = tally.matrix()
    k = int(labels.max()) + 1
    totals = np.asarray(counts.T @ np.eye(k)[labels]).T

    @cache
    def similarity(pair: _Pair) -> float:
        """The Bhattacharyya coefficient of the two groups' transitions."""
        first, second = (rownorm(totals[list(group)].sum(axis=0)) for group in pair)
        return float(np.sqrt(first * second).sum())

    @cache
    def parted(pair: _Pair) -> bool:
        first, second = (np.flatnonzero(np.isin(labels, group)) for group in pair)
        members = np.concatenate([first, second])
        kept = np.linspace(0, len(members) - 1, min(len(members), _MOST_UNITS)).round().astype(np.int64)
        sides = (kept >= len(first)).astype(np.int64)
        return _has_gap(rows, counts[members[kept]], sides, actors[members[kept]])

    def nearest_slices(groups: list[tuple[int, ...]]) -> _Pair | None:
        pairs = sorted(combinations(groups, 2), key=similarity, reverse=True)
        return next(filterfalse(parted, pairs), None)

    groups: list[tuple[int, ...]] = [(cluster,) for cluster in range(k)]
    while pair := nearest_slices(groups):
        groups = [*(group for group in groups if group not in pair), pair[0] + pair[1]]
    joined = np.empty(k, dtype=np.int64)
    for number, group in enumerate(groups):
        joined[list(group)] = number
    return number_by_first_member(joined)


def _has_gap(rows: DirichletRows, counts: csr_array, sides: Ints, actors: Ints) -> bool:
    """Whether a gap parts sides 0 and 1 of the units whose discounted `counts` these are."""
    if sides.min() == sides.max():
        return False
    actors = np.unique(actors, return_inverse=True)[1]
    likelihoods = _along_line(rows, counts, sides, actors)
    places = likelihoods @ np.arange(len(_PLACES))
    low, high = (float(np.median(places[sides == side])) for side in (0, 1))
    on_own_side = (places > (low + high) / 2) == sides
    if high - low < 2 or min(on_own_side[sides == side].mean() for side in (0, 1)) < _OWN_SIDE:
        return False

    weights = _independent_shares(places, actors)
    peaks = (int(low) + 1, int(high) + 1)
    single = [(peak, peak) for peak in range(max(peaks[0] - 3, 0), min(peaks[1] + 3, len(_PLACES)) + 1)]
    needed = NEEDED_GAIN + NEEDED_GAIN_EACH * float(np.bincount(sides, weights).min())
    return _first_gains(likelihoods, weights, np.array([peaks, *single]), needed)


def _along_line(rows: DirichletRows, counts: csr_array, sides: Ints, actors: Ints) -> Floats:
    """Units × places: each unit's likelihood, scaled to a sum of 1.

    The chain at place t is proportional to a^(1 - t) · b^t. The actors are dealt into folds, and a and b are
    the two sides' chains without the unit's own fold.
    """
    by_side = np.argsort(np.bincount(actors, sides) / np.bincount(actors), kind="stable")
    folds = (np.argsort(by_side) % _FOLDS)[actors]
    sums = (counts.T @ np.eye(2 * _FOLDS)[2 * folds + sides]).reshape(-1, _FOLDS, 2)
    targets = rows.row_totals(np.ones((len(sums), 1)))

    logs = np.empty((len(sides), len(_PLACES)))
    for fold in np.unique(folds):
        others = np.delete(sums, fold, axis=1).sum(axis=1)
        # Each side is shrunk towards both, so that a cell that few units use does not set the direction.
        both = others.sum(axis=1, keepdims=True) + 0.5
        shrunk = others + targets * both / rows.row_totals(both)
        chains = np.log(shrunk / rows.row_totals(shrunk)) @ np.array([1 - _PLACES, _PLACES])
        chains -= np.log(rows.row_totals(np.exp(chains)))
        logs[folds == fold] = counts[np.flatnonzero(folds == fold)] @ chains
    return rownorm(np.exp(logs - logs.max(axis=1, keepdims=True)))


def _independent_shares(places: Floats, actors: Ints) -> Floats:
    """What each unit counts for: 1 over its actor's design effect, by the places' intraclass correlation."""
    sizes = np.bincount(actors)
    if sizes.max() == 1:
        return np.ones(len(places))
    within = ((places - (np.bincount(actors, places) / sizes)[actors]) ** 2).sum() / (sizes - 1).sum()
    correlation = max(1 - within / places.var(ddof=1), 0.0)
    return np.asarray(1 / (1 + (sizes[actors] - 1) * correlation))


def _first_gains(likelihoods: Floats, weights: Floats, peaks: Ints, needed: float) -> bool:
    """Whether the best density with the first pair of peaks beats that of every other pair by `needed`.

    Peak p lies between places p - 1 and p. A density with one peak is a mixture of uniform densities that
    each end at it (Khinchine's theorem), so EM finds their shares. All pairs advance together.
    """
    place = np.arange(len(_PLACES))
    peak = peaks[:, :, None, None]
    far_end = place[:, None]
    covered = np.where(
        far_end < peak, (far_end <= place) & (place < peak), (peak <= place) & (place <= far_end)
    )
    # Single precision halves the time. The floors keep its numbers from becoming subnormal, which is slow.
    uniforms = rownorm(covered.reshape(len(peaks), -1, len(place))).astype(np.float32)
    by_place = np.maximum(likelihoods.T, _FLOOR).astype(np.float32, order="C")
    unit_shares = (weights / weights.sum()).astype(np.float32)
    shares = np.full((len(peaks), 1, uniforms.shape[1]), 1 / uniforms.shape[1], dtype=np.float32)
    gain = 0.0
    for round_ in range(_ROUNDS):
        fitted = (shares @ uniforms)[:, 0] @ by_place
        pull = (unit_shares / fitted) @ by_place.T
        factors = pull[:, None] @ uniforms.transpose(0, 2, 1)
        shares = np.maximum(shares * factors, _FLOOR)
        if round_ % 10 == 9:
            first, *others = np.log(fitted) @ weights
            gain = float(first - max(others))
            # The others can only rise, and the first by no more than this (Lindsay's gradient bound).
            if gain + weights.sum() * np.log(factors[0].max()) <= needed:
                return False
    return gain > needed
