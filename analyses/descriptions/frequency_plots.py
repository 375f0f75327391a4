"""The frequencies of states as bars, and the table of groups × states as a mosaic."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from pathloom.analyses.core.arrays import Floats
from pathloom.analyses.core.drawing import Drawing, Style, adjustable, first_of, message, sentences
from pathloom.analyses.core.heatmap import draw_heatmap
from pathloom.analyses.core.labels import POINTS, SMALL_SIZE, plain, row_labels, text_width, wrapped
from pathloom.analyses.core.legend import dot, line, swatch
from pathloom.analyses.core.palette import INK, MUTED, STRONG, hue, ink_on

MOST_STATES = 30
MOST_TILES = 15
MOST_COLUMNS = 12
_SHADES = {
    2: ("#1d4e89", "Residual above 4"),
    1: ("#7fb2d9", "2 to 4"),
    0: ("#cbd0d8", "−2 to 2"),
    -1: ("#f0a57e", "−4 to −2"),
    -2: ("#c2410c", "Below −4"),
}
_NOT_SIGNIFICANT = "#f1f2f4"
_GAP = 0.008


def _by_group(frame: pd.DataFrame, column: str, states: pd.Index) -> pd.DataFrame:
    """States × groups."""
    groups = frame["group"].unique()
    return frame.pivot(index="state", columns="group", values=column).reindex(index=states, columns=groups)


def _commonest(frame: pd.DataFrame) -> pd.Index:
    totals = frame.groupby("state", sort=False)["count"].sum()
    return totals[totals > 0].sort_values(ascending=False, kind="stable").index


@adjustable("colors")
def draw_frequencies(style: Style, frame: pd.DataFrame, sizes: Mapping[str, str], level: float) -> Drawing:
    """Each `state`'s `share` as a bar for each `group`, with any interval and a mark where `significant`."""
    ranked = _commonest(frame)
    states = ranked[:MOST_STATES]
    if not len(states):
        return message("There are no states to show.")
    note = first_of(len(states), len(ranked), "states", "commonest")
    if "group" not in frame:
        frame = frame.assign(group="")
    if frame["group"].nunique() > len(STRONG):
        cells = frame.loc[frame["state"].isin(states), ["state", "group", "share"]]
        titles: dict[str, Any] = {
            "row_title": "State",
            "column_title": "Group",
            "label": "Share of the group's events",
        }
        heat = draw_heatmap(cells, "share", rows="state", columns="group", row_order=list(states), **titles)
        return heat.restyled(style).noting(note)

    shares = _by_group(frame, "share", states)
    lower, upper, found = (
        _by_group(frame, name, states) if name in frame else shares * np.nan
        for name in ("ci_lower", "ci_upper", "significant")
    )
    groups = list(shares.columns)
    width = style.width(5.0)
    rows = row_labels(states, 0.4 * width, pitch=0.09 + 0.1 * len(groups))
    of_state = style.state_colors(frame["state"])
    marked = found.eq(True).fillna(False).astype(bool)

    def fill(axes: Axes) -> None:
        thickness = 0.78 / len(groups)
        for number, group in enumerate(groups):
            at = np.arange(len(states)) + (number - (len(groups) - 1) / 2) * thickness
            color = hue(number) if len(groups) > 1 else [of_state[state] for state in states]
            axes.barh(at, shares[group], height=thickness, color=color)
            axes.hlines(at, lower[group], upper[group], color=INK, linewidth=0.7)
            beyond = np.fmax(upper[group], shares[group]) + 0.035 * np.nanmax(shares)
            axes.plot(beyond[marked[group]], at[marked[group]], "*", color=INK, markersize=4)
        rows.put_on(axes)
        axes.xaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:g}%"))
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=(1, 2, 5, 10)))
        axes.set_xlabel("Share of the events")
        axes.grid(axis="x")

    key = [
        swatch(hue(at), f"{plain(name)} ({sizes[name]})") for at, name in enumerate(groups) if len(groups) > 1
    ]
    return Drawing.on_axes(
        width,
        rows.height + 0.55,
        fill,
        key=[
            *key,
            *(
                [line(INK, f"{100 * level:g}% interval", linewidth=0.7)]
                if lower.notna().any(axis=None)
                else []
            ),
            *([dot(INK, "Differs from the other groups", marker="*")] if marked.any(axis=None) else []),
        ],
        note=note,
        name="Bar chart of the states' shares of the events",
    )


