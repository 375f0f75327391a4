"""The networks of stored clusters with their sequences, so that any analysis can take them as groups."""

import numpy as np
import pandas as pd

from pathloom.analyses.clusters.units import Units
from pathloom.analyses.network.build import network_of
from pathloom.analyses.network.clustered import ClusterNetwork, recast
from pathloom.analyses.network.model import Network
from pathloom.cypher.database import Database
from pathloom.cypher.networks import StoredNetwork


def cluster_networks(
    database: Database, stored_parent: StoredNetwork, parent: Network, analysis: str
) -> dict[str, Network]:
    """By its number as text, the network of each cluster that `analysis` stored on the parent."""
    listed = pd.MultiIndex.from_frame(Units.of(parent, "actor").sequence_frame())
    networks: dict[str, Network] = {}
    for row in database.read("clusters/members", handle=stored_parent.handle, analysis=analysis):
        if row["indices"][0] < 0:
            member = listed.isin(row["actors"], level="actor")
        else:
            member = listed.isin(list(zip(row["actors"], row["indices"], strict=True)))
        own = network_of(parent, parent.sequences.select(np.asarray(member)), f"Cluster {row['cluster']}")
        networks[str(row["cluster"])] = recast(own, ClusterNetwork)
    return networks
