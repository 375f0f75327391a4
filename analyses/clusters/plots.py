"""Plots of the choice of k, and of covariates."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import (
    FuncFormatter,
    Locator,
    LogLocator,
    MaxNLocator,
    NullFormatter,
    PercentFormatter,
    StrMethodFormatter,
)

from pathloom.analyses.core.drawing import Drawing, Style, adjustable, first_of, message
from pathloom.analyses.core.labels import row_labels, wrapped
from pathloom.analyses.core.legend import dot, swatch
from pathloom.analyses.core.marks import BELOW_ROWS, axes_grid, put_ring, ring
from pathloom.analyses.core.palette import BLUE, MUTED, STATE_PALETTE, hue, marker
from pathloom.analyses.core.panels import grid_shape

MOST_TERMS = 24
MOST_COVARIATES = 12


@adjustable("ncols")
def draw_selection(style: Style, selection: pd.DataFrame) -> Drawing:
    """The `silhouette`, or else the `bic`, of each `k`, beside its distinct `kinds`. `chosen` is ringed."""
    table = selection.sort_values("k")
    chosen = table[table["chosen"].astype(bool)]
    labels = {"kinds": "Distinct kinds"} if "kinds" in table else {}
    if "silhouette" in table:
        labels["silhouette"] = "Silhouette (higher is better)"
    else:
        labels["bic"] = "BIC (lower is better)"
    rows, columns = grid_shape(style, len(labels), 2.6, 2.1)

    def fill(column: str, axes: Axes) -> None:
        axes.set(xlabel="Number of clusters", ylabel=labels[column])
        axes.plot(table["k"], table[column], marker="o", markersize=4, color=BLUE)
        put_ring(axes, chosen["k"], chosen[column])
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
        axes.margins(0.08, 0.12)
        axes.grid(axis="y")
        if column == "kinds":
            axes.set_ylim(0.5, table["k"].max() + 0.5)
            axes.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))

    return axes_grid(
        (style.width(1.2 + 2.8 * columns), 2.2 * rows),
        (rows, columns),
        [partial(fill, column) for column in labels],
        key=[ring("in use")],
        name="Line chart of the fit against the number of clusters",
    )


@adjustable()
def draw_odds(style: Style, coefficients: pd.DataFrame, baseline: int | None) -> Drawing:
    """The `odds_ratio` of each `variable` and `cluster`, between `ci_lower` and `ci_upper`."""
    terms = coefficients[coefficients["variable"] != "(Intercept)"]
    every = pd.Index(terms["variable"].unique())
    parts = list(terms.groupby("cluster"))
    if not parts:
        return message("There are no odds ratios to show.")
    width = style.width(5.4)
    labels = row_labels(every[:MOST_TERMS], 0.4 * width, pitch=0.14 + 0.08 * min(len(parts), 6))
    variables = every[: len(labels.texts)]
    title = f"Odds ratio against cluster {baseline}, with its 95% interval"

    def fill(axes: Axes) -> None:
        axes.set(xscale="log", xlabel=wrapped(title, width - labels.width - 0.2))
        for number, (_, part) in enumerate(parts):
            odds = part.set_index("variable").reindex(variables)[["odds_ratio", "ci_lower", "ci_upper"]]
            ratio, low, high = odds.astype(float).clip(1e-6, 1e6).to_numpy().T
            at = np.arange(len(variables)) + (number - (len(parts) - 1) / 2) * 0.7 / len(parts)
            axes.hlines(at, low, high, color=hue(number), linewidth=1.3)
            axes.plot(ratio, at, marker(number), markersize=4, color=hue(number))
        axes.axvline(1, color=MUTED, linewidth=0.6)
        labels.put_on(axes)
        low, high = axes.get_xlim()
        axes.xaxis.set_major_locator(_ratio_ticks(high / low))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())

    key = [
        dot(hue(number), f"Cluster {cluster}", marker=marker(number), linestyle="-")
        for number, (cluster, _) in enumerate(parts)
    ]
    note = first_of(len(variables), len(every), "terms")
    return Drawing.on_axes(width, labels.height + BELOW_ROWS + 0.3, fill, key=key, note=note, name=title)


def _ratio_ticks(spread: float) -> Locator:
    """Ticks for a logarithmic axis whose upper end is `spread` times its lower."""
    if spread < 3:
        return MaxNLocator(5, steps=(1, 2, 5, 10))
    if spread < 100:
        return LogLocator(subs=(1, 2, 5))
    return LogLocator(subs=(1,), numticks=6)


@adjustable()
def draw_profiles(style: Style, profiles: pd.DataFrame) -> Drawing:
    """For each `covariate` and `cluster`: the `share` of each `level`, or the `mean` and `sd`."""
    every = list(profiles.groupby("covariate", sort=False))
    parts = every[:MOST_COVARIATES]
    clusters = pd.Index(sorted(profiles["cluster"].unique()))
    width = style.width(5.4)
    labels = row_labels([f"Cluster {cluster}" for cluster in clusters], 1, pitch=0.2)
    levelled = pd.concat(part for _, part in parts).reindex(columns=["covariate", "level"]).dropna()
    levels = sorted(set(levelled.itertuples(index=False, name=None)))
    colors = {level: hue(number, STATE_PALETTE) for number, level in enumerate(levels)}

    def fill(name: object, part: pd.DataFrame, axes: Axes) -> None:
        if "level" in part and part["level"].notna().any():
            shares = part.pivot_table("share", "cluster", "level").reindex(clusters).fillna(0)
            starts = shares.cumsum(axis=1) - shares
            for level in shares:
                axes.barh(range(len(clusters)), shares[level], left=starts[level], color=colors[name, level])
            axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
            axes.set_title(wrapped(name, width - 1))
        else:
            at = clusters.get_indexer(pd.Index(part["cluster"]))
            axes.errorbar(
                part["mean"], at, xerr=part["sd"].astype(float).fillna(0), fmt="o", color=BLUE, markersize=4
            )
            axes.set_title(wrapped(f"{name} (mean ± sd)", width - 1))
        labels.put_on(axes)

    key: list[Artist] = [swatch(color, f"{name}: {level}") for (name, level), color in colors.items()]
    return axes_grid(
        (width, len(parts) * (0.6 + labels.height)),
        (len(parts), 1),
        [partial(fill, *pair) for pair in parts],
        key=key,
        note=first_of(len(parts), len(every), "covariates"),
        name="Each covariate by cluster",
    )
