"""A drawing that knows its size, so that it can be a figure by itself or one panel of several."""

import html
import io
import os
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, replace
from functools import wraps
from typing import Any, Concatenate, ParamSpec, cast

import matplotlib as mpl
from cycler import cycler
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import is_color_like, to_hex
from matplotlib.figure import Figure

from pathloom.analyses.core.labels import POINTS, SMALL_SIZE, TEXT_SIZE, wrapped
from pathloom.analyses.core.legend import Footer
from pathloom.analyses.core.page import (
    Canvas,
    Line,
    between,
    draw_heading,
    footer_below,
    heading_height,
    heading_of,
    points_from,
    wrap_axis_titles,
)
from pathloom.analyses.core.palette import FAINT, INK, MUTED, RED, STRONG, hue, state_colors
from pathloom.analyses.core.plot_options import PlotOptions, check_plot_file
from pathloom.errors import InputError, unknown

Arguments = ParamSpec("Arguments")

COLUMN = 3.4
PAGE = 7.0
"""The widths of one and of two columns of a journal, in inches."""
PRINT_DPI = 300

_TITLE_SIZE = 9.5
_RC: dict[Any, Any] = {
    "font.size": TEXT_SIZE,
    "text.color": INK,
    "text.hinting": "no_hinting",  # hinting widens text at low resolutions, past the room measured for it
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 8.5,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=STRONG),
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": SMALL_SIZE,
    "ytick.labelsize": SMALL_SIZE,
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # publishers refuse matplotlib's default, Type 3
    "ps.fonttype": 42,
}
_STYLING = threading.RLock()


@contextmanager
def _styled() -> Iterator[None]:
    """matplotlib's settings belong to the process, so one thread draws at a time."""
    with _STYLING, mpl.rc_context(_RC):
        yield


def _restyle_axes(axes: Axes) -> None:
    """Give the user's axes the text sizes that the labels were wrapped for, and the frame of our own."""
    axes.tick_params(labelsize=SMALL_SIZE, color=MUTED)
    axes.spines[["top", "right"]].set_visible(False)
    for axis in (axes.xaxis, axes.yaxis):
        axis.label.set_fontsize(TEXT_SIZE)


class _PrintFigure(Figure):
    """A figure that is saved fit for print, and that a notebook shows even without pyplot."""

    def savefig(self, fname: Any, **settings: Any) -> None:
        with _styled():
            super().savefig(fname, **{"dpi": PRINT_DPI, **settings})

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=130)
        return image.getvalue()


class Style(PlotOptions):
    """The user's options, and what a drawing must know of its surroundings to match other drawings."""

    network: Any = None
    """The network that the result is about, whose states fix the colours and whose weights the layout."""
    all_states: tuple[str, ...] = ()
    """The states that fix the colours, where there is no such network, as in a report."""
    peers: tuple[Any, ...] = ()
    """In a grid, what each panel has `shared`."""

    def width(self, default: float) -> float:
        """The width to draw at, in inches."""
        return self.figsize[0] if isinstance(self.figsize, tuple) else self.figsize or default

    @property
    def height(self) -> float | None:
        """The height to draw at in inches, without the title and the legend, if it is fixed."""
        return self.figsize[1] if isinstance(self.figsize, tuple) else None

    def sized(self, width: float, height: float | None = None, **changes: Any) -> "Style":
        """A copy for a part of the figure, which may be smaller than a figure can be."""
        return self.model_copy(update={"figsize": (width, height) if height else width, **changes})

    def state_colors(self, states: Iterable[str]) -> dict[str, str]:
        """The colours of these states and of the network's others, with those that the user chose."""
        names = list(dict.fromkeys(states))
        known = self.all_states if self.network is None else self.network.states
        if set(names) <= set(known):
            names = list(known)
        chosen = self.colors or {}
        if isinstance(chosen, tuple):
            if 1 < len(chosen) < len(names):
                raise InputError(
                    f"colors has {len(chosen)} colours for {len(names)} states. Give one for each, one for "
                    f"all, or some by name, as in {{{names[0]!r}: 'gold'}}."
                )
            chosen = {state: hue(number, chosen) for number, state in enumerate(names)}
        for state, color in chosen.items():
            if state not in names:
                raise unknown("state", state, names, "It is named in colors.")
            if not is_color_like(color):
                raise InputError(
                    f"{color!r} is not a colour. Use a name such as gold, or a code such as #0072b2."
                )
        return state_colors(names) | {state: to_hex(color) for state, color in chosen.items()}


