"""How often each state occurs, and whether groups differ in that."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from pathloom.analyses.comparison.scores import Sparse
from pathloom.analyses.comparison.shares import GroupShares
from pathloom.analyses.core.arrays import Floats, Ints, divide, run_numbers
from pathloom.analyses.core.residuals import adjusted_residuals
from pathloom.analyses.core.result import Result
from pathloom.analyses.core.wording import counted, units_of
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.descriptions.against_rest import AgainstRest, UnitRows, against_rest
from pathloom.analyses.descriptions.groups import Groups
from pathloom.analyses.descriptions.options import FrequencyOptions
from pathloom.analyses.network.tally import Tally

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing
    from pathloom.analyses.core.result import Kinds


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class StateFrequencies(Result):
    """How often each state occurs. The arrays are groups × states, with one row if there are no groups."""

    described: Groups
    """The networks that were described."""
    options: FrequencyOptions
    """The options that were used, with the seed."""
    counts: Ints
    """The events in each state."""
    actors: Ints
    """How many actors have the state at all."""
    mean_share: Floats
    """The mean of the units' own shares, in which a busy learner counts no more than a quiet one."""
    ci_lower: Floats
    """The lower end of each share's interval, which allows for the units' habits."""
    ci_upper: Floats
    """The upper end of each share's interval."""
    n_units: tuple[int, ...]
    """How many units each group has."""
    test: AgainstRest | None
    """Each group's shares against those of the others, by learner. None if there is no test."""

    @property
    def states(self) -> tuple[str, ...]:
        """The states, in the order of the columns."""
        return self.described.states

    @property
    def groups(self) -> tuple[str, ...]:
        """The groups, in the order of the rows."""
        return self.described.names

    @cached_property
    def share(self) -> Floats:
        """Each state's share of its group's events."""
        return divide(self.counts, self.counts.sum(axis=1, keepdims=True), empty=np.nan)

    @property
    def p(self) -> float | None:
        """Of the hypothesis that the groups have the same shares, by learner."""
        return self.test.p if self.test else None

    @cached_property
    def residual(self) -> Floats:
        """The adjusted residuals of the table of groups × states."""
        return table_residuals(self.counts)

    @property
    def x2(self) -> float:
        """Pearson's χ² of the table of groups × states."""
        expected = np.outer(self.counts.sum(axis=1), self.counts.sum(axis=0) / self.counts.sum())
        return float(divide((self.counts - expected) ** 2, expected, empty=0.0).sum())

    @property
    def df(self) -> int:
        """The degrees of freedom of `x2`, over the groups and states that occur."""
        return int((self.counts.any(axis=1).sum() - 1) * (self.counts.any(axis=0).sum() - 1))

    @property
    def p_classic(self) -> float:
        """The tail of χ². It takes every event as independent, so it is far too small: report `p`."""
        return float(chdtrc(self.df, self.x2)) if self.df else np.nan

    def facts(self) -> dict[str, Any]:
        if self.test is None:
            return {}
        return {"p": self.p, "x2": self.x2, "df": self.df, "p_classic": self.p_classic}

    def headline(self) -> str:
        totals = self.counts.sum(axis=0)
        text = (
            f"{counted(totals.sum(), 'event')} in {counted(np.count_nonzero(totals), 'state')}. The "
            f"commonest is {self.states[totals.argmax()]}, with {totals.max() / totals.sum():.0%}."
        )
        if self.test is None:
            return text
        differing = int(self.test.significant.any(axis=0).sum())
        return (
            f"{text}\n{describe_test(differing, len(self.groups), self.test.p)} Test by learner, adjusted "
            f"p < {self.options.alpha:g} ({self.options.adjust}), seed {self.options.seed}."
        )

    def to_frame(self) -> pd.DataFrame:
        """A row for each state in each group. `diff` is its share there less its share in the others."""
        return self.described.stacked([self.rows_of(group) for group in range(len(self.groups))])

    def rows_of(self, group: int) -> pd.DataFrame:
        """One group's part of the table."""
        described = {
            "count": self.counts,
            "share": self.share,
            "ci_lower": self.ci_lower,
            "ci_upper": self.ci_upper,
            "actors": self.actors,
            "mean_share": self.mean_share,
        }
        if len(self.groups) > 1:
            described["residual"] = self.residual
        columns = {name: values[group] for name, values in described.items()}
        return pd.DataFrame(
            {"state": self.states, **columns, **(self.test.columns(group) if self.test else {})}
        )

    def preview(self) -> pd.DataFrame:
        frame = self.to_frame().sort_values("count", ascending=False, kind="stable")
        if self.test is None:
            return frame
        frame = frame.sort_values(["p_adjusted", "state", "group"], kind="stable")
        return frame.drop(columns=["ci_lower", "ci_upper", "diff_lower", "diff_upper", "p"])

    def plotted_network(self) -> Result:
        return self.described.first

    def plot_kinds(self) -> "Kinds":
        from pathloom.analyses.descriptions import frequency_plots as plots

        def bars() -> "Drawing":
            sizes = {
                name: units_of(n, self.options.unit)
                for name, n in zip(self.groups, self.n_units, strict=True)
            }
            return plots.draw_frequencies(self.to_frame(), sizes, 1 - self.options.alpha)

        if len(self.groups) < 2:
            return {"bars": bars}
        return {"bars": bars, "mosaic": lambda: plots.draw_mosaic(self.to_frame())}


