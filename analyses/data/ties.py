"""Ties among the actors of many networks, with what is known of the pairs, the actors and the networks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pathloom.analyses.core.arrays import Floats, Ints, run_numbers
from pathloom.analyses.core.options import several
from pathloom.analyses.core.plot_options import PlotKeywords
from pathloom.analyses.core.wording import counted
from pathloom.errors import unknown

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from pathloom.analyses.core.drawing import Drawing

Columns = Mapping[str, NDArray[Any]]
"""Floats with NaN, or text objects with None, where a value is missing."""
UNSTATED = np.inf
"""The value of a pair that is listed only for its covariates."""


@dataclass(frozen=True, eq=False, repr=False)
class Ties:
    """The ties within many networks, with the attributes of their pairs, actors and networks.

    Actors are numbered network by network.
    """

    networks: tuple[str, ...]
    """The names of the networks."""
    offsets: Ints
    """The number of each network's first actor, and last the count of all actors."""
    ids: tuple[str, ...]
    """The id of each actor within its network."""
    sender: Ints
    """The number of the actor who sends each listed tie."""
    receiver: Ints
    """The number of the actor who receives each listed tie."""
    value: Floats
    """The value of each listed tie, which is NaN if the tie is missing."""
    pair_columns: Columns = field(default_factory=dict)
    """By name, the covariates of the listed pairs."""
    actor_columns: Columns = field(default_factory=dict)
    """By name, the covariates of the actors."""
    network_columns: Columns = field(default_factory=dict)
    """By name, the covariates of whole networks."""
    notes: tuple[str, ...] = ()
    """Doubts about the data."""

    @property
    def sizes(self) -> Ints:
        """How many actors each network has."""
        return np.diff(self.offsets)

    @property
    def network_of(self) -> Ints:
        """The network of each actor."""
        return run_numbers(self.offsets)

    def actor(self, number: int) -> str:
        return f"{self.ids[number]!r} of network {self.networks[self.network_of[number]]!r}"

    def pair(self, sender: int, receiver: int) -> str:
        return f"{self.ids[sender]!r} to {self.actor(receiver)}"

    def pair_frame(self, sender: Ints, receiver: Ints, /, **columns: Any) -> pd.DataFrame:
        ids = pd.array(self.ids, dtype="str")
        networks = pd.array(self.networks, dtype="str")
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
        tie = np.where(self.value == UNSTATED, 0, self.value)
        return self.pair_frame(self.sender, self.receiver, **{"tie": tie, **columns})

    def nodes(self) -> pd.DataFrame:
        """A row for each actor, with its attributes."""
        return self.actor_frame(**self.actor_columns)

    def matrix(self, network: str) -> Floats:
        """One network's senders × receivers, with 0 for no tie and NaN for a missing one."""
        if network not in self.networks:
            raise unknown("network", network, self.networks)
        number = self.networks.index(network)
        first, end = self.offsets[number : number + 2]
        listed = (self.sender >= first) & (self.sender < end) & (self.value != UNSTATED)
        matrix = np.zeros((end - first, end - first))
        matrix[self.sender[listed] - first, self.receiver[listed] - first] = self.value[listed]
        return matrix

    def drawing(self, kind: str = "network", networks: Sequence[str] = ()) -> "Drawing":
        from pathloom.analyses.data.tie_plots import MOST_OBSERVED, draw_observed

        if kind not in ("network", "matrix"):
            raise unknown("plot", kind, ("network", "matrix"))
        chosen = [str(name) for name in several(networks)] or self.networks
        matrices = {name: self.matrix(name) for name in chosen[:MOST_OBSERVED]}
        return draw_observed(matrices, len(chosen), as_matrix=kind == "matrix")

    def plot(
        self,
        kind: Literal["network", "matrix"] = "network",
        *,
        networks: Sequence[str] = (),
        **options: Unpack[PlotKeywords],
    ) -> "Figure":
        """The observed ties of these networks, or of the first 16, as lines or matrices. Nobody is named."""
        return self.drawing(kind, networks).plot(**options)

    def __repr__(self) -> str:
        missing = np.isnan(self.value)
        return (
            f"{np.count_nonzero(self.value[np.isfinite(self.value)]):,} ties among {len(self.ids):,} actors "
            f"in {counted(len(self.networks), 'network')}; {len(missing):,} pairs are listed, "
            f"{missing.sum():,} as missing."
        )
