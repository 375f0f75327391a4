"""Points with ranges, in a small panel for each measure."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from pathloom.analyses.core.drawing import Drawing, Style, adjustable, first_of, message
from pathloom.analyses.core.labels import row_labels, wrapped
from pathloom.analyses.core.marks import axes_grid, put_intervals
from pathloom.analyses.core.palette import INK
from pathloom.analyses.core.panels import grid_shape

MOST_ROWS = 25


@adjustable("ncols")
def draw_ranges(style: Style, ranges: pd.DataFrame, key: Sequence[Artist], things: str, name: str) -> Drawing:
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
