"""A network's footprint: what each actor adds to each of its states and edges.

It is stored with the network, so that the gate can tell exactly on whom the difference of two tables rests,
also after the events have changed. It is personal data, and is deleted with the network.
"""

import io
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pathloom.analyses.core.arrays import narrow
from pathloom.analyses.network.model import Network
from pathloom.analyses.network.tally import Tally

Keys = NDArray[np.uint64]

_FINISHING = {"method", "scaling", "threshold"}
"""The estimator's options that turn counts into weights, and so leave the counts as they are."""


def keys_of(names: Any) -> Keys:
    """A number for each name, which is the same in every network and every run."""
    return pd.util.hash_array(np.asarray(names, dtype=object), categorize=False)


def packed(**arrays: Any) -> bytes:
    """Named arrays as the bytes of an .npz file."""
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **arrays)
    return file.getvalue()


def unpacked(data: bytes) -> dict[str, NDArray[Any]]:
    with np.load(io.BytesIO(data)) as arrays:
        return dict(arrays)


@dataclass(frozen=True, slots=True, eq=False)
class Footprint:
    """Two sparse matrices in compressed rows, with a row for each actor: visits to states, and steps."""

    actors: Keys
    states: Keys
    counting: NDArray[np.str_]
    """How the edges were counted. Only those that were counted alike can be subtracted."""
    directed: NDArray[np.bool_]
    visit_offsets: NDArray[Any]
    visit_states: NDArray[Any]
    visit_counts: NDArray[Any]
    step_offsets: NDArray[Any]
    step_cells: NDArray[Any]
    """Flat positions in the matrix of states by states."""
    step_counts: NDArray[Any]

    @classmethod
    def of(cls, network: Network) -> Self:
        """The footprint of a network, from its tallies of visits and of steps by actor."""
        counts = network.by_actor
        options = network.estimator.options
        method = "frequency" if options.method == "relative" else options.method
        return cls(
            keys_of(counts.actor.names),
            keys_of(network.states),
            np.array(f"{method} {network.gap} {options.model_dump_json(exclude=_FINISHING)}"),
            np.array(network.directed),
            *_rows(counts.visits),
            *_rows(counts.steps),
        )

    def to_bytes(self) -> bytes:
        return packed(**{field.name: getattr(self, field.name) for field in fields(self)})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(**unpacked(data))


def _rows(tally: Tally) -> tuple[NDArray[Any], ...]:
    return narrow(tally.offsets), narrow(tally.cells)[tally.columns], narrow(tally.values)
