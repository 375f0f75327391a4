"""The order test, the information criteria, and networks with memory."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from scipy.special import rel_entr

from pathloom.analyses.core.drawing import (
    BLUE,
    FAINT,
    MUTED,
    Canvas,
    Drawing,
    first_of,
    hue,
    message,
    plain,
)
from pathloom.analyses.network.plots import draw_network

MOST_NODES = 16
MOST_SHIFTS = 20


def draw_order_test(orders: pd.DataFrame) -> Drawing:
    """Each `order`'s `g2` beside its `null_mean` and `null_sd`, and the information criteria."""
    tested = orders[orders["p_permutation"].notna()]
    if tested.empty:
        return message("No order can be tested.")

    def draw(canvas: Canvas) -> None:
        axes, criteria = canvas.subplots(1, 2)
        at, g2, mean, sd = (tested[name].astype(float) for name in ("order", "g2", "null_mean", "null_sd"))
        axes.bar(at - 0.19, g2, 0.36, color=BLUE, label="observed")
        axes.bar(at + 0.19, mean, 0.36, yerr=2 * sd, color=FAINT, ecolor=MUTED, label="by chance, ± 2 sd")
        labels = [
            f"{k:.0f}\np = {p:.3f}" + (f"\nwithin: {within:.3f}" if pd.notna(within) else "")
            for k, p, within in tested.reindex(columns=["order", "p_permutation", "p_within"]).to_numpy()
        ]
        axes.set_xticks(at, labels)
        axes.tick_params(axis="x", length=0, labelsize=min(8, 26 / len(at)))
        axes.set(
            xlabel="Order, with its p-values: pooled, and within actors",
            ylabel="G² of the pooled paths",
            ylim=(0, None),
        )
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
        axes.grid(axis="y")
        _criteria(criteria, orders)

    return Drawing(8.4, 3.2, draw)


def draw_criteria(orders: pd.DataFrame) -> Drawing:
    """`aic` and `bic` against `order`, each with a ring at its lowest."""
    return Drawing(5.4, 3.1, lambda canvas: _criteria(canvas.add_subplot(), orders))


def _criteria(axes: Axes, orders: pd.DataFrame) -> None:
    fitted = orders[orders["aic"].notna()]
    for number, name in enumerate(("aic", "bic")):
        at = fitted["order"].to_numpy()
        excess = (fitted[name] - fitted[name].min()).to_numpy(dtype=float)
        axes.plot(at, excess, marker="o", markersize=3.5, color=hue(number), label=name.upper())
        axes.scatter(
            at[excess.argmin()],
            0,
            s=90 + 70 * number,
            facecolors="none",
            edgecolors=hue(number),
            clip_on=False,
        )
    axes.set_yscale("symlog", linthresh=10)
    axes.set(xlabel="Order", ylabel="Above the best order (0 is best)", ylim=(-4, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    axes.grid(axis="y")


def draw_path_network(nodes: pd.DataFrame, edges: pd.DataFrame) -> Drawing:
    """The busiest nodes, those of each `last_state` side by side, coloured by `order` where that varies."""
    states = nodes.nlargest(MOST_NODES, "count").sort_values(["order", "last_state"], kind="stable")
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


def draw_shifts(edges: pd.DataFrame) -> Drawing:
    """The chance of a `next_state` after a whole path, beside its chance after the last state alone."""
    shown = strongest_shifts(edges)
    if shown.empty:
        return message("No step differs after a longer past.")
    rows = np.arange(len(shown))
    names = [
        f"{plain(path, 52)}, then {plain(state, 20)}"
        for path, state in shown[["source", "next_state"]].to_numpy()
    ]

    def draw(canvas: Canvas) -> None:
        axes = canvas.add_subplot(xlabel="Probability of the next state", ylim=(len(shown) - 0.3, -0.7))
        after_state = shown["first_order_weight"]
        after_path = shown["weight"]
        axes.hlines(rows, after_state, after_path, colors=MUTED, linewidth=1)
        axes.scatter(
            after_state,
            rows,
            s=22,
            facecolors="white",
            edgecolors=MUTED,
            zorder=3,
            label="after the last state alone",
        )
        axes.scatter(after_path, rows, s=22, color=BLUE, zorder=3, label="after the whole path")
        axes.set_yticks(rows, names)
        axes.tick_params(axis="y", length=0)
        axes.set_xlim(left=0)
        axes.grid(axis="x")
        canvas.legend(loc="outside lower right", ncols=2)

    return Drawing(8.2, 0.9 + 0.19 * max(len(shown), 4), draw)
