"""The alluvial diagram of a flow.

Bands run only between the columns, so the space above a box is free. A name that does not fit in its box
stands there, and no band ever crosses a name. Lengths are in points, and y runs downwards from 0.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.path import Path

from pathloom.analyses.core.drawing import COLUMN, PAGE, Drawing, Style, adjustable, message, sentences
from pathloom.analyses.core.labels import (
    POINTS,
    SMALL_SIZE,
    TEXT_SIZE,
    longest_word,
    text_height,
    text_width,
    wrapped,
)
from pathloom.analyses.core.legend import swatch
from pathloom.analyses.core.palette import INK, NO_STATE, ink_on
from pathloom.analyses.flows.options import FlowOptions
from pathloom.analyses.flows.wording import NO_STATES, OTHER, axis_title, column_titles

_MARGIN = 4.0
_GAP = 5.0
_BOX = 0.62
"""The share of the distance between two columns that a box may take."""
_USUAL_SCALE = 170.0
"""The height of all of a column's boxes together."""
_TEXT_SIZES = (7.0, 6.5, 6.0, 5.5)
_MOST_LINES = 4
_BAND_ALPHA = 0.4
_CURVE = [Path.MOVETO, *[Path.CURVE4] * 3, Path.LINETO, *[Path.CURVE4] * 3, Path.CLOSEPOLY]


@dataclass(frozen=True, slots=True)
class _Lettering:
    """What each state's boxes say: its name, its number in the legend, or nothing."""

    texts: dict[str, str]
    size: float
    box_width: float
    named: bool = False


@adjustable("colors")
def draw_alluvial(
    style: Style, nodes: pd.DataFrame, bands: pd.DataFrame, states: Sequence[str], options: FlowOptions
) -> Drawing:
    """A box for each of `nodes`, and a band for each of `bands`, both as high as their `count`."""
    if nodes.empty:
        return message("There is no flow to show.")
    titles = column_titles(nodes, options)
    width = style.width(float(np.clip(1.35 * len(titles), COLUMN, PAGE))) * POINTS
    everything = pd.concat([peer for peer in style.peers if isinstance(peer, pd.DataFrame)] or [nodes])
    order = _states_in_order(everything)
    of_states = style.state_colors(states)
    colors = {state: NO_STATE if state == OTHER else of_states.get(state, "#f3f4f6") for state in order}
    boxes = _boxes(nodes, bands, order, list(titles))

    room = width - 2 * _MARGIN
    widest_box = room * _BOX / (len(titles) - 1 + _BOX)
    turned = max(text_width(title, SMALL_SIZE) for title in titles.values()) > room / len(titles) - 2
    caption = wrapped(axis_title(options), room / POINTS)
    heading = max(text_width(title, SMALL_SIZE) for title in titles.values()) if turned else SMALL_SIZE
    below = heading + text_height(caption) + 14
    free = style.height and style.height * POINTS - below - _MARGIN
    lettering, boxes = _fitted(boxes, _letterings(order, widest_box), free)
    pitch = (room - lettering.box_width) / max(len(titles) - 1, 1)
    bottom = max(free or 0, boxes["extent"].max())
    boxes["left"] = _MARGIN + pitch * boxes["column"]
    boxes["top"] += (bottom - boxes["extent"]) / 2

    def fill(axes: Axes) -> None:
        axes.set(xlim=(0, width), ylim=(-bottom - below, _MARGIN))
        axes.set_axis_off()
        _paint_bands(axes, boxes, bands, colors, lettering.box_width, outwards=not options.period)
        _paint_boxes(axes, boxes, colors, lettering)
        step = int(np.ceil((SMALL_SIZE + 1) / pitch))
        for column, title in list(enumerate(titles.values()))[::step]:
            x = _MARGIN + pitch * column + lettering.box_width / 2
            axes.text(x, -bottom - 5, title, size=SMALL_SIZE, ha="center", va="top", rotation=90 * turned)
        axes.text(width / 2, -bottom - heading - 10, caption, size=TEXT_SIZE, ha="center", va="top")

    key = (
        []
        if lettering.named
        else [
            swatch(
                colors[state], f"{lettering.texts[state]} {state}".strip(), edgecolor="#9ca3af", linewidth=0.3
            )
            for state in order
        ]
    )
    note = sentences(
        "Heights are shares of a column, and bands show who moves.",
        f"{OTHER} pools the rarer states." * (OTHER in order),
    )
    name = f"Alluvial diagram: {axis_title(options)}"
    height = (bottom + below + _MARGIN) / POINTS
    return Drawing.on_axes(
        width / POINTS, height, fill, key=key, note=note, name=name, in_points=True, shared=nodes
    )