@dataclass(frozen=True, slots=True)
class Drawing:
    """A plot that is yet to be drawn: its size, and a function that draws it on a canvas."""

    width: float
    height: float
    """In inches, without the title, the legend and the note."""
    draw: Callable[[Canvas], None]
    _: KW_ONLY
    key: Sequence[Artist] = ()
    """The marks of the legend, each with its label."""
    note: str | Callable[[], str] = ""
    """What was left out, in sentences. A function puts off the work of finding out until it is drawn."""
    name: str = ""
    """What it shows, for a reader who cannot see it."""
    warning: str = ""
    """A reason not to rely on it, which stands above it in red."""
    fill: Callable[[Axes], None] | None = None
    """Draws it on given axes, if one pair of axes is enough."""
    in_points: bool = False
    """Whether its axes fill the canvas and count in points. It then needs no layout engine, which is slow."""
    takes: frozenset[str] = frozenset()
    """The options that apply to it, besides `title` and `figsize`."""
    redraw: Callable[[Style], "Drawing"] | None = None
    """Makes it again with other options."""
    shared: Any = None
    """What the other panels of a grid need to know, to draw on the same scale."""

    @staticmethod
    def on_axes(width: float, height: float, fill: Callable[[Axes], None], **details: Any) -> "Drawing":
        """A drawing on one pair of axes, which may be the user's. `details` are the other fields."""

        def draw(canvas: Canvas) -> None:
            fill(canvas.add_axes((0, 0, 1, 1)) if details.get("in_points") else canvas.add_subplot())

        return Drawing(width, height, draw, fill=fill, **details)

    def footnote(self) -> str:
        return self.note if isinstance(self.note, str) else self.note()

    def noting(self, note: str) -> "Drawing":
        """The same drawing, with a further sentence on what it leaves out."""
        redraw = self.redraw
        return replace(
            self,
            note=lambda: sentences(note, self.footnote()),
            redraw=redraw and (lambda style: redraw(style).noting(note)),
        )

    def about(self, network: Any = None, all_states: Sequence[str] = ()) -> "Drawing":
        """The same drawing, in the colours and the layout of a network, or in the colours of these states."""
        redraw = self.redraw
        if redraw is None or (network is None and not all_states):
            return self
        context = {"network": network, "all_states": tuple(all_states)}
        return replace(
            self, redraw=lambda style: redraw(style.model_copy(update=context)).about(network, all_states)
        )

    def restyled(self, style: Style) -> "Drawing":
        """The drawing with these options, at their width."""
        drawing = self.redraw(style) if self.redraw else self
        return replace(drawing, width=style.width(drawing.width))

    def plot(self, ax: Axes | None = None, **options: Any) -> Figure:
        """Draw it with the `PlotOptions` that are not None, on `ax` or in a new figure."""
        style = Style(**PlotOptions(**options).given())
        for name in sorted(style.given().keys() - {"title", "figsize"} - self.takes):
            others = ", ".join(["title", "figsize", *sorted(self.takes)])
            raise InputError(f"{name} does not apply to this plot, which takes {others}.")
        with _styled():
            return self._in_figure(style) if ax is None else self._on(ax, style)

    def figure(self) -> Figure:
        return self.plot()

    def _fitted(self, style: Style, above: float) -> tuple["Drawing", Footer]:
        """The drawing and its footer. If the height is fixed, the drawing gets what the footer leaves."""
        drawing = self.restyled(style.sized(style.width(0)) if style.height else style)
        footer = Footer.of(drawing.key, drawing.footnote(), drawing.width)
        if style.height is None:
            return drawing, footer
        for _ in range(3):  # a smaller drawing may need a longer legend
            reserved = footer.height
            room = style.height - above - reserved
            if room < 0.7:
                raise InputError(
                    f"A height of {style.height:.3g} inches leaves no room for the plot: its title and key "
                    f"take {above + reserved:.1f}. Make it higher, or give figsize as a width alone."
                )
            drawing = self.restyled(style.sized(drawing.width, room))
            footer = Footer.of(drawing.key, drawing.footnote(), drawing.width)
            if footer.height <= reserved:
                break
        return replace(drawing, height=style.height - above - footer.height), footer

    def _in_figure(self, style: Style) -> Figure:
        drawing, footer = self._fitted(style, heading_height(self._heading(style, style.width(self.width))))
        heading = self._heading(style, drawing.width)
        above = heading_height(heading)
        figure = _PrintFigure(
            figsize=(drawing.width, style.height or above + drawing.height + footer.height),
            layout=cast(Any, "none" if drawing.in_points else "constrained"),
        )
        figure.set_label(style.title or drawing.name)
        draw_heading(figure, heading)
        drawing.draw(between(figure, above, drawing.height, footer.height))
        wrap_axis_titles(figure)
        footer.draw(
            figure, points_from(figure, figure.transFigure, 0.5, footer.height / figure.get_figheight())
        )
        return figure

    def _heading(self, style: Style, width: float) -> list[Line]:
        return heading_of(
            width, (style.title, _TITLE_SIZE, "bold", INK), (self.warning, TEXT_SIZE, "bold", RED)
        )

    def _on(self, ax: Axes, style: Style) -> Figure:
        if not isinstance(ax, Axes):
            raise InputError(f"ax must be one matplotlib Axes; got {type(ax).__name__}.")
        if style.figsize:
            raise InputError("Give ax or figsize, not both: the size of ax is set by its own figure.")
        if self.fill is None:
            raise InputError(
                "This plot has several panels, so it cannot be drawn on one ax. Leave ax out, or plot one "
                "group, measure or kind at a time."
            )
        figure = cast(Figure, ax.get_figure(root=True))
        _restyle_axes(ax)
        ax.axison = not self.in_points
        ax.set_title(style.title or "", size=_TITLE_SIZE)
        if engine := figure.get_layout_engine():
            engine.execute(figure)  # the axes then have about the size that they will be drawn at
        width = ax.bbox.width / figure.dpi
        height = ax.bbox.height / figure.dpi
        drawing, footer = self._fitted(style.sized(width, height if self.in_points else None), 0)
        cast(Callable[[Axes], None], drawing.fill)(ax)
        if heading := self._heading(style, width):
            ax.set_title("\n".join(text for text, *_ in heading), color=heading[-1][3], size=_TITLE_SIZE)
        if drawing.in_points:
            bottom, top = ax.get_ylim()
            ax.set_ylim(bottom - footer.height * POINTS, top)
            footer.draw(ax, points_from(figure, ax.transData, sum(ax.get_xlim()) / 2, bottom))
        else:
            footer_below(ax, figure, footer)
        return figure

    def save(self, file: str | os.PathLike[str], **options: Any) -> None:
        """Draw it with these `PlotOptions`, in the format that the file's name ends in."""
        path = check_plot_file(file)
        if path.suffix.lower() == ".svg":
            path.write_text(self.svg(**options), encoding="utf-8")
        else:
            self.plot(**options).savefig(path)

    def svg(self, name: str = "", **options: Any) -> str:
        """An `<svg>` element whose text stays text. A screen reader calls it `name`, or by its own name."""
        document = io.StringIO()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser has its own fonts
            figure = self.plot(**options)
            figure.savefig(
                document, format="svg", dpi=150, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
            )
        label = html.escape(name or str(figure.get_label()) or "Plot")
        return f'<svg role="img" aria-label="{label}"' + document.getvalue().partition("<svg")[2]


