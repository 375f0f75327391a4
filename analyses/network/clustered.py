"""The network of a cluster, which remembers that it was chosen by what it counts."""

from dataclasses import dataclass, fields
from typing import TypeVar

from pathloom.analyses.network.model import Network
from pathloom.errors import InputError

Kind = TypeVar("Kind", bound=Network)


@dataclass(frozen=True, eq=False, repr=False)
class ClusterNetwork(Network):
    """Like any other network, except that `permutation` does not compare it with the data it came from."""


def recast(network: Network, kind: type[Kind]) -> Kind:
    return kind(**{field.name: getattr(network, field.name) for field in fields(network)})


def is_circular(x: Network, y: Network) -> bool:
    """Whether either is a cluster that was made from the other's data."""
    clustered = isinstance(x, ClusterNetwork) or isinstance(y, ClusterNetwork)
    return clustered and x.sequences.family is y.sequences.family


def refuse_circular(x: Network, y: Network) -> None:
    if is_circular(x, y):
        raise InputError(
            "Clusters are made to differ, so a permutation test on the same data finds differences even "
            "where there is one kind. Use compare_clusters(clusters), which tests on held-out events; with "
            "test='circular' it gives the test of the R packages."
        )
