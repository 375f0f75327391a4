"""Whether groups or clusters differ in their patterns, by the test by learner."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pathloom.analyses.clusters.comparison import Halves
from pathloom.analyses.clusters.partition import Partition
from pathloom.analyses.comparison.pooling import unit_numbers
from pathloom.analyses.comparison.sentences import side_name
from pathloom.analyses.core.arrays import Floats, Ints, count_distinct, divide
from pathloom.analyses.core.residuals import adjusted_residuals
from pathloom.analyses.core.result import Result
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.coded import MISSING
from pathloom.analyses.network.clustered import is_circular
from pathloom.analyses.network.model import BaseNetwork, of_transitions
from pathloom.analyses.network.plain import plain_sequences
from pathloom.analyses.patterns.against_rest import AgainstRest, GroupRows, against_rest
from pathloom.analyses.patterns.counting import Occurrences, find_patterns
from pathloom.analyses.patterns.discovery import choice_notes, how_many, pattern_frame, written_out
from pathloom.analyses.patterns.options import PatternOptions
from pathloom.errors import InputError
from pathloom.notes import Note

if TYPE_CHECKING:
    from pathloom.analyses.core.result import Kinds

MOST_TESTED_GROUPS = 30
_MOST_CELLS = 2_000_000


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PatternComparison(Result):
    """The patterns of all the groups together, and whether the groups differ in each one's share.

    `to_frame()` has a row for each pattern, and `group_frame()` one for each pattern in each group.
    """

    options: PatternOptions
    """The options that were used, with the seed."""
    groups: tuple[str, ...]
    """The names of the groups. With two, `diff` is the first's share less the second's."""
    occurrences: Occurrences
    """Where each pattern occurs. The indexes of both tables number the patterns as this does."""
    group_of_sequence: Ints
    """For each sequence of `occurrences`, its index in `groups`. Those of a cluster that is left out have the
    next number."""
    table: pd.DataFrame
    by_group: pd.DataFrame
    held_out: bool = False
    """Whether the groups are clusters, tested on events that had no part in making them."""

    def headline(self) -> str:
        found = how_many(self.occurrences, self.options)
        tested = int(self.table["p"].notna().sum())
        if not tested:
            return f"{found} None is tested."
        sides = f"the {len(self.groups)} groups"
        if len(self.groups) == 2:
            sides = " and ".join(map(side_name, self.groups))
        differing = int(self.table["significant"].sum())
        verb = "differs" if differing == 1 else "differ"
        parts = [found, f"{differing:,} of {tested:,} {verb} between {sides}"]
        parts.append("by the split test" if self.held_out else "by the test by learner")
        parts.append(f"(seed {self.options.seed}).")
        if "changed" in self.table:
            parts.append(f"Among those on both sides, {self.table['changed'].sum():,} changed.")
        return " ".join(parts)

    def to_frame(self) -> pd.DataFrame:
        return self.table.reset_index(drop=True)

    def group_frame(self) -> pd.DataFrame:
        """Each pattern's counts in each group, and the test of its `share` there against the others'."""
        return self.by_group.reset_index(drop=True)

    def preview(self) -> pd.DataFrame:
        shown = ("pattern", "times", "share_a", "share_b", "diff", "highest", "lowest", "p_adjusted")
        return written_out(self.to_frame().filter([*shown, "significant"]))

    def facts(self) -> dict[str, Any]:
        return super().facts() | {"groups": list(self.groups)}

    def plot_kinds(self) -> "Kinds":
        from pathloom.analyses.patterns import plots

        heat_map = {
            "heatmap": lambda: plots.draw_by_group(self.group_frame(), "residual", "Adjusted residual")
        }
        if len(self.groups) > 2:
            return heat_map
        return {"bars": lambda: plots.draw_two_groups(self.group_frame(), self.groups)} | heat_map


def compare_patterns(groups: Mapping[str, BaseNetwork], options: PatternOptions) -> PatternComparison:
    networks = [of_transitions(network) for network in groups.values()]
    if len(networks) <= MOST_TESTED_GROUPS and any(is_circular(*pair) for pair in combinations(networks, 2)):
        raise InputError(
            "Clusters are made to differ, so their patterns differ even where there is one kind. Give "
            "discover_patterns the clusters themselves, and it tests on held-out events."
        )
    found = find_patterns([plain_sequences(network) for network in networks], options)
    group = found.windows.group
    counts = _GroupCounts.of(found, group, len(groups))
    if len(groups) > MOST_TESTED_GROUPS:
        note = Note(
            "At most {most} groups are tested, so these {count:,} are only described.",
            most=MOST_TESTED_GROUPS,
            count=len(groups),
        )
        return _result(found, group, tuple(groups), counts, AgainstRest.untested(counts.times), options, note)

    units = np.unique(np.concatenate(unit_numbers(networks, options.unit)), return_inverse=True)[1]
    rows = GroupRows.of(found, group, units)
    tests = against_rest(rows, len(groups), options)
    result = _result(found, group, tuple(groups), counts, tests, options)
    if len(groups) > 2 or not rows.mostly_shared:
        return result
    # Two periods also differ when only the people differ, so whether people changed is asked apart.
    within = against_rest(rows, 2, options, within=True)
    at = result.table.index
    table = result.table.assign(
        change=within.slope[0, at],
        change_p=within.p[at],
        change_p_adjusted=within.p_adjusted[at],
        changed=within.p_adjusted[at] < options.alpha,
    )
    return replace(result, table=table)


def compare_cluster_patterns(partition: Partition, options: PatternOptions) -> PatternComparison:
    """The split test: the counts are the whole clusters', and the p-values those of the held-out events."""
    if np.count_nonzero(partition.sizes) < 2:
        raise InputError("There is only one kind, so there is nothing to compare. Give the network itself.")
    units = partition.units
    halves = Halves.of(partition, options.seed)
    network = replace(units.network, source=units.sequences)
    found = find_patterns([plain_sequences(network)], options)
    tested = len(halves.stable) > 1
    clusters = halves.stable if tested else halves.filled
    number = np.full(partition.k + 1, len(clusters))  # the last entry is for a unit that has no cluster
    number[list(clusters.values())] = np.arange(len(clusters))
    group = number[halves.shown][units.of_sequence]
    counts = _GroupCounts.of(found, group, len(clusters))
    if not tested:
        note = Note("The clusters are not stable, so no difference in their patterns is claimed.")
        tests = AgainstRest.untested(counts.times)
        return _result(found, group, tuple(clusters), counts, tests, options, note)

    held_out = np.full_like(units.sequences.codes, MISSING)
    events = units.origins()[halves.second & (units.strings.symbols < units.strings.size)]
    held_out[events] = 0
    happened = np.isin(units.sequences.codes, [-1, *map(network.states.index, units.states)])
    room = replace(found.windows, codes=held_out[happened]).room
    again = number[halves.again][units.of_sequence]
    rows = GroupRows.of(found, again, units.independent[units.of_sequence], room)
    tests = against_rest(rows, len(clusters), options).agreeing_with(counts.differences, options.adjust)
    notes = []
    if unstable := len(halves.filled) - len(clusters):
        left_out = counted(unstable, "cluster is", "clusters are")
        notes.append(Note("{left_out} not stable, and not compared.", left_out=left_out))
    return replace(_result(found, group, tuple(clusters), counts, tests, options, *notes), held_out=True)


