"""The spreads of the first table, and the mean indices of the sequences."""

import pandas as pd

from pathloom.analyses.core.drawing import Drawing
from pathloom.analyses.core.legend import dot, line
from pathloom.analyses.core.palette import BLUE, INK
from pathloom.analyses.core.ranges import draw_ranges


def draw_spreads(table: pd.DataFrame) -> Drawing:
    """The quartiles of each `measure`, from a row for each `statistic` and a column for each group."""
    quartiles = table[table["statistic"].isin(("median", "q1", "q3"))].set_index(["measure", "statistic"])
    spreads = pd.DataFrame({"value": quartiles.rename_axis(columns="row").stack()}).reset_index()
    ranges = spreads.pivot_table("value", ["measure", "row"], "statistic", sort=False).reset_index()
    ranges = ranges.rename(columns={"median": "value", "q1": "low", "q3": "high"})
    key = [dot(BLUE, "Median"), line(BLUE, "The middle half")]
    return draw_ranges(ranges, key, "groups", "Medians and quartiles")


def draw_indices(frame: pd.DataFrame) -> Drawing:
    """The `mean` and `sd` of each `index` in each `group`, marked where it is `significant`."""
    ranges = frame.assign(
        measure=frame["index"],
        row=frame.get("group", "All"),
        value=frame["mean"],
        low=frame["mean"] - frame["sd"],
        high=frame["mean"] + frame["sd"],
    )
    key = [dot(BLUE, "Mean of the sequences"), line(BLUE, "± one standard deviation")]
    if "significant" in frame and frame["significant"].any():
        key.append(dot(INK, "Differs from the other groups", marker="*", markersize=7))
    return draw_ranges(ranges, key, "groups", "Mean indices of the sequences")
