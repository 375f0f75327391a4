"""A network from a matrix of weights."""

import os
from collections.abc import Mapping, Sequence
from typing import Literal

import pandas as pd

from pathloom.analyses.core.options import several
from pathloom.analyses.core.result import warned
from pathloom.analyses.network.matrix import network_of_matrix
from pathloom.analyses.network.matrix_options import MatrixMeaning, MatrixOptions
from pathloom.analyses.network.model import Network
from pathloom.api.public import public
from pathloom.errors import InputError
from pathloom.loaders.matrices.read import MatrixSource, read_initial, read_matrix
from pathloom.loaders.tables.options import SavedOptions


@public(MatrixMeaning)
def network_from_matrix(
    matrix: MatrixSource,
    /,
    *,
    states: Sequence[str] | None = None,
    initial: Mapping[str, float] | Sequence[float] | str | os.PathLike[str] | None = None,
    method: Literal["auto", "relative", "frequency"] = "auto",
    sheet: str | int | None = None,
    encoding: str = "utf-8",
) -> Network:
    """Make a network of a square table of counts or probabilities, such as one that a paper prints.

    Parameters
    ----------
    matrix
        A file, a DataFrame, an array, or a mapping from each source to the weights of its targets. The row is
        the source. A table's columns are matched to its rows by name, and an empty cell is 0.
    states
        The names of an array's rows and columns. By default they are 1, 2, 3 and so on.
    initial
        How many sequences begin in each state, or their shares: by name, in the order of the rows, or as a
        file. A column `initial` of the matrix does the same.
    sheet
        The sheet of a workbook, by name or number.
    encoding
        The text encoding of the file, such as cp1252.

    Returns
    -------
    Network
        It serves whatever needs only weights, such as its plot, centralities, communities and entropy. It has
        no sequences, so resampling it is refused.

    Examples
    --------
    >>> import pathloom
    >>> net = pathloom.network_from_matrix([[1, 3], [2, 2]], states=["plan", "work"], initial=[9, 1])
    >>> net.weights.tolist(), net.initial.tolist()
    ([[0.25, 0.75], [0.5, 0.5]], [0.9, 0.1])
    """
    names = [str(state) for state in several(states)]
    saved = SavedOptions(sheet=None if sheet is None else str(sheet), encoding=encoding)
    rows, starts = read_matrix(matrix, saved, names)
    if isinstance(initial, str | os.PathLike):
        starts = read_initial(initial)
    elif isinstance(initial, Mapping | pd.Series):
        starts = {str(state): value for state, value in initial.items()}
    elif initial is not None:
        values = list(several(initial))
        if len(values) != len(rows):
            raise InputError(f"The matrix has {len(rows):,} states, and initial has {len(values):,} numbers.")
        starts = dict(zip(rows, values, strict=True))
    return warned(network_of_matrix(MatrixOptions(matrix=rows, initial=starts, method=method)))
