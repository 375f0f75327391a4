"""A table of numbers as a heat map."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from pathloom.analyses.core.arrays import Bools, Floats
from pathloom.analyses.core.drawing import PAGE, Drawing, Style, adjustable, first_of, message, sentences
from pathloom.analyses.core.labels import (
    LINE_HEIGHT,
    POINTS,
    SMALL_SIZE,
    longest_word,
    number_label,
    text_height,
    text_width,
    wrapped,
)
from pathloom.analyses.core.legend import dot, swatch
from pathloom.analyses.core.palette import BLUE, FAINT, RED, ink_on

MOST_WRITTEN = 15
MOST_ROWS = 60
SHADES = LinearSegmentedColormap.from_list("shades", ["#f7fafd", "#7fb2d9", BLUE])
SIGNED_SHADES = LinearSegmentedColormap.from_list("signed", [RED, "white", BLUE])

_PALE = 0.25
"""The share of its colour that a cell keeps if it is not significant."""
_SMALLEST_TEXT = 5
_BESIDE_CELLS = 0.95
"""The inches that the colour bar and the title of the rows take."""


@adjustable("digits")
def draw_heatmap(
    style: Style,
    frame: pd.DataFrame,
    value: str,
    *,
    label: str = "",
    rows: str = "source",
    columns: str = "target",
    row_title: str = "From",
    column_title: str = "To",
    row_order: Sequence[Any] | None = None,
    column_order: Sequence[Any] | None = None,
    signed: bool | None = None,
    directed: bool = True,
) -> Drawing:
    """The column `value` of a frame that has a row for each cell. `label` says what the value is.

    The scale diverges about 0 if `signed`, which by default it is if any value is negative. A cell is pale
    where a column `significant` is false, and grey where it has no value. A column `label` replaces the
    numbers that are written in the cells. The axes have no titles unless the cells are `directed`.
    """
    if frame.empty:
        return message("There is nothing to show.")
    if (rows, columns) == ("source", "target") and row_order is None:
        row_order = _states_in_order(frame, style)
        column_order = row_order if column_order is None else column_order
    all_rows = pd.Index(frame[rows].unique() if row_order is None else row_order, tupleize_cols=False)
    all_columns = pd.Index(frame[columns].unique() if column_order is None else column_order)
    down = all_rows[:MOST_ROWS]
    across = all_columns[:MOST_ROWS]
    frame = frame[frame[rows].isin(down) & frame[columns].isin(across)]
    cells = (
        down.get_indexer(pd.Index(frame[rows], tupleize_cols=False)),
        across.get_indexer(pd.Index(frame[columns])),
    )

    def matrix(column: str, empty: Any, kind: type) -> Any:
        table: NDArray[Any] = np.full((len(down), len(across)), empty, dtype=kind)
        if column in frame:
            table[cells] = frame[column].to_numpy(dtype=kind, na_value=empty)
        return table

    values = matrix(value, np.nan, float)
    known = np.isfinite(values)
    pale = known & ~matrix("significant", "significant" not in frame, bool)
    limits = (values[known].min(initial=0), values[known].max(initial=0))
    lowest = min(low for low, _ in (limits, *style.peers))
    largest = max(-lowest, *(high for _, high in (limits, *style.peers))) or 1
    diverging = lowest < 0 if signed is None else signed
    scale = ScalarMappable(
        Normalize(-largest if diverging else lowest, largest),
        (SIGNED_SHADES if diverging else SHADES).with_extremes(bad=FAINT),
    )
    colors = scale.to_rgba(np.where(known, values, np.nan))
    colors[pale] = 1 - _PALE * (1 - colors[pale])
    colors[..., 3] = 1
    digits = 1 if style.digits is None and 3 <= largest < 100 and (values[known] % 1).any() else style.digits
    texts = matrix("label", "", object)
    if "label" not in frame:
        texts[known] = [number_label(number, digits, largest) for number in values[known]]
    grid = CellGrid(style, down, across)
    size = grid.text_size(texts.ravel())
    # A small significant value is as light as a large pale one, so bold numbers or dots tell them apart.
    dotted = pale.any() and not size

    def fill(axes: Axes) -> None:
        axes.pcolormesh(
            np.arange(len(across)), np.arange(len(down)), colors, shading="nearest", **grid.borders
        )
        grid.put_on(axes, row_title * directed, column_title * directed)
        if size:
            put_cell_texts(axes, texts, colors, size, bold=known & ~pale if "significant" in frame else None)
        if dotted:
            row, column = np.nonzero(known & ~pale)
            inks = [ink_on(color) for color in colors[row, column]]
            axes.scatter(column, row, s=min(grid.cell_width * POINTS / 4, 2.5) ** 2, c=inks, linewidths=0)
        title = label or value.replace("_", " ").capitalize()
        color_bar(axes, scale, wrapped(title, max(grid.cells_height, 1.2)))

    key = []
    if pale.any():
        significant = dot("black", "significant", markersize=2) if dotted else swatch(BLUE, "significant")
        key += [significant, swatch("#c6d3e1", "pale: not significant")]
    if not known.all():
        key.append(swatch(FAINT, "no value"))
    return Drawing.on_axes(
        grid.width,
        grid.height,
        fill,
        key=key,
        note=sentences(
            first_of(len(down), len(all_rows), "rows"),
            first_of(len(across), len(all_columns), "columns"),
            grid.note,
        ),
        name=f"Heat map: {label or value}",
        shared=limits,
    )


def _states_in_order(frame: pd.DataFrame, style: Style) -> list[str]:
    states = list(dict.fromkeys([*frame["source"], *frame["target"]]))
    if style.network is not None and set(states) <= set(style.network.states):
        return list(style.network.states)
    return states


def put_cell_texts(
    axes: Axes, texts: NDArray[Any], colors: Floats, size: float, bold: Bools | None = None
) -> None:
    """Write in the cells, in black or white to suit each cell's colour."""
    for (row, column), text in np.ndenumerate(texts):
        if text:
            weight = "bold" if bold is not None and bold[row, column] else "normal"
            ink = ink_on(colors[row, column])
            axes.text(
                column,
                row,
                text,
                ha="center",
                va="center",
                size=size,
                color=ink,
                weight=weight,
                in_layout=False,
            )


