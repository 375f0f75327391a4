"""Compare two groups or many, unless they are clusters that the same data made."""

from collections.abc import Iterator, Mapping

from pathloom.analyses.comparison.many_groups import ManyGroups, compare_many
from pathloom.analyses.comparison.options import PermutationOptions
from pathloom.analyses.comparison.result import Permutation
from pathloom.analyses.comparison.two_sides import compare_two
from pathloom.analyses.network.clustered import ClusterNetwork, refuse_circular
from pathloom.analyses.network.model import BaseNetwork, Network
from pathloom.errors import InputError


def compare_groups(
    groups: Mapping[str, BaseNetwork], options: PermutationOptions
) -> Permutation | ManyGroups:
    if len(groups) < 2:
        raise InputError(f"A comparison needs two groups, and there is only {next(iter(groups))!r}.")
    for x, y in pairs_with_a_cluster(groups):
        refuse_circular(x, y)
    if len(groups) > 2:
        return compare_many(groups, options)
    first, second = groups
    return compare_two(groups[first], groups[second], options, (first, second))


def pairs_with_a_cluster(groups: Mapping[str, BaseNetwork]) -> Iterator[tuple[Network, Network]]:
    """Each cluster among the groups, with each other group. Only such a pair can be circular."""
    networks = [network for network in groups.values() if isinstance(network, Network)]
    for place, network in enumerate(networks):
        if isinstance(network, ClusterNetwork):
            yield from ((network, other) for other in networks[:place] + networks[place + 1 :])
