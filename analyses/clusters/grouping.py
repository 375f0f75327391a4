"""Networks of any events, grouped by the clusters that were found in them."""

from dataclasses import replace

import numpy as np

from pathloom.analyses.clusters.partition import Partition
from pathloom.analyses.core.result import Grouped
from pathloom.analyses.data.coded import MISSING, Coded
from pathloom.analyses.data.events import Events
from pathloom.analyses.network.build import build
from pathloom.analyses.network.clustered import ClusterNetwork, recast
from pathloom.analyses.network.model import Network
from pathloom.analyses.network.options import NetworkOptions
from pathloom.analyses.network.splitting import CLUSTER
from pathloom.errors import InputError


def build_by_cluster(events: Events, options: NetworkOptions, clusters: Partition) -> Grouped[Network]:
    """The groups that the options ask for, where the column "cluster" is that of these clusters.

    Events that are in no cluster are left out.
    """
    column = _cluster_of_events(events, clusters)
    if (column.codes < 0).all():
        raise InputError(
            "None of these events is in a cluster. Give the log that the clusters were found in."
        )
    events = replace(events, columns={**events.columns, CLUSTER: column})
    groups = build(events, options.but(where=(*options.where, f"{CLUSTER}!=")))
    assert isinstance(groups, Grouped)
    return replace(groups, members={name: recast(one, ClusterNetwork) for name, one in groups.items()})


def _cluster_of_events(events: Events, clusters: Partition) -> Coded:
    """Clusters of actors fit any events of those actors. Others fit only the events that they sorted."""
    sequences = clusters.units.sequences
    of_sequence = clusters.assignments[clusters.units.of_sequence] - 1
    labels = Coded.of(clusters.names).labels
    if clusters.units.name == "actor":
        by_actor = np.full(len(sequences.actor.labels), MISSING)
        by_actor[sequences.actor.codes] = of_sequence
        return Coded(events.actor.on(sequences.actor.labels).lookup(by_actor, MISSING), labels)
    sorted_events = sequences.events
    if events.rows is not None and sorted_events.rows is not None:
        by_row = np.full((2, max(events.rows.max(), sorted_events.rows.max()) + 1), MISSING)
        by_row[0, sorted_events.rows] = of_sequence[sequences.sequence_of_event]
        by_row[1, events.rows] = events.actor.on(sorted_events.actor.labels).codes
        same_size = events.origin.rows == sorted_events.origin.rows
        if same_size and np.array_equal(by_row[1, sorted_events.rows], sorted_events.actor.codes):
            return Coded(by_row[0, events.rows], labels)
    raise InputError(
        f"These clusters sort by {clusters.units.name}, so they fit only the log that they were found in. "
        "Give that log, or cluster with unit='actor'."
    )
