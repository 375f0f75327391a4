"""Edges and states period by period."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from pathloom.analyses.core.bulk import beyond_bulk, bulk_of
from pathloom.analyses.core.drawing import (
    COLUMN,
    PAGE,
    Drawing,
    Style,
    adjustable,
    first_of,
    message,
    sentences,
)
from pathloom.analyses.core.labels import POINTS, SMALL_SIZE, TEXT_SIZE, text_height, text_width, wrapped
from pathloom.analyses.core.legend import line, swatch
from pathloom.analyses.core.page import Canvas
from pathloom.analyses.core.palette import BLUE, INK, MUTED, RED, hue
from pathloom.analyses.core.panels import grid_shape
from pathloom.analyses.core.wording import confidence
from pathloom.analyses.data.columns import PERIODS
from pathloom.analyses.trends.sentences import cell_name

MOST_CELLS = 6
MOST_GROUPS = 6
_PANEL_WIDTH, _PANEL_HEIGHT = 2.3, 1.6
_BAND_ALPHA = 0.3


def _cell_keys(frame: pd.DataFrame) -> list[str]:
    return ["state"] if "state" in frame else ["source", "target"]


def _amounts(points: pd.DataFrame) -> "pd.Series[float]":
    """How much data is behind each point, by position. The privacy gate may have taken the counts."""
    amounts = points["out_of"].to_numpy(float) if "out_of" in points else 1.0
    return pd.Series(amounts, index=points["position"])


def _in_bulk(
    periods: pd.DataFrame, amounts: Sequence["pd.Series[float]"], changes: Sequence[str], period: str
) -> tuple[pd.DataFrame, str]:
    """The periods to draw, among which is every change, and a note on the others."""
    positions = periods["position"]
    bulk = bulk_of(amounts, keep=positions[periods["period"].isin(changes)])
    noun = period.casefold() if period.casefold() in PERIODS else "period"
    return periods[positions.between(*bulk)], beyond_bulk(positions, bulk, noun)


def _put_periods(axes: Axes, periods: pd.DataFrame, inches: float) -> None:
    """Name as many periods as fit. Dates lose their year, which the label of the axis gives."""
    labels = periods["period"].astype(str)
    dates = _dates(labels)
    texts = (
        [wrapped(label, 1, SMALL_SIZE) for label in labels]
        if dates is None
        else [f"{day.day} {day:%b}" for day in dates]
    )
    positions = periods["position"].to_numpy()
    span = max(np.ptp(positions), 1)
    room = (max(text_width(text, SMALL_SIZE) for text in texts) + 12) / POINTS / inches * span
    named = [0]
    for number, position in enumerate(positions):
        if position - positions[named[-1]] >= room:
            named.append(number)
    axes.set_xticks(positions[named], [texts[number] for number in named])
    axes.set_xlim(positions[0] - 0.04 * span, positions[-1] + 0.04 * span)


def _dates(labels: "pd.Series[str]") -> pd.DatetimeIndex | None:
    dates = pd.DatetimeIndex(pd.to_datetime(labels, format="%Y-%m-%d", errors="coerce"))
    return None if dates.hasnans else dates


def _axis_label(periods: pd.DataFrame, period: str) -> str:
    dates = _dates(periods["period"].astype(str))
    if dates is None:
        return wrapped(period[:1].upper() + period[1:], 3)
    years = dict.fromkeys(str(year) for year in dates.year[[0, -1]])
    return f"{'Week beginning' if period.casefold() == 'week' else 'Day'} ({' to '.join(years)})"


def _draw_line(
    axes: Axes, points: pd.DataFrame, positions: "pd.Series[float]", color: str, band: str
) -> None:
    """A period without a value, or a pause of more than twice the usual step, breaks the line."""
    steps = positions.diff()
    pauses = positions[steps > 2 * steps.median()] - steps.median()
    values = points.set_index("position")[["share", "ci_lower", "ci_upper"]].astype(float)
    values = values.reindex(np.sort(np.append(positions, pauses)))
    axes.fill_between(
        values.index, values["ci_lower"], values["ci_upper"], color=band, alpha=_BAND_ALPHA, lw=0
    )
    axes.plot(
        values.index, values["share"], color=color, lw=1.2, marker="o", markersize=2 * (len(values) < 60)
    )


@adjustable("colors", "ncols")
def draw_series(
    style: Style,
    series: Mapping[str, pd.DataFrame],
    cells: pd.DataFrame,
    period: str,
    alpha: float,
    states: Sequence[str],
    changes: Sequence[str] = (),
) -> Drawing:
    """A panel for each of the first `cells`, with a line for each group of `series`.

    `cells` names an edge or a state in each row, and may have a `remark` for its panel.
    """
    keys = _cell_keys(cells)
    cells = cells.drop_duplicates(keys)
    shown = cells.head(MOST_CELLS)
    if not style.ncols and grid_shape(style, MOST_CELLS, _PANEL_WIDTH, _PANEL_HEIGHT)[1] == 1:
        shown = shown.head(4)  # more in one column would not fit on a page
    groups = dict(list(series.items())[:MOST_GROUPS])
    periods = pd.concat(groups.values()).drop_duplicates("position").sort_values("position")
    if shown.empty or periods.empty:
        return message("There is nothing to follow over time.")
    amounts = [_amounts(frame) for frame in groups.values() if len(frame)]
    periods, left_out = _in_bulk(periods, amounts, changes, period)
    rows, columns = grid_shape(style, len(shown), _PANEL_WIDTH, _PANEL_HEIGHT)
    width = style.width(min(max(COLUMN, columns * 2.8), PAGE))
    inches = width / columns - 0.6
    state_colors = style.state_colors(states)
    titles = [wrapped(cell_name(cell), inches + 0.2, TEXT_SIZE) for _, cell in shown.iterrows()]
    measure = "Share of events" if keys == ["state"] else "Probability"

    def fill(axes: Axes, number: int = 0) -> None:
        cell = shown.iloc[number]
        for position, frame in enumerate(groups.values()):
            points = frame[(frame[keys] == cell[keys]).all(axis=1)]
            color = band = hue(position) if len(groups) > 1 else BLUE
            if len(groups) == 1 and keys == ["state"]:  # some states' colours are too pale for a line
                color, band = INK, state_colors[cell["state"]]
            _draw_line(axes, points, periods["position"], color, band)
        for position in periods["position"][periods["period"].isin(changes)]:
            axes.axvline(position - 0.5, color=RED, lw=0.9, linestyle="--")
        _put_periods(axes, periods, inches)
        axes.set_title("\n".join(filter(None, (titles[number], cell.get("remark")))), size=TEXT_SIZE)
        axes.set_ylim(0, min(axes.get_ylim()[1], 1.02))
        axes.yaxis.set(
            major_locator=MaxNLocator(5, steps=(1, 2, 5, 10)),
            major_formatter=lambda share, _: f"{100 * share:g}%",
        )
        axes.grid(axis="y")
        if number % columns == 0:
            axes.set_ylabel(measure)
        if number + columns >= len(shown):
            axes.set_xlabel(_axis_label(periods, period))

    def draw(canvas: Canvas) -> None:
        for number in range(len(shown)):
            fill(canvas.add_subplot(rows, columns, number + 1), number)

    key: list[Artist] = [line(hue(at), group) for at, group in enumerate(groups) if len(groups) > 1]
    key.append(swatch(MUTED, f"{confidence(alpha)} interval", alpha=_BAND_ALPHA, lw=0))
    if changes:
        key.append(line(RED, "change", linestyle="--", lw=0.9))
    things = "states" if keys == ["state"] else "edges"
    above = (max(text_height(title, TEXT_SIZE) for title in titles) + 10 * ("remark" in shown)) / POINTS
    return Drawing(
        width,
        rows * (_PANEL_HEIGHT - 0.2 + above) + (0.7 if len(shown) == 1 else 0.2),
        draw,
        key=key,
        note=sentences(
            first_of(len(shown), len(cells), things, "clearest"),
            first_of(len(groups), len(series), "groups"),
            left_out,
            "Each panel has a scale of its own." * (len(shown) > 1),
        ),
        name=f"{measure} by {period}: {', '.join(cell_name(cell) for _, cell in shown.iterrows())}",
        fill=fill if len(shown) == 1 else None,
    )


def with_slopes(slopes: pd.DataFrame, period: str) -> pd.DataFrame:
    """The cells of a trend, each with its slope as the remark for its panel."""
    remarks = [
        f"{100 * slope:+.2g} points a {period}".replace("-", "−", 1) if significant else "no clear trend"
        for slope, significant in zip(slopes["slope"], slopes["significant"], strict=True)
    ]
    return slopes.assign(remark=[wrapped(remark, 2, TEXT_SIZE) for remark in remarks])


@adjustable()
def draw_evidence(style: Style, cuts: pd.DataFrame, changes: Sequence[str], period: str) -> Drawing:
    """The largest statistic of any edge, for a change just before each period."""
    width = style.width(COLUMN)
    has_bar = pd.Series(cuts["z"].to_numpy() > 0, index=cuts["position"], dtype=float)
    cuts, left_out = _in_bulk(cuts, [has_bar], changes, period)
    found = cuts["period"].isin(changes)

    def fill(axes: Axes) -> None:
        axes.bar(cuts["position"], cuts["z"], color=np.where(found, RED, MUTED).tolist(), width=0.7)
        _put_periods(axes, cuts, width - 0.7)
        axes.set_xlim(cuts["position"].min() - 0.7, cuts["position"].max() + 0.7)
        axes.set(xlabel=_axis_label(cuts, period), ylabel="Largest |z| of any edge")

    key = [swatch(RED, "a change begins")] * bool(changes) + [swatch(MUTED, "none found to begin")]
    name = f"Evidence for a change in each {period}"
    return Drawing.on_axes(width, 2.2, fill, key=key, note=left_out, name=name)