def describe_test(differing: int, groups: int, p: float) -> str:
    """The sentence on how many states differ between the groups."""
    if np.isnan(p):
        return "The groups could not be tested."
    found = f"The share of {counted(differing, 'state')} differs" if differing else "No state's share differs"
    return f"{found} between the {groups:,} groups (overall p = {p:.2g})."


def table_residuals(counts: Ints | Floats) -> Floats:
    """The adjusted residuals of a table of groups × states."""
    return adjusted_residuals(
        counts, counts.sum(axis=1, keepdims=True), counts.sum(axis=0), float(counts.sum())
    )


def count_states(groups: Groups, options: FrequencyOptions) -> StateFrequencies:
    """The frequencies in each group, and the test between the groups if there are several."""
    rows = _visits(groups, options.unit)
    shares = GroupShares(rows.hits, rows.trials, rows.family, rows.group, len(groups))
    by_actor = rows if options.unit == "actor" else _visits(groups, "actor")
    actors = GroupShares(by_actor.hits, by_actor.trials, rows.family, by_actor.group, len(groups)).makers

    own_shares = rows.hits.copy()
    own_shares.data /= rows.hits.sum(axis=1)[run_numbers(rows.hits.indptr)]
    summed_shares = GroupShares(own_shares, rows.trials, rows.family, rows.group, len(groups)).hits
    lower, upper = shares.interval(options.alpha)
    test, notes = against_rest(groups, rows, options, events=True)
    return StateFrequencies(
        described=groups,
        options=options,
        counts=shares.hits.astype(np.int64),
        actors=actors.astype(np.int64),
        mean_share=divide(summed_shares, shares.units, empty=np.nan),
        ci_lower=lower,
        ci_upper=upper,
        n_units=tuple(shares.units[:, 0].astype(int).tolist()),
        test=test,
        notes=tuple(notes),
    )


def _visits(groups: Groups, unit: str) -> UnitRows:
    """Each unit's events in each state, out of all of its events."""
    hits = []
    units = []
    for sequences, numbers in zip(groups.sequences, groups.units(unit), strict=True):
        distinct, row = np.unique(numbers, return_inverse=True)
        hits.append(_counted(sequences, row, len(distinct)))
        units.append(distinct)
    trials = [Sparse(own.sum(axis=1)[:, None]) for own in hits]
    return UnitRows.of(hits, trials, np.zeros(len(groups.states), dtype=np.int64), units)


def _counted(sequences: Sequences, row_of_sequence: Ints, n_rows: int) -> Sparse:
    size = len(sequences.states)
    present = sequences.codes >= 0
    row = np.repeat(row_of_sequence, sequences.lengths)
    tally = Tally.of_terms(size, n_rows, row[present], sequences.codes[present], None)
    return Sparse((tally.values, tally.cells[tally.columns], tally.offsets), shape=(n_rows, size))