def _states_in_order(nodes: pd.DataFrame) -> list[str]:
    """The order from top to bottom, which is the same in every column: the commonest first."""
    totals = nodes.groupby("state")["count"].sum().sort_values(ascending=False, kind="stable")
    real = [state for state in totals.index if state not in NO_STATES]
    return [*real, *(state for state in NO_STATES if state in totals)]


def _boxes(nodes: pd.DataFrame, bands: pd.DataFrame, order: list[str], offsets: list[int]) -> pd.DataFrame:
    """The nodes in the order of drawing. `size` holds all of a node's bands, even if counts were rounded."""
    boxes = nodes.set_index(["offset", "state"], drop=False).rename_axis([None, None])
    leaving = bands.groupby(["offset", "source"])["count"].sum().reindex(boxes.index, fill_value=0)
    arriving = (
        bands.groupby([bands["offset"] + 1, "target"])["count"].sum().reindex(boxes.index, fill_value=0)
    )
    boxes = boxes.assign(
        size=np.max([boxes["count"], leaving, arriving], axis=0),
        column=boxes["offset"].map(offsets.index),
        rank=boxes["state"].map(order.index),
    )
    return boxes.sort_values(["column", "rank"])


def _letterings(states: list[str], widest_box: float) -> list[_Lettering]:
    """The ways to letter the boxes that fit their width, the best first."""
    found = []
    for size in _TEXT_SIZES:
        texts = {state: wrapped(state, (widest_box - 3) / POINTS, size) for state in states}
        whole_words = max(longest_word(state, size) for state in states) <= widest_box - 3
        if whole_words and max(text.count("\n") for text in texts.values()) < _MOST_LINES:
            needed = max(text_width(text, size) for text in texts.values()) + text_width(" 00%", size) + 4
            found.append(_Lettering(texts, size, min(needed, widest_box), named=True))
            break
    numbers = {state: str(number) for number, state in enumerate(states, 1)}
    if text_width(str(len(states)), 6) + 2 <= widest_box:
        found.append(_Lettering(numbers, 6, min(widest_box, 14)))
    return [*found, _Lettering(dict.fromkeys(states, ""), 6, min(widest_box, 10))]


def _fitted(
    boxes: pd.DataFrame, letterings: list[_Lettering], free: float | None
) -> tuple[_Lettering, pd.DataFrame]:
    """The best lettering that fits a fixed height, and the boxes at the largest scale that does."""
    if not free:
        return letterings[0], _stacked(boxes, letterings[0], _USUAL_SCALE)
    for lettering in letterings:
        scale = free
        while (placed := _stacked(boxes, lettering, scale))["extent"].max() > free and scale > 0.3 * free:
            scale -= max((placed["extent"].max() - free) / 2, 2)
        if placed["extent"].max() <= free:
            break
    return lettering, placed


