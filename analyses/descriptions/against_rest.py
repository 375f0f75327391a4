"""Each group against the others together, by the test by learner."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pathloom.analyses.comparison.by_learner import slopes_by_learner
from pathloom.analyses.comparison.doubts import unit_notes, unsettled_note
from pathloom.analyses.comparison.options import PermutationOptions
from pathloom.analyses.comparison.replicates import Rule
from pathloom.analyses.comparison.scores import Fit, Rows, Sparse
from pathloom.analyses.core.adjustment import adjust
from pathloom.analyses.core.arrays import Bools, Floats, Ints
from pathloom.analyses.descriptions.groups import Groups
from pathloom.analyses.descriptions.options import GroupTestOptions
from pathloom.notes import Note

MOST_GROUPS = 100


@dataclass(frozen=True, slots=True, eq=False)
class UnitRows:
    """A row for each unit in each group."""

    hits: Sparse
    """Rows × cells."""
    trials: Sparse
    """Rows × families."""
    family: Ints
    """Of each cell."""
    unit: Ints
    group: Ints

    @staticmethod
    def of(
        hits: Sequence[Sparse], trials: Sequence[Sparse], family: Ints, units: Sequence[Ints]
    ) -> "UnitRows":
        """From the rows of each group."""
        return UnitRows(
            Sparse(sparse.vstack(hits, format="csr")),
            Sparse(sparse.vstack(trials, format="csr")),
            family,
            np.unique(np.concatenate(units), return_inverse=True)[1],
            np.repeat(np.arange(len(units)), [len(own) for own in units]),
        )


@dataclass(frozen=True, slots=True, eq=False)
class AgainstRest:
    """Arrays of groups × cells, which are NaN where a cell was not tested."""

    diff: Floats
    """The group's value less that of all the other groups together."""
    lower: Floats
    upper: Floats
    p_values: Floats
    p_adjusted: Floats
    significant: Bools
    p: float
    """Of the hypothesis that no cell differs in any group, by Simes's rule."""
    replicates: int

    def columns(self, group: int) -> dict[str, Floats | Bools]:
        """One group's part of a table."""
        return {
            "diff": self.diff[group],
            "diff_lower": self.lower[group],
            "diff_upper": self.upper[group],
            "p": self.p_values[group],
            "p_adjusted": self.p_adjusted[group],
            "significant": self.significant[group],
        }


def against_rest(
    groups: Groups, rows: UnitRows, options: GroupTestOptions, *, events: bool
) -> tuple[AgainstRest | None, list[str]]:
    """The test, or None where there is none, and notes. `events` says that the trials are single events."""
    if len(groups) < 2:
        return None, []
    if reason := _why_untested(groups):
        return None, [reason]

    # Of two groups, the second against the first is the same test with its sign turned.
    tested = 1 if len(groups) == 2 else len(groups)
    rule = Rule(options.seed, options.iterations, options.alpha, options.adjust, comparisons=tested)
    indicators = ((rows.group == group).astype(np.float64) for group in range(tested))
    slopes = [
        slopes_by_learner(Fit(Rows(rows.hits, rows.trials, rows.family, rows.unit, x, events=events)), rule)
        for x in indicators
    ]
    found = np.array([[own.estimate, own.lower, own.upper, own.p_values] for own in slopes]).swapaxes(0, 1)
    found[..., rows.hits.sum(axis=0) == 0] = np.nan
    found[np.isinf(found)] = np.nan
    diff, lower, upper, p_values = found
    p_adjusted = adjust(p_values, options.adjust)
    overall = float(np.fmin.reduce(adjust(p_values, "bh"), axis=None))
    n_tests = int(np.isfinite(p_values).sum()) // tested
    if tested == 1:
        diff = np.vstack([diff, 0.0 - diff])
        lower, upper = np.vstack([lower, 0.0 - upper]), np.vstack([upper, 0.0 - lower])
        p_values = p_values.repeat(2, axis=0)
        p_adjusted = p_adjusted.repeat(2, axis=0)

    replicates = max(own.replicates for own in slopes)
    smallest = int(np.bincount(rows.group, minlength=len(groups)).min())
    notes = list(unit_notes(smallest, int(rows.unit.max()) + 1, "between", options.only(PermutationOptions)))
    if not all(own.settled for own in slopes):
        notes.append(unsettled_note(replicates, n_tests, rule))
    significant = p_adjusted < options.alpha
    return AgainstRest(diff, lower, upper, p_values, p_adjusted, significant, overall, replicates), notes


def _why_untested(groups: Groups) -> Note | None:
    if groups.clustered:
        return Note(
            "Clusters are made to differ, so they are described and not tested. compare_clusters tests them "
            "on held-out events."
        )
    if any(own.events.indicators for own in groups.sequences):
        return Note("One-hot data have several states in a step, so the groups are not tested.")
    if len(groups) > MOST_GROUPS:
        return Note(
            "The {count:,} groups are described and not tested: the test takes at most {most}.",
            count=len(groups),
            most=MOST_GROUPS,
        )
    return None
