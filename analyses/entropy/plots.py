"""Entropy by state, by edge and over time; its posterior; and passage times."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import LogLocator, MaxNLocator, PercentFormatter, StrMethodFormatter

from pathloom.analyses.core.bulk import beyond_bulk, bulk_of
from pathloom.analyses.core.drawing import PAGE, Drawing, Style, adjustable, first_of, message, sentences
from pathloom.analyses.core.heatmap import SHADES, CellGrid, color_bar, put_cell_texts
from pathloom.analyses.core.labels import row_labels, wrapped
from pathloom.analyses.core.legend import dot, line, swatch
from pathloom.analyses.core.marks import BELOW_ROWS, axes_grid, draw_edge_intervals, put_intervals
from pathloom.analyses.core.palette import BLUE, FAINT, INK, MUTED, PALE, RED, STRONG, hue
from pathloom.analyses.core.panels import grid_shape
from pathloom.analyses.network.plots import draw_network

MOST_POINTS = 1_500
MOST_STATES = 30
MOST_POSTERIORS = 12
Density = Mapping[str, Any] | None
"""A histogram's `edges` and `counts`, with a `mean` from `lower` to `upper`. None is not assessable."""

_LEADER = 0.14
"""The length of the line from a name to its bar, as a share of the axis."""
_SCALINGS = {
    "contribution": "contribution to the entropy rate",
    "share": "per cent of the entropy rate",
    "surprisal": "surprisal",
    "surprisal_chance": "surprisal (1 is chance)",
    "production": "entropy production (more flows this way than back)",
}
_WEIGHTINGS = {"stationary": "Share of a long walk", "occupancy": "Share of the transitions"}
_CLOCKS = {"time": "Date", "row": "Row of the table", "step": "Step of each actor"}


@adjustable("colors")
def draw_state_entropy(
    style: Style, states: pd.DataFrame, rate: float, most: float, unit: str, weighting: str
) -> Drawing:
    """A bar for each `state`, `row_entropy` long and `stationary` thick, so that their area is the rate."""
    shown = states[states["stationary"] > 0].sort_values("row_entropy", ascending=False, kind="stable")
    if shown.empty:
        return message("There are no states to show.")
    width = style.width(5.4)
    thickness = shown["stationary"].to_numpy(dtype=float)
    centres = thickness.cumsum() - thickness / 2
    thickest = np.argsort(-thickness, kind="stable")[:MOST_STATES]
    fitting = row_labels(shown["state"].iloc[thickest], 0.34 * width, within=(style.height or 7) - BELOW_ROWS)
    named = np.sort(thickest[: len(fitting.texts)])
    labels = row_labels(shown["state"].iloc[named], 0.34 * width)
    # Thin bars have no room for a name, so the names are spread evenly, and a line leads to each bar.
    places = (np.arange(len(named)) + 0.5) / len(named)
    longest = 1.04 * most or 1
    colors = style.state_colors(states["state"])

    def fill(axes: Axes) -> None:
        fills = [colors[state] for state in shown["state"]]
        axes.barh(centres, shown["row_entropy"], thickness, color=fills, edgecolor="white", linewidth=0.4)
        axes.axvline(rate, color=INK, linewidth=1.2)
        axes.axvline(most, color=MUTED, linestyle="--", linewidth=1)
        leaders = [
            [(-_LEADER * longest, place), (0, centre)]
            for place, centre in zip(places, centres[named], strict=True)
        ]
        axes.add_collection(LineCollection(leaders, colors=MUTED, linewidths=0.5))
        axes.set_xticks([tick for tick in MaxNLocator(4).tick_values(0, longest) if tick <= longest])
        axes.set_yticks(places, labels.texts)
        axes.set(xlim=(-_LEADER * longest, longest), ylim=(1, 0))
        axes.set_xlabel(wrapped(f"Entropy of the next state ({unit})", width - labels.width - 0.7))
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        axes.spines["bottom"].set_bounds(0, longest)
        right = axes.secondary_yaxis("right", ylabel=_WEIGHTINGS[weighting])
        right.yaxis.set_major_formatter(PercentFormatter(1))

    key = [
        line(INK, f"entropy rate, {rate:.2f}", linewidth=1.2),
        line(MUTED, f"the most possible, {most:.2f}", linestyle="--", linewidth=1),
    ]
    unnamed = f"The {len(named)} thickest of {len(shown):,} bars are named." * (len(named) < len(shown))
    return Drawing.on_axes(
        width,
        max(labels.height, 1.9) + BELOW_ROWS,
        fill,
        key=key,
        note=sentences("A bar is as thick as its state's share.", unnamed),
        name="Bar chart of the entropy of each state's next step",
    )


