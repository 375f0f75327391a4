"""Points with ranges, in a small panel for each measure: spreads, mean indices, and centralities."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from pathloom.analyses.core.drawing import (
    BLUE,
    INK,
    Drawing,
    Style,
    adjustable,
    dot,
    first_of,
    grid_shape,
    line,
    message,
)
from pathloom.analyses.core.labels import row_labels, wrapped
from pathloom.analyses.core.marks import axes_grid, put_intervals

MOST_ROWS = 25


def draw_spreads(table: pd.DataFrame) -> Drawing:
    """The quartiles of each `measure`, from a row for each `statistic` and a column for each group."""
    spreads = table[table["statistic"].isin(("median", "q1", "q3"))].melt(
        ["measure", "statistic"], var_name="row"
    )
    ranges = spreads.pivot_table("value", ["measure", "row"], "statistic", sort=False).reset_index()
    ranges = ranges.rename(columns={"median": "value", "q1": "low", "q3": "high"})
    key = [dot(BLUE, "Median"), line(BLUE, "The middle half")]
    return _draw_ranges(ranges, key, "groups", "Medians and quartiles")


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
    return _draw_ranges(ranges, key, "groups", "Mean indices of the sequences")


def draw_centrality_intervals(frame: pd.DataFrame, level: float) -> Drawing:
    """The `value` of each `measure` and `state`, between `ci_lower` and `ci_upper`."""
    ranges = frame.rename(columns={"state": "row", "ci_lower": "low", "ci_upper": "high"})
    ranges = ranges.assign(order=pd.factorize(ranges["measure"])[0])
    ranges = ranges.sort_values(["order", "value"], ascending=[True, False], kind="stable")
    key = [dot(BLUE, "Centrality"), line(BLUE, f"{100 * level:g}% interval")]
    return _draw_ranges(ranges, key, "states", "Centralities with their intervals")


@adjustable("ncols")
def _draw_ranges(
    style: Style, ranges: pd.DataFrame, key: Sequence[Artist], things: str, name: str
) -> Drawing:
    """A panel for each `measure`, with a line from `low` to `high` and a point at `value` in each `row`."""
    if ranges.empty:
        return message("There is nothing to show.")
    every = ranges["row"].unique()
    shown = every[:MOST_ROWS]
    measures = list(ranges.groupby("measure", sort=False))
    width = style.width(min(1.6 + 1.8 * len(measures), 7.0))
    labels = row_labels(shown, min(0.35 * width, 1.8))
    rows, columns = grid_shape(style.sized(width - labels.width), len(measures), 1.15, labels.height)

    def fill(measure: object, part: pd.DataFrame, axes: Axes) -> None:
        own = part.set_index("row").reindex(index=shown, columns=["value", "low", "high", "significant"])
        own = own.reset_index(drop=True).astype(float)
        marked = own[own["significant"] == 1]
        put_intervals(axes, own.index, own["value"], (own["low"], own["high"]))
        axes.plot(marked["value"], marked.index, "*", color=INK, markersize=8)
        axes.set_title(wrapped(str(measure).replace("_", " "), (width - labels.width) / columns - 0.25))
        axes.xaxis.set_major_locator(MaxNLocator(3))
        axes.grid(axis="x")
        labels.put_on(axes)

    fills = [partial(fill, measure, part) for measure, part in measures]
    note = first_of(len(shown), len(every), things)
    size = (width, rows * (labels.height + 0.7))
    return axes_grid(size, (rows, columns), fills, sharey=True, key=key, note=note, name=name)
