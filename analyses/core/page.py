"""How a canvas is divided between a heading, the plot and its footer."""

from collections.abc import Sequence
from typing import Any, cast

from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.transforms import Affine2D, ScaledTranslation, Transform

from pathloom.analyses.core.labels import POINTS, text_height, text_width, wrapped
from pathloom.analyses.core.legend import Footer

Canvas = Figure | SubFigure

_BOLD = 1.15
"""How much wider bold text is."""

Line = tuple[str, float, str, str]
"""A line of a heading: its text, size, weight and colour."""


def heading_of(width: float, *lines: tuple[str | None, float, str, str]) -> list[Line]:
    return [
        (wrapped(text, (width - 0.1) / (_BOLD if weight == "bold" else 1), size), size, weight, color)
        for text, size, weight, color in lines
        if text
    ]


def heading_height(heading: Sequence[Line]) -> float:
    return (sum(text_height(text, size) for text, size, *_ in heading) + 5 * bool(heading)) / POINTS


def draw_heading(canvas: Canvas, heading: Sequence[Line]) -> None:
    from_top = points_from(canvas, canvas.transSubfigure, 0.5, 1)
    y = -4.0
    for number, (text, size, weight, color) in enumerate(heading):
        style: dict[str, Any] = {"ha": "center", "va": "top", "size": size, "weight": weight, "color": color}
        if number:
            canvas.text(0, y, text, transform=from_top, **style)
        else:
            canvas.suptitle(text, x=0, y=y, transform=from_top, **style)
        y -= text_height(text, size)


def points_from(canvas: Canvas, transform: Transform, x: float, y: float) -> Transform:
    """Coordinates in points, whose origin is (x, y) of another transform."""
    return Affine2D().scale(1 / POINTS) + canvas.dpi_scale_trans + ScaledTranslation(x, y, transform)  # type: ignore[arg-type]


def between(canvas: Canvas, above: float, height: float, below: float) -> Canvas:
    """The part of a canvas that a heading and a footer leave."""
    if not above and not below:
        return canvas
    parts = [part for part in (above, height, below) if part]
    grid = canvas.add_gridspec(len(parts), 1, height_ratios=parts, hspace=0)
    return canvas.add_subfigure(grid[1 if above else 0], facecolor="none")


def wrap_axis_titles(figure: Figure) -> None:
    """Wrap each axis's title that is much longer than its axis, as in a low figure."""
    for axes in figure.axes:
        for axis, pixels in ((axes.xaxis, axes.bbox.width), (axes.yaxis, axes.bbox.height)):
            # Before the layout, axes take four fifths of their cell. Their labels will take half an inch.
            room = max(1.25 * pixels / figure.dpi - 0.5, 1)
            if text_width(axis.label.get_text()) > room * POINTS:
                axis.label.set_text(wrapped(axis.label.get_text(), room))


def footer_below(ax: Axes, figure: Figure, footer: Footer) -> None:
    """Put a footer under the user's axes. Without a layout engine, the axes shrink to make the room."""
    inner = ax.bbox.frozen()
    outer = ax.get_tightbbox() or inner
    drop = (inner.y0 - outer.y0) / figure.dpi * POINTS + 2
    footer.draw(ax, Affine2D().translate(0, -drop) + points_from(figure, ax.transAxes, 0.5, 0))
    if figure.get_layout_engine() is None:
        slot = ax.get_subplotspec()
        leftmost = 4 if slot is None or slot.is_first_col() else inner.x0  # or labels would cover a neighbour
        left = inner.x0 + max(leftmost - outer.x0, 0)
        right = inner.x1 - max(outer.x1 + 4 - figure.bbox.x1, 0)
        bottom = inner.y0 + footer.height * figure.dpi + max(-outer.y0 + 4, 0)
        if left < right and bottom < inner.y1:
            to_parent = cast(Canvas, ax.get_figure(root=False)).transSubfigure.inverted()
            ax.set_position(inner.from_extents(left, bottom, right, inner.y1).transformed(to_parent))
