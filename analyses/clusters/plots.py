"""Sequence index and distribution plots, the choice of k, and covariates."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.ticker import (
    FuncFormatter,
    Locator,
    LogLocator,
    MaxNLocator,
    NullFormatter,
    PercentFormatter,
    StrMethodFormatter,
)

from pathloom.analyses.core.arrays import Ints, rownorm
from pathloom.analyses.core.drawing import (
    BLUE,
    MOST_PANELS,
    MUTED,
    NO_STATE,
    PAGE,
    STATE_PALETTE,
    Drawing,
    Style,
    adjustable,
    dot,
    first_of,
    grid_shape,
    hue,
    marker,
    message,
    sentences,
    swatch,
)
from pathloom.analyses.core.labels import row_labels, wrapped
from pathloom.analyses.core.marks import BELOW_ROWS, axes_grid, put_ring, ring

MOST_TERMS = 24
MOST_COLORED = 18
MOST_COVARIATES = 12


@adjustable("colors", "ncols")
def draw_distribution(style: Style, counts: pd.DataFrame, clusters: pd.DataFrame) -> Drawing:
    """The share of each `state` at each `position` of each `cluster`, from their `count`."""
    if counts.empty:
        return message("There are no states to show.")
    colors = _palette(style, counts)
    length = int(counts["position"].max())

    def fill(axes: Axes, cluster: int) -> None:
        of_cluster = counts[counts["cluster"] == cluster]
        table = np.zeros((length, len(colors) + 1))
        at = (
            of_cluster["position"].to_numpy(dtype=int) - 1,
            pd.Index(colors).get_indexer(pd.Index(of_cluster["state"])),
        )
        np.add.at(table, at, of_cluster["count"].to_numpy(dtype=float))
        edges = np.arange(length + 1) + 0.5
        floor = np.zeros(length)
        for top, color in zip(rownorm(table).cumsum(axis=1).T, [*colors.values(), NO_STATE], strict=True):
            axes.stairs(top, edges, baseline=floor, fill=True, color=color, linewidth=0)
            floor = top
        axes.set_ylim(0, 1)
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))

    name = "The share of each state at each position, by cluster"
    return _by_cluster(style, clusters, counts, fill, "Share of those\nstill going", name)


@adjustable("colors", "ncols")
def draw_index(
    style: Style,
    grids: Mapping[int, Ints],
    states: Sequence[str],
    counts: pd.DataFrame,
    clusters: pd.DataFrame,
) -> Drawing:
    """A row for each string. Anything in a grid that is not the number of a state is left blank."""
    colors = _palette(style, counts)
    inks = np.array([*(to_rgb(colors.get(state, NO_STATE)) for state in states), to_rgb("white")])

    def fill(axes: Axes, cluster: int) -> None:
        grid = grids[cluster]
        extent = (0.5, grid.shape[1] + 0.5, len(grid), 0)
        axes.imshow(inks[np.minimum(grid, len(states))], aspect="auto", interpolation="none", extent=extent)
        axes.set_yticks([])

    drawing = _by_cluster(
        style, clusters, counts, fill, "Members, sorted", "Index plot of the sequences, by cluster"
    )
    sampled = sum(map(len, grids.values())) < clusters["size"].sum()
    return drawing.noting("The rows of a large cluster are an even sample of its members." * bool(sampled))


def _palette(style: Style, counts: pd.DataFrame) -> dict[str, str]:
    """The colours of the most frequent states. One whose colour a more frequent state has is left out."""
    frequent = counts.groupby("state")["count"].sum().sort_values(ascending=False, kind="stable").index
    colors = pd.Series(style.state_colors(frequent))[frequent]
    distinct = colors if style.colors else colors.drop_duplicates()
    return {str(state): color for state, color in distinct.head(MOST_COLORED).sort_index().items()}


def _by_cluster(
    style: Style,
    clusters: pd.DataFrame,
    counts: pd.DataFrame,
    fill: Callable[[Axes, int], None],
    ylabel: str,
    name: str,
) -> Drawing:
    filled = clusters[clusters["size"] > 0]
    shown = filled.head(MOST_PANELS)[["cluster", "size"]].to_numpy(dtype=int)
    colors = _palette(style, counts)
    key = [swatch(color, state) for state, color in colors.items()]
    if others := counts["state"].nunique() - len(colors):
        key.append(swatch(NO_STATE, f"the other {others:,} states" if others > 1 else "one other state"))
    rows, columns = grid_shape(style, len(shown), 1.7, 1.8)
    length = counts["position"].to_numpy().max(initial=1)

    def fill_panel(number: int, axes: Axes) -> None:
        cluster, size = shown[number]
        fill(axes, cluster)
        axes.set_title(f"Cluster {cluster} (n = {size:,})", size=8)
        axes.set(xlabel="Position", ylabel="" if number % columns else ylabel, xlim=(0.5, length + 0.5))
        axes.tick_params(labelleft=not number % columns)
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))

    return axes_grid(
        (style.width(min(max(3.0 * columns, 4.4), max(PAGE, 1.7 * columns))), 1.9 * rows),
        (rows, columns),
        [partial(fill_panel, number) for number in range(len(shown))],
        key=key,
        note=sentences(
            first_of(len(shown), len(filled), "clusters"),
            f"Any positions after {length} are left out.",
            "White is a break between sessions, or no state.",
        ),
        name=name,
    )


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
