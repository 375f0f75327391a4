"""Which transitions are bridges: the network whose weights are its edges' betweenness."""

from dataclasses import dataclass, replace

from pathloom.analyses.core.wording import counted
from pathloom.analyses.network.clustered import ClusterNetwork, recast
from pathloom.analyses.network.model import BaseNetwork, Network, of_transitions
from pathloom.analyses.structure.measures import Measurer
from pathloom.analyses.structure.options import EdgeBetweennessOptions, PathOptions
from pathloom.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class EdgeBetweenness(Network):
    """A network whose weights count the shortest paths along each edge."""

    def headline(self) -> str:
        edges = self.edge_frame()
        if edges.empty:
            return "No edge lies on a shortest path."
        top = edges.iloc[int(edges["weight"].argmax())]
        return (
            f"{counted(len(edges), 'edge lies', 'edges lie')} on shortest paths. The busiest is "
            f"{top['source']} {'→' if self.directed else '–'} {top['target']}, with {top['weight']:g}."
        )


def betweenness_network(network: BaseNetwork, options: EdgeBetweennessOptions) -> Network:
    """The network under the further scaling `betweenness`, which every resample then applies too."""
    network = of_transitions(network)
    estimated = network.estimator.options
    if "betweenness" in estimated.scaling:
        raise InputError("The weights of this network are its edges' betweenness already.")
    measurer = Measurer(network.weights[None], options.only(PathOptions), directed=network.directed)
    scaled = estimated.but(scaling=(*estimated.scaling, "betweenness"))
    # The scaling takes 1/weight as a length, and comes before any pruning.
    repeatable = options.invert and network.estimator.kept is None
    return replace(
        # A cluster's network stays one, so that it is still not tested on the data that made it.
        network if isinstance(network, ClusterNetwork) else recast(network, EdgeBetweenness),
        weights=measurer.edge_betweenness()[0],
        estimator=replace(network.estimator, options=scaled),
        source=network.source if repeatable else None,
        notes=(),
    )
