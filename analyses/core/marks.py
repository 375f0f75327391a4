"""Parts that many plots have: a grid of axes, and estimates with their intervals."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from pathloom.analyses.core.drawing import Drawing, Style, adjustable, first_of, message
from pathloom.analyses.core.labels import row_labels, wrapped
from pathloom.analyses.core.legend import dot, line
from pathloom.analyses.core.page import Canvas
from pathloom.analyses.core.palette import BLUE, MUTED, RED

MOST_EDGES = 30
BELOW_ROWS = 0.55
"""The inches that the horizontal axis and its title take."""


def axes_grid(
    size: tuple[float, float],
    shape: tuple[int, int],
    fills: Sequence[Callable[[Axes], None]],
    *,
    sharey: bool = False,
    **details: Any,
) -> Drawing:
    """A drawing with a pair of axes for each function, in so many rows and columns.

    If there is only one function, it can be drawn on the user's axes. `details` are fields of `Drawing`.
    """
    if len(fills) == 1:
        return Drawing.on_axes(*size, fills[0], **details)

    def draw(canvas: Canvas) -> None:
        grid = canvas.subplots(*shape, sharey=sharey, squeeze=False).ravel()
        for axes, fill in zip(grid, fills, strict=False):
            fill(axes)
        for axes in grid[len(fills) :]:
            axes.remove()

    return Drawing(*size, draw, **details)


def put_intervals(
    axes: Axes,
    rows: ArrayLike,
    estimates: ArrayLike,
    limits: tuple[ArrayLike, ArrayLike],
    color: str = BLUE,
    *,
    hollow: bool = False,
) -> None:
    """A point on a level line for each row."""
    lower, upper = np.asarray(limits, dtype=float)
    axes.hlines(rows, lower, upper, color=color, linewidth=1.3)
    fill = "white" if hollow else color
    axes.plot(
        np.asarray(estimates, dtype=float), rows, "o", color=color, markerfacecolor=fill, markersize=3.8
    )


def put_ring(axes: Axes, x: ArrayLike, y: ArrayLike, color: str = RED, *, size: float = 110) -> None:
    """A ring around the chosen point of a curve."""
    axes.scatter(x, y, s=size, facecolors="none", edgecolors=color, linewidths=1.2, clip_on=False)


def ring(label: str, color: str = RED) -> Line2D:
    """That ring in a legend."""
    return dot(color, label, markersize=8, fillstyle="none")


def edge_names(edges: pd.DataFrame) -> list[str]:
    """Each edge's `source` and `target`, joined by an arrow unless `directed` is false."""
    directed = edges["directed"] if "directed" in edges else [True] * len(edges)
    return [
        f"{source} {'→' if arrow else '–'} {target}"
        for source, target, arrow in zip(edges["source"], edges["target"], directed, strict=True)
    ]


@adjustable()
def draw_edge_intervals(
    style: Style,
    edges: pd.DataFrame,
    value: str,
    title: str,
    *,
    passed: str,
    limits: tuple[str, str] = ("ci_lower", "ci_upper"),
    reference: float | None = None,
    reference_name: str = "",
) -> Drawing:
    """The edges of the largest absolute `value`, each with its interval, and hollow where `passed` is false.

    `value`, `passed` and `limits` name columns. A dashed line may mark a `reference`.
    """
    edges = edges.dropna(subset=value).reset_index(drop=True)
    if edges.empty:
        return message("There are no edges to show.")
    width = style.width(5.6)
    sizes = edges[value].abs()
    # A large estimate may be mere noise, and must not crowd out a finding.
    found = edges[passed].eq(True).fillna(False).astype(bool) & (passed == "significant")
    shown = edges.iloc[np.lexsort((-sizes, ~found))[:MOST_EDGES]]
    labels = row_labels(edge_names(shown), 0.5 * width, pitch=0.15, within=(style.height or 7) - BELOW_ROWS)
    shown = shown.head(len(labels.texts)).sort_values(value, ascending=False, kind="stable")
    labels = row_labels(edge_names(shown), 0.5 * width, pitch=0.15)
    is_solid = shown[passed].to_numpy(dtype=bool, na_value=False)
    classes = [(is_solid, BLUE, passed), (~is_solid, MUTED, f"not {passed}")]

    def fill(axes: Axes) -> None:
        axes.axvline(0, color=MUTED, linewidth=0.6)
        if reference:
            axes.axvline(reference, color=MUTED, linewidth=0.9, linestyle="--")
        for among, color, _ in classes:
            part = shown[among]
            ends = part[limits[0]], part[limits[1]]
            put_intervals(axes, np.flatnonzero(among), part[value], ends, color, hollow=color == MUTED)
        labels.put_on(axes)
        axes.set_xlabel(wrapped(title, width - labels.width - 0.2))
        axes.locator_params(axis="x", nbins=5 if width > 4 else 3)
        axes.grid(axis="x")

    key = [
        dot(color, name, linestyle="-", markerfacecolor="white" if color == MUTED else color)
        for among, color, name in classes
        if among.any()
    ]
    return Drawing.on_axes(
        width,
        max(labels.height, 0.6) + BELOW_ROWS,
        fill,
        key=key + [line(MUTED, reference_name, linewidth=0.9, linestyle="--")] * bool(reference),
        note=first_of(
            len(shown), len(edges), "edges", "significant or largest" if found.any() else "largest"
        ),
        name=f"{title}, by edge",
    )
