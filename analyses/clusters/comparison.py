"""Whether clusters differ, confirmed on events that had no part in making them.

Holding out whole units would not do: they would have to be assigned by the very events that are tested.
So each unit is cut in two. One half is clustered again, and the other halves are compared. That speaks of a
cluster only if the first halves find it again, so clusters that are not stable are not tested.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pathloom.analyses.clusters.options import ClusterTestOptions
from pathloom.analyses.clusters.partition import Partition
from pathloom.analyses.clusters.units import Units
from pathloom.analyses.comparison.many_groups import compare_pairs
from pathloom.analyses.comparison.options import PermutationOptions
from pathloom.analyses.comparison.result import Permutation, Support
from pathloom.analyses.core.arrays import Bools, Floats, Ints, divide
from pathloom.analyses.core.result import Grouped, grouped
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.coded import MISSING
from pathloom.analyses.network.build import network_of
from pathloom.analyses.network.clustered import ClusterNetwork, recast
from pathloom.analyses.network.estimator import Estimator
from pathloom.analyses.network.model import Network
from pathloom.analyses.network.options import EstimatorOptions
from pathloom.errors import InputError
from pathloom.notes import Note

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing

MAX_CLUSTERS = 12
STABLE = 0.75
"""The least Jaccard index between a stable cluster and its match in half of the events."""
CIRCULAR = Note(
    "This test is circular: it uses the data that made the clusters, and finds differences even where there "
    "is one kind. Its p-values are no evidence."
)
_SLICES = Note("No gap parts some of these clusters, so a difference between them does not make them kinds.")
_NO_EDGES = {
    **dict.fromkeys(("group", "source", "target"), "str"),
    **dict.fromkeys(("weight_a", "weight_b", "diff", "ci_lower", "ci_upper", "effect_size"), "float"),
    **{"p": "float", "p_adjusted": "float", "significant": "bool"},
    **{"count_a": "float", "actors_a": "int", "count_b": "float", "actors_b": "int"},
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ClusterComparison(Grouped[Permutation]):
    """The test of each pair of stable clusters, by names such as "Cluster 1 vs Cluster 2".

    There is no test if fewer than two clusters are stable. `to_frame()` has a row for each pair and edge.
    """

    options: ClusterTestOptions
    """The options that were used, with the seed."""
    networks: Mapping[str, Network]
    """The networks whose weights the tests show: those of the whole clusters."""
    agreement: float | None = None
    """For the split test: the share of units that half of their events put in the same cluster."""
    stability: Mapping[str, float] = field(default_factory=dict)
    """For the split test: how well half of the events find each cluster again, from 0 to 1."""
    held_out: Mapping[str, Permutation] = field(default_factory=dict)
    """For the split test: the tests of the held-out events, from which the p-values come."""

    @property
    def unstable(self) -> list[str]:
        """The clusters that half of the events did not find again. They are not compared."""
        return [name for name, overlap in self.stability.items() if overlap < STABLE]

    @property
    def shared_notes(self) -> list[str]:
        """The notes that hold for every pair, and are not among a pair's own."""
        return [note for note in self.notes if note in (CIRCULAR, _SLICES)]

    def method(self) -> Note:
        """The sentences that say which test was run, and on which clusters."""
        if self.agreement is None:
            return Note("Circular test, on all the events.")
        if not self.members:
            return Note(
                "The clusters are not stable, so no difference is claimed. Half of the events find {found} "
                "of the {k} again, with an overlap of at least {stable:.0%}.",
                found=len(self.stability) - len(self.unstable),
                k=len(self.stability),
                stable=STABLE,
            )
        split = Note(
            "Split test of transition probabilities. Half of the events put {agreement:.0%} of the units in "
            "the same cluster. Weights and counts are those of the whole clusters. P-values and intervals "
            "come from the other half, and p-values are adjusted over all pairs together.",
            agreement=self.agreement,
        )
        if not self.unstable:
            return split
        left_out = counted(len(self.unstable), "cluster is", "clusters are")
        return Note("{split} {left_out} not stable, and not compared.", split=split, left_out=left_out)

    def headline(self) -> str:
        overlaps = ", ".join(f"{name} {overlap:.0%}" for name, overlap in self.stability.items())
        lines = [self.method(), *([f"Overlap: {overlaps}."] if self.unstable else [])]
        return "\n".join([*lines, *(test.finding() for test in self.values())])

    def facts(self) -> dict[str, Any]:
        return super().facts() | {"stability": dict(self.stability), "unstable": self.unstable}

    def to_frame(self) -> pd.DataFrame:
        return super().to_frame() if self.members else pd.DataFrame(columns=list(_NO_EDGES)).astype(_NO_EDGES)

    def preview(self) -> pd.DataFrame:
        """The edges that differ most surely in each pair. Those that may be chance are left to `to_frame`."""
        frame = super().preview() if self.members else self.to_frame()
        return frame[frame["significant"]].drop(columns="significant")

    def drawing(self) -> "Drawing":
        from pathloom.analyses.core.drawing import message

        return super().drawing() if self.members else message("The clusters are not stable.")


