"""The jobs that store a network which is given as a matrix."""

from pydantic import Field

from pathloom.analyses.network.matrix_options import MatrixOptions, MatrixParts
from pathloom.loaders.tables.options import SavedOptions
from pathloom.service.engine.job import DatasetJob, Job, LoadJob
from pathloom.service.features import network


class _Stored(MatrixParts):
    name: str = Field(default="matrix", description="The network's name.")
    actors: int = Field(
        default=1,
        ge=1,
        description="The fewest people behind any edge, which a matrix does not show. Reports and the "
        "service show the network only if this reaches their min_actors.",
    )


class StoredMatrixOptions(_Stored, MatrixOptions):
    pass


class LoadMatrixOptions(SavedOptions, _Stored):
    pass


JOBS: list[Job] = [
    LoadJob(
        "load-matrix",
        "Load a square table of counts or probabilities as a network.",
        LoadMatrixOptions,
        lambda: network.matrix.load,
        place=8,
    ),
    DatasetJob(
        "matrix",
        "Add a network that is given as a matrix to a dataset.",
        StoredMatrixOptions,
        lambda: network.matrix.run,
        sections=lambda: [network.matrix.section],
        place=10,
    ),
]