def color_bar(axes: Axes, scale: ScalarMappable, label: str, **settings: Any) -> None:
    """A slim colour bar at the right of the axes, and as high as they are."""
    settings.setdefault("ticks", MaxNLocator(5, steps=(1, 2, 5, 10)))
    bar = axes.figure.colorbar(scale, cax=axes.inset_axes((1.03, 0, 0.035, 1)), label=label, **settings)
    bar.ax.spines[:].set_visible(False)
    bar.ax.minorticks_off()


class CellGrid:
    """The sizes of a heat map's cells and labels at the style's width, in inches.

    Where the names of the columns do not fit, and are those of the rows, both are numbered. In a narrow
    figure the note then names them.
    """

    def __init__(
        self, style: Style, down: Sequence[Any] | pd.Index, across: Sequence[Any] | pd.Index
    ) -> None:
        longest = max(text_width(wrapped(name, 2.2, SMALL_SIZE), SMALL_SIZE) for name in down) / POINTS
        usual_cell = 0.36 if len(across) <= MOST_WRITTEN else 0.16
        word = max(longest_word(name, SMALL_SIZE) for name in across) / POINTS + 0.05
        if longest + _BESIDE_CELLS + word * len(across) <= PAGE:  # wide enough for level names
            usual_cell = max(usual_cell, word)
        self.width = style.width(min(max(longest + _BESIDE_CELLS + usual_cell * len(across), 3.4), PAGE))
        self.note = ""
        room = min(
            longest + 0.01, max(0.36 * self.width, self.width - _BESIDE_CELLS - usual_cell * len(across))
        )
        self.cell_width = max(self.width - room - _BESIDE_CELLS, 0.3) / len(across)
        self.size = float(np.clip(self.cell_width * POINTS / 1.05, _SMALLEST_TEXT, SMALL_SIZE))
        self.row_texts = [wrapped(name, room, self.size) for name in down]
        self.column_texts, self.turn = self._column_labels(across)
        numbered = list(down) == list(across) and self.turn and longest > 0.3 * self.width
        if numbered:
            numbers = range(1, len(down) + 1)
            if self.cell_width < 0.25 and len(across) <= MOST_WRITTEN:  # the numbers in the cells come first
                self.row_texts = [str(number) for number in numbers]
                self.cell_width += (room - 0.2) / len(across)
                self.size = SMALL_SIZE
                self.note = "; ".join(f"{number}={name}" for number, name in enumerate(down, 1)) + "."
            else:
                self.row_texts = [
                    wrapped(f"{name} ({number})", room + 0.2, self.size)
                    for number, name in enumerate(down, 1)
                ]
                self.cell_width -= 0.2 / len(across)
                self.note = "The columns are numbered as the rows are."
            self.column_texts, self.turn = self._column_labels(numbers)
        step = int(np.ceil(self.size / POINTS / self.cell_width)) if self.turn else 1
        self.named = range(0, len(across), step)
        if step > 1 and not numbered:
            self.note = f"One column in {step} is named."
        label_height = max(text_height(text, self.size) for text in self.row_texts) / POINTS
        self.cells_height = len(down) * max(
            min(self.cell_width, 0.36, max(4 / len(down), 0.17)), label_height
        )
        extent: Callable[[str, float], float] = text_width if self.turn else text_height
        below = max(extent(text, self.size) for text in self.column_texts) / POINTS
        self.height = max(self.cells_height, 0.9) + below * (0.75 if self.turn == 45 else 1) + 0.4
        self.borders: dict[str, Any] = {
            "edgecolors": "white",
            "linewidth": 0.5 if self.cell_width > 0.12 else 0,
        }

    def _column_labels(self, names: Sequence[Any] | pd.Index) -> tuple[list[str], int]:
        """The labels and their angle: level if every word fits under a cell, and otherwise turned."""
        points = self.cell_width * POINTS
        if max(longest_word(name, self.size) for name in names) <= points - 2:
            return [wrapped(name, (points - 2) / POINTS, self.size) for name in names], 0
        single = [wrapped(name, np.inf, self.size) for name in names]
        if points >= 1.7 * self.size and max(text_width(text, self.size) for text in single) <= 0.9 * POINTS:
            return single, 45
        lines = max(int(points / (LINE_HEIGHT * self.size)), 1)
        for inches in (1.0, 1.4, 2.0):
            texts = [wrapped(name, inches, self.size) for name in names]
            if max(text.count("\n") for text in texts) < lines:
                return texts, 90
        return single, 90

    def text_size(self, texts: Sequence[str] | np.ndarray) -> float:
        """The size at which these fit in the cells, or 0 if they would be too small or too many to read."""
        if len(self.column_texts) > MOST_WRITTEN:
            return 0
        widest = max(text_width(text, 1.1) for text in texts) or 1
        size = min((self.cell_width * POINTS - 1.5) / widest, SMALL_SIZE)
        return size if size >= _SMALLEST_TEXT else 0

    def put_on(self, axes: Axes, row_title: str, column_title: str) -> None:
        """Name the cells, whose centres are at 0, 1, …, with the first row on top."""
        turned: dict[str, Any] = {"ha": "right", "rotation_mode": "anchor"} if self.turn == 45 else {}
        texts = [self.column_texts[column] for column in self.named]
        axes.set_xticks(self.named, texts, size=self.size, rotation=self.turn, **turned)
        axes.set_yticks(range(len(self.row_texts)), self.row_texts, size=self.size)
        axes.set(xlim=(-0.5, len(self.column_texts) - 0.5), ylim=(len(self.row_texts) - 0.5, -0.5))
        axes.set(xlabel=column_title, ylabel=row_title)
        axes.tick_params(length=0, pad=2)
        axes.spines[:].set_visible(False)
