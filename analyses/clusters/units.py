"""The units of a network that are sorted into kinds: its sequences, its actors, or groups of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pathloom.analyses.clusters.strings import Strings
from pathloom.analyses.core.arrays import Ints, offsets_of, positions_in_runs, stable_order
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.network.model import Network
from pathloom.analyses.network.numbering import name_sequences
from pathloom.errors import InputError


@dataclass(frozen=True, eq=False)
class Units:
    """A network's sequences, and the unit that each belongs to. `name` is sequence, actor or a column."""

    network: Network
    sequences: Sequences
    name: str
    of_sequence: Ints
    """The unit of each sequence, from 0."""

    @staticmethod
    def of(network: Network, unit: str, *, keep_empty: bool = True) -> "Units":
        sequences = network.sequences
        if sequences.events.indicators:
            raise InputError("One-hot data has several states at a time, so it has no sequences to cluster.")
        filled = sequences.count(sequences.codes >= 0) > 0
        if not filled.any():
            raise InputError("Every state is missing, so there is nothing to cluster.")
        if not keep_empty:
            sequences = sequences.select(filled)
        return Units(network, sequences, unit, sequences.units(unit))

    @property
    def states(self) -> tuple[str, ...]:
        """The states of `strings`: the network's, less a Start or an End that it added."""
        options = self.network.estimator.options
        return self.network.states[options.start : len(self.network.states) - options.end]

    @cached_property
    def strings(self) -> Strings:
        codes = self.sequences.codes - self.network.estimator.options.start
        return replace(self._strings_of(codes, len(self.states)), states=self.states)

    def origins(self) -> Ints:
        """For each symbol of `strings` that is a state, the number of its event."""
        count = len(self.sequences.events)
        return self._strings_of(np.arange(count, dtype=np.int32), count).symbols

    def _strings_of(self, values: Ints, size: int) -> Strings:
        codes = self.sequences.codes
        start = self.network.estimator.options.start
        kept_events = (codes < 0) | ((codes >= start) & (codes < start + len(self.states)))
        return Strings.of(
            np.where(codes < 0, -1, values)[kept_events],
            self.sequences.sequence_of_event[kept_events],
            self.of_sequence,
            size,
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
    def share_actors(self) -> bool:
        """Whether some actor has several of the units. If there is only one actor, they are independent."""
        return self.name == "sequence" and 1 < int(self.actors.max()) + 1 < len(self)

    @cached_property
    def independent(self) -> Ints:
        """For each unit, the number of the independent observation that it belongs to."""
        return self.actors if self.share_actors else np.arange(len(self))

    def joined(self) -> Sequences:
        """Each unit's events as one sequence, from which its attributes are read."""
        if self.name == "sequence":
            return self.sequences
        order = stable_order(self.of_sequence)
        lengths = self.sequences.lengths
        events = self.sequences.events.take(positions_in_runs(self.sequences.offsets[order], lengths[order]))
        totals = np.bincount(self.of_sequence, lengths).astype(np.int64)
        return Sequences(events, offsets_of(totals), np.arange(len(self)))

    def sequence_frame(self) -> pd.DataFrame:
        """Each sequence's `actor`, and its `index` in time among that actor's in the network, from 0."""
        return name_sequences(self.network, self.sequences)

    def frame(self, **columns: Any) -> pd.DataFrame:
        """A row for each unit: who it is, and these columns."""
        if (labels := self.sequences.unit_labels(self.name)) is None:
            return self.sequence_frame().assign(**columns)
        return pd.DataFrame({"actor" if self.name == "actor" else "unit": labels.names, **columns})
