"""The base class of results, the results of groups, and how their notes become warnings."""

import html
import inspect
import traceback
import warnings
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from itertools import takewhile
from operator import countOf
from os import PathLike
from typing import TYPE_CHECKING, Any, Generic, Never, TypeVar

import numpy as np
import pandas as pd

from pathloom.analyses.core.csv_out import save_table
from pathloom.analyses.core.naming import short_name
from pathloom.analyses.core.plot_options import Colors, FigSize, Labels, Layout, NodeSize, PlotOptions
from pathloom.analyses.core.wording import counted
from pathloom.errors import InputError, PathloomWarning, unknown
from pathloom.notes import Note

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from pathloom.analyses.core.drawing import Drawing

R = TypeVar("R", bound="Result")
Member = TypeVar("Member")
Kinds = dict[str, Callable[[], "Drawing"]]
"""A result's plots by name, each as a function that makes it. The first is the default."""

ROWS_SHOWN = 15


def text_table(frame: pd.DataFrame, rows: int = ROWS_SHOWN) -> str:
    """The first rows of a frame, for a terminal."""
    if frame.empty:
        return ""
    shown = _with_short_names(frame.head(rows)).to_string(
        index=False, na_rep="", float_format=short_number, max_colwidth=120
    )
    return shown + (f"\n… and {counted(len(frame) - rows, 'more row')}" if len(frame) > rows else "")


def _with_short_names(frame: pd.DataFrame) -> pd.DataFrame:
    """A table for display, in which Moodle's event classes have their short names."""

    def shortened(cell: Any) -> Any:
        if type(cell) in (tuple, list):
            return type(cell)(map(shortened, cell))
        return short_name(cell) if isinstance(cell, str) else cell

    shown = frame.rename(columns=shortened)
    for place, kind in enumerate(frame.dtypes):
        if kind.kind == "O":
            shown.isetitem(place, frame.iloc[:, place].map(shortened, na_action="ignore").array)
    return shown


def short_number(value: float) -> str:
    """Three decimals, unless the number is whole, large or tiny."""
    if abs(value) < 1e9 and (value == round(value) or abs(value) >= 1000):
        return f"{value:z,.0f}"
    return f"{value:.3f}" if 0.001 <= abs(value) < 1000 else f"{value:.2g}"


