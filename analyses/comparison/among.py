"""How each of many groups, such as the courses of a faculty, stands among the others."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import betainc, expit, ndtri

from pathloom.analyses.comparison.groups import pairs_with_a_cluster
from pathloom.analyses.comparison.options import AmongOptions
from pathloom.analyses.comparison.random_effects import RandomEffects
from pathloom.analyses.comparison.shares import GroupShares
from pathloom.analyses.comparison.sides import Sides
from pathloom.analyses.core.adjustment import adjust
from pathloom.analyses.core.arrays import Bools, Floats, Ints
from pathloom.analyses.core.result import Grouped, Kinds, Result
from pathloom.analyses.core.wording import counted, units_of
from pathloom.analyses.network.clustered import refuse_circular
from pathloom.analyses.network.model import BaseNetwork, of_transitions
from pathloom.errors import InputError
from pathloom.notes import Note

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing

MIN_GROUPS = 5


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AmongGroups(Result):
    """Each group's probability of each edge, beside what is usual among all the groups."""

    options: AmongOptions
    """The options that were used."""
    groups: tuple[str, ...]
    """The names of the groups, in the order in which they were given."""
    n_shared: int
    """How many units are in more than one group."""
    standings: pd.DataFrame
    """The table that `to_frame` gives."""
    by_edge: pd.DataFrame
    """The table that `edge_frame` gives."""
    titles: Mapping[str, str]
    """What a group is shown as, where that is not its name: a course's group is named by its id."""

    def headline(self) -> str:
        unusual = self.standings[self.standings["significant"]]
        compared = (
            f"{counted(len(self.groups), 'group')} were compared on {counted(len(self.by_edge), 'edge')}"
        )
        if unusual.empty:
            return f"{compared}. None differs from the others by more than groups usually do."
        top = self.preview().iloc[0]
        group = self.titles.get(top["group"], top["group"])
        return (
            f"{compared}. {counted(unusual['group'].nunique(), 'stands', 'stand')} out, in "
            f"{counted(len(unusual), 'place')}. The clearest is {group}, where {top['weight']:.0%} of the "
            f"steps from {top['source']} go to {top['target']}, against {top['typical']:.0%} in a typical "
            "group."
        )

    def to_frame(self) -> pd.DataFrame:
        """A row for each group and edge. `significant` marks a group that is unusual there.

        `weight` is the group's own probability. `shrunk`, with its interval, is the best estimate of it once
        the other groups are known, and `typical` that of a typical group.
        """
        return self.standings.copy()

    def edge_frame(self) -> pd.DataFrame:
        """A row for each edge: the `typical` probability, the range in which a new group's is expected, and
        `tau`, the standard deviation of the groups' log odds."""
        return self.by_edge.copy()

    def preview(self) -> pd.DataFrame:
        shown = ["group", "source", "target", "weight", "typical", "p_adjusted", "significant"]
        return self.standings.sort_values("p", kind="stable")[shown]

    def plot_kinds(self) -> Kinds:
        return {"heatmap": self._heat_map, "edges": self._caterpillars}

    def _heat_map(self) -> "Drawing":
        from pathloom.analyses.comparison.among_plots import draw_standings

        return draw_standings(self.standings)

    def _caterpillars(self) -> "Drawing":
        from pathloom.analyses.comparison.among_plots import draw_caterpillars

        return draw_caterpillars(self.standings, self.options.alpha)


