"""How far the cells of a table lie from what its margins lead one to expect."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pathloom.analyses.core.arrays import Floats, divide


def adjusted_residuals(
    counts: NDArray[Any], row_totals: NDArray[Any], column_totals: NDArray[Any], total: NDArray[Any] | float
) -> Floats:
    """Each count less its expectation, in standard deviations (Haberman). NaN where the margins fix it.

    The totals broadcast against the counts, so the cells may come from several tables.
    """
    row_shares = divide(row_totals, total, empty=0.0)
    column_shares = divide(column_totals, total, empty=0.0)
    expected = row_shares * column_totals
    return divide(counts - expected, np.sqrt(expected * (1 - row_shares) * (1 - column_shares)), empty=np.nan)
