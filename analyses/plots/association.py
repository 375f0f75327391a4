"""Association networks, and the path along which the lasso's penalty is chosen."""

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from pathloom.analyses.arrays import Floats
from pathloom.analyses.plots.drawing import BLUE, INK, RED, Canvas, Drawing, message
from pathloom.analyses.plots.network import draw_network


def draw_associations(variables: pd.DataFrame, edges: pd.DataFrame, *, size: float = 6.8) -> Drawing:
    """Variables (`state`, `r_squared`, perhaps `community`) and the signed edges between them."""
    key: list[Artist] = [
        Line2D([], [], color=colour, linewidth=2.5, label=label)
        for colour, label, among in (
            (BLUE, "positive", edges["weight"] > 0),
            (RED, "negative", edges["weight"] < 0),
        )
        if among.any()
    ]
    if "r_squared" in variables and variables["r_squared"].notna().any():
        variables = variables.assign(initial=variables["r_squared"])
        key.append(Patch(color=INK, label="ring: predictability"))
    if edges.empty:
        key.append(Patch(visible=False, label="There are no edges."))
    return draw_network(variables, edges.assign(directed=False), size=size, key=key)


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
