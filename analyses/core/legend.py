"""What stands below a plot: the legend of its marks, and a note of what was left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.transforms import Transform

from pathloom.analyses.core.labels import POINTS, SMALL_SIZE, longest_word, text_height, text_width, wrapped

_NOTE_COLOR = "#4b5563"
_MARGIN = 4
"""In points, at each side."""
# These are multiples of the font's size, as matplotlib takes them.
_HANDLE = 1.7
_HANDLE_GAP = 0.5
_COLUMN_GAP = 1.2
_ROW_GAP = 0.3
_BESIDE_TEXT = (_HANDLE + _HANDLE_GAP + _COLUMN_GAP) * SMALL_SIZE


def swatch(color: str, label: str, **style: Any) -> Patch:
    """A filled area in a legend."""
    return Patch(facecolor=color, label=label, **style)


def line(color: str, label: str, **style: Any) -> Line2D:
    """A line in a legend."""
    return Line2D([], [], color=color, label=label, **style)


def dot(color: str, label: str, **style: Any) -> Line2D:
    """A point in a legend."""
    return line(color, label, **{"marker": "o", "markersize": 4.5, "linestyle": "none", **style})


@dataclass(frozen=True, slots=True)
class Footer:
    """A legend and a note wrapped to a width, so that their height is known before they are drawn."""

    key: Sequence[Artist]
    labels: list[str]
    columns: int
    note: str

    @staticmethod
    def of(key: Sequence[Artist], note: str, inches: float) -> "Footer":
        room = inches * POINTS - 2 * _MARGIN
        labels, columns = _fit_legend([str(mark.get_label()).strip() for mark in key], room)
        return Footer(key, labels, columns, wrapped(note, room / POINTS, SMALL_SIZE))

    @property
    def _legend_height(self) -> float:
        return _legend_size(self.labels, self.columns)[1] + 4 if self.key else 0

    @property
    def height(self) -> float:
        """In inches."""
        note = text_height(self.note, SMALL_SIZE) + 5 if self.note else 0
        return (self._legend_height + note) / POINTS

    def draw(self, owner: Figure | Axes, below: Transform) -> None:
        """Draw it centred under the origin of `below`, whose unit is the point."""
        if self.key:
            legend = owner.legend(
                self.key,
                self.labels,
                loc="upper center",
                bbox_to_anchor=(0, -2),
                bbox_transform=below,
                ncols=self.columns,
                fontsize=SMALL_SIZE,
                handlelength=_HANDLE,
                handletextpad=_HANDLE_GAP,
                columnspacing=_COLUMN_GAP,
                labelspacing=_ROW_GAP,
                borderpad=0,
                borderaxespad=0,
            )
            legend.set_in_layout(True)
        if self.note:
            style: dict[str, Any] = {"ha": "center", "va": "top", "size": SMALL_SIZE, "color": _NOTE_COLOR}
            owner.text(0, -self._legend_height - 2, self.note, transform=below, **style)


def _row_height(label: str) -> float:
    """In points. matplotlib sets a label of several lines with more room around it."""
    return text_height(label, SMALL_SIZE) + _ROW_GAP * SMALL_SIZE + 2 * ("\n" in label)


def _legend_size(labels: Sequence[str], columns: int) -> tuple[float, float]:
    """The width and height in points. matplotlib fills one column after the other."""
    parts = [[labels[row] for row in rows] for rows in np.array_split(np.arange(len(labels)), columns)]
    width = sum(max(text_width(label, SMALL_SIZE) for label in part) + _BESIDE_TEXT for part in parts)
    height = max(sum(map(_row_height, part)) for part in parts)
    return width - _COLUMN_GAP * SMALL_SIZE, height


def _fit_legend(names: Sequence[str], room: float) -> tuple[list[str], int]:
    """The labels and the number of columns of the lowest legend that fits so many points across."""
    if not names:
        return [], 1
    whole = [wrapped(name, (room - _BESIDE_TEXT) / POINTS, SMALL_SIZE) for name in names]
    word = max(longest_word(name, SMALL_SIZE) for name in names)
    choices = [(whole, 1)]
    for columns in range(2, min(len(names), 10) + 1):
        each = room / columns - _BESIDE_TEXT
        if _legend_size(whole, columns)[0] <= room:
            choices.append((whole, columns))
        elif each >= max(word, 50):
            choices.append(([wrapped(name, each / POINTS, SMALL_SIZE) for name in names], columns))
    # A broken label is harder to read, so each further line counts as a little more height.
    return min(
        choices, key=lambda choice: round(_legend_size(*choice)[1]) + 3 * "".join(choice[0]).count("\n")
    )
