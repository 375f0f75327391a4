"""Slopes within groups, such as courses: in all of them together, and in each by itself."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from pathloom.analyses.comparison.random_effects import RandomEffects
from pathloom.analyses.comparison.scores import NEGLIGIBLE, Fit, Rows, Sparse
from pathloom.analyses.core.arrays import Floats, Ints, divide, run_numbers

LEAST_IN_GROUP = 10
"""A group gives a slope of its own where this many of its learners have trials."""
_MOST_COLUMNS = 11
_LARGE_GROUP = 20


def within_groups(rows: Rows, group: Ints) -> Rows:
    """The same test with an intercept for each group.

    With few groups, their indicators join the covariates. The work grows with the square of those columns,
    so for many groups x and the covariates are centred within each, which gives the same slopes. In place of
    the indicators come the main directions in which the groups' shares differ. What those leave of the
    differences stays in the residuals, where it can only widen an interval.
    """
    count = int(group.max()) + 1
    covariates = np.empty((len(group), 0)) if rows.covariates is None else rows.covariates
    if count <= _MOST_COLUMNS + 1:
        return replace(rows, covariates=np.hstack([group[:, None] == np.arange(1, count), covariates]))

    # Means differ between families, so each entry (a row in one family) becomes a row.
    fit = Fit(rows)
    slot = fit.family * count + group[fit.row]
    exposure = np.bincount(slot, fit.exposure, fit.n_families * count)

    def centred(of_rows: Floats) -> Floats:
        values = of_rows[fit.row]
        values = values - np.bincount(slot, fit.exposure * values)[slot] / exposure[slot]
        return np.where(np.abs(values) <= NEGLIGIBLE * np.abs(of_rows).max(), 0.0, values)

    entries = len(slot)
    return replace(
        rows,
        hits=Sparse((rows.hits.data, (fit.entry_of_hit, rows.hits.indices)), (entries, len(rows.family))),
        trials=Sparse((rows.trials.data, fit.family, np.arange(entries + 1)), (entries, fit.n_families)),
        unit=rows.unit[fit.row],
        x=centred(rows.x),
        covariates=np.column_stack([_directions(fit, group, slot)[slot], *map(centred, covariates.T)]),
    )


def _directions(fit: Fit, group: Ints, slot: Ints) -> Floats:
    """(Families · groups) × directions: the principal components of the groups' shares in each family.

    A small group stays at 0, since fitting its shares would absorb much of its learners' own noise.
    """
    hits = fit.rows.hits
    count = int(group.max()) + 1
    size = fit.n_families * count
    exposure = np.bincount(slot, fit.exposure, size).reshape(-1, count)
    large = np.bincount(slot, minlength=size).reshape(-1, count) >= _LARGE_GROUP
    weighted = hits.data * fit.weight[fit.entry_of_hit]
    by_group = Sparse((weighted, (hits.indices, group[run_numbers(hits.indptr)])), (hits.shape[1], count))
    directions = np.zeros((fit.n_families, count, _MOST_COLUMNS))
    most = 0
    for family in np.flatnonzero(large.any(axis=1)):
        own = large[family]
        sums = by_group[np.flatnonzero(fit.rows.family == family)].toarray()
        pooled = sums.sum(axis=1) / exposure[family].sum()
        deviations = sums[:, own].T / exposure[family, own, None] - pooled
        standardised = divide(deviations, np.sqrt(pooled), empty=0.0)
        left, sizes, _ = np.linalg.svd(standardised, full_matrices=False)
        rank = min(int((sizes > 1e-8).sum()), _MOST_COLUMNS)
        directions[family, own, :rank] = left[:, :rank]
        most = max(most, rank)
    return directions[:, :, :most].reshape(size, most)


@dataclass(frozen=True, slots=True, eq=False)
class GroupSlopes:
    """Groups × features: each group's own slope and its variance, or NaN where it has none."""

    slopes: Floats
    variances: Floats

    @staticmethod
    def of(rows: Rows, group: Ints) -> "GroupSlopes":
        """Fit all groups at once, as families and cells of their own.

        A group in which nobody has a feature, or everybody always does, says nothing about it.
        """
        count = int(group.max()) + 1
        n_families = rows.trials.shape[1]
        hits, cells = _apart(rows.hits, group)
        trials, families = _apart(rows.trials, group)
        of_cell, cell = np.divmod(cells, len(rows.family))
        family = np.searchsorted(families, of_cell * n_families + rows.family[cell])
        icc = None if rows.icc is None else rows.icc[families % n_families]
        fit = Fit(replace(rows, hits=hits, trials=trials, family=family, icc=icc))

        # Few learners often agree by chance, and a group with too small a variance would decide the pool.
        of_score = np.maximum(fit.jackknife_variance, fit.pooled_variance)
        variance = divide(of_score, fit.information[family] ** 2, empty=np.nan)
        learners = np.bincount(fit.family, minlength=len(families))[family]
        varies = fit.by_cell(np.ones(len(fit.row))) < fit.by_family(trials.data)[family]
        usable = (learners >= LEAST_IN_GROUP) & varies & (variance > 0)
        slopes, variances = np.full((2, count, len(rows.family)), np.nan)
        slopes[of_cell[usable], cell[usable]] = fit.slope[usable]
        variances[of_cell[usable], cell[usable]] = variance[usable]
        return GroupSlopes(slopes, variances)

    def pooled(self, overall: Floats, alpha: float) -> pd.DataFrame:
        """A row for each feature: its groups, how many have the sign of `overall`, and their mean slope."""
        pool = RandomEffects(self.slopes, self.variances)
        margin = stdtrit(pool.n_groups - 1, 1 - alpha / 2) * pool.standard_error
        return pd.DataFrame(
            {
                "groups": pool.n_groups,
                "held": np.count_nonzero(self.slopes * overall > 0, axis=0),
                "pooled_slope": pool.mean,
                "pooled_ci_lower": pool.mean - margin,
                "pooled_ci_upper": pool.mean + margin,
                "tau": np.sqrt(pool.tau2),
            }
        )


def _apart(matrix: Sparse, group: Ints) -> tuple[Sparse, Ints]:
    """The matrix with a column for each pair of a group and a column that occurs, and those pairs."""
    keys = group[run_numbers(matrix.indptr)].astype(np.int64) * matrix.shape[1] + matrix.indices
    pairs, columns = np.unique(keys, return_inverse=True)
    return Sparse((matrix.data, columns, matrix.indptr), (matrix.shape[0], len(pairs))), pairs
