"""The block model: its ICL curve, its rates, and who met whom."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LinearSegmentedColormap, LogNorm, PowerNorm
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, PercentFormatter, StrMethodFormatter

from pathloom.analyses.contacts.adjacency import Adjacency
from pathloom.analyses.core.arrays import offsets_of, run_starts, to_offsets
from pathloom.analyses.core.drawing import PAGE, Drawing, Style, adjustable, message
from pathloom.analyses.core.heatmap import SHADES, color_bar
from pathloom.analyses.core.labels import wrapped
from pathloom.analyses.core.legend import line, swatch
from pathloom.analyses.core.marks import axes_grid, put_ring, ring
from pathloom.analyses.core.palette import BLUE, FAINT, RED, ink_on
from pathloom.analyses.core.panels import grid_shape, panels, stacked

_MOST_WRITTEN = 8
_SPANS = ((31_557_600, "y"), (86_400, "d"), (3_600, "h"), (60, "m"))


def draw_icl(curve: pd.DataFrame, chosen: int) -> Drawing:
    """`adjusted_icl`, or without it `icl`, against `k`, with the fitted number of blocks marked."""
    name = "adjusted_icl" if "adjusted_icl" in curve else "icl"
    title = "ICL" if curve[name].equals(curve["icl"]) else "Adjusted ICL"

    def fill(axes: Axes) -> None:
        axes.set(xlabel="Number of blocks", ylabel=f"{title} (higher is better)")
        axes.plot(curve["k"], curve[name], marker="o", markersize=4, color=BLUE)
        fitted = curve[curve["k"] == chosen]
        put_ring(axes, fitted["k"], fitted[name])
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.margins(0.08)
        axes.grid(axis="y")

    return Drawing.on_axes(
        4.8, 2.5, fill, key=[ring("this fit")], name=f"{title} against the number of blocks"
    )


def _brief(value: float) -> str:
    for size, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if value >= size * 0.9995:
            return f"{value / size:.{3 if value >= 99.5 * size else 2}g}{letter}"
    return f"{value:.{3 if value >= 99.5 else 2}g}"


def _duration(seconds: float) -> str:
    """In the largest unit of which there are at least two."""
    size, unit = next(((size, unit) for size, unit in _SPANS if seconds >= 2 * size), (1, "s"))
    return f"{_brief(seconds / size)}{unit}"


@adjustable("ncols")
def draw_rates(style: Style, rates: pd.DataFrame, unit: str, *, directed: bool) -> Drawing:
    """`mean_on` and `mean_off` between each `source` and `target` block. Darker means more contact."""
    if rates.empty:
        return message("There are no blocks to show.")
    blocks = np.union1d(rates["source"], rates["target"])
    rows = np.searchsorted(blocks, rates["source"])
    columns = np.searchsorted(blocks, rates["target"])
    is_timed = unit == "seconds" and len(blocks) <= _MOST_WRITTEN
    written = _duration if is_timed else _brief
    shape = grid_shape(style, 2, 3.2, 3.3)
    width = style.width(PAGE / 2 * shape[1])

    def fill(name: str, title: str, shades: Colormap, axes: Axes) -> None:
        means = np.full((len(blocks), len(blocks)), np.nan)
        means[rows, columns] = rates[name]
        if not directed:
            means[columns, rows] = rates[name]
        known = means[~np.isnan(means)]
        norm = LogNorm(known.min() / 1.05, known.max() * 1.05) if len(known) else LogNorm(1, 10)
        shades = shades.with_extremes(bad=FAINT)
        mesh = axes.pcolormesh(means, cmap=shades, norm=norm, edgecolors="white", linewidth=0.4)
        step = -(-len(blocks) // 12)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks(np.arange(0, len(blocks), step) + 0.5, [str(block) for block in blocks[::step]])
        axes.set(aspect="equal", ylim=(len(blocks), 0), title=wrapped(title, width / shape[1] - 0.7))
        axes.set(xlabel="To block" if directed else "Block", ylabel="From block" if directed else "Block")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        if len(blocks) > _MOST_WRITTEN:
            color_bar(
                axes, mesh, "", ticks=LogLocator(subs=(1, 3)), format=FuncFormatter(lambda x, _: _brief(x))
            )
            return
        for (row, column), mean in np.ndenumerate(means):
            text = "–" if np.isnan(mean) else written(mean)
            ink = ink_on(FAINT if np.isnan(mean) else shades(norm(mean)))
            axes.text(
                column + 0.5,
                row + 0.5,
                text,
                ha="center",
                va="center",
                color=ink,
                size=min(8, 54 / len(blocks)),
            )

    units = "seconds, minutes, hours, days or years" if is_timed else unit
    return axes_grid(
        (width, shape[0] * (width / shape[1] - 0.1)),
        shape,
        [
            partial(fill, "mean_on", "Mean length of a contact, 1/μ", SHADES),
            partial(fill, "mean_off", "Mean time until a pair meets, 1/ν", SHADES.reversed()),
        ],
        note=f"In {units}. Darker means more contact, and grey too little to give a rate.",
        name="Heat maps of how long contacts last, and of the time between them, for each pair of blocks",
    )


@adjustable()
def draw_adjacency(style: Style, adjacency: Adjacency) -> Drawing:
    """Who met whom, with the actors ordered by block."""
    if not len(adjacency.blocks):
        return message("There are no blocks to show.")
    edges = offsets_of(adjacency.actors)
    opens = run_starts(adjacency.blocks)
    borders = edges[to_offsets(opens)]
    shares = adjacency.shares()
    is_pooled = adjacency.actors.max() > 1
    width = style.width(4.8)

    def fill(axes: Axes) -> None:
        axes.set(aspect="equal", xlim=(0, edges[-1]), ylim=(edges[-1], 0))
        shades = LinearSegmentedColormap.from_list("met", ["white", BLUE])
        norm = PowerNorm(0.6, 0, shares.max() or 1)
        mesh = axes.pcolormesh(edges, edges, shares, cmap=shades, norm=norm, rasterized=True)
        axes.hlines(borders[1:-1], 0, edges[-1], color=RED, linewidth=0.5)
        axes.vlines(borders[1:-1], 0, edges[-1], color=RED, linewidth=0.5)
        wide = np.diff(borders) >= edges[-1] / (6 * width)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks(((borders[1:] + borders[:-1]) / 2)[wide], map(str, adjacency.blocks[opens][wide]))
        axes.tick_params(length=0)
        axes.spines[:].set_visible(True)
        axes.set_xlabel(wrapped("Actors by block, those with the most partners first", width - 1))
        if is_pooled:
            color_bar(axes, mesh, "Pairs that met", format=PercentFormatter(1))

    key = [
        line(RED, "border of a block", linewidth=0.8),
        *[swatch(BLUE, "a pair that met")] * (not is_pooled),
    ]
    return Drawing.on_axes(
        width, width - 0.5 * is_pooled, fill, key=key, name="Matrix of who met whom, by block"
    )


def draw_model(rates: Drawing, adjacency: Drawing, curve: Drawing | None) -> Drawing:
    """The rates above the adjacency, with the ICL curve beside that if there is one."""
    lower = {"Who met whom": adjacency} | ({"Choice of the number of blocks": curve} if curve else {})
    return stacked(rates, panels(lower, share=False))
