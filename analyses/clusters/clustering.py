"""Clusters of sequences, or of whole actors, by their dissimilarities."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pathloom.analyses.arrays import Floats, Ints
from pathloom.analyses.clusters.covariates import read_covariates, relate
from pathloom.analyses.clusters.distances import measure_for, metric_of, square
from pathloom.analyses.clusters.partition import Partition, Subject, on_networks
from pathloom.analyses.clusters.search import Found, search
from pathloom.analyses.clusters.strings import Strings
from pathloom.analyses.clusters.units import Units
from pathloom.analyses.network.model import Network
from pathloom.analyses.options.base import document
from pathloom.analyses.options.clusters import MAX_MATRIX, ClusterOptions, DissimilarityOptions
from pathloom.analyses.wording import units_of
from pathloom.errors import InputError

WEAK_SILHOUETTE = 0.25


@dataclass(frozen=True, eq=False, repr=False)
class Clusters(Partition):
    options: ClusterOptions
    """With the dissimilarity that was used in place of auto."""
    silhouettes: Floats
    """Of each unit. Where a sample was drawn, NaN outside it."""
    mean_within: Floats
    medoids: Ints | None
    """For PAM: each cluster's most central unit, as a row of `to_frame()`."""
    cost: float | None
    """For PAM: the summed distance to the nearest medoid."""
    heights: Floats | None
    """For a hierarchical method: the height of every merge, in turn."""

    @property
    def silhouette(self) -> float:
        return float(np.nanmean(self.silhouettes))

    @property
    def sampled(self) -> bool:
        return len(self.units) > self.options.drawn(len(self.units))

    def facts(self) -> dict[str, Any]:
        used = self.options.model_dump(include={"method", "dissimilarity", "unit"})
        return super().facts() | used | {"silhouette": self.silhouette, "sampled": self.sampled}

    def refit(self, strings: Strings, k: int, seed: int) -> Ints:
        return search(strings, self.options.but(k=k, seed=seed))[0].labels

    def headline(self) -> str:
        options, drawn = self.options, self.options.drawn(len(self.units))
        chosen = "" if options.k else f", the best of k = 2 to {self.selection['k'].max()}"
        sampled = f", from a sample of {drawn:,} (seed {options.seed})" if self.sampled else ""
        return (
            f"{self.k} clusters of {units_of(len(self.units), options.unit)} by {options.method} on the "
            f"{options.dissimilarity} dissimilarity{sampled}. Silhouette {self.silhouette:.3f}{chosen}."
        )

    def to_frame(self) -> pd.DataFrame:
        medoid = {} if self.medoids is None else {"medoid": np.isin(np.arange(len(self.units)), self.medoids)}
        return self.units.frame(
            cluster=self.assignments, length=self.units.n_events, silhouette=self.silhouettes, **medoid
        )

    def cluster_frame(self) -> pd.DataFrame:
        widths = pd.Series(self.silhouettes).groupby(self.assignments).mean().to_numpy()
        return super().cluster_frame().assign(silhouette=widths, mean_within=self.mean_within)


def cluster(network: Network, options: ClusterOptions) -> Clusters:
    units = Units.of(network, options.unit)
    options = options.but(dissimilarity=measure_for(units.strings, options))
    columns = read_covariates(units, options.covariates)
    tried = search(units.strings, options)
    best = max(tried, key=lambda found: found.silhouette)
    selection = pd.DataFrame(
        {
            "k": len(found.mean_within),
            "silhouette": found.silhouette,
            **({} if found.cost is None else {"cost": found.cost}),
            "smallest": np.bincount(found.labels).min(),
            "length_explained": _explained(units.n_events, found.labels),
            "chosen": found is best,
        }
        for found in tried
    )
    covariates, doubts = relate(columns, best.labels, units, options.estimator)
    return Clusters(
        units=units,
        k=len(best.mean_within),
        assignments=best.labels + 1,
        selection=selection,
        covariates=covariates,
        options=options,
        silhouettes=best.silhouettes,
        mean_within=best.mean_within,
        medoids=best.medoids,
        cost=best.cost,
        heights=best.heights,
        notes=(*_doubts(units, best, options), *doubts),
    )


def _explained(values: Ints, labels: Ints) -> float:
    """The share of the variance that lies between the clusters."""
    means = np.bincount(labels, values) / np.bincount(labels)
    return float(means[labels].var() / values.var()) if values.var() else 0.0


def _doubts(units: Units, found: Found, options: ClusterOptions) -> list[str]:
    notes = []
    if len(units) > (drawn := options.drawn(len(units))):
        rest = (
            "its best medoids were tried on all of them, and each joined the nearest"
            if options.method == "pam"
            else "each of the rest joined the cluster that is nearest on average"
        )
        notes.append(
            f"{units_of(len(units), options.unit)} are too many for a full distance matrix. A random "
            f"{drawn:,} were clustered; {rest}. Silhouettes are those of the sample."
        )
    if found.silhouette <= WEAK_SILHOUETTE:
        notes.append(
            f"A silhouette of {found.silhouette:.2f} is weak: the clusters overlap. Clustering splits any "
            "data; a mixture can tell whether there is more than one kind."
        )
    share, by_chance = _explained(units.n_events, found.labels), found.labels.max() / (len(units) - 1)
    if share - by_chance > 0.3:
        other = (
            "" if options.dissimilarity == "cosine" else " The dissimilarity cosine depends less on length."
        )
        notes.append(
            f"The clusters are largely about length: they explain {share:.0%} of its variance.{other}"
        )
    if tiny := int((np.bincount(found.labels) < 0.02 * len(units)).sum()):
        even = options.method in ("pam", "ward.D", "ward.D2")
        notes.append(
            f"{tiny} of the clusters {'has' if tiny == 1 else 'have'} under 2% of the units, and may be only "
            "outliers." + ("" if even else " The methods pam and ward.D2 give more even sizes.")
        )
    if found.undecided > 0.05 * len(units):
        notes.append(
            f"{units_of(found.undecided, options.unit)} lay equally near to several medoids, and joined the "
            "earliest. Short ones often are: the network's min_length leaves them out."
        )
    if empty := int((units.n_events == 0).sum()):
        notes.append(f"Clustered as empty, for having no state at all: {units_of(empty, options.unit)}.")
    return notes


def build_clusters(data: Subject, /, **options: Any) -> Any:
    """Cluster the sequences of a network or of events, or with `unit="actor"` whole actors.

    The result is `Clusters`, or one for each group. Without `k`, `selection` compares 2 to `max_k` clusters.
    """
    chosen = ClusterOptions(**options)
    return on_networks("build_clusters", data, lambda network: cluster(network, chosen))


def dissimilarities(network: Network, /, **options: Any) -> Floats:
    """The matrix of distances between the units of a network, in the order of `Clusters.to_frame()`."""
    chosen = DissimilarityOptions(**options)
    if not isinstance(network, Network):
        raise InputError(f"dissimilarities takes one network, not a {type(network).__name__}.")
    strings = Units.of(network, chosen.unit).strings
    if len(strings) > MAX_MATRIX:
        raise InputError(
            f"A matrix holds at most {MAX_MATRIX:,} units, and there are {len(strings):,}. build_clusters "
            "does without one."
        )
    return square(metric_of(strings, chosen, len(strings) ** 2 // 2), np.arange(len(strings)))


document(build_clusters, build_clusters, ClusterOptions)
document(dissimilarities, dissimilarities, DissimilarityOptions)
