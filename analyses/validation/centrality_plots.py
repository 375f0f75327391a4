"""Centralities with their intervals."""

import pandas as pd

from pathloom.analyses.core.drawing import Drawing
from pathloom.analyses.core.legend import dot, line
from pathloom.analyses.core.palette import BLUE
from pathloom.analyses.core.ranges import draw_ranges


def draw_centrality_intervals(frame: pd.DataFrame, level: float) -> Drawing:
    """The `value` of each `measure` and `state`, between `ci_lower` and `ci_upper`."""
    ranges = frame.rename(columns={"state": "row", "ci_lower": "low", "ci_upper": "high"})
    ranges = ranges.assign(order=pd.factorize(ranges["measure"])[0])
    ranges = ranges.sort_values(["order", "value"], ascending=[True, False], kind="stable")
    key = [dot(BLUE, "Centrality"), line(BLUE, f"{100 * level:g}% interval")]
    return draw_ranges(ranges, key, "states", "Centralities with their intervals")