def draw_entropy_network(
    states: pd.DataFrame, edges: pd.DataFrame, scaling: str, minimum: float | None = None
) -> Drawing:
    """The edges, weighted by their column `scaling`. Of production, only the positive side is drawn."""
    shown = edges[edges[scaling] > 0]
    if shown.empty:
        return message(f"No edge has any {scaling.replace('_', ' ')}.")
    weighted = shown[["source", "target"]].assign(weight=shown[scaling], directed=True)
    return draw_network(states, weighted, meaning=_SCALINGS[scaling], minimum=minimum)


def draw_skeleton(states: pd.DataFrame, edges: pd.DataFrame) -> Drawing:
    """The `credible` edges, weighted by `contribution_mean`."""
    shown = edges[edges["credible"].astype(bool)]
    if shown.empty:
        return message("No edge is credible.")
    drawing = draw_entropy_network(
        states, shown.assign(contribution=shown["contribution_mean"]), "contribution", 0
    )
    return drawing.noting("Only the credible edges are shown." * (len(shown) < len(edges)))


def draw_edge_shares(edges: pd.DataFrame, least: float) -> Drawing:
    """Each edge's `share_mean` of the entropy rate with its interval, against the least to be `credible`."""
    percentages = {name: 100 * edges[name] for name in ("share_mean", "share_lower", "share_upper")}
    return draw_edge_intervals(
        edges.assign(**percentages),
        "share_mean",
        "Per cent of the entropy rate, with its interval",
        passed="credible",
        limits=("share_lower", "share_upper"),
        reference=100 * least,
        reference_name=f"least share, {100 * least:g}%",
    )


