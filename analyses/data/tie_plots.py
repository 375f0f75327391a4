"""The observed ties of many networks, as lines or as matrices."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize

from pathloom.analyses.core.arrays import Floats
from pathloom.analyses.core.drawing import PAGE, Drawing, Style, adjustable, first_of, sentences
from pathloom.analyses.core.heatmap import SHADES, SIGNED_SHADES, color_bar
from pathloom.analyses.core.labels import wrapped
from pathloom.analyses.core.layouts import by_springs, xy
from pathloom.analyses.core.legend import dot, line, swatch
from pathloom.analyses.core.marks import axes_grid
from pathloom.analyses.core.palette import BLUE, MUTED, PALE, RED
from pathloom.analyses.core.panels import grid_shape

MOST_OBSERVED = 16
MOST_SPRUNG = 150
"""The most actors of a network whose observed ties are drawn as lines."""


def network_title(network: str, actors: int, inches: float) -> str:
    return f"{wrapped('Network ' * network.isdigit() + network, inches - 0.3)}\nn = {actors:,}"


@adjustable("ncols")
def draw_observed(style: Style, networks: Mapping[str, Floats], total: int, *, as_matrix: bool) -> Drawing:
    """Some of `total` networks, each a matrix of senders × receivers with NaN where a tie is missing.

    Nobody is named. Networks too large for lines are drawn as matrices.
    """
    as_matrix = as_matrix or max(map(len, networks.values())) > MOST_SPRUNG
    rows, columns = grid_shape(style, len(networks), 1.6, 1.9)
    width = style.width(min(3.4 * columns, PAGE))
    values = np.unique(
        np.concatenate([np.unique(matrix[np.isfinite(matrix)]) for matrix in networks.values()])
    )
    is_valued = not set(values) <= {0, 1}
    largest = np.abs(values).max(initial=0) or 1
    is_signed = values.min(initial=0) < 0
    scale = ScalarMappable(
        Normalize(-largest * is_signed, largest),
        (SIGNED_SHADES if is_signed else SHADES).with_extremes(bad=PALE[1]),
    )

    def fill(number: int, name: str, axes: Axes) -> None:
        matrix = networks[name]
        axes.set_title(network_title(name, len(matrix), width / columns), size=8)
        if not as_matrix:
            _put_sociogram(axes, np.nan_to_num(matrix) / largest)
            return
        axes.imshow(matrix, cmap=scale.cmap, vmin=-largest * is_signed, vmax=largest, interpolation="none")
        axes.set(xticks=[], yticks=[], xlabel="Receiver", ylabel="" if number % columns else "Sender")
        axes.spines[:].set_visible(True)
        if is_valued and number == columns - 1:
            color_bar(axes, scale, "Value of the tie")

    key: list[Artist] = [
        dot(BLUE, "an actor"),
        line(MUTED, "a tie, either way" + "; wider if stronger" * is_valued),
    ]
    key += [line(RED, "a negative tie")] * bool(is_signed)
    is_incomplete = any(np.isnan(matrix).any() for matrix in networks.values())
    if as_matrix:
        key = [*[swatch(BLUE, "a tie")] * (not is_valued), *[swatch(PALE[1], "missing")] * is_incomplete]
    return axes_grid(
        (width, rows * (width / columns + 0.3)),
        (rows, columns),
        [partial(fill, *pair) for pair in enumerate(networks)],
        key=key,
        note=sentences(
            first_of(len(networks), total, "networks"),
            "Missing ties are not drawn." * (is_incomplete and not as_matrix),
        ),
        name="The observed ties of each network",
    )


def _put_sociogram(axes: Axes, ties: Floats) -> None:
    points = xy(by_springs(ties))
    stronger = np.where(np.abs(ties) >= np.abs(ties.T), ties, ties.T)
    pairs = np.argwhere(np.triu(stronger, 1))
    values = stronger[*pairs.T]
    colors = np.where(values < 0, RED, MUTED).tolist()
    axes.add_collection(
        LineCollection(list(points[pairs]), colors=colors, linewidths=0.1 + 0.6 * np.abs(values), alpha=0.6)
    )
    axes.scatter(
        points[:, 0],
        points[:, 1],
        s=min(400 / len(ties), 18),
        color=BLUE,
        edgecolors="white",
        linewidths=0.4,
        zorder=3,
    )
    axes.set(xlim=(-1.08, 1.08), ylim=(-1.08, 1.08), aspect="equal")
    axes.set_axis_off()
