"""Several drawings as one: in a grid, or one above the other."""

import math
from collections.abc import Iterable, Mapping, Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from pathloom.analyses.core.drawing import COLUMN, PAGE, Drawing, Style, adjustable, first_of, sentences
from pathloom.analyses.core.labels import SMALL_SIZE
from pathloom.analyses.core.page import Canvas, between, draw_heading, heading_height, heading_of
from pathloom.analyses.core.palette import INK, RED

MOST_PANELS = 24


def grid_shape(style: Style, count: int, narrowest: float, height: float) -> tuple[int, int]:
    """The rows and columns for panels that are at least `narrowest` inches wide, and about this high.

    Unless the user fixes the width, the grid grows wider than a page sooner than much higher than one.
    """
    columns = min(max(int(style.width(PAGE) / narrowest + 0.05), 1), count)
    while not style.figsize and math.ceil(count / columns) * height > max(9.5, 1.3 * columns * narrowest):
        if columns == count:
            break
        columns += 1
    balanced = math.ceil(count / math.ceil(count / columns))
    columns = min(style.ncols or balanced, count)
    return math.ceil(count / columns), columns


@adjustable("ncols")
def panels(
    style: Style,
    drawings: Mapping[str, Drawing],
    sizes: Mapping[str, str] | None = None,
    *,
    share: bool = True,
    at_least: float | None = None,
) -> Drawing:
    """Titled drawings in a grid, with one legend. `sizes` are lines such as "n = 40" under the titles.

    With `share`, the panels have the same positions, colours and scales. `at_least` is the least width of a
    panel in inches, for drawings that can be narrower than they are by themselves.
    """
    shown = dict(list(drawings.items())[:MOST_PANELS])
    first = max(shown.values(), key=lambda drawing: drawing.width * drawing.height)
    narrowest = 2.3 if first.in_points else min(first.width, COLUMN) if first.fill else first.width
    if first.in_points and (len(shown) <= 4 or first.width > 5):
        narrowest = COLUMN
    narrowest = at_least or narrowest
    rows, columns = grid_shape(style, len(shown), narrowest, narrowest if first.in_points else first.height)
    width = style.width(max(min(columns * first.width, PAGE), columns * narrowest)) / columns
    headings = [
        heading_of(
            width,
            (title, 8.5, "bold", INK),
            ((sizes or {}).get(title), SMALL_SIZE, "normal", INK),
            (drawing.warning, SMALL_SIZE, "bold", RED),
        )
        for title, drawing in shown.items()
    ]
    above = max(map(heading_height, headings))
    peers = tuple(drawing.shared for drawing in shown.values() if share and drawing.shared is not None)
    fixed = style.height and max(style.height / rows - above, 0.5)
    each = style.sized(width, fixed, peers=peers, ncols=None)
    parts = {title: drawing.restyled(each) for title, drawing in shown.items()}
    height = fixed or max(part.height for part in parts.values())

    def draw(canvas: Canvas) -> None:
        grid = canvas.add_gridspec(rows, columns, wspace=0, hspace=0)
        figure = canvas.get_figure(root=True)
        bodies = []
        for number, (part, heading) in enumerate(zip(parts.values(), headings, strict=True)):
            panel = canvas.add_subfigure(grid[number], facecolor="none")
            draw_heading(panel, heading)
            before = len(figure.axes)
            part.draw(between(panel, above, height, 0))
            bodies.append(figure.axes[before:])
        if share:
            _share_limits(bodies)

    def note() -> str:
        notes = {title: part.footnote() for title, part in parts.items()}
        left_out = first_of(len(shown), len(drawings), "panels")
        if len(set(notes.values())) == 1:
            return sentences(left_out, next(iter(notes.values())))
        return sentences(left_out, *_merged_notes(notes))

    return Drawing(
        columns * width,
        rows * (above + height),
        draw,
        key=_merged_key(parts.values()),
        note=note,
        name=f"{first.name or 'Plot'}, for each of {', '.join(shown)}",
        in_points=all(part.in_points for part in parts.values()),
        takes=frozenset().union(*(part.takes for part in parts.values())),
    )


def _merged_notes(notes: Mapping[str, str]) -> list[str]:
    """Each sentence once. One that does not hold for all the panels follows the titles of its own."""
    titles_of: dict[str, list[str]] = {}
    for title, note in notes.items():
        for sentence in filter(None, note.removesuffix(".").split(". ")):
            titles_of.setdefault(sentence, []).append(title)
    return [
        f"{sentence}." if len(titles) == len(notes) else f"{', '.join(titles)}: {sentence}."
        for sentence, titles in titles_of.items()
    ]


def _merged_key(drawings: Iterable[Drawing]) -> list[Artist]:
    return list({mark.get_label(): mark for drawing in drawings for mark in drawing.key}.values())


def _share_limits(panels: Sequence[Sequence[Axes]]) -> None:
    """Give the matching axes of all panels the same range, where the range follows the data."""
    most = max(map(len, panels))
    for matching in zip(*(axes for axes in panels if len(axes) == most), strict=True):
        for axis in "xy":
            free = [axes for axes in matching if getattr(axes, f"get_autoscale{axis}_on")() and axes.axison]
            ends = [end for axes in free for end in getattr(axes, f"get_{axis}bound")()]
            for axes in free:
                getattr(axes, f"set_{axis}bound")(min(ends), max(ends))


@adjustable()
def stacked(style: Style, *drawings: Drawing) -> Drawing:
    """Drawings one above the other, with one legend."""
    width = style.width(max(drawing.width for drawing in drawings))
    parts = [drawing.restyled(style.sized(width)) for drawing in drawings]
    heights = [part.height for part in parts]

    def draw(canvas: Canvas) -> None:
        grid = canvas.add_gridspec(len(parts), 1, height_ratios=heights, hspace=0)
        for number, part in enumerate(parts):
            part.draw(canvas.add_subfigure(grid[number], facecolor="none"))

    return Drawing(
        width,
        sum(heights),
        draw,
        key=_merged_key(parts),
        note=lambda: sentences(*dict.fromkeys(part.footnote() for part in parts)),
        name="; ".join(filter(None, (part.name for part in parts))),
        takes=frozenset().union(*(part.takes for part in parts)),
    )