def _windows_in_bulk(groups: Mapping[str, pd.DataFrame]) -> tuple[dict[str, pd.DataFrame], str]:
    """Each group's windows without those that stray events have moved far off, and a note on them."""
    seconds = {
        name: (windows["time"] - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
        for name, windows in groups.items()
    }
    bulk = bulk_of(pd.Series(1.0, index=own) for own in seconds.values())
    kept = {name: windows[seconds[name].between(*bulk)] for name, windows in groups.items()}
    return kept, beyond_bulk(pd.concat(seconds.values()), bulk, "window")


def draw_trajectories(groups: Mapping[str, pd.DataFrame], clock: str, unit: str) -> Drawing:
    """For each group, the `entropy` of its windows against their `time`, under its `trend` and its band."""
    shown = dict(list(groups.items())[: len(STRONG)])
    left_out = ""
    if clock == "time":
        shown, left_out = _windows_in_bulk(shown)
    most_points = MOST_POINTS // len(shown)

    def fill(axes: Axes) -> None:
        axes.set(xlabel=_CLOCKS[clock], ylabel=f"Entropy of the next state ({unit})")
        for number, windows in enumerate(shown.values()):
            some = windows.iloc[np.linspace(0, len(windows) - 1, min(len(windows), most_points), dtype=int)]
            times = some["time"].dt.tz_localize(None).to_numpy() if clock == "time" else some["time"]
            size, alpha = (5, 0.35) if some["trend"].notna().any() else (9, 1)
            axes.plot(
                times,
                some["entropy"],
                ".",
                markersize=size,
                alpha=alpha,
                color=hue(number),
                markeredgewidth=0,
            )
            if "trend_lower" in some:
                band = some[["trend_lower", "trend_upper"]].to_numpy(dtype=float).T
                axes.fill_between(times, *band, color=hue(number), alpha=0.15, linewidth=0)
            axes.plot(times, some["trend"], linewidth=1.7, color=hue(number), zorder=3)
        if clock == "time":
            locator = AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
            axes.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
        axes.grid(axis="y")

    key: list[Artist] = [
        line(hue(number), name or "trend", linewidth=1.7) for number, name in enumerate(shown)
    ]
    key.append(dot(MUTED, "a window", markersize=3))
    if any("trend_lower" in windows and windows["trend_lower"].notna().any() for windows in shown.values()):
        key.append(swatch(FAINT, "interval of the trend"))
    thinned = "The points are an even sample of the windows." * (max(map(len, shown.values())) > most_points)
    note = sentences(first_of(len(shown), len(groups), "groups"), left_out, thinned)
    return Drawing.on_axes(6.2, 2.8, fill, key=key, note=note, name="The entropy of the next state over time")


@adjustable("ncols")
def draw_posteriors(
    style: Style, rates: Mapping[str, Density], differences: Mapping[str, Density], unit: str
) -> Drawing:
    """The density of each group's entropy rate, and of the differences between groups."""
    if not any(rates.values()):
        return message("The entropy rate is not assessable.")
    sides = {f"Entropy rate ({unit})": rates} | ({f"Difference ({unit})": differences} if differences else {})
    note = sentences(
        first_of(MOST_POSTERIORS, len(rates), "groups"),
        first_of(MOST_POSTERIORS, len(differences), "differences"),
    )
    return _ridge_panels(style, sides, note, zero=f"Difference ({unit})")


@adjustable("ncols")
def draw_densities(style: Style, measures: Mapping[str, Mapping[str, Density]], unit: str) -> Drawing:
    """For each measure, such as `entropy_rate`, its density in each group."""
    if not any(density for groups in measures.values() for density in groups.values()):
        return message("The entropy rate is not assessable.")
    sides = {f"{name.replace('_', ' ').capitalize()} ({unit})": groups for name, groups in measures.items()}
    return _ridge_panels(style, sides, first_of(MOST_POSTERIORS, max(map(len, measures.values())), "groups"))


def _ridge_panels(
    style: Style, sides: Mapping[str, Mapping[str, Density]], note: str, zero: str = ""
) -> Drawing:
    """A panel for each title, with a ridge for each density. The panel that is titled `zero` marks 0."""
    rows, columns = grid_shape(style, len(sides), 2.2, 2)
    width = style.width(min(1 + 3.2 * columns, PAGE))
    labels = {
        title: row_labels(list(densities)[:MOST_POSTERIORS], 0.4 * width / columns, pitch=0.36)
        for title, densities in sides.items()
    }

    def fill(title: str, axes: Axes) -> None:
        for row, density in enumerate(list(sides[title].values())[:MOST_POSTERIORS]):
            if density is None:
                axes.text(
                    0.5, row, "not assessable", ha="center", color=MUTED, transform=axes.get_yaxis_transform()
                )
                continue
            heights = 0.8 * np.divide(density["counts"], max(density["counts"]))
            axes.stairs(row - heights, density["edges"], baseline=row, fill=True, color=PALE[0])
            put_intervals(axes, [row], [density["mean"]], ([density["lower"]], [density["upper"]]))
        if title == zero:
            axes.axvline(0, color=RED, linewidth=1)
        labels[title].put_on(axes)
        axes.set_ylim(len(labels[title].texts) - 0.8, -0.9)
        axes.set_xlabel(wrapped(title, width / columns - labels[title].width - 0.15))
        axes.spines["left"].set_visible(False)
        axes.xaxis.set_major_locator(MaxNLocator(3))

    key = [swatch(PALE[0], "density"), dot(BLUE, "estimate and interval", linestyle="-")]
    return axes_grid(
        (width, rows * (max(0.9, *(named.height for named in labels.values())) + BELOW_ROWS)),
        (rows, columns),
        [partial(fill, title) for title in sides],
        key=key + [line(RED, "no difference", linewidth=1)] * (zero in sides),
        note=note,
        name=f"Densities: {', '.join(sides)}",
    )


@adjustable("digits")
def draw_passage(style: Style, pairs: pd.DataFrame) -> Drawing:
    """`passage_if_reached` from each `source` to each `target`, in brackets where `passage` is infinite."""
    if pairs.empty:
        return message("There are no states to show.")
    arriving = pairs.groupby("target", sort=False)["passage_if_reached"].median()
    states = arriving.index[arriving.index.isin(arriving.fillna(np.inf).nsmallest(MOST_STATES).index)]
    table = pairs.set_index(["source", "target"]).reindex(pd.MultiIndex.from_product([states, states]))
    steps = table["passage_if_reached"].to_numpy(dtype=float).reshape(len(states), -1)
    is_certain = np.isfinite(table["passage"].to_numpy(dtype=float)).reshape(steps.shape)
    norm = LogNorm(1, max(np.nanmax(steps, initial=1), 2))
    shades = SHADES.reversed().with_extremes(bad=FAINT)

    def written(value: float, certain: bool) -> str:
        if np.isnan(value):
            return "never"
        text = f"{value:.{int(value < 100) if style.digits is None else style.digits}f}"
        return text if certain else f"({text})"

    texts = [written(*cell) for cell in zip(steps.flat, is_certain.flat, strict=True)]
    grid = CellGrid(style, states, states)
    size = grid.text_size(texts)

    def fill(axes: Axes) -> None:
        at = np.arange(len(states))
        mesh = axes.pcolormesh(at, at, steps, norm=norm, cmap=shades, **grid.borders)
        grid.put_on(axes, "From", "To")
        if size:
            put_cell_texts(
                axes, np.reshape(texts, steps.shape), shades(norm(np.ma.masked_invalid(steps))), size
            )
        ticks = LogLocator(subs=(1, 3))
        color_bar(axes, mesh, "Mean steps", ticks=ticks, format=StrMethodFormatter("{x:,.0f}"))

    uncertain = "In brackets: if it is reached at all." if size else "Some states may never be reached."
    return Drawing.on_axes(
        grid.width,
        grid.height,
        fill,
        key=[swatch(FAINT, "never reached")] * bool(np.isnan(steps).any()),
        note=sentences(
            first_of(len(states), len(arriving), "states", "soonest reached"),
            uncertain * bool((np.isfinite(steps) & ~is_certain).any()),
            grid.note,
        ),
        name="Heat map of the mean number of steps from each state to each other",
    )