@dataclass(frozen=True, slots=True, eq=False)
class _GroupCounts:
    """Each array is groups × patterns."""

    times: Ints
    windows: Floats
    sequences: Ints
    support: Floats
    actors: Ints

    @staticmethod
    def of(found: Occurrences, group: Ints, n_groups: int) -> "_GroupCounts":
        """The sequences whose `group` is `n_groups` are left out."""
        if n_groups * len(found) > _MOST_CELLS:
            raise InputError(
                f"{n_groups:,} groups times {len(found):,} patterns are more than {_MOST_CELLS:,} counts. "
                f"Set limit to {_MOST_CELLS // n_groups:,} or less."
            )
        sequence = found.windows.sequence[found.start]
        cell = group[sequence] * len(found) + found.pattern
        shape = (n_groups + 1, len(found))
        size = shape[0] * shape[1]
        sequences = count_distinct(sequence, cell, size).reshape(shape)[:-1]
        return _GroupCounts(
            times=np.bincount(cell, minlength=size).reshape(shape)[:-1],
            windows=found.trials(group, n_groups + 1).toarray()[:-1, found.family],
            sequences=sequences,
            support=sequences / np.bincount(group)[:n_groups, None],
            actors=count_distinct(found.windows.actor[sequence], cell, size).reshape(shape)[:-1],
        )

    @property
    def shares(self) -> Floats:
        return divide(self.times, self.windows, empty=np.nan)

    @property
    def differences(self) -> Floats:
        """Each group's share less that of the others together."""
        other_windows = self.windows.sum(axis=0) - self.windows
        return self.shares - divide(self.times.sum(axis=0) - self.times, other_windows, empty=np.nan)

    @property
    def residuals(self) -> Floats:
        """In the table of the groups against "this pattern or another"."""
        return adjusted_residuals(self.times, self.windows, self.times.sum(axis=0), self.windows.sum(axis=0))


