"""The test by learner of each group's shares of the patterns, against those of the other groups together."""

from dataclasses import dataclass, replace

import numpy as np

from pathloom.analyses.comparison.by_learner import slopes_by_learner
from pathloom.analyses.comparison.doubts import unit_notes, unsettled_note
from pathloom.analyses.comparison.options import PermutationOptions
from pathloom.analyses.comparison.replicates import Rule
from pathloom.analyses.comparison.scores import Fit, Rows, Sparse
from pathloom.analyses.core.adjustment import adjust
from pathloom.analyses.core.arrays import Floats, Ints, divide
from pathloom.analyses.patterns.counting import Occurrences
from pathloom.analyses.patterns.options import PatternOptions


@dataclass(frozen=True, slots=True, eq=False)
class GroupRows:
    """A row for each unit in each group."""

    hits: Sparse
    trials: Sparse
    family: Ints
    group: Ints
    unit: Ints

    @staticmethod
    def of(found: Occurrences, group: Ints, unit: Ints, room: Ints | None = None) -> "GroupRows":
        """From each sequence's group and unit. `room` is that of `Occurrences.hits`."""
        n_units = int(unit.max()) + 1
        pairs, rows = np.unique(group.astype(np.int64) * n_units + unit, return_inverse=True)
        hits = found.hits(rows, len(pairs), room)
        trials = found.trials(rows, len(pairs), room)
        return GroupRows(hits, trials, found.family, pairs // n_units, pairs % n_units)

    @property
    def mostly_shared(self) -> bool:
        """Whether most units are in more than one group, as in two periods."""
        return bool(np.mean(np.bincount(self.unit) > 1) > 0.5)


@dataclass(frozen=True, slots=True, eq=False)
class AgainstRest:
    """The arrays of two dimensions are groups × patterns. NaN marks what was not tested."""

    slope: Floats
    lower: Floats
    upper: Floats
    group_p: Floats
    p: Floats
    """Of each pattern: its least p-value, by Bonferroni's method where there are more than two groups."""
    p_adjusted: Floats
    notes: tuple[str, ...] = ()

    @staticmethod
    def of(slope: Floats, lower: Floats, upper: Floats, group_p: Floats, method: str) -> "AgainstRest":
        tested = np.count_nonzero(~np.isnan(group_p), axis=0)
        p = np.minimum(np.fmin.reduce(group_p, axis=0) * np.where(tested > 2, tested, 1), 1)
        return AgainstRest(slope, lower, upper, group_p, p, adjust(p, method))

    @staticmethod
    def untested(like: Ints) -> "AgainstRest":
        undefined = np.full(like.shape, np.nan)
        return AgainstRest.of(undefined, undefined, undefined, undefined, "none")

    @property
    def group_p_adjusted(self) -> Floats:
        """Each p-value times the factor by which its pattern's least was adjusted."""
        factor = divide(self.p_adjusted, np.fmin.reduce(self.group_p, axis=0), empty=np.nan)
        return np.minimum(self.group_p * factor, 1)

    def agreeing_with(self, differences: Floats, method: str) -> "AgainstRest":
        """The tests, as evidence for differences in other data. One that points the other way is none."""
        contradicted = ~np.isnan(self.group_p) & (self.slope * differences <= 0)
        lower = np.minimum(self.lower, differences)
        upper = np.maximum(self.upper, differences)
        tests = AgainstRest.of(self.slope, lower, upper, np.where(contradicted, 1.0, self.group_p), method)
        return replace(tests, notes=self.notes)


def against_rest(
    rows: GroupRows, n_groups: int, options: PatternOptions, *, within: bool = False
) -> AgainstRest:
    """Test the groups that are numbered below `n_groups`. `within` asks whether units changed."""
    kept = np.flatnonzero(rows.group < n_groups)
    hits = rows.hits[kept]
    trials = rows.trials[kept]
    group = rows.group[kept]
    if not hits.nnz:
        return AgainstRest.untested(np.zeros((n_groups, len(rows.family)), dtype=np.int64))
    n_tests = 1 if n_groups == 2 else n_groups
    rule = Rule(options.seed, options.iterations, options.alpha, options.adjust, comparisons=n_tests)
    sides = ((group == number).astype(np.float64) for number in range(n_tests))
    fits = (Fit(Rows(hits, trials, rows.family, rows.unit[kept], x, within=within)) for x in sides)
    tests = [slopes_by_learner(fit, rule) for fit in fits]
    found = [(test.estimate, test.lower, test.upper, test.p_values) for test in tests]
    if n_groups == 2:
        slope, lower, upper, p_values = found[0]
        found.append((-slope, -upper, -lower, p_values))
    slope, lower, upper, p_values = np.stack(found, axis=1)
    result = AgainstRest.of(slope, np.maximum(lower, -1), np.minimum(upper, 1), p_values, options.adjust)

    smallest = int(np.bincount(group, minlength=n_groups).min())
    as_of_edges = PermutationOptions(unit=options.unit, alpha=options.alpha)
    notes = list(unit_notes(smallest, len(np.unique(rows.unit[kept])), "between", as_of_edges))
    if unsettled := [test.replicates for test in tests if not test.settled]:
        notes.append(unsettled_note(min(unsettled), len(rows.family), rule))
    return replace(result, notes=tuple(notes))
