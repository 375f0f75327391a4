"""What is described: the sequences of one network, or of each of its groups, on one list of states."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Ints, offsets_of
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.network.clustered import ClusterNetwork
from pathloom.analyses.network.model import BaseNetwork, MixedNetwork, Network, of_transitions
from pathloom.analyses.network.plain import plain_sequences
from pathloom.errors import InputError

WHOLE = ""
"""The name of the only group of a network that is not split."""


@dataclass(frozen=True, eq=False)
class Groups:
    """Networks by name, each with its sequences as they happened, without a Start or an End."""

    networks: Mapping[str, Network]
    sequences: tuple[Sequences, ...]
    clustered: bool
    """Whether the groups are clusters, which were made to differ."""

    @staticmethod
    def of(data: BaseNetwork | Mapping[str, BaseNetwork], *, one_hot: bool = False) -> "Groups":
        """The groups of the data. One-hot data need `one_hot`."""
        if isinstance(data, MixedNetwork):  # its two networks count the same sequences
            data = data.transition
        given = data if isinstance(data, Mapping) else {WHOLE: data}
        networks = {str(name): of_transitions(network) for name, network in given.items()}
        clustered = len(networks) > 1 and any(isinstance(one, ClusterNetwork) for one in networks.values())
        plain = [plain_sequences(network, one_hot=one_hot) for network in networks.values()]
        if not any((own.codes >= 0).any() for own in plain):
            raise InputError("Every state is missing, so there is nothing to describe.")
        if len({own.states for own in plain}) > 1:
            states = sorted({state for own in plain for state in own.states})
            plain = [
                replace(own, events=replace(own.events, action=own.events.action.on(states))) for own in plain
            ]
        return Groups(networks, tuple(plain), clustered)

    def __len__(self) -> int:
        return len(self.sequences)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.networks)

    @property
    def first(self) -> Network:
        """The first group's network, whose states fix the colours of the plots."""
        return next(iter(self.networks.values()))

    @property
    def states(self) -> tuple[str, ...]:
        return self.sequences[0].states

    @property
    def timed(self) -> bool:
        return all(own.events.time_us is not None for own in self.sequences)

    @cached_property
    def _tables(self) -> list[int]:
        """For each group, the number of the table that it was built from."""
        families = [own.family for own in self.sequences]
        return [families.index(family) for family in families]

    def units(self, unit: str) -> list[Ints]:
        """For each group, the unit of each sequence. A unit that is in several groups has one number."""
        found = [own.unit_labels(unit) for own in self.sequences]
        labels = [own for own in found if own is not None]
        sizes = np.array([len(own) for own in self.sequences])
        if len(labels) < len(found):
            numbers = np.concatenate([own.numbers for own in self.sequences])
        else:
            numbers = Coded.concat(labels).codes
        anonymous = unit == "actor" and any(own.events.anonymous for own in self.sequences)
        if anonymous or len(labels) < len(found):  # a row's number names one unit only within its table
            numbers = numbers.astype(np.int64) * len(self) + np.repeat(self._tables, sizes)
        return np.split(np.unique(numbers, return_inverse=True)[1], offsets_of(sizes)[1:-1])

    def stacked(self, frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
        """A frame for each group as one, which begins with `group` unless the network is not split."""
        frame = pd.concat(frames, ignore_index=True)
        if self.names != (WHOLE,):
            frame.insert(0, "group", pd.Index(self.names).repeat([len(own) for own in frames]))
        return frame


def ends_of(sequences: Sequences) -> tuple[Ints, Ints, Ints]:
    """The sequences that have any state, and the first and the last event of each that has one."""
    present = np.flatnonzero(sequences.codes >= 0)
    bounds = np.searchsorted(present, sequences.offsets)
    filled = np.flatnonzero(np.diff(bounds))
    return filled, present[bounds[filled]], present[bounds[filled + 1] - 1]