def compare(partition: Partition, options: ClusterTestOptions) -> ClusterComparison:
    filled = int((partition.sizes > 0).sum())
    if filled < 2:
        raise InputError("There is only one kind, so there is nothing to compare.")
    if filled > MAX_CLUSTERS:
        raise InputError(f"At most {MAX_CLUSTERS} clusters are compared, and there are {filled}.")
    if options.test == "split":
        return _split(partition, options)
    shuffling = options.only(PermutationOptions).but(unit=partition.units.name, shuffle=True)
    plain = {name: recast(network, Network) for name, network in partition.networks.items()}
    tests = compare_pairs(plain, shuffling)
    return ClusterComparison(
        tests, options=options, networks=partition.networks, notes=(CIRCULAR, *grouped(tests).notes)
    )


@dataclass(frozen=True, slots=True, eq=False)
class Halves:
    """Each unit's events in two halves, of which the first is clustered again. Clusters count from 0."""

    second: Bools
    """The symbols of the units' strings that are held out."""
    shown: Ints
    """Each unit's cluster by all of its events."""
    again: Ints
    """Each unit's cluster by its first half, or -1 if its second half cannot be tested."""
    overlaps: Floats
    """How well the first halves find each cluster again."""
    filled: dict[str, int]
    """The clusters that have members, by name."""

    @staticmethod
    def of(partition: Partition, seed: int) -> "Halves":
        second = partition.units.strings.second_half()
        shown = partition.assignments - 1
        again = _cluster_again(partition, second, seed)
        overlaps = _overlaps(shown, again, partition.units.n_events, partition.k)
        filled = {partition.names[at]: int(at) for at in np.flatnonzero(partition.sizes)}
        return Halves(second, shown, again, overlaps, filled)

    @property
    def stable(self) -> dict[str, int]:
        return {name: at for name, at in self.filled.items() if self.overlaps[at] >= STABLE}


def _split(partition: Partition, options: ClusterTestOptions) -> ClusterComparison:
    """The split test: cluster one half of each unit's events again, and test the other half."""
    units = partition.units
    split = Halves.of(partition, options.seed)
    second = split.second
    shown = split.shown
    again = split.again
    result = ClusterComparison(
        {},
        options=options,
        networks={},
        agreement=float((again == shown)[again >= 0].mean()),
        stability={name: float(split.overlaps[at]) for name, at in split.filled.items()},
    )
    stable = split.stable
    if len(stable) < 2:
        return result

    # An actor's sequences share that actor's habits, so they are one observation.
    unit = "actor" if units.share_actors else units.name
    by_learner = options.only(PermutationOptions).but(unit=unit, scheme="between")
    halves = _networks(units, second, {name: again == at for name, at in stable.items()})
    held_out = compare_pairs(halves, by_learner)
    networks = _networks(units, np.ones_like(second), {name: shown == at for name, at in stable.items()})
    observations = {name: np.unique(units.independent[shown == at]) for name, at in stable.items()}
    tests = {pair: _of_whole_clusters(test, networks, observations) for pair, test in held_out.items()}
    kinds = partition.kinds.of_cluster[list(stable.values())]
    slices = [_SLICES] if len(np.unique(kinds)) < len(kinds) else []
    notes = (*slices, *grouped(tests).notes)
    return replace(result, members=tests, networks=networks, held_out=held_out, notes=notes)


