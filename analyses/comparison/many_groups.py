"""Whether more than two networks differ: one test of them all, and every pair."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from pathloom.analyses.comparison.derived import Common
from pathloom.analyses.comparison.flips import random_signs
from pathloom.analyses.comparison.options import PermutationOptions
from pathloom.analyses.comparison.replicates import Chosen, Drawn, Source, tails
from pathloom.analyses.comparison.result import Permutation
from pathloom.analyses.comparison.scores import Sparse, unshrinking
from pathloom.analyses.comparison.sentences import groups_sentence
from pathloom.analyses.comparison.sides import Sides
from pathloom.analyses.comparison.two_sides import compare_two, rule_of
from pathloom.analyses.core.adjustment import adjust
from pathloom.analyses.core.arrays import Bools, Floats, Ints, divide, run_numbers, run_starts
from pathloom.analyses.core.result import Grouped, grouped
from pathloom.analyses.network.model import BaseNetwork, Network
from pathloom.analyses.resampling.engine import Batch
from pathloom.errors import InputError

MAX_PAIRS = 500
_BATCH_VALUES = 1 << 19


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ManyGroups(Grouped[Permutation]):
    """One test of all the groups, and the test of each pair under the name "A vs B"."""

    options: PermutationOptions
    """The options that were used, with the seed."""
    groups: tuple[str, ...]
    """The names of the groups."""
    p: float
    """The p-value of the hypothesis that all the groups have one network."""
    g: float | None = None
    """The likelihood ratio statistic. Where it is absent, `p` is the pairs' least, by Bonferroni's method."""
    by_state: pd.DataFrame | None = None
    """The table that `state_frame` gives, where there is one."""

    def headline(self) -> str:
        first = groups_sentence(len(self.groups), self.p, self.options.alpha)
        method = "within each pair" if self.options.shuffle else "over all pairs together"
        last = f"P-values of edges are adjusted {method} ({self.options.adjust}); seed {self.options.seed}."
        return "\n".join([first, *(test.finding() for test in self.values()), last])

    def facts(self) -> dict[str, Any]:
        return super().facts() | {"n_groups": len(self.groups)}

    def state_frame(self) -> pd.DataFrame:
        """Whether the groups differ in what follows each state: its term of `g`, `p` and `p_adjusted`."""
        if self.by_state is None:
            raise InputError(
                "Only the test of whether networks of transitions differ has a term for each state."
            )
        return self.by_state.copy()


def compare_many(groups: Mapping[str, BaseNetwork], options: PermutationOptions) -> ManyGroups:
    count = math.comb(len(groups), 2)
    if count > MAX_PAIRS:
        raise InputError(f"{len(groups):,} groups make {count:,} pairs, and at most {MAX_PAIRS} are tested.")
    transitions = [network for network in groups.values() if isinstance(network, Network)]
    together = len(transitions) == len(groups) and not (
        options.shuffle or options.paired or options.scheme == "within"
    )
    if not together and not options.shuffle:  # so that one pair's p-value can pass Bonferroni's bound
        options = options.but(iterations=max(options.iterations, math.ceil(2 * count / options.alpha)))
    pairs = compare_pairs(groups, options)
    p = min(count * min(test.whole.p for test in pairs.values()), 1.0)
    result = ManyGroups(pairs, options=options, groups=tuple(groups), p=p, notes=grouped(pairs).notes)
    if not together:
        return result
    in_order = [
        network for _, network in sorted(zip(groups, transitions, strict=True), key=lambda pair: pair[0])
    ]
    return replace(result, **_test_of_all(Sides.of(in_order, options.unit), options))


def compare_pairs(groups: Mapping[str, BaseNetwork], options: PermutationOptions) -> dict[str, Permutation]:
    """Every pair, named "A vs B". Unless they are shuffled, p-values are adjusted over all pairs together."""
    names = [(a, b) for a, b in combinations(groups, 2) if _has_edges(groups[a]) or _has_edges(groups[b])]
    if not names:
        raise InputError("No group has a transition, so there is nothing to compare.")
    together = 1 if options.shuffle else len(names)
    tests = [compare_two(groups[a], groups[b], options, (a, b), together) for a, b in names]
    if together > 1:
        changes = iter(_adjusted_together([test.changed for test in tests if test.changed], options.adjust))
        tests = _adjusted_together(tests, options.adjust)
        tests = [replace(test, changed=next(changes)) if test.changed else test for test in tests]
    return {f"{a} vs {b}": test for (a, b), test in zip(names, tests, strict=True)}


def _has_edges(network: BaseNetwork) -> bool:
    return not isinstance(network, Network) or bool(network.counts.any())


def _adjusted_together(tests: list[Permutation], method: str) -> list[Permutation]:
    if not tests:
        return []

    def jointly(parts: list[Floats]) -> list[Floats]:
        return np.split(adjust(np.concatenate(parts), method), np.cumsum([len(part) for part in parts])[:-1])

    cells = [_adjusted_cells(test) for test in tests]
    edges = jointly([test.p_values[own] for test, own in zip(tests, cells, strict=True)])
    measures = {
        name: jointly([test.centralities[name].p_values for test in tests]) for name in tests[0].centralities
    }
    adjusted = []
    for at, test in enumerate(tests):
        matrix = test.p_adjusted.copy()
        matrix[cells[at]] = edges[at]
        if not test.directed:
            matrix.T[cells[at]] = edges[at]
        centralities = {
            name: replace(own, p_adjusted=measures[name][at]) for name, own in test.centralities.items()
        }
        adjusted.append(replace(test, p_adjusted=matrix, centralities=centralities))
    return adjusted


def _adjusted_cells(test: Permutation) -> tuple[Ints, ...]:
    """Which edges a survey's network has depends on how they differ, so every pair of variables counts."""
    return np.triu_indices(len(test.states), 1) if test.of_associations else test.edges()


