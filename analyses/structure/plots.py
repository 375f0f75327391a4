"""Centralities as bars by state, and edge weights as a histogram."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from pathloom.analyses.core.drawing import PAGE, Drawing, Style, adjustable, first_of, message, sentences
from pathloom.analyses.core.labels import row_labels, wrapped
from pathloom.analyses.core.legend import swatch
from pathloom.analyses.core.marks import axes_grid
from pathloom.analyses.core.palette import STRONG, hue
from pathloom.analyses.core.panels import grid_shape
from pathloom.errors import InputError

MOST_STATES = 30


@adjustable("colors", "ncols")
def draw_centralities(style: Style, frame: pd.DataFrame) -> Drawing:
    """A panel for each numeric column, with a bar for each `state`.

    A bar has the colour of its `group` or `type` if the frame has one, and otherwise that of its state.
    """
    measures = [str(name) for name in frame.select_dtypes("number") if frame[name].notna().any()]
    if not measures:
        return message("No centrality is defined.")
    family = next((column for column in ("group", "type") if column in frame), None)
    if family and style.colors:
        raise InputError(f"colors does not apply to this plot, whose bars have the colour of their {family}.")
    parts = list(frame.groupby(family, sort=False)) if family else [("", frame)]
    shown = parts[: len(STRONG)]
    slots = len(shown) if family == "group" else 1
    ranked = (
        frame.groupby("state", sort=False)[measures[0]].mean().sort_values(ascending=False, kind="stable")
    )
    label_room = 0.36 * style.width(PAGE)
    pitch = max(0.16, 0.06 * slots)
    labels = row_labels(ranked.index[:MOST_STATES], label_room, pitch=pitch)
    beside = style.sized(style.width(PAGE) - labels.width - 0.1)
    rows, columns = grid_shape(beside, len(measures), 0.95, labels.height)
    within = (style.height or 9) / rows - 0.6
    labels = row_labels(ranked.index[:MOST_STATES], label_room, pitch=pitch, within=within)
    states = ranked.index[: len(labels.texts)]
    width = style.width(min(max(labels.width + 1.7 * columns, 3.4), PAGE))
    colors = style.state_colors(frame["state"])

    def fill(measure: str, axes: Axes) -> None:
        for number, (_, part) in enumerate(shown):
            values = part.set_index("state")[measure].reindex(states)
            shift = (number % slots - (slots - 1) / 2) * 0.76 / slots
            color = hue(number) if family else [colors[state] for state in states]
            axes.barh(np.arange(len(states)) + shift, values, height=0.76 / slots, color=color)
        axes.set_title(wrapped(measure.replace("_", " "), (width - labels.width) / columns - 0.1))
        axes.xaxis.set_major_locator(MaxNLocator(3 if width / columns > 1.6 else 2))
        axes.ticklabel_format(axis="x", scilimits=(-3, 4))
        axes.grid(axis="x")
        labels.put_on(axes)

    return axes_grid(
        (width, rows * (max(labels.height, 0.5) + 0.6)),
        (rows, columns),
        [partial(fill, measure) for measure in measures],
        sharey=True,
        key=[swatch(hue(number), str(name)) for number, (name, _) in enumerate(shown) if family],
        note=sentences(
            first_of(len(states), len(ranked), "states", f"highest in {measures[0].replace('_', ' ')}"),
            first_of(len(shown), len(parts), f"{family}s"),
        ),
        name=f"Bar charts of each state's {', '.join(measures)}".replace("_", " "),
    )


def draw_weights(edges: pd.DataFrame) -> Drawing:
    """A histogram of the column `weight`."""
    if edges.empty:
        return message("There are no edges.")

    def fill(axes: Axes) -> None:
        axes.hist(edges["weight"], bins=20, range=(0, edges["weight"].max()), color=hue(0), edgecolor="white")
        axes.set(xlabel="Weight", ylabel="Edges, including self-loops")
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(axis="y")

    return Drawing.on_axes(4.4, 2.4, fill, name="Histogram of the edges' weights")
