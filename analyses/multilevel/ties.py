"""Ties among the actors of many networks, with what is known of the pairs, the actors and the networks."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pathloom.analyses.arrays import Bools, Floats, Ints, offsets_of, owners

Columns = Mapping[str, NDArray[Any]]
"""Floats with NaN, or text objects with None, where a value is missing."""


@dataclass(frozen=True, eq=False, repr=False)
class Ties:
    """Actors are numbered network by network. A listed pair with a NaN value is a missing tie."""

    networks: tuple[str, ...]
    offsets: Ints
    """Where the actors of each network begin, and then their number."""
    ids: tuple[str, ...]
    sender: Ints
    receiver: Ints
    value: Floats
    pair_columns: Columns = field(default_factory=dict)
    actor_columns: Columns = field(default_factory=dict)
    network_columns: Columns = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def sizes(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def network_of(self) -> Ints:
        """The network of each actor."""
        return owners(self.offsets)

    def actor(self, number: int) -> str:
        return f"{self.ids[number]!r} of network {self.networks[self.network_of[number]]!r}"

    def pair(self, sender: int, receiver: int) -> str:
        return f"{self.ids[sender]!r} to {self.actor(receiver)}"

    def pair_frame(self, sender: Ints, receiver: Ints, /, **columns: Any) -> pd.DataFrame:
        ids, networks = pd.array(self.ids, dtype="str"), pd.array(self.networks, dtype="str")
        keys = {
            "network": networks[self.network_of[sender]],
            "sender": ids[sender],
            "receiver": ids[receiver],
        }
        return pd.DataFrame(keys | {name: values for name, values in columns.items() if name not in keys})

    def actor_frame(self, /, **columns: Any) -> pd.DataFrame:
        keys = {"network": np.array(self.networks, dtype=object)[self.network_of], "actor": list(self.ids)}
        return pd.DataFrame(keys | {name: values for name, values in columns.items() if name not in keys})

    def to_frame(self) -> pd.DataFrame:
        """A row for each listed pair, with the columns of the pair and of its network."""
        network = self.network_of[self.sender]
        columns = {name: values[network] for name, values in self.network_columns.items()}
        columns |= {name: values for name, values in self.pair_columns.items() if name != "tie"}
        return self.pair_frame(self.sender, self.receiver, **{"tie": self.value, **columns})

    def keep_actors(self, keep: Bools) -> "Ties":
        """Without the other actors, their ties, and the networks that this empties."""
        sizes = np.bincount(self.network_of[keep], minlength=len(self.networks))
        pairs, number = keep[self.sender] & keep[self.receiver], np.cumsum(keep) - 1
        return replace(
            self,
            networks=tuple(name for name, size in zip(self.networks, sizes, strict=True) if size),
            offsets=offsets_of(sizes[sizes > 0]),
            ids=tuple(name for name, kept in zip(self.ids, keep, strict=True) if kept),
            sender=number[self.sender[pairs]],
            receiver=number[self.receiver[pairs]],
            value=self.value[pairs],
            pair_columns={name: values[pairs] for name, values in self.pair_columns.items()},
            actor_columns={name: values[keep] for name, values in self.actor_columns.items()},
            network_columns={name: values[sizes > 0] for name, values in self.network_columns.items()},
        )

    def __repr__(self) -> str:
        missing = np.isnan(self.value)
        return (
            f"{np.count_nonzero(self.value[~missing]):,} ties among {len(self.ids):,} actors in "
            f"{len(self.networks):,} networks; {len(missing):,} pairs are listed, {missing.sum():,} as missing."
        )
