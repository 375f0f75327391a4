"""The order test, the information criteria, and networks with memory."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from scipy.special import rel_entr

from pathloom.analyses.core.drawing import PAGE, Drawing, Style, adjustable, first_of, message
from pathloom.analyses.core.labels import row_labels, wrapped
from pathloom.analyses.core.legend import dot, line, swatch
from pathloom.analyses.core.marks import BELOW_ROWS, axes_grid, put_ring, ring
from pathloom.analyses.core.palette import BLUE, MUTED, NO_STATE, hue, marker
from pathloom.analyses.core.panels import grid_shape
from pathloom.analyses.network.plots import draw_network

MOST_NODES = 16
MOST_SHIFTS = 20
_CRITERIA = {"aic": 1, "bic": 2}
"""Each criterion's place in the palette."""


@adjustable("ncols")
def draw_order_test(style: Style, orders: pd.DataFrame) -> Drawing:
    """Each `order`'s `g2` beside its `null_mean` and `null_sd`, and the information criteria."""
    tested = orders[orders["p_permutation"].notna()]
    if tested.empty:
        return message("No order can be tested.")
    rows, columns = grid_shape(style, 2, 3.3, 2.4)

    def fill(axes: Axes) -> None:
        at, g2, mean, sd = tested[["order", "g2", "null_mean", "null_sd"]].to_numpy(dtype=float).T
        axes.bar(at - 0.19, g2, 0.36, color=BLUE)
        axes.bar(at + 0.19, mean, 0.36, yerr=2 * sd, color=NO_STATE, ecolor=MUTED)
        labels = [
            "\n".join([f"{order:.0f}", *(f"{p:.3f}" if p >= 0.001 else "< 0.001" for p in ps if pd.notna(p))])
            for order, *ps in tested.reindex(columns=["order", "p_permutation", "p_within"]).to_numpy()
        ]
        axes.set_xticks(at, labels)
        axes.tick_params(axis="x", length=0)
        axes.set(
            xlabel="Order, pooled p, and p within actors", ylabel="G² of the pooled paths", ylim=(0, None)
        )
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
        axes.grid(axis="y")

    return axes_grid(
        (style.width(PAGE / 2 * columns), 2.5 * rows),
        (rows, columns),
        [fill, partial(_put_criteria, orders)],
        key=[swatch(BLUE, "observed"), swatch(NO_STATE, "by chance, ± 2 sd"), *_criteria_key()],
        name="The test of each order against chance, and the information criteria by order",
    )


def draw_criteria(orders: pd.DataFrame) -> Drawing:
    """`aic` and `bic` against `order`, each with a ring at its lowest."""
    name = "Line chart of AIC and BIC against the order"
    return Drawing.on_axes(4.4, 2.5, partial(_put_criteria, orders), key=_criteria_key(), name=name)


def _criteria_key() -> list[Artist]:
    lines = [
        line(hue(place), name.upper(), marker=marker(place), markersize=3.5)
        for name, place in _CRITERIA.items()
    ]
    return [*lines, ring("best", MUTED)]


def _put_criteria(orders: pd.DataFrame, axes: Axes) -> None:
    fitted = orders[orders["aic"].notna()]
    for name, place in _CRITERIA.items():
        at = fitted["order"].to_numpy()
        excess = (fitted[name] - fitted[name].min()).to_numpy(dtype=float)
        axes.plot(at, excess, marker=marker(place), markersize=3.5, color=hue(place))
        put_ring(axes, at[excess.argmin()], 0, hue(place), size=80 * place)
    axes.set_yscale("symlog", linthresh=10)
    axes.set(xlabel="Order", ylabel="Above the best order (0 is best)", ylim=(-4, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.grid(axis="y")


def draw_path_network(nodes: pd.DataFrame, edges: pd.DataFrame) -> Drawing:
    """The busiest nodes, each in the colour of its `last_state`, and with a halo for its `order`."""
    states = nodes.nlargest(MOST_NODES, "count").sort_values(["order", "last_state"], kind="stable")
    states = states.assign(color=states["last_state"].map(Style().state_colors(nodes["last_state"])))
    if states["order"].nunique() > 1:
        states = states.assign(type="order " + states["order"].astype(str))
    inner = edges[edges["source"].isin(states["state"]) & edges["target"].isin(states["state"])]
    drawing = draw_network(states, inner.assign(directed=True), meaning="probability")
    return drawing.noting(first_of(len(states), len(nodes), "nodes", "busiest"))


def strongest_shifts(edges: pd.DataFrame) -> pd.DataFrame:
    """The edges whose `weight` memory moves furthest from `first_order_weight`, given their `count`."""
    remembering = edges[edges["order"] > 1]
    after_path = remembering["weight"]
    after_state = remembering["first_order_weight"]
    # The binomial log-likelihood ratio: the visits to the source, times the divergence of the two chances.
    divergence = rel_entr(after_path, after_state) + rel_entr(1 - after_path, 1 - after_state)
    evidence = remembering["count"] / after_path * divergence
    return remembering.loc[evidence[evidence > 0].nlargest(MOST_SHIFTS).index]


@adjustable()
def draw_shifts(style: Style, edges: pd.DataFrame) -> Drawing:
    """The chance of a `next_state` after a whole path, beside its chance after the last state alone."""
    shown = strongest_shifts(edges)
    if shown.empty:
        return message("No step differs after a longer past.")
    width = style.width(6.2)
    names = [f"{path}, then {state}" for path, state in shown[["source", "next_state"]].to_numpy()]
    labels = row_labels(names, 0.55 * width, within=(style.height or 7) - BELOW_ROWS)
    shown = shown.head(len(labels.texts))

    def fill(axes: Axes) -> None:
        rows = np.arange(len(shown))
        axes.hlines(rows, shown["first_order_weight"], shown["weight"], colors=MUTED, linewidth=1)
        axes.scatter(shown["first_order_weight"], rows, s=18, facecolors="white", edgecolors=MUTED, zorder=3)
        axes.scatter(shown["weight"], rows, s=18, color=BLUE, zorder=3)
        labels.put_on(axes)
        axes.set(xlabel=wrapped("Probability of the next state", width - labels.width - 0.2), xlim=(0, None))
        axes.grid(axis="x")

    return Drawing.on_axes(
        width,
        max(labels.height, 0.6) + BELOW_ROWS,
        fill,
        key=[
            dot(MUTED, "after the last state alone", markerfacecolor="white"),
            dot(BLUE, "after the whole path"),
        ],
        note=first_of(len(shown), int((edges["order"] > 1).sum()), "steps after a path", "most changed"),
        name="The steps whose probability differs most after a longer past",
    )
