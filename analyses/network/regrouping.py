"""Split a network that is already built into groups, as an analysis does for its option `by`."""

from collections.abc import Mapping

from pathloom.analyses.core.result import Grouped
from pathloom.analyses.network.build import network_of, titled
from pathloom.analyses.network.clustered import ClusterNetwork, recast
from pathloom.analyses.network.grouping_options import GroupingOptions
from pathloom.analyses.network.model import BaseNetwork, MixedNetwork, Network, of_transitions
from pathloom.analyses.network.options import SplitOptions
from pathloom.analyses.network.splitting import split_groups


def regrouped(data: BaseNetwork | Mapping[str, BaseNetwork], options: GroupingOptions) -> Grouped[Network]:
    """The groups of a network, or those of each of several, with the notes on the split."""
    if isinstance(data, MixedNetwork):  # its two networks count the same sequences
        data = data.transition
    split = SplitOptions(by=options.grouping(), cuts=options.cuts)
    members: dict[str, Network] = {}
    notes: list[str] = []
    for name, given in data.items() if isinstance(data, Mapping) else [("", data)]:
        network = of_transitions(given)
        parts, own_notes = split_groups(network.sequences, split)
        notes += own_notes
        for part, sequences in parts.items():
            member = network_of(network, sequences, part)
            if isinstance(network, ClusterNetwork):
                member = recast(member, ClusterNetwork)
            members[f"{name}, {part}" if name else part] = member
    groups = Grouped(members, notes=tuple(dict.fromkeys(notes)))
    return groups if isinstance(data, Mapping) else titled(groups, network.sequences.events, split)
