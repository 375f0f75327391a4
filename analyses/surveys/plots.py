"""Association networks, and the path along which the lasso's penalty is chosen."""

import numpy as np
import pandas as pd
from matplotlib.colors import CenteredNorm, LinearSegmentedColormap
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from pathloom.analyses.core.arrays import Floats, run_starts
from pathloom.analyses.core.drawing import BLUE, MUTED, RED, Canvas, Drawing, message, plain, remark
from pathloom.analyses.network.plots import MOST_STATES, draw_network

_SIGNED = LinearSegmentedColormap.from_list("signed", [RED, "white", BLUE])
_MOST_NAMED = 50


def draw_associations(variables: pd.DataFrame, edges: pd.DataFrame) -> Drawing:
    """Variables (`state`, `r_squared`, perhaps `community`) and the signed edges between them."""
    if len(variables) > MOST_STATES:
        return _draw_matrix(variables, edges, 6.1)
    if "r_squared" in variables:
        variables = variables.assign(initial=variables["r_squared"])
    return draw_network(
        variables, edges.assign(directed=False), meaning="association", ring="predictability", survey=True
    )


def _draw_matrix(variables: pd.DataFrame, edges: pd.DataFrame, size: float) -> Drawing:
    """Every edge of more variables than a circle holds. The lower triangle keeps only the `stable` ones."""
    remarks = []
    borders = np.zeros(0, dtype=int)
    if "community" in variables:
        variables = variables.sort_values("community", kind="stable")
        borders = np.flatnonzero(run_starts(variables["community"].to_numpy()))[1:]
        remarks.append("Lines part the communities.")
    if "stable" in edges:
        remarks.append("Below the diagonal are only the stable edges.")
    names = pd.Index(variables["state"])
    first, second = np.sort([names.get_indexer(pd.Index(edges[end])) for end in ("source", "target")], axis=0)
    weights = np.zeros((len(names), len(names)))
    weights[first, second] = edges["weight"]
    weights[second, first] = edges["weight"] * (edges["stable"].astype(bool) if "stable" in edges else 1)
    named = range(0, len(names), -(-len(names) // _MOST_NAMED))
    labels = [plain(names[place], 20) for place in named]

    def draw(canvas: Canvas) -> None:
        axes = canvas.add_subplot()
        norm = CenteredNorm(0, np.abs(weights).max() or 1)
        image = axes.imshow(weights, cmap=_SIGNED, norm=norm, interpolation="none")
        for lines in (axes.hlines, axes.vlines):
            lines(borders - 0.5, -0.5, len(names) - 0.5, color=MUTED, linewidth=0.4)
        axes.set_xticks(named, labels, rotation=90, fontsize=6.5)
        axes.set_yticks(named, labels, fontsize=6.5)
        axes.spines[:].set_visible(True)
        remark(axes, " ".join(remarks) if len(edges) else "There are no edges.")
        canvas.colorbar(image, ax=axes, shrink=0.6, label="Weight")

    return Drawing(size + 0.9, size, draw)


def draw_path(lambdas: Floats, ebic: Floats, chosen: int) -> Drawing:
    if lambdas[0] == 0:
        return message("No two variables correlate, so there is no penalty to choose.")

    def draw(canvas: Canvas) -> None:
        axes = canvas.add_subplot(xscale="log", xlabel="Penalty (lambda)", ylabel="EBIC (lower is better)")
        axes.plot(lambdas, ebic, color=BLUE)
        axes.scatter(lambdas[chosen], ebic[chosen], s=110, facecolors="none", edgecolors=RED, label="chosen")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axes.grid(axis="y")
        axes.legend(loc="upper center")

    return Drawing(6.2, 3.0, draw)