def _cluster_again(partition: Partition, second: Bools, seed: int) -> Ints:
    """Each unit's cluster by its first half, numbered as the cluster that it overlaps, from 0.

    A unit whose second half has no transition cannot be tested, and gets -1.
    """
    from scipy.optimize import linear_sum_assignment

    strings = partition.units.strings
    testable = np.flatnonzero(np.diff(strings.only(second).transitions().offsets))
    clusters, original = np.unique(partition.assignments[testable] - 1, return_inverse=True)
    k = len(clusters)
    if k < 2:
        raise InputError(
            "The sequences are too short to test: in two clusters, half of one must hold a transition."
        )
    try:
        labels = partition.refit(strings.only(~second).take(testable), k, seed)
    except InputError as error:
        raise InputError(f"Half of the events cannot be clustered, so there is no test. {error}") from None
    shared = np.bincount(labels * k + original, minlength=k * k).reshape(k, k)
    again = np.full(len(strings), -1)
    again[testable] = clusters[linear_sum_assignment(shared, maximize=True)[1][labels]]
    return again


def _overlaps(shown: Ints, again: Ints, n_events: Ints, k: int) -> Floats:
    """Each cluster's Jaccard index with its match: the lesser of that by testable units and by steps."""
    before = shown == np.arange(k)[:, None]
    after = again == np.arange(k)[:, None]
    weights = np.column_stack([again >= 0, np.maximum(n_events - 1, 0)]).astype(np.float64)
    return np.asarray(divide((before & after) @ weights, (before | after) @ weights, empty=0.0).min(axis=1))


def _of_whole_clusters(
    held_out: Permutation, networks: Mapping[str, Network], observations: Mapping[str, Ints]
) -> Permutation:
    """The whole clusters' weights, with the held-out events' verdict where both point the same way.

    Clustering inflates a difference, so the interval is the held-out one, widened to reach that difference.
    """
    a, b = (networks[name] for name in held_out.names)
    in_a, in_b = (observations[name] for name in held_out.names)
    diff = a.weights - b.weights
    contradicted = ~np.isnan(held_out.p_values) & (diff * held_out.diff <= 0)
    comparable = np.abs(diff[~np.isnan(held_out.p_values)])
    is_edge = (a.counts + b.counts) > 0
    notes = [note for note in held_out.notes if "never leaves" not in note]
    if untested := int(np.isnan(held_out.p_values[is_edge]).sum()):
        edges = counted(untested, "edge is", "edges are")
        notes.append(
            Note("{edges} not compared: one side's held-out events never leave the source.", edges=edges)
        )
    return replace(
        held_out,
        n_units=(len(in_a), len(in_b)),
        n_shared=len(np.intersect1d(in_a, in_b)),
        weights_a=a.weights,
        weights_b=b.weights,
        is_edge=is_edge,
        ci_lower=np.minimum(held_out.ci_lower, diff),
        ci_upper=np.maximum(held_out.ci_upper, diff),
        p_values=np.where(contradicted, 1.0, held_out.p_values),
        p_adjusted=np.where(contradicted, 1.0, held_out.p_adjusted),
        effect_size=np.where(contradicted, 0.0, held_out.effect_size),
        support=(Support(a.counts, a.edge_actors), Support(b.counts, b.edge_actors)),
        whole=replace(
            held_out.whole, total=float(comparable.sum()), largest=float(comparable.max(initial=0))
        ),
        notes=tuple(notes),
    )


def _networks(units: Units, kept: Bools, members: Mapping[str, Bools]) -> dict[str, Network]:
    """For each set of units, the network of transition probabilities among the `kept` symbols."""
    events = units.origins()[kept & (units.strings.symbols < units.strings.size)]
    codes = np.full_like(units.sequences.codes, MISSING)
    codes[events] = units.sequences.codes[events]
    sequences = units.sequences.with_codes(codes)
    whole = replace(units.network, estimator=Estimator(EstimatorOptions()))
    return {
        name: recast(network_of(whole, sequences.select(is_member[units.of_sequence]), name), ClusterNetwork)
        for name, is_member in members.items()
    }
