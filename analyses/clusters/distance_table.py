"""The matrix of dissimilarities as a table, with who each row is."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pathloom.analyses.clusters.clustering import dissimilarity_matrix
from pathloom.analyses.clusters.distances import measure_for
from pathloom.analyses.clusters.options import DissimilarityOptions
from pathloom.analyses.clusters.units import Units
from pathloom.analyses.core.arrays import Floats
from pathloom.analyses.core.result import Result
from pathloom.analyses.core.wording import units_of
from pathloom.analyses.network.model import Network

_PREVIEWED = 8


@dataclass(frozen=True, eq=False, repr=False)
class Distances(Result):
    """How much every two sequences, or every two actors, differ."""

    units: Units
    """The sequences, actors or teams that were measured."""
    dissimilarity: str
    """The dissimilarity that was used."""
    matrix: Floats
    """Units × units, in the order of `to_frame()`."""

    def headline(self) -> str:
        count = len(self.matrix)
        mean = self.matrix.sum() / max(count * (count - 1), 1)
        units = units_of(count, self.units.name)
        return f"The {self.dissimilarity} dissimilarities of {units} average {mean:.3g}."

    def to_frame(self) -> pd.DataFrame:
        """A row for each unit: who it is, its `number` from 1, and its distance to each number."""
        return self._table(len(self.matrix))

    def preview(self) -> pd.DataFrame:
        return self._table(_PREVIEWED)

    def _table(self, width: int) -> pd.DataFrame:
        numbers = np.arange(1, len(self.matrix) + 1)
        distances = pd.DataFrame(self.matrix[:, :width], columns=numbers[:width].astype(str))
        return self.units.frame(number=numbers).join(distances)


def distance_table(network: Network, options: DissimilarityOptions) -> Distances:
    units = Units.of(network, options.unit)
    return Distances(units, measure_for(units.strings, options), dissimilarity_matrix(network, options))
