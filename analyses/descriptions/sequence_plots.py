"""The index plot, with a row for each sequence, and the distribution of the states along them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.ticker import MaxNLocator, PercentFormatter

from pathloom.analyses.core.arrays import Ints, rownorm
from pathloom.analyses.core.bulk import beyond_bulk, bulk_of
from pathloom.analyses.core.drawing import Drawing, Style, adjustable, message, sentences
from pathloom.analyses.core.labels import plain
from pathloom.analyses.core.legend import swatch
from pathloom.analyses.core.page import Canvas
from pathloom.analyses.core.palette import NO_STATE, STATE_PALETTE
from pathloom.analyses.core.panels import MOST_PANELS as MOST_PANELS
from pathloom.analyses.core.panels import panels
from pathloom.analyses.data.columns import PERIODS

_HEIGHT = 1.9
"""Of one plot, in inches."""


@dataclass(frozen=True, slots=True)
class Layout:
    """What the panels of one figure share."""

    states: Sequence[str]
    sizes: Mapping[str, str]
    """For each group, a text such as "40 sequences"."""
    axis: str = "position"
    periods: Sequence[str] = ()
    """The labels of the positions, if they are periods."""
    left_out: Sequence[str] = ()
    """Sentences for the figure's note."""


def draw_sequences(
    counts: Mapping[str, pd.DataFrame],
    layout: Layout,
    grids: Mapping[str, Ints] | None = None,
    *,
    distribution: bool = True,
    sort: str = "start",
) -> Drawing:
    """A panel for each group, from the `count` of each `position` and `state`.

    With `grids` of the states' numbers, it has the index plot. Anything else in a grid is left blank.
    """
    filled = {name: own for name, own in counts.items() if len(own)}
    if not filled:
        return message("There are no states to show.")
    if layout.periods:
        filled, layout, grids = _in_bulk(filled, layout, grids or {})
    together = pd.concat(filled.values())
    totals = together.groupby("state")["count"].sum()
    commonest = set(totals.nlargest(len(STATE_PALETTE)).index)
    shown = _Shown(
        layout,
        [state for state in layout.states if state in commonest],
        len(totals) > len(commonest),
        len(layout.periods) or int(together["position"].max()),
        sort,
        distribution,
    )
    drawings = {name: _draw_panel(shown, own, (grids or {}).get(name)) for name, own in filled.items()}
    if list(drawings) == [""]:
        return drawings[""].noting(
            sentences(*(f"n = {size}." for size in layout.sizes.values()), *layout.left_out)
        )
    sizes = {name: f"n = {size}" for name, size in layout.sizes.items()}
    return panels(drawings, sizes, at_least=2.3).noting(sentences(*layout.left_out))


def _in_bulk(
    counts: Mapping[str, pd.DataFrame], layout: Layout, grids: Mapping[str, Ints]
) -> tuple[dict[str, pd.DataFrame], Layout, dict[str, Ints]]:
    """The same without the stray periods at the ends, which would be as wide as any other."""
    bulk = bulk_of(own.set_index("position")["count"] for own in counts.values())
    columns = slice(int(bulk[0]) - 1, int(bulk[1]))
    positions = [number for number, label in enumerate(layout.periods, 1) if label]
    left_out = beyond_bulk(positions, bulk, layout.axis if layout.axis in PERIODS else "period")
    moved = {name: own.assign(position=own["position"] - columns.start) for name, own in counts.items()}
    return (
        {name: own[counts[name]["position"].between(*bulk)] for name, own in moved.items()},
        replace(layout, periods=layout.periods[columns], left_out=[*layout.left_out, left_out]),
        {name: grid[:, columns] for name, grid in grids.items()},
    )


@dataclass(frozen=True, slots=True)
class _Shown:
    layout: Layout
    states: Sequence[str]
    """Those that have a colour of their own."""
    has_others: bool
    width: int
    sort: str
    distribution: bool


@adjustable("colors")
def _draw_panel(style: Style, shown: _Shown, counts: pd.DataFrame, grid: Ints | None) -> Drawing:
    layout = shown.layout
    of_state = style.state_colors(layout.states)
    # With more states than the palette has colours, two of those shown would otherwise share one.
    if len(layout.states) > len(STATE_PALETTE) and not style.colors:
        of_state = dict(zip(shown.states, STATE_PALETTE, strict=False))
    colors = {state: of_state[state] for state in shown.states}
    width = style.width(3.4 if len(layout.sizes) > 1 else 5.5)

    def label_positions(axes: Axes) -> None:
        axes.set_xlim(0.5, shown.width + 0.5)
        axes.set_xlabel("Week beginning" if layout.axis == "week" else layout.axis.capitalize())
        if layout.periods:
            every = -(-shown.width // max(int(width - 0.7), 1))
            axes.set_xticks(
                range(1, shown.width + 1, every), [plain(name) for name in layout.periods[::every]]
            )
            axes.set_xticks(range(1, shown.width + 1) if shown.width <= 60 else [], minor=True)
        else:
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))

    def fill_index(axes: Axes) -> None:
        assert grid is not None
        inks = np.array(
            [to_rgb(color) for color in (*(colors.get(s, NO_STATE) for s in layout.states), "white")]
        )
        pixels = (255 * inks).round().astype(np.uint8)[np.minimum(grid, len(layout.states))]
        axes.imshow(
            pixels, aspect="auto", interpolation="none", extent=(0.5, grid.shape[1] + 0.5, len(grid), 0)
        )
        order = f"from the {shown.sort}" if shown.sort in ("start", "end") else f"by {plain(shown.sort)}"
        axes.set(yticks=[], ylabel=f"Sorted {order}")
        label_positions(axes)

    def fill_distribution(axes: Axes) -> None:
        table = np.zeros((shown.width, len(colors) + 1))
        at = (
            counts["position"].to_numpy(int) - 1,
            pd.Index(list(colors)).get_indexer(pd.Index(counts["state"])),
        )
        np.add.at(table, at, counts["count"].to_numpy(float))
        edges = np.arange(shown.width + 1) + 0.5
        floor = np.zeros(shown.width)
        for top, color in zip(rownorm(table).cumsum(axis=1).T, [*colors.values(), NO_STATE], strict=True):
            axes.stairs(top, edges, baseline=floor, fill=True, color=color, linewidth=0)
            floor = top
        axes.set(ylim=(0, 1), ylabel="Share of the events" if layout.periods else "Share of the sequences")
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        label_positions(axes)

    def draw_both(canvas: Canvas) -> None:
        upper, lower = canvas.subplots(2, sharex=True)
        fill_index(upper)
        fill_distribution(lower)
        upper.set_xlabel("")

    key = [swatch(color, plain(state)) for state, color in colors.items()]
    if shown.has_others:
        key.append(swatch(NO_STATE, "Other states"))
    height = _HEIGHT + (0.6 if width > 4 else 0.2)
    if grid is None:
        return Drawing.on_axes(width, height, fill_distribution, key=key, name="Distribution of the states")
    note = (
        f"A row shows its commonest state of each {layout.axis}, and is blank if it has none."
        if layout.periods
        else ""
    )
    if not shown.distribution:
        return Drawing.on_axes(width, height + 0.5, fill_index, key=key, note=note, name="Index plot")
    return Drawing(width, height + _HEIGHT, draw_both, key=key, note=note, name="Index plot and distribution")
