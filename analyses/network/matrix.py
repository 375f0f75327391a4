"""A network from a table of weights, such as one that a paper prints."""

from dataclasses import dataclass

import numpy as np

from pathloom.analyses.core.arrays import rownorm
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.network.estimator import Estimator
from pathloom.analyses.network.matrix_options import MatrixOptions
from pathloom.analyses.network.model import Network
from pathloom.analyses.network.options import EstimatorOptions
from pathloom.analyses.network.square import square
from pathloom.errors import InputError, unknown
from pathloom.notes import Note

NO_SEQUENCES = (
    "This network was made from a matrix, so it has no sequences to resample or describe. Centralities, "
    "communities, cliques, pruning, the summary, entropy and passage times need only weights. For anything "
    "else, build the network from its events."
)
_ROUNDED = 0.005
"""How far a probability that is printed with two decimals may be off."""


@dataclass(frozen=True, eq=False, repr=False)
class MatrixNetwork(Network):
    """A network that was given as a matrix. It has weights, and no sequences."""

    @property
    def sequences(self) -> Sequences:
        """Refused, as there are none."""
        raise InputError(NO_SEQUENCES)

    def headline(self) -> str:
        return (
            f"{self.method.capitalize()} network of {counted(len(self.states), 'state')} and "
            f"{counted(len(self.edges()[0]), 'edge')}, from a matrix."
        )


def network_of_matrix(options: MatrixOptions) -> MatrixNetwork:
    """The network of a matrix of counts, of probabilities, or of any other weights."""
    states, matrix = square(options.matrix, "matrix")
    if not matrix.any():
        raise InputError("Every number in the matrix is 0, so there is no edge.")
    totals = matrix.sum(axis=1)
    whole = np.array_equal(matrix, np.rint(matrix))
    near_one = np.abs(totals - 1) <= _ROUNDED * np.count_nonzero(matrix, axis=1) + 1e-9
    probabilities = bool(near_one.any() and (near_one | (totals == 0)).all())
    method = options.method
    notes = []
    if method == "auto":
        method = "relative" if whole or probabilities else "frequency"
        if method == "frequency":
            notes.append(
                Note(
                    "The numbers are not counts, and not every row sums to 1, so they are kept as they are. "
                    "Check that rows are the sources. The method relative divides each row by its sum."
                )
            )

    initial = np.zeros(len(states))
    for state, value in options.initial.items():
        if state not in states:
            raise unknown("state", state, states, "initial names the states of the matrix.")
        initial[states.index(state)] = value
    return MatrixNetwork(
        states=states,
        weights=rownorm(matrix) if method == "relative" else matrix,
        initial=rownorm(initial),
        counts=matrix,
        estimator=Estimator(EstimatorOptions(method=method)),
        n_sequences=0,
        notes=tuple(notes),
    )