def _rounded(column: "pd.Series[float]") -> Any:
    """Whole numbers as integers, and others to three decimals. A tiny one keeps two digits."""
    if (column.dropna() % 1 == 0).all() and not (column.abs() > 1e15).any():
        return column.astype("Int64").array
    return column.map(lambda value: round(value, 3) or float(f"{value:.2g}"), na_action="ignore").array


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(ABC):
    """The result of an analysis. It prints as a summary, and has `to_frame()`, `plot()` and `notes`."""

    notes: tuple[str, ...] = ()
    """Doubts about the result. They are stored with it, as nobody watches a scheduled job's console.

    Make each a `Note`: a report withholds any other."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            if isinstance(value := getattr(self, declared.name), np.ndarray):
                value.setflags(write=False)

    @abstractmethod
    def headline(self) -> str:
        """The finding, in a sentence or two."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """The result as a table."""

    def drawing(self) -> "Drawing":
        """The plot before it becomes a figure, so that it can also be one panel of several."""
        for make in self.plot_kinds().values():
            return make()
        raise InputError(f"A {type(self).__name__} has no plot. Use to_frame().")

    def plot_kinds(self) -> Kinds:
        """The plots that `plot(kind)` chooses from. It is empty for a result that has only one."""
        return {}

    def drawing_of(self, kind: str | None) -> "Drawing":
        """The drawing of one kind, or the default one, in the colours and the layout of its network."""
        kinds = self.plot_kinds()
        if kind is None:
            return self.drawing().about(self.plotted_network())
        if not kinds:
            raise InputError(f"kind does not apply, as a {type(self).__name__} has no choice of plots.")
        if not isinstance(kind, str) or kind not in kinds:
            raise unknown("plot", kind, kinds)
        return kinds[kind]().about(self.plotted_network())

    def plotted_network(self) -> "Result | None":
        """The network whose colours, layout and size its plots show: by default, the field `network`."""
        network = getattr(self, "network", None)
        return network.plotted_network() if isinstance(network, Result) else None

    def panel_size(self) -> str:
        """What it rests on, such as "n = 40 actors", for the title of its panel in a grid."""
        network = self.plotted_network()
        return "" if network is None or network is self else network.panel_size()

    def facts(self) -> dict[str, Any]:
        """The fields that are single values, which `--json` prints beside the table."""
        values = {declared.name: getattr(self, declared.name) for declared in fields(self)}
        return {
            name: value for name, value in values.items() if isinstance(value, str | int | float | np.generic)
        }

    def plot(
        self,
        kind: str | None = None,
        *,
        ax: "Axes | None" = None,
        title: str | None = None,
        figsize: FigSize | None = None,
        minimum: float | None = None,
        layout: Layout | None = None,
        colors: Colors | None = None,
        node_size: NodeSize | None = None,
        labels: Labels | None = None,
        digits: int | None = None,
        ncols: int | None = None,
        **unknown_options: Never,
    ) -> "Figure":
        """Draw the result. An option that does not apply to its plot is refused.

        Parameters
        ----------
        kind
            Which plot to draw, of a result that has several. `plot_kinds()` names them.
        ax
            The matplotlib axes to draw on, for a plot of one panel.
        title
            A title above the plot.
        figsize
            The width in inches, such as 3.4 for one column of a journal, or the width and the height.
        minimum
            Hide a network's edges below this absolute weight. By default faint edges are hidden.
        layout
            Where a network's states lie: "circle", "spring", "type", or an (x, y) for each state.
        colors
            The states' colours: one for all, a list in the order of the states, or some by name.
        node_size
            A multiple of the nodes' usual size, or what their area grows with: "in_strength",
            "out_strength", or a number for each state.
        labels
            What is written on a network: "all", "states" or False (no weights), "numbers" (the states
            are named in the legend), or new names for some states.
        digits
            The decimals of the numbers on a network or a heat map.
        ncols
            The number of columns in a grid of panels.

        Returns
        -------
        matplotlib.figure.Figure
            A notebook shows it, and `savefig` saves it at 300 dots an inch.

        Examples
        --------
        >>> net = pathloom.build_network([["plan", "read", "plan"], ["read", "write"]])
        >>> float(net.plot(figsize=3.4, minimum=0.1).get_figwidth())
        3.4
        """
        return self.drawing_of(kind).plot(
            ax,
            title=title,
            figsize=figsize,
            minimum=minimum,
            layout=layout,
            colors=colors,
            node_size=node_size,
            labels=labels,
            digits=digits,
            ncols=ncols,
            **unknown_options,
        )

    def save_plot(self, file: str | PathLike[str], options: PlotOptions) -> None:
        """Save the plot that a command or a job file asks for."""
        self.drawing_of(options.kind).save(file, **options.but(kind=None).given())

    def to_csv(self, file: str | PathLike[str], *, printed: bool = False) -> None:
        """Save the table of `to_frame()` as a CSV file, which a spreadsheet opens as it is.

        With `printed` its cells are as a paper has them: three decimals, and short names of Moodle's events.
        """
        save_table(self._printed_table() if printed else self.to_frame(), file)

    def _printed_table(self) -> pd.DataFrame:
        table = _with_short_names(self.to_frame())
        for place, kind in enumerate(table.dtypes):
            if kind.kind == "f":
                table.isetitem(place, _rounded(table.iloc[:, place]))
        return table

    def preview(self) -> pd.DataFrame:
        """The table of the summary, with what matters most first."""
        return self.to_frame()

    def summary(self) -> str:
        """The headline, the first rows of the table, and the notes, as text."""
        parts = [
            short_name(self.headline()),
            text_table(self.preview()),
            *(f"Note: {note}" for note in self.notes),
        ]
        return "\n".join(filter(None, parts))

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        table = _with_short_names(self.preview()).to_html(
            index=False, max_rows=ROWS_SHOWN, na_rep="", float_format=short_number
        )
        notes = "".join(f"<p><em>{html.escape(note)}</em></p>" for note in self.notes)
        return f"<p>{html.escape(short_name(self.headline()))}</p>{table}{notes}"


@dataclass(frozen=True, eq=False, repr=False)
class Grouped(Result, Mapping[str, R], Generic[R]):
    """One result for each group: a mapping by the group's name, which is also a result itself."""

    members: Mapping[str, R]
    """Each group's result, by the group's name."""
    titles: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    """What a group is shown as, where that is not its name: a course's group is named by its id."""

    def title_of(self, group: str) -> str:
        """A group's title, with its name too if another group has the same title."""
        title = self.titles.get(group, group)
        if title != group and (title in self.members or countOf(self.titles.values(), title) > 1):
            return f"{title} ({group})"
        return title

    def __getitem__(self, group: str) -> R:
        if group not in self.members:
            raise KeyError(str(unknown("group", group, self.members)))
        return self.members[group]

    def __iter__(self) -> Iterator[str]:
        return iter(self.members)

    def __len__(self) -> int:
        return len(self.members)

    def headline(self) -> str:
        return "\n".join(f"{self.title_of(group)}: {member.headline()}" for group, member in self.items())

    def to_frame(self) -> pd.DataFrame:
        return _stacked({group: member.to_frame() for group, member in self.items()})

    def preview(self) -> pd.DataFrame:
        each = max(ROWS_SHOWN // len(self), 1)
        return _stacked({self.title_of(group): member.preview().head(each) for group, member in self.items()})

    def drawing(self) -> "Drawing":
        kinds = self.plot_kinds()
        return next(iter(kinds.values()))() if kinds else self.panels()

    def plot_kinds(self) -> Kinds:
        kinds = [member.plot_kinds() for member in self.values()]
        shared = [kind for first in kinds[:1] for kind in first if all(kind in others for others in kinds)]
        return {kind: partial(self.panels, kind) for kind in shared}

    def panels(self, kind: str | None = None) -> "Drawing":
        """A grid with one kind of plot for each group."""
        from pathloom.analyses.core.drawing import first_of
        from pathloom.analyses.core.panels import MOST_PANELS, panels

        shown = dict(list(self.items())[:MOST_PANELS])
        grid = panels(
            {self.title_of(group): member.drawing_of(kind) for group, member in shown.items()},
            {self.title_of(group): member.panel_size() for group, member in shown.items()},
        )
        return grid.noting(first_of(len(shown), len(self), "groups"))


def _stacked(frames: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    name = "network" if any("group" in frame for frame in frames.values()) else "group"
    return pd.concat(frames, names=[name]).reset_index(level=0).reset_index(drop=True)


def grouped(members: Mapping[str, R]) -> Grouped[R]:
    """The groups' results as one. A note that all share is given once, any other under its group."""
    uses = Counter(note for member in members.values() for note in set(member.notes))
    notes = [
        note if uses[note] == len(members) else Note("{group}: {note}", group=group, note=note)
        for group, member in members.items()
        for note in member.notes
    ]
    return Grouped(members, notes=tuple(dict.fromkeys(notes)))


def for_each(groups: Mapping[str, Member], analyse: Callable[[Member], R]) -> Grouped[R]:
    """Analyse each group. One that cannot be analysed becomes a note, unless that leaves none."""
    done = {}
    refused = []
    for group, member in groups.items():
        try:
            done[group] = analyse(member)
        except InputError as error:
            refused.append(Note("{group} is left out. {error}", group=group, error=error))
    if not done:
        raise InputError(f"No group can be analysed. {refused[0]}")
    titles = groups.titles if isinstance(groups, Grouped) else {}
    return Grouped(done, titles=titles, notes=(*refused, *grouped(done).notes))


def warned(result: R) -> R:
    """The result, after its notes have been raised as warnings."""
    warn(result.notes)
    return result


def warn(notes: Iterable[str]) -> None:
    """Raise notes as warnings, at the caller's line outside Pathloom."""
    names = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(inspect.currentframe()))
    depth = 1 + sum(1 for _ in takewhile(lambda name: name.startswith("pathloom."), names))
    for note in notes:
        warnings.warn(note, PathloomWarning, stacklevel=depth)