def adjustable(
    *takes: str,
) -> Callable[[Callable[Concatenate[Style, Arguments], Drawing]], Callable[Arguments, Drawing]]:
    """Decorate a `draw_…` function whose first parameter is a `Style`, which its callers then leave out.

    The function is called again when a user gives options. `takes` are those that it follows.
    """

    def decorate(function: Callable[Concatenate[Style, Arguments], Drawing]) -> Callable[Arguments, Drawing]:
        @wraps(function)
        def draw(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Drawing:
            def redraw(style: Style) -> Drawing:
                drawing = function(style, *args, **kwargs)
                return replace(drawing, takes=drawing.takes | set(takes), redraw=redraw)

            return redraw(Style())

        return draw

    return decorate


def message(text: str) -> Drawing:
    """A line of text, in place of a plot that would be empty. It accepts any option, and follows none."""

    def fill(axes: Axes) -> None:
        axes.set_axis_off()
        axes.set(xlim=(0, COLUMN * POINTS), ylim=(0, POINTS))
        lines = wrapped(text, axes.bbox.width / axes.figure.dpi - 0.1)
        axes.text(0.5, 0.5, lines, ha="center", va="center", color=MUTED, transform=axes.transAxes)

    return Drawing.on_axes(
        COLUMN, 1, fill, name=text, in_points=True, takes=frozenset(PlotOptions.model_fields)
    )


def sentences(*parts: str) -> str:
    """The parts of a note that are not empty, joined."""
    return " ".join(filter(None, parts))


def first_of(shown: int, total: int, things: str, which: str = "first") -> str:
    """A note such as "The 20 heaviest of 81 edges are shown.", or nothing if all are."""
    chosen = f"first {shown}" if which == "first" else f"{shown} {which}"
    return f"The {chosen} of {total:,} {things} are shown." if shown < total else ""
