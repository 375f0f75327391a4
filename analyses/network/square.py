"""A table of numbers between named states, as an array."""

from collections.abc import Mapping

import numpy as np

from pathloom.analyses.core.arrays import Floats
from pathloom.analyses.network.states import MAX_STATES
from pathloom.errors import InputError, listing


def square(rows: Mapping[str, Mapping[str, float]], what: str) -> tuple[tuple[str, ...], Floats]:
    """The states in the order of the rows, and the numbers. A cell that is not given is 0."""
    states = tuple(rows)
    if not 0 < len(states) <= MAX_STATES:
        raise InputError(f"The {what} needs 1 to {MAX_STATES:,} rows, and has {len(states):,}.")
    place = {state: at for at, state in enumerate(states)}
    matrix = np.zeros((len(states), len(states)))
    for source, cells in rows.items():
        if strangers := [target for target in cells if target not in place]:
            raise InputError(
                f"The {what} must be square, and it has no row for {listing(strangers)}. Its rows are "
                f"{listing(states)}."
            )
        matrix[place[source], [place[target] for target in cells]] = list(cells.values())
    if (matrix < 0).any():
        row, column = np.argwhere(matrix < 0)[0]
        raise InputError(
            f"The {what} cannot hold negative numbers, and from {states[row]!r} to {states[column]!r} it has "
            f"{matrix[row, column]:g}. For a matrix of correlations, use read_survey (load-survey)."
        )
    return states, matrix