@adjustable()
def draw_mosaic(style: Style, frame: pd.DataFrame) -> Drawing:
    """A column for each `group` and a tile for each `state`, sized by `count` and shaded by `residual`."""
    ranked = _commonest(frame)
    if not len(ranked):
        return message("There are no states to show.")
    every_count = _by_group(frame, "count", ranked).fillna(0)
    totals = every_count.sum()[lambda total: total > 0]
    groups = totals.index[:MOST_COLUMNS]
    states = ranked[:MOST_TILES]
    shares = (every_count.loc[states, groups] / totals[groups]).to_numpy()
    residuals = _by_group(frame, "residual", states)[groups].fillna(0).to_numpy()
    steps = (np.sign(residuals) * np.digitize(np.abs(residuals), (2, 4))).astype(int)
    colors = np.array([[_SHADES[step][0] for step in row] for row in steps])
    key = [swatch(color, label) for color, label in _SHADES.values()]
    note = "The shading is by the χ² residual, and is no test."
    if "significant" in frame:
        found = _by_group(frame, "significant", states)[groups].eq(True).to_numpy(bool, na_value=False)
        colors[~found] = _NOT_SIGNIFICANT
        key.append(swatch(_NOT_SIGNIFICANT, "Not significant by learner", edgecolor=MUTED, linewidth=0.3))
        note = ""

    width = style.width(5.5)
    names = row_labels(states, 0.32 * width)
    height = max(3.0, 1.35 * names.height)
    inner = width - names.width - 0.4
    widths = (totals[groups] / totals[groups].sum()).to_numpy()
    lefts = np.cumsum(widths + 2 * _GAP) - widths - 2 * _GAP
    tops = np.cumsum(shares + _GAP, axis=0) - shares - _GAP
    bottom = max(float((tops + shares).max()), 1e-3)
    upright = widths.min() * inner > 0.55
    titles = [
        wrapped(name, own * inner - 0.15 if upright else 1.1, SMALL_SIZE)
        for name, own in zip(groups, widths, strict=True)
    ]

    def fill(axes: Axes) -> None:
        for column, (left, across) in enumerate(zip(lefts, widths, strict=True)):
            tiles: dict[str, Any] = {
                "color": colors[:, column],
                "edgecolor": MUTED,
                "linewidth": 0.3,
                "align": "edge",
            }
            axes.bar(np.full(len(states), left), shares[:, column], across, tops[:, column], **tiles)
            for top, share, color in zip(tops[:, column], shares[:, column], colors[:, column], strict=True):
                if share / bottom * height > 0.12 and across * inner > 0.3:
                    text: dict[str, Any] = {
                        "ha": "center",
                        "va": "center_baseline",
                        "size": SMALL_SIZE,
                        "color": ink_on(color),
                    }
                    axes.text(left + across / 2, top + share / 2, f"{share:.0%}", **text)
        # Thin tiles would crowd their names, so those are moved apart and joined to their tiles by lines.
        middles = tops[:, 0] + shares[:, 0] / 2
        places = _moved_apart(middles, names.height / len(states) / height * bottom, bottom)
        reach = 0.18 / inner
        axes.plot([-reach, -_GAP / 2], [places, middles], color=MUTED, linewidth=0.4)
        axes.set_yticks(places, names.texts)
        axes.set_xticks(lefts + widths / 2, titles, rotation=0 if upright else 90)
        axes.set(xlim=(-reach, lefts[-1] + widths[-1] + _GAP), ylim=(bottom + _GAP, -_GAP))
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)

    below = 0.4 if upright else 0.2 + max(text_width(title, SMALL_SIZE) for title in titles) / POINTS
    return Drawing.on_axes(
        width,
        height + below,
        fill,
        key=key,
        note=sentences(
            "A column is as wide as its group's events.",
            note,
            first_of(len(states), len(ranked), "states", "commonest"),
            first_of(len(groups), len(totals), "groups"),
        ),
        name="Mosaic of the states' shares in each group",
    )


def _moved_apart(wanted: Floats, pitch: float, end: float) -> Floats:
    """Ascending places near those wanted, at least `pitch` apart and none beyond `end`."""
    steps = pitch * np.arange(len(wanted))
    return np.asarray(np.minimum(np.maximum.accumulate(wanted - steps), end - steps[-1]) + steps)
