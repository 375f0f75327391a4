"""Association networks, and the path along which the lasso's penalty is chosen."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from pathloom.analyses.core.arrays import Floats, run_starts
from pathloom.analyses.core.drawing import Drawing, Style, adjustable, message, sentences
from pathloom.analyses.core.heatmap import SIGNED_SHADES, color_bar
from pathloom.analyses.core.labels import wrapped
from pathloom.analyses.core.marks import put_ring, ring
from pathloom.analyses.core.palette import BLUE, MUTED
from pathloom.analyses.network.plots import MOST_STATES, draw_network

_NAMES_PER_INCH = 7


def draw_associations(variables: pd.DataFrame, edges: pd.DataFrame) -> Drawing:
    """Variables (`state`, `r_squared`, perhaps `community`) and the signed edges between them."""
    if len(variables) > MOST_STATES:
        return _draw_matrix(variables, edges)
    if "r_squared" in variables:
        variables = variables.assign(initial=variables["r_squared"])
    return draw_network(
        variables, edges.assign(directed=False), meaning="association", ring="predictability", survey=True
    )


@adjustable()
def _draw_matrix(style: Style, variables: pd.DataFrame, edges: pd.DataFrame) -> Drawing:
    """Every edge of more variables than a network's plot holds. Below the diagonal are the `stable` ones."""
    width = style.width(6.6)
    captions = []
    borders = np.zeros(0, dtype=int)
    if "community" in variables:
        variables = variables.sort_values("community", kind="stable")
        borders = np.flatnonzero(run_starts(variables["community"].to_numpy()))[1:]
        captions.append("Lines part the communities.")
    if "stable" in edges:
        captions.append("Below the diagonal are only the stable edges.")
    names = pd.Index(variables["state"])
    first, second = np.sort([names.get_indexer(pd.Index(edges[end])) for end in ("source", "target")], axis=0)
    weights = np.zeros((len(names), len(names)))
    weights[first, second] = edges["weight"]
    weights[second, first] = edges["weight"] * (edges["stable"].astype(bool) if "stable" in edges else 1)
    labels = [wrapped(name, 0.25 * width, 6) for name in names]
    lines = 1 + max(label.count("\n") for label in labels)
    step = int(np.ceil(lines * len(names) / (_NAMES_PER_INCH * (width - 1))))
    if step > 1:
        captions.append(f"One variable in {step} is named.")

    def fill(axes: Axes) -> None:
        norm = CenteredNorm(0, np.abs(weights).max() or 1)
        image = axes.imshow(weights, cmap=SIGNED_SHADES, norm=norm, interpolation="none")
        for put_lines in (axes.hlines, axes.vlines):
            put_lines(borders - 0.5, -0.5, len(names) - 0.5, color=MUTED, linewidth=0.4)
        axes.set_xticks(range(0, len(names), step), labels[::step], rotation=90, fontsize=6)
        axes.set_yticks(range(0, len(names), step), labels[::step], fontsize=6)
        axes.spines[:].set_visible(True)
        color_bar(axes, image, "Association")

    note = sentences(*captions) if len(edges) else "There are no edges."
    return Drawing.on_axes(width, width - 0.7, fill, note=note, name="Heat map of the associations")


def draw_path(lambdas: Floats, ebic: Floats, chosen: int) -> Drawing:
    """EBIC against the penalty, with a ring at the chosen one."""
    if lambdas[0] == 0:
        return message("No two variables correlate, so there is no penalty to choose.")

    def fill(axes: Axes) -> None:
        axes.set(xscale="log", xlabel="Penalty (lambda)", ylabel="EBIC (lower is better)")
        axes.plot(lambdas, ebic, color=BLUE)
        put_ring(axes, lambdas[chosen], ebic[chosen])
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axes.grid(axis="y")

    return Drawing.on_axes(
        4.8, 2.5, fill, key=[ring("chosen")], name="Line chart of EBIC against the penalty"
    )
