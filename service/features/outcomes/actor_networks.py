"""Each learner's own network as it is stored. It describes single people, so it has no section."""

import numpy as np
import pandas as pd

from pathloom.analyses.outcomes.actor_networks import ActorNetworks, fit_actor_networks
from pathloom.analyses.outcomes.options import ActorNetworkOptions
from pathloom.cypher.findings import Links, Nodes
from pathloom.errors import InputError
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target

MOST_COUNTS = 1_000_000
"""One transaction stores all learners' lists."""


def run(target: Target, options: ActorNetworkOptions) -> Outcome[ActorNetworks]:
    """Store each learner's counts, and κ and m on the states and edges. Every weight follows from those."""
    network = target.network()
    result = fit_actor_networks(network, options)
    tally = result.fit.tally
    edges = result.edge_frame().drop(columns="pooled_weight")
    if not network.directed or len(edges.merge(network.edge_frame())) < len(edges):
        raise InputError(
            f"{target.stored_network.name!r} lacks an edge for some transitions, so the learners' weights "
            "cannot be stored on it. Use a network of the method relative, without a threshold."
        )
    if len(tally.values) > MOST_COUNTS:
        raise InputError(
            f"The learners have {len(tally.values):,} counts of edges, and at most {MOST_COUNTS:,} are "
            "stored. Use the groups of a network by course, or fewer states."
        )
    entries = {
        "sources": edges["source"].to_numpy()[tally.columns],
        "targets": edges["target"].to_numpy()[tally.columns],
        "counts": tally.values.astype(np.int64),
    }
    lists = {
        name: [own.tolist() for own in np.split(values, tally.offsets[1:-1])]
        for name, values in entries.items()
    }
    sequences = network.sequences
    members = pd.DataFrame({"node": sequences.units(options.unit), "end": sequences.actor.to_list()})
    nodes = Nodes(
        "ActorNetwork",
        pd.DataFrame({"unit": result.actors, **lists}),
        [Links("BEHAVES_AS", "actor", members.drop_duplicates())],
    )
    findings = findings_of(
        "actor-networks",
        result,
        options,
        values={name: value for name, value in result.facts().items() if name.startswith("bits_")},
        states=result.state_frame().drop(columns="differ"),
        edges=edges,
        nodes=[nodes],
    )
    return Outcome(result, [findings])
