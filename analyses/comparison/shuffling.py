"""Replicates that deal units out between two sides: the R packages' test, and that of survey networks."""

import math
from dataclasses import dataclass, replace

import numpy as np

from pathloom.analyses.comparison.derived import measure_differences
from pathloom.analyses.comparison.doubts import (
    TOO_FEW,
    unsettled_note,
)
from pathloom.analyses.comparison.flips import total_and_largest
from pathloom.analyses.comparison.options import PermutationOptions
from pathloom.analyses.comparison.parts import centrality_differences, described, measure_families
from pathloom.analyses.comparison.pooling import Pool, pool
from pathloom.analyses.comparison.replicates import Chosen, Drawn, Rule, Source, interval, tails
from pathloom.analyses.comparison.result import Permutation, WholeNetwork
from pathloom.analyses.core.adjustment import adjust
from pathloom.analyses.core.arrays import Bools, Floats, divide
from pathloom.analyses.network.model import BaseNetwork, Network
from pathloom.analyses.resampling.engine import Batch


@dataclass(frozen=True, slots=True, eq=False)
class Shuffles:
    """The statistics are the differences of every cell, and then of each centrality in each state.

    Three of the whole network follow: the total and the largest size of the edges' differences, and the
    difference in the summed size of the edges.
    """

    pooled: Pool
    measures: tuple[str, ...]
    edges: Bools
    """The cells that stand for an edge. An undirected network of transitions tallies each one twice."""

    @property
    def width(self) -> int:
        sample = self.pooled.sample
        return sample.width(2 * (sample.size**2 if self.measures else sample.n_cells))

    @property
    def cost(self) -> float:
        """The cost of fitting two survey networks, since only their shuffles go beyond `iterations`."""
        sample = self.pooled.sample
        return 500 * sample.size**3 + 20 * sample.size * len(sample.tally.cells)

    def observed_sums(self) -> Floats:
        return self.pooled.sample.binned(self.pooled.sides.astype(np.uint8)[None], 2)

    def statistics(self, sums: Floats) -> Floats:
        sample = self.pooled.sample
        weights = sample.finish(sums)
        parts = [weights[:, 0] - weights[:, 1]]
        if self.measures:
            stack = sample.dense(weights.reshape(2 * len(sums), -1))
            directed = sample.estimator.directed
            parts.append(measure_differences(stack, self.measures, directed=directed, signed=sample.signed))
        strength = np.abs(weights[..., self.edges]).sum(axis=-1)
        whole = np.column_stack([total_and_largest(parts[0][:, self.edges]), strength[:, 0] - strength[:, 1]])
        whole[np.isnan(whole[:, -1])] = np.nan  # a side could not be fitted
        return np.hstack([*parts, whole])

    def draw(self, batch: Batch) -> Drawn:
        sums = self.pooled.sample.dealt(batch, self.pooled.sides, self.pooled.strata)
        return Drawn(self.statistics(sums).T[None])

    def only(self, statistics: Bools) -> Source:
        return Chosen(self, statistics)


def compare_by_shuffling(
    x: BaseNetwork, y: BaseNetwork, options: PermutationOptions, names: tuple[str, str], rule: Rule
) -> Permutation:
    pooled = pool(x, y, options)
    sample, cells = pooled.sample, slice(pooled.sample.n_cells)
    once = np.ones(sample.n_cells, dtype=bool)
    if isinstance(x, Network) and not x.directed:
        once = np.less_equal(*np.divmod(sample.tally.cells, sample.size))
    shuffles = Shuffles(pooled, options.measures, once)
    sums = shuffles.observed_sums()
    observed = shuffles.statistics(sums)[0]
    families = measure_families(options.measures, len(pooled.states), sample.n_cells)
    found = tails(shuffles, observed, rule, [cells, *families.values()])

    weights = sample.dense(sample.finish(sums)[0])
    ends = interval(observed, found.below, found.above, found.p_values, rule.alpha)[:, cells]
    lower, upper = sample.dense(np.where(np.isinf(ends), np.nan, ends), fill=np.nan)
    p_values = sample.dense(found.p_values[cells], fill=1.0)
    # The R packages adjust over every cell, even those that are always empty.
    tested = x.cells if x.states == pooled.states else np.ones(p_values.shape, dtype=bool)
    adjusted = np.ones(p_values.shape)
    adjusted[tested] = adjust(p_values[tested], rule.adjust)

    whole = WholeNetwork(observed[-3], found.p_values[-3], observed[-2], found.p_values[-2])
    if sample.signed:
        whole = replace(whole, strength=abs(observed[-1]), strength_p=found.p_values[-1])
    notes = pooled.notes
    if _least_p(pooled) >= rule.alpha:
        notes.append(TOO_FEW)
    elif found.unsettled[cells].any():
        notes.append(unsettled_note(found.replicates, int(tested.sum()), rule))
    return Permutation(
        **described(x, y, pooled.states, options, names, None),
        scheme=pooled.scheme,
        n_units=pooled.n_units,
        n_shared=pooled.n_units[0] if options.paired else pooled.n_shared,
        per_unit=False,
        weights_a=weights[0],
        weights_b=weights[1],
        is_edge=(weights != 0).any(axis=0),
        ci_lower=lower,
        ci_upper=upper,
        p_values=p_values,
        p_adjusted=np.where(tested, adjusted, adjusted.T),
        effect_size=sample.dense(divide(observed, found.sd, empty=0.0)[cells]),
        whole=whole,
        centralities=centrality_differences(observed, found, families, rule),
        replicates=found.replicates,
        notes=tuple(notes),
    )


def _least_p(pooled: Pool) -> float:
    """One over the ways to deal the rows. Swapping equal sides whole gives the same difference, so two."""
    sizes, second = np.diff(pooled.strata), np.add.reduceat(pooled.sides, pooled.strata[:-1])
    mixed = (second > 0) & (second < sizes)
    if sizes[mixed].sum() > 1_000:
        return 0.0
    ways = math.prod(map(math.comb, sizes[mixed].tolist(), second[mixed].tolist()))
    return (2 if np.array_equal(2 * second, sizes) else 1) / ways