def _stacked(boxes: pd.DataFrame, lettering: _Lettering, scale: float) -> pd.DataFrame:
    """The boxes with their `text`, whether it is `inside`, `top`, `height` and the column's `extent`."""
    per_case = scale / boxes.groupby("column")["size"].sum().max()
    heights = boxes["size"].to_numpy() * per_case
    texts = []
    for state, share, height in zip(boxes["state"], boxes["share"], heights, strict=True):
        text = lettering.texts[state]
        percent = f"{share:.0%}" if share >= 0.005 else "<1%"
        on_one_line = f"{text} {percent}"
        on_two_lines = f"{text}\n{percent}"
        if lettering.named:
            roomy = text_height(on_two_lines, lettering.size) + 4 <= height
            fits = text_width(on_one_line, lettering.size) <= lettering.box_width - 2
            text = on_one_line if fits and not roomy else on_two_lines
        texts.append(text)
    needed = np.array([text_height(text, lettering.size) if text else 0 for text in texts])
    inside = needed + 1 <= heights
    gap = _GAP if needed.any() else _GAP / 3
    slots = pd.Series(heights + np.where(inside, 0, needed) + gap, boxes.index).groupby(boxes["column"])
    return boxes.assign(
        text=texts,
        inside=inside,
        height=heights,
        top=slots.cumsum() - heights - gap,
        extent=slots.transform("sum") - gap,
    )


def _paint_bands(
    axes: Axes,
    boxes: pd.DataFrame,
    bands: pd.DataFrame,
    colors: dict[str, str],
    box_width: float,
    *,
    outwards: bool,
) -> None:
    """A band has the colour of its source, or with `outwards` of the end that is further from the anchor."""
    if bands.empty:
        return
    sources = boxes.loc[list(zip(bands["offset"], bands["source"], strict=True))].reset_index(drop=True)
    targets = boxes.loc[list(zip(bands["offset"] + 1, bands["target"], strict=True))].reset_index(drop=True)
    thickness = bands["count"].to_numpy() * sources["height"] / sources["size"]

    def upper_edge(own: pd.DataFrame, other: pd.DataFrame) -> "pd.Series[float]":
        """Bands meet a box in the order of their other ends, so that those of one box do not cross."""
        in_order = thickness[other["rank"].sort_values(kind="stable").index]
        above = in_order.groupby([own["column"], own["rank"]]).cumsum() - thickness
        return own["top"].add(above)

    left = sources["left"] + box_width
    right = targets["left"]
    middle = (left + right) / 2
    start = upper_edge(sources, targets)
    end = upper_edge(targets, sources)
    xs = [left, middle, middle, right, right, middle, middle, left, left]
    ys = [start, start, end, end, *(y + thickness for y in (end, end, start, start)), start]
    outlines = np.stack([np.transpose(xs), -np.transpose(ys)], axis=-1)
    named_by = np.where(outwards & (sources["offset"] >= 0), targets["state"], sources["state"])
    faces = [NO_STATE if state in NO_STATES else colors[state] for state in named_by]
    paths = [Path(outline, _CURVE) for outline in outlines]
    axes.add_collection(
        PathCollection(paths, facecolors=faces, linewidths=0, alpha=_BAND_ALPHA), autolim=False
    )


def _paint_boxes(axes: Axes, boxes: pd.DataFrame, colors: dict[str, str], lettering: _Lettering) -> None:
    left = boxes["left"]
    right = left + lettering.box_width
    top = -boxes["top"]
    bottom = top - boxes["height"]
    corners = np.transpose([[left, top], [right, top], [right, bottom], [left, bottom]], (2, 0, 1))
    faces = [colors[state] for state in boxes["state"]]
    edges = [
        "#9ca3af" if state in NO_STATES else face for state, face in zip(boxes["state"], faces, strict=True)
    ]
    axes.add_collection(
        PolyCollection(list(corners), facecolors=faces, edgecolors=edges, linewidths=0.3), autolim=False
    )
    places = zip((left + right) / 2, top, bottom, boxes["inside"], boxes["text"], faces, strict=True)
    for x, upper, lower, inside, text, face in places:
        if text:
            y, align, ink = (
                ((upper + lower) / 2, "center_baseline", ink_on(face))
                if inside
                else (upper + 0.5, "bottom", INK)
            )
            axes.text(
                x,
                y,
                text,
                size=lettering.size,
                ha="center",
                va="center" if inside and "\n" in text else align,
                color=ink,
            )
