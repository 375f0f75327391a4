"""What clusters and mixtures share: membership, a network for each cluster, and the sequence plots."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pathloom.analyses.clusters.covariates import Covariates
from pathloom.analyses.clusters.kinds import Kinds, Verdict
from pathloom.analyses.clusters.strings import Strings
from pathloom.analyses.clusters.units import Units
from pathloom.analyses.core.arrays import Ints, divide
from pathloom.analyses.core.result import Grouped, Result, grouped, text_table
from pathloom.analyses.descriptions.distribution import distribute
from pathloom.analyses.descriptions.groups import Groups
from pathloom.analyses.descriptions.options import DistributionOptions
from pathloom.analyses.network.build import network_of
from pathloom.analyses.network.clustered import ClusterNetwork, recast
from pathloom.analyses.network.model import Network

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing


MOST_POSITIONS = 120


@dataclass(frozen=True, eq=False, repr=False)
class Partition(Result):
    """What `Clusters` and `Mixture` share: units, sorted into clusters that are numbered from 1."""

    units: Units
    """The sequences, actors or teams that were sorted."""
    k: int
    """The number of clusters."""
    assignments: Ints
    """Each unit's cluster, from 1, in the order of `to_frame()`."""
    selection: pd.DataFrame
    """A row for each k that was tried."""
    covariates: Covariates | None
    """How the clusters differ in the columns that the option `covariates` named, if it named any."""
    kinds: Kinds
    """Which of the clusters are distinct kinds."""
    comparison: Result | None = field(default=None, kw_only=True)
    """What `compare_clusters` found, where a job has run it too."""

    @abstractmethod
    def refit(self, strings: Strings, k: int, seed: int) -> Ints:
        """The clusters, from 0, that the same method finds in other strings."""

    @property
    def n_kinds(self) -> int:
        """How many distinct kinds the k clusters amount to."""
        return self.kinds.count

    @property
    def verdict(self) -> Verdict:
        """What the gaps between the units show: "kinds", "continuum", "alike" or "not assessable"."""
        return self.kinds.verdict

    @property
    def sizes(self) -> Ints:
        """How many units each cluster has."""
        return np.bincount(self.assignments - 1, minlength=self.k)

    @property
    def names(self) -> list[str]:
        """The names of the clusters, such as "Cluster 1"."""
        return [f"Cluster {number}" for number in range(1, self.k + 1)]

    @cached_property
    def networks(self) -> Grouped[Network]:
        """The network of each cluster that has members, under the options of the whole."""
        units = self.units
        members = dict[str, Network]()
        for number in np.flatnonzero(self.sizes):
            sequences = units.sequences.select(self.assignments[units.of_sequence] == number + 1)
            name = self.names[number]
            members[name] = recast(network_of(units.network, sequences, name), ClusterNetwork)
        return grouped(members)

    def cluster_frame(self) -> pd.DataFrame:
        """A row for each cluster. Those that no gap parts share a `kind`. `mean_length` is in events."""
        units = self.units
        of_sequence = self.assignments[self.units.of_sequence] - 1
        events = np.bincount(self.assignments - 1, units.n_events, self.k)
        return pd.DataFrame(
            {
                "cluster": np.arange(1, self.k + 1),
                "kind": self.kinds.of_cluster,
                "size": self.sizes,
                "share": self.sizes / len(units),
                "actors": _distinct(units.actors, of_sequence, self.k),
                "mean_length": divide(events, self.sizes, empty=np.nan),
            }
        )

    def preview(self) -> pd.DataFrame:
        return self.cluster_frame()

    def summary(self) -> str:
        parts = [super().summary(), text_table(self.selection) if len(self.selection) > 1 else ""]
        parts += [part.summary() for part in (self.covariates, self.comparison) if part is not None]
        return "\n\n".join(filter(None, parts))

    def facts(self) -> dict[str, Any]:
        parts = {"covariates": self.covariates, "comparison": self.comparison}
        tables = {"clusters": self.cluster_frame(), "selection": self.selection}
        return super().facts() | {"n_kinds": self.n_kinds, "verdict": self.verdict} | tables | parts

    @property
    def _width(self) -> int:
        """The positions that a report shows: a few very long strings would squeeze the rest."""
        return int(np.clip(np.quantile(self.units.strings.lengths, 0.95), 2, MOST_POSITIONS))

    def distribution(self) -> pd.DataFrame:
        """The `count` of each `cluster`, `position` (from 1) and `state`, and the `actors` who get there."""
        units = self.units
        strings = self.units.strings
        width = self._width
        positions = strings.positions
        shown = (positions < width) & (strings.symbols < strings.size)
        spot = (self.assignments[strings.string_of_symbol[shown]] - 1) * width + positions[shown]
        cells, counts = np.unique(spot * strings.size + strings.symbols[shown], return_counts=True)
        spots, state = np.divmod(cells, strings.size)
        actor = units.actors[units.sequences.sequence_of_event[units.origins()[shown]]]
        return pd.DataFrame(
            {
                "cluster": spots // width + 1,
                "position": spots % width + 1,
                "state": pd.Index(units.states).take(state),
                "count": counts,
                "actors": _distinct(actor, spot, self.k * width)[spots],
            }
        )

    def plot_kinds(self) -> dict[str, Callable[[], "Drawing"]]:
        from pathloom.analyses.clusters import plots

        def of_states(kind: str) -> "Drawing":
            options = DistributionOptions(per=self.units.name)
            return distribute(Groups.of(self.networks), options).plot_kinds()[kind]()

        kinds: dict[str, Callable[[], Drawing]] = {
            **{kind: partial(of_states, kind) for kind in ("sequences", "index", "distribution")},
            "networks": lambda: self.networks.drawing(),
            "selection": lambda: plots.draw_selection(self.selection),
        }
        return kinds | ({"covariates": self.covariates.drawing} if self.covariates else {})

    def plotted_network(self) -> Network:
        return self.units.network


def _distinct(actors: Ints, groups: Ints, count: int) -> Ints:
    """How many different actors each of so many groups has."""
    return np.bincount(np.unique(actors.astype(np.int64) * count + groups) % count, minlength=count)
