"""The part of an axis of time that has the bulk of the data, so that stray events do not stretch a plot."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Floats
from pathloom.analyses.core.wording import counted

_MOST_LEFT_OUT = 0.05
"""Of the data, at each end."""
_THIN = 0.05
"""An end is stray if its data lie less densely than this share of how the middle half of the data do."""
_MOST_OF_AXIS = 0.8
"""A plot is cut only if the bulk takes less than this share of the whole axis."""


def bulk_of(groups: Iterable["pd.Series[float]"], keep: Iterable[float] = ()) -> tuple[float, float]:
    """The first and the last position to draw. They include each group's bulk, and the positions in `keep`.

    A group says how much data it has at each position, which is its index.
    """
    amounts = [group.groupby(level=0).sum() for group in groups if len(group)]
    positions = np.unique(np.concatenate([own.index.to_numpy(float) for own in amounts]))
    ends = [end for own in amounts for end in _ends(np.asarray(own.index, float), np.asarray(own, float))]
    ends.extend(keep)
    first, last = min(ends, default=0), max(ends, default=0)
    if 0 < last - first < _MOST_OF_AXIS * np.ptp(positions):
        return first, last
    return positions[0], positions[-1]


def _ends(positions: Floats, amounts: Floats) -> list[float]:
    """Each end goes where the data that it takes in, less a price for the axis that they need, is greatest.

    A bulk of one position is no span to draw, so that group keeps all that it has.
    """
    positions = positions[amounts > 0]
    shares = amounts[amounts > 0] / (amounts.sum() or 1)
    if len(positions) < 3:
        return list(positions)
    through = shares.cumsum()
    before = through - shares
    lower, upper = positions[np.searchsorted(through, (0.25, 0.75))]
    price = _THIN * 0.5 / (upper - lower + np.diff(positions).min())
    most = max(_MOST_LEFT_OUT, shares.min()) + 1e-9  # of a few equal points, one may go
    first = np.argmin(np.where(before <= most, before - price * positions, np.inf))
    last = np.argmax(np.where(1 - through <= most, through - price * positions, -np.inf))
    return list(positions[[first, last] if first < last else [0, -1]])


def beyond_bulk(positions: Iterable[float], bulk: tuple[float, float], noun: str) -> str:
    """A note that counts the positions outside the bulk, or nothing if there are none."""
    at = np.fromiter(positions, float)
    counts = {"before": (at < bulk[0]).sum(), "after": (at > bulk[1]).sum()}
    ends = [f"{counted(count, noun)} {side}" for side, count in counts.items() if count]
    return f"The axis spans the bulk of the data, and leaves out {' and '.join(ends)}." if ends else ""