def compare_among(groups: Mapping[str, BaseNetwork], options: AmongOptions) -> AmongGroups:
    if len(groups) < MIN_GROUPS:
        raise InputError(
            f"What is usual among groups takes at least {MIN_GROUPS} of them, and there "
            f"{'is' if len(groups) == 1 else 'are'} {len(groups)}. Split the network with by, or test a few "
            "groups with permutation (the command compare)."
        )
    networks = [of_transitions(network) for network in groups.values()]
    for x, y in pairs_with_a_cluster(groups):
        refuse_circular(x, y)
    sides = Sides.of(networks, options.unit)
    if sides.cells.trials != "departures" or sides.cells.scaled or not sides.events:
        raise InputError("Groups are compared by their probabilities. Build them with the method relative.")
    shares = GroupShares(sides.hits, sides.trials, sides.cells.family, sides.side, len(groups))
    sources, targets = np.divmod(sides.cells.tallied.cells[sides.cells.tested], len(sides.states))

    counts = (shares.units >= options.min_units) & _has_state(shares, sources, targets)[:, targets]
    counts &= counts.sum(axis=0) >= MIN_GROUPS
    if not counts.any():
        raise InputError(
            f"No edge can be compared: that takes {MIN_GROUPS} groups in each of which "
            f"{units_of(options.min_units, options.unit)} leave its source."
        )
    hits, misses = shares.hits + 0.5, shares.trials - shares.hits + 0.5
    log_odds = np.where(counts, np.log(hits / misses), np.nan)
    pooled = RandomEffects(log_odds, shares.design_effect * (1 / hits + 1 / misses))
    typical = expit(pooled.mean)
    p_values = np.maximum(pooled.outlier_p_values(), _binomial_p(shares, typical))

    names = pd.Index(sides.states)
    lowest, highest = expit(pooled.expected_range(options.alpha))
    by_edge = pd.DataFrame(
        {
            "source": names[sources],
            "target": names[targets],
            "groups": pooled.n_groups,
            "typical": typical,
            "expected_lower": lowest,
            "expected_upper": highest,
            "tau": np.sqrt(pooled.tau2),
        }
    )
    group, edge = np.nonzero(counts)
    margin = -ndtri(options.alpha / 2) * pooled.shrunk_error
    adjusted = adjust(p_values[counts], options.adjust)
    standings: dict[str, Any] = {
        "group": pd.Index(list(groups))[group],
        "source": names[sources[edge]],
        "target": names[targets[edge]],
        "count": shares.hits[counts].astype(np.int64),
        "actors": shares.makers[counts].astype(np.int64),
        "weight": shares.share[counts],
        "shrunk": expit(pooled.shrunk[counts]),
        "ci_lower": expit((pooled.shrunk - margin)[counts]),
        "ci_upper": expit((pooled.shrunk + margin)[counts]),
        "typical": typical[edge],
        "expected_lower": lowest[edge],
        "expected_upper": highest[edge],
        "p": p_values[counts],
        "p_adjusted": adjusted,
        "significant": adjusted < options.alpha,
    }
    n_shared = len(np.unique(sides.unit[sides.shared]))
    left_out = [name for name, own in zip(groups, counts, strict=True) if not own.any()]
    return AmongGroups(
        options=options,
        groups=tuple(groups),
        n_shared=n_shared,
        standings=pd.DataFrame(standings),
        by_edge=by_edge.iloc[np.flatnonzero(counts.any(axis=0))].reset_index(drop=True),
        titles=groups.titles if isinstance(groups, Grouped) else {},
        notes=_notes(left_out, n_shared, options),
    )


def _has_state(shares: GroupShares, sources: Ints, targets: Ints) -> Bools:
    """Groups × states. A course without a forum is not unusual for never going there."""
    has = np.zeros((shares.n_groups, max(sources.max(), targets.max()) + 1), dtype=bool)
    group, edge = np.nonzero(shares.hits)
    has[group, sources[edge]] = has[group, targets[edge]] = True
    return has


def _binomial_p(shares: GroupShares, typical: Floats) -> Floats:
    """The chance of a share as far from the typical one, even if groups did not vary at all.

    Log odds are far from normal where a small group takes a rare edge once or never.
    """
    trials = shares.effective_trials
    hits = trials * shares.share
    at_least = betainc(np.maximum(hits, 1e-9), trials - hits + 1, typical)
    at_most = betainc(np.maximum(trials - hits, 1e-9), hits + 1, 1 - typical)
    return np.asarray(np.minimum(2 * np.minimum(at_least, at_most), 1))


def _notes(left_out: list[str], n_shared: int, options: AmongOptions) -> tuple[str, ...]:
    notes = []
    if left_out:
        notes.append(Note("Too small to be compared on any edge: {groups}.", groups=left_out))
    if n_shared:
        notes.append(
            Note(
                "The groups share {units}, so they look a little more alike than separate groups would.",
                units=units_of(n_shared, options.unit),
            )
        )
    return tuple(notes)