def _result(
    found: Occurrences,
    group: Ints,
    names: tuple[str, ...],
    counts: _GroupCounts,
    tests: AgainstRest,
    options: PatternOptions,
    *notes: str,
) -> PatternComparison:
    of_groups: dict[str, Any] = {
        "times": counts.times,
        "share": counts.shares,
        "sequences": counts.sequences,
        "support": counts.support,
        "actors": counts.actors,
        "residual": counts.residuals,
    }
    differences = {"diff": counts.differences, "ci_lower": tests.lower, "ci_upper": tests.upper}
    times = counts.times.sum(axis=0)
    share = divide(times, counts.windows.sum(axis=0), empty=np.nan)
    columns: dict[str, Any] = {"times": times, "share": share, "actors": found.actors}
    if len(names) == 2:
        for name in ("times", "share", "actors", "residual"):
            columns |= {f"{name}_a": of_groups[name][0], f"{name}_b": of_groups[name][1]}
        columns |= {name: values[0] for name, values in differences.items()}
    else:
        columns["spread"] = np.nansum(counts.windows * (counts.shares - share) ** 2, axis=0)
        columns["highest"] = pd.Index(names)[np.nan_to_num(counts.shares, nan=-1).argmax(axis=0)]
        columns["lowest"] = pd.Index(names)[np.nan_to_num(counts.shares, nan=2).argmin(axis=0)]
    significant = tests.p_adjusted < options.alpha
    patterns = pattern_frame(found)
    table = patterns.assign(**columns, p=tests.p, p_adjusted=tests.p_adjusted, significant=significant)
    # Monte Carlo p-values tie at their floor, so the patterns that differ are ranked by their residuals.
    order = np.lexsort((-np.fmax.reduce(np.abs(of_groups["residual"]), axis=0), ~significant))

    of_groups |= differences | {"p": tests.group_p, "p_adjusted": tests.group_p_adjusted}
    of_groups["significant"] = tests.group_p_adjusted < options.alpha
    by_group = patterns.take(np.repeat(order, len(names))).assign(
        group=list(names) * len(order),
        **{name: values.T[order].ravel() for name, values in of_groups.items()},
    )
    return PatternComparison(
        options=options,
        groups=names,
        occurrences=found,
        group_of_sequence=group,
        table=table.take(order),
        by_group=by_group,
        notes=(*choice_notes(found, options), *notes, *tests.notes),
    )
