"""The dissimilarities between the sequences of a stored network. They describe people, and are not stored."""

from pathloom.analyses.clusters.distance_table import Distances, distance_table
from pathloom.analyses.clusters.options import DissimilarityOptions
from pathloom.service.engine.context import Outcome
from pathloom.service.engine.targets import Target


def run(target: Target, options: DissimilarityOptions) -> Outcome[Distances]:
    return Outcome(distance_table(target.network(), options))