def _test_of_all(sides: Sides, options: PermutationOptions) -> dict[str, Any]:
    null = _OneNetwork.of(sides)
    found = tails(null, null.observed, rule_of(options), [slice(-1)])
    sources = sides.cells.sources[null.starts]
    by_state = pd.DataFrame(
        {
            "state": [sides.states[source] for source in sources],
            "g": null.observed[:-1],
            "p": found.p_values[:-1],
            "p_adjusted": adjust(found.p_values[:-1], options.adjust),
        }
    )
    by_state["significant"] = by_state["p_adjusted"] < options.alpha
    return {"g": float(null.observed[-1]), "p": float(found.p_values[-1]), "by_state": by_state}


@dataclass(frozen=True, slots=True, eq=False)
class _OneNetwork:
    """Replicates of g = 2·Σ hits·ln(share / common share) for each source, and last for all of them.

    As for two sides, each cell is dealt out again, and the units' influences get random signs. Flipped
    counts can be negative, so that version compares Pearson's statistic, put on the scale of g.
    """

    common: Common
    shares: Floats
    """Groups × cells, as are the trials."""
    trials: Floats
    family: Ints
    starts: Ints
    """The first cell of each source."""
    counts: bool
    """Whether the shares are mean counts, which need not sum to 1."""
    unit_hits: Sparse
    """(Groups · cells) × units."""
    unit_trials: Sparse
    """(Groups · families) × units."""
    observed: Floats
    observed_pearson: Floats

    @staticmethod
    def of(sides: Sides) -> "_OneNetwork":
        fit = sides.fit()
        shares, trials = sides.shares(fit)
        common = Common.of(sides, fit)

        def by_unit(of_rows: Sparse, factor: Floats) -> Sparse:
            row, columns = run_numbers(of_rows.indptr), of_rows.shape[1]
            where = (sides.side[row].astype(np.int64) * columns + of_rows.indices, sides.unit[row])
            values = of_rows.data * factor
            return Sparse((values, where), shape=(len(shares) * columns, int(sides.unit.max()) + 1))

        cells = sides.cells
        leverage = sides.trials.data / sides.by_side(sides.trials)[sides.side[fit.row], fit.family]
        factor = unshrinking(leverage)
        starts = np.flatnonzero(run_starts(cells.sources))
        unset = np.zeros(0)
        null = _OneNetwork(
            common,
            shares,
            trials,
            cells.family,
            starts,
            cells.trials == "units",
            by_unit(sides.hits, factor[fit.entry_of_hit]),
            by_unit(sides.trials, factor),
            unset,
            unset,
        )
        hits = (shares * trials)[None]
        observed = null._deviance(hits)[0]
        compared = np.add.reduceat((trials > 0).sum(axis=0) > 1, starts) > 0
        observed[:-1][~compared] = np.nan
        return replace(
            null, observed=observed, observed_pearson=null._pearson(hits - trials * common.share)[0]
        )

    @property
    def width(self) -> int:
        return int(np.clip(_BATCH_VALUES // max(self.unit_hits.shape), 1, 512))

    @property
    def cost(self) -> float:
        return 400 * self.trials.size + 3 * self.unit_hits.nnz

    def _by_source(self, terms: Floats) -> Floats:
        by_source = np.add.reduceat(terms.sum(axis=1), self.starts, axis=1)
        return np.column_stack([by_source, by_source.sum(axis=1)])

    def _deviance(self, hits: Floats) -> Floats:
        """From replicates × groups × cells. A replicate's trials are its own hits, unless they are units."""
        trials = self.trials
        if not self.counts:
            starts = run_starts(self.family)
            trials = np.add.reduceat(hits, np.flatnonzero(starts), axis=2)[..., np.cumsum(starts) - 1]
        expected = trials * self.common.share
        return self._by_source(2 * (rel_entr(hits, expected) - hits + expected))

    def _pearson(self, residuals: Floats) -> Floats:
        centred = residuals - self.common.exposure * residuals.sum(axis=1, keepdims=True)
        return self._by_source(centred**2 * divide(1.0, self.trials * self.common.share, empty=0.0))

    def draw(self, batch: Batch) -> Drawn:
        dealt = self._deviance(self.common.dealt(batch) * self.trials)
        signs = random_signs(batch, self.unit_hits.shape[1])
        shape = (batch.replicates, len(self.trials), -1)
        hits = (self.unit_hits @ signs).T.reshape(shape)
        trials = (self.unit_trials @ signs).T.reshape(shape)[..., self.family]
        pearson = self._pearson(hits - trials * self.shares)
        flipped = pearson * divide(self.observed, self.observed_pearson, empty=0.0)
        return Drawn(np.array([dealt.T, flipped.T]))

    def only(self, statistics: Bools) -> Source:
        return Chosen(self, statistics)
