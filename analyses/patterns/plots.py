"""Plots of patterns: of one network, and between groups. Each takes the patterns in order of interest."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from pathloom.analyses.core.drawing import Drawing, Style, adjustable, first_of, message, sentences
from pathloom.analyses.core.heatmap import draw_heatmap
from pathloom.analyses.core.labels import RowLabels, row_labels, wrapped
from pathloom.analyses.core.legend import dot, line, swatch
from pathloom.analyses.core.palette import BLUE, INK, MUTED, hue
from pathloom.analyses.core.wording import confidence
from pathloom.analyses.patterns.counting import pattern_text
from pathloom.analyses.patterns.options import WILDCARD

MOST_PATTERNS = 15
_MOST_INCHES = 6.0
_PALE = 0.35
_NONE = "No pattern is found in enough actors."


def _rows(patterns: Sequence[tuple[str, ...]], width: float) -> RowLabels:
    """The labels of the first patterns. Long names leave room for fewer."""
    for count in range(MOST_PATTERNS, 4, -1):
        rows = row_labels(map(pattern_text, patterns[:count]), 0.52 * width)
        if rows.height <= _MOST_INCHES:
            break
    return rows


def _note(patterns: Sequence[tuple[str, ...]], shown: int, which: str) -> str:
    wildcards = any(WILDCARD in pattern for pattern in patterns[:shown])
    return sentences(first_of(shown, len(patterns), "patterns", which), "* is any one event." * wildcards)


@adjustable()
def draw_patterns(style: Style, frame: pd.DataFrame, measure: str) -> Drawing:
    """A bar for each of the commonest patterns, as long as its `measure`: times or actors."""
    if frame.empty:
        return message(_NONE)
    frame = frame.sort_values(measure, ascending=False, kind="stable")
    patterns = list(frame["pattern"])
    width = style.width(5.0)
    rows = _rows(patterns, width)
    values = frame[measure].head(len(rows.texts))

    def fill(axes: Axes) -> None:
        bars = axes.barh(range(len(values)), values, 0.7, color=BLUE)
        axes.bar_label(bars, [f"{value:,.0f}" for value in values], padding=2, size=6.5)
        rows.put_on(axes)
        axes.set(xlabel=measure.capitalize(), xlim=(0, 1.25 * values.max()))
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))

    note = _note(patterns, len(values), "commonest")
    return Drawing.on_axes(
        width, rows.height + 0.5, fill, note=note, name="Bar chart of the commonest patterns"
    )


@adjustable()
def draw_ratios(style: Style, frame: pd.DataFrame, alpha: float) -> Drawing:
    """The runs that most surely occur more often than their edges alone would make them."""
    frame = frame[frame["length"] > 2].sort_values(["ratio_ci_lower", "ratio"], ascending=False)
    if frame.empty:
        return message("Only runs of three states or more have a ratio, and there are none.")
    width = style.width(5.0)
    rows = _rows(list(frame["pattern"]), width)
    shown = frame.head(len(rows.texts))

    def fill(axes: Axes) -> None:
        axes.axvline(1, color=MUTED, linewidth=0.8, linestyle="--")
        axes.hlines(range(len(shown)), shown["ratio_ci_lower"], shown["ratio_ci_upper"], BLUE, linewidth=1)
        axes.plot(shown["ratio"], range(len(shown)), "o", color=BLUE, markersize=4)
        rows.put_on(axes)
        axes.set_xlabel("Times / expected")

    key = [
        dot(BLUE, f"ratio, with its {confidence(alpha)} interval", linestyle="-", linewidth=1),
        line(MUTED, "what the edges alone would give", linestyle="--", linewidth=0.8),
    ]
    note = f"The {len(shown)} of {len(frame):,} runs with the highest lower ends are shown."
    return Drawing.on_axes(
        width,
        rows.height + 0.5,
        fill,
        key=key,
        note=note * (len(shown) < len(frame)),
        name="Runs against what the edges alone would give",
    )


@adjustable()
def draw_two_groups(style: Style, by_group: pd.DataFrame, groups: Sequence[str]) -> Drawing:
    """Back-to-back bars, from each pattern's `share` in each `group`, and whether that is `significant`."""
    if by_group.empty:
        return message(_NONE)
    patterns = list(dict.fromkeys(by_group["pattern"]))
    width = style.width(5.6)
    rows = _rows(patterns, width)
    shown = patterns[: len(rows.texts)]
    cells = by_group[by_group["pattern"].isin(shown)]
    row = np.array([shown.index(pattern) for pattern in cells["pattern"]])
    side = np.where(cells["group"] == groups[0], 0, 1)
    significant = cells["significant"].to_numpy(dtype=bool)
    shares = cells["share"].fillna(0).to_numpy()

    def fill(axes: Axes) -> None:
        colors = [(hue(own), 1 if sure else _PALE) for own, sure in zip(side, significant, strict=True)]
        axes.barh(row, shares * (2 * side - 1), 0.7, color=colors)
        axes.axvline(0, color=INK, linewidth=0.6)
        rows.put_on(axes)
        reach = 1.05 * shares.max() or 1
        axes.set(xlim=(-reach, reach), xlabel=wrapped("Share of the windows", width - rows.width - 0.2))
        axes.xaxis.set_major_locator(MaxNLocator(4 if width < 4.5 else 6, symmetric=True))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{abs(100 * share):g}%"))
        axes.grid(axis="x")

    key = [swatch(hue(number), group) for number, group in enumerate(groups)]
    key += [swatch(MUTED, "pale: no significant difference", alpha=_PALE)] * (not significant.all())
    return Drawing.on_axes(
        width,
        rows.height + 0.5,
        fill,
        key=key,
        note=_note(patterns, len(shown), "most different"),
        name=f"The shares of patterns in {groups[0]} and in {groups[1]}",
    )


def draw_by_group(by_group: pd.DataFrame, value: str, label: str) -> Drawing:
    """A heat map of patterns against groups."""
    patterns = list(dict.fromkeys(by_group["pattern"]))
    if not patterns:
        return message(_NONE)
    shown = patterns[: len(_rows(patterns, 4.5).texts)]
    cells = by_group[by_group["pattern"].isin(shown)]
    return draw_heatmap(
        cells.assign(pattern=cells["pattern"].map(pattern_text)),
        value,
        label=label,
        rows="pattern",
        columns="group",
        row_title="",
        column_title="",
    ).noting(_note(patterns, len(shown), "most different"))
