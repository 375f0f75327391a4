"""What may be shown of an edge or a state period by period.

The network's own count, less those of the periods that are shown, would be the count of the others. So no
period's count is shown, and its share only to a whole percent.
"""

from typing import Any

import numpy as np
import pandas as pd

_COUNTS = ["counts", "out_of", "makers", "active"]
_SHARES = ("shares", "lower", "upper")


def shown_points(series: pd.DataFrame, min_actors: int) -> pd.DataFrame:
    """Series nodes without their counts, and without the periods that rest on few actors."""
    if min_actors == 1:
        return series
    kept = [
        (np.array(active) >= min_actors) & ((np.array(makers) == 0) | (np.array(makers) >= min_actors))
        for makers, active in zip(series["makers"], series["active"], strict=True)
    ]

    def shown(name: str) -> "pd.Series[Any]":
        lists = (np.array(values)[own] for values, own in zip(series[name], kept, strict=True))
        rounded = [(values.round(2) if name in _SHARES else values).tolist() for values in lists]
        return pd.Series(rounded, index=series.index, dtype=object)

    return series.drop(columns=_COUNTS).assign(
        **{name: shown(name) for name in ("periods", "positions", *_SHARES)}
    )
