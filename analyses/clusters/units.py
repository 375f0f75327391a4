"""The units of a network that are sorted into kinds: its sequences, its actors, or groups of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pathloom.analyses.arrays import Ints, offsets_of, positions_in_runs, stable_order
from pathloom.analyses.clusters.strings import Strings
from pathloom.analyses.network.model import Network
from pathloom.analyses.sequences import Sequences
from pathloom.errors import InputError


@dataclass(frozen=True, eq=False)
class Units:
    network: Network
    sequences: Sequences
    name: str
    of_sequence: Ints
    """The unit of each sequence, from 0."""
    states: tuple[str, ...]
    """The states of `strings`: the network's, less a Start or an End that it added."""
    strings: Strings

    @staticmethod
    def of(network: Network, unit: str, *, keep_empty: bool = True) -> "Units":
        sequences, options = network.sequences, network.estimator.options
        if sequences.events.indicators:
            raise InputError("One-hot data has several states at a time, so it has no sequences to cluster.")
        filled = sequences.count(sequences.codes >= 0) > 0
        if not filled.any():
            raise InputError("Every state is missing, so there is nothing to cluster.")
        if not keep_empty:
            sequences = sequences.select(filled)
        states = network.states[options.start : len(network.states) - options.end]
        codes, owner = sequences.codes, sequences.owner
        if options.start or options.end:
            own = (codes < 0) | ((codes >= options.start) & (codes < options.start + len(states)))
            codes, owner = np.maximum(codes[own] - options.start, -1), owner[own]
        numbers = sequences.units(unit)
        return Units(
            network, sequences, unit, numbers, states, Strings.of(codes, owner, numbers, len(states))
        )

    def __len__(self) -> int:
        return len(self.strings)

    @cached_property
    def n_events(self) -> Ints:
        return self.strings.count(self.strings.symbols < self.strings.size)

    @cached_property
    def actors(self) -> Ints:
        """The actor of each sequence, from 0."""
        return self.sequences.units("actor")

    @property
    def nested(self) -> bool:
        """Whether some actor has several of the units."""
        return self.name == "sequence" and int(self.actors.max()) + 1 < len(self)

    def joined(self) -> Sequences:
        """With each unit's events as one sequence, to read its attributes."""
        if self.name == "sequence":
            return self.sequences
        order, lengths = stable_order(self.of_sequence), self.sequences.lengths
        events = self.sequences.events.take(positions_in_runs(self.sequences.offsets[order], lengths[order]))
        totals = np.bincount(self.of_sequence, lengths).astype(np.int64)
        return Sequences(events, offsets_of(totals), np.arange(len(self)))

    def frame(self, **columns: Any) -> pd.DataFrame:
        """A row for each unit: who it is, and these columns. `index` counts an actor's sequences from 0."""
        if (labels := self.sequences.unit_labels(self.name)) is not None:
            return pd.DataFrame({self.name: labels.names, **columns})
        index = pd.Series(self.actors).groupby(self.actors).cumcount().to_numpy()
        return pd.DataFrame({"actor": self.sequences.actor.to_list(), "index": index, **columns})
