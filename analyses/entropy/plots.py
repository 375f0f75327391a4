"""Entropy by state, by edge and over time; its posterior; and passage times."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, PercentFormatter, StrMethodFormatter

from pathloom.analyses.core.drawing import (
    BLUE,
    INK,
    MUTED,
    PALE,
    RED,
    STRONG,
    Canvas,
    Drawing,
    hue,
    message,
    plain,
    remark,
)
from pathloom.analyses.network.plots import draw_network
from pathloom.analyses.structure.plots import LONGEST_LABEL

MOST_POINTS = 1_500
MOST_STATES = 25
MOST_POSTERIORS = 12
_LEADER_POINTS = 24
Density = Mapping[str, Any] | None
"""None is not assessable."""
_SCALINGS = {
    "contribution": "contribution to the entropy rate",
    "share": "share of the entropy rate, in per cent",
    "surprisal": "surprisal",
    "surprisal_chance": "surprisal, where 1 is chance",
    "production": "entropy production: more flows this way than back",
}
_WEIGHTINGS = {
    "stationary": "Share of a long walk through the network (stationary probability)",
    "occupancy": "Share of the transitions",
}
_CLOCKS = {"time": "", "row": "Row of the table", "step": "Step of each actor"}


def draw_state_entropy(states: pd.DataFrame, rate: float, most: float, unit: str, weighting: str) -> Drawing:
    """A bar for each `state`, `row_entropy` high and `stationary` wide, so that their area is the rate."""
    shown = states[states["stationary"] > 0].sort_values("row_entropy", ascending=False, kind="stable")
    if shown.empty:
        return message("There are no states to show.")
    widths = shown["stationary"].to_numpy(dtype=float)
    centres = widths.cumsum() - widths / 2
    named = np.sort(np.argsort(-widths, kind="stable")[:MOST_STATES])
    labels = [plain(state, LONGEST_LABEL) for state in shown["state"].iloc[named]]
    # Narrow bars have no room for a name, so the names are spread evenly, and a line leads to each bar.
    places = (np.arange(len(named)) + 0.5) / len(named)

    def draw(canvas: Canvas) -> None:
        axes = canvas.add_subplot(
            xlim=(0, 1), ylim=(0, 1.04 * most or 1), ylabel=f"Entropy of the next state ({unit})"
        )
        axes.bar(
            centres,
            shown["row_entropy"],
            widths,
            color=PALE[0],
            edgecolor=BLUE,
            linewidth=min(0.6, 20 / len(shown)),
        )
        axes.axhline(rate, color=RED, linewidth=1.3, label=f"entropy rate, {rate:.2f}")
        axes.axhline(most, color=MUTED, linestyle="--", linewidth=1, label=f"the most possible, {most:.2f}")
        axes.set_xticks(places, labels, rotation=50, ha="right", rotation_mode="anchor")
        axes.tick_params(axis="x", length=0, pad=_LEADER_POINTS + 2)
        for centre, place in zip(centres[named], places, strict=True):
            axes.annotate(
                "",
                (centre, 0),
                (place, -_LEADER_POINTS),
                textcoords=("data", "axes points"),
                arrowprops={"arrowstyle": "-", "color": MUTED, "linewidth": 0.6, "shrinkA": 0, "shrinkB": 0},
            )
        if len(named) < len(shown):
            axes.set_xlabel(f"The {len(named)} widest of {len(shown):,} states are named", color=MUTED)
        top = axes.secondary_xaxis("top")
        top.set_xlabel(_WEIGHTINGS[weighting])
        top.xaxis.set_major_formatter(PercentFormatter(1))
        canvas.legend(loc="outside lower center", ncols=2)

    return Drawing(7.6, 3.9 + 0.055 * max(map(len, labels)), draw)


def draw_entropy_network(states: pd.DataFrame, edges: pd.DataFrame, scaling: str) -> Drawing:
    """The edges, weighted by their column `scaling`. Of production, only the positive side is drawn."""
    shown = edges[edges[scaling] > 0]
    if shown.empty:
        return message(f"No edge has any {scaling.replace('_', ' ')}.")
    weighted = shown[["source", "target"]].assign(weight=shown[scaling], directed=True)
    return draw_network(states, weighted, meaning=_SCALINGS[scaling])


def draw_skeleton(states: pd.DataFrame, edges: pd.DataFrame) -> Drawing:
    """The `credible` edges, weighted by `contribution_mean`."""
    shown = edges[edges["credible"].astype(bool)]
    if shown.empty:
        return message("No edge is credible.")
    return draw_entropy_network(states, shown.assign(contribution=shown["contribution_mean"]), "contribution")


def draw_trajectories(groups: Mapping[str, pd.DataFrame], clock: str, unit: str) -> Drawing:
    """For each group, the `entropy` of its windows against their `time`, under its `trend` and its band."""
    shown = list(groups.items())[: len(STRONG)]

    def draw(canvas: Canvas) -> None:
        axes = canvas.add_subplot(xlabel=_CLOCKS[clock], ylabel=f"Entropy of the next state ({unit})")
        key = []
        for number, (name, windows) in enumerate(shown):
            some = windows.iloc[
                np.linspace(0, len(windows) - 1, min(len(windows), MOST_POINTS // len(shown)), dtype=int)
            ]
            times = some["time"].dt.tz_localize(None).to_numpy() if clock == "time" else some["time"]
            smooth = some["trend"].notna().any()
            axes.plot(
                times,
                some["entropy"],
                ".",
                markersize=6 if smooth else 10,
                alpha=0.35 if smooth else 1,
                color=hue(number),
                markeredgewidth=0,
            )
            if "trend_lower" in some:
                lower, upper = (some[end].to_numpy(dtype=float) for end in ("trend_lower", "trend_upper"))
                axes.fill_between(times, lower, upper, color=hue(number), alpha=0.15, linewidth=0)
            key += axes.plot(
                times,
                some["trend"],
                linewidth=2,
                color=hue(number),
                label=f" {plain(name or 'trend')}",
                zorder=3,
            )
        if clock == "time":
            locator = AutoDateLocator()  # type: ignore[no-untyped-call]
            axes.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
        axes.grid(axis="y")
        canvas.legend(handles=key, loc="outside lower center", ncols=min(len(key), 5))
        if len(groups) > len(shown):
            remark(axes, f"The first {len(shown)} of {len(groups):,} groups")

    return Drawing(7.6, 3.6, draw)


def draw_posteriors(rates: Mapping[str, Density], differences: Mapping[str, Density], unit: str) -> Drawing:
    """Ridges from `edges` and `counts`, each over its `mean` and its interval from `lower` to `upper`."""
    if not any(rates.values()):
        return message("The entropy rate is not assessable.")

    def draw(canvas: Canvas) -> None:
        grid = canvas.subplots(1, 1 + bool(differences), squeeze=False)[0]
        _ridges(grid[0], rates, f"Entropy rate ({unit})")
        if differences:
            _ridges(grid[1], differences, f"Difference ({unit})")
            grid[1].axvline(0, color=RED, linewidth=1)

    rows = min(max(len(rates), len(differences)), MOST_POSTERIORS)
    return Drawing(8.6 if differences else 5.4, 1.6 + 0.4 * rows, draw)


def _ridges(axes: Axes, posteriors: Mapping[str, Density], label: str) -> None:
    shown = list(posteriors.items())[:MOST_POSTERIORS]
    for row, (_, posterior) in enumerate(shown):
        if posterior is None:
            axes.text(
                0.5, -row, "not assessable", ha="center", color=MUTED, transform=axes.get_yaxis_transform()
            )
            continue
        heights = 0.8 * np.divide(posterior["counts"], max(posterior["counts"]))
        axes.stairs(heights - row, posterior["edges"], baseline=-row, fill=True, color=PALE[0])
        axes.plot([posterior["lower"], posterior["upper"]], [-row, -row], color=BLUE, linewidth=2.2)
        axes.plot(posterior["mean"], -row, "o", color=BLUE, markersize=5)
    axes.set_yticks(-np.arange(len(shown)), [_two_lines(name) for name, _ in shown])
    axes.set(xlabel=label, ylim=(0.8 - len(shown), 0.9))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(5))
    if len(posteriors) > len(shown):
        remark(axes, f"The first {len(shown)} of {len(posteriors):,}")


def _two_lines(name: str) -> str:
    """A long name of a difference has a line for each side."""
    return plain(name) if len(name) <= 24 else "\n− ".join(map(plain, name.split(" − ", 1)))


def draw_passage(pairs: pd.DataFrame) -> Drawing:
    """`passage_if_reached` from each `source` to each `target`, in brackets where `reach` is below 1."""
    if pairs.empty:
        return message("There are no states to show.")
    arriving = pairs.groupby("target", sort=False)["passage_if_reached"].median()
    states = arriving.index[arriving.index.isin(arriving.fillna(np.inf).nsmallest(MOST_STATES).index)]
    pairs = pairs[pairs["source"].isin(states) & pairs["target"].isin(states)]
    steps, passage = (
        pairs.pivot_table(name, "source", "target", dropna=False)
        .reindex(index=states, columns=states)
        .to_numpy(dtype=float)
        for name in ("passage_if_reached", "passage")
    )
    labels = [plain(state, LONGEST_LABEL) for state in states]
    shade = LogNorm(1, max(np.nanmax(steps, initial=1), 2))

    def draw(canvas: Canvas) -> None:
        axes = canvas.add_subplot(xlabel="To", ylabel="From", aspect="equal", ylim=(len(states) - 0.5, -0.5))
        at = np.arange(len(states))
        mesh = axes.pcolormesh(at, at, steps, norm=shade, cmap="Blues_r", edgecolors="white", linewidth=0.5)
        for (row, column), value in np.ndenumerate(steps):
            if np.isnan(value):
                text = "never"
                colour = MUTED
            else:
                text = f"{value:.1f}" if value < 100 else f"{value:.0f}"
                colour = "white" if shade(value) < 0.42 else INK
                if not np.isfinite(passage[row, column]):
                    text = f"({text})"
            axes.text(
                column, row, text, ha="center", va="center", color=colour, fontsize=min(8, 125 / len(states))
            )
        axes.set_xticks(at, labels, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(at, labels)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        bar = canvas.colorbar(
            mesh,
            ax=axes,
            shrink=0.7,
            label="Mean number of steps",
            ticks=LogLocator(subs=(1, 3)),
            format=StrMethodFormatter("{x:,.0f}"),
        )
        bar.ax.yaxis.set_minor_formatter(NullFormatter())
        remarks = []
        if len(arriving) > len(states):
            remarks.append(f"The {len(states)} of {len(arriving):,} states that are reached soonest")
        if (np.isfinite(steps) & ~np.isfinite(passage)).any():
            remarks.append("In brackets: if it is reached at all")
        remark(axes, ". ".join(remarks))

    side = min(1.4 + 0.46 * max(len(states), 4), 8) + 0.05 * max(map(len, labels))
    return Drawing(side + 1, side, draw)
