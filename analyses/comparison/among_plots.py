"""How groups stand among the others. Groups keep their given order, so no plot is a league table."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from pathloom.analyses.core.drawing import COLUMN, Drawing, Style, adjustable, first_of
from pathloom.analyses.core.heatmap import draw_heatmap
from pathloom.analyses.core.labels import row_labels
from pathloom.analyses.core.legend import dot, line, swatch
from pathloom.analyses.core.palette import BLUE, FAINT, INK, MUTED, RED
from pathloom.analyses.core.panels import panels

MOST_EDGES = 12
MOST_CATERPILLARS = 4
MOST_GROUPS = 40


def _by_interest(standings: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The standings with each edge's name, and the edges: those with an unusual group, then the commonest."""
    named = standings.assign(edge=standings["source"] + " → " + standings["target"])
    edges = named.groupby("edge", sort=False).agg({"significant": "any", "count": "sum"})
    return named, list(edges.sort_values(["significant", "count"], ascending=False).index)


def _with_unusual_first(standings: pd.DataFrame) -> list[str]:
    """The groups in their order. Where not all fit, the unusual ones are among those that do."""
    unusual = standings.groupby("group", sort=False)["significant"].any()
    kept = unusual.sort_values(ascending=False, kind="stable").index[:MOST_GROUPS]
    return [group for group in unusual.index if group in kept]


def draw_standings(standings: pd.DataFrame) -> Drawing:
    """Edges × groups: how far each group's estimate lies above or below the typical one."""
    named, edges = _by_interest(standings)
    groups = _with_unusual_first(standings)
    points = (100 * (named["shrunk"] - named["typical"])).round()
    marks = [
        f"{value:+.0f}".replace("-", "−") + "*" * unusual if value else ""
        for value, unusual in zip(points, named["significant"], strict=True)
    ]
    frame = named.assign(points=points, label=marks).drop(columns="significant")
    drawing = draw_heatmap(
        frame[frame["edge"].isin(edges[:MOST_EDGES])],
        "points",
        label="Percentage points from the typical group",
        rows="group",
        columns="edge",
        row_title="",
        column_title="",
        row_order=groups,
        column_order=edges[:MOST_EDGES],
        signed=True,
    )
    if named["significant"].any():
        drawing = drawing.noting("* marks an unusual group.")
    drawing = drawing.noting(first_of(len(groups), named["group"].nunique(), "groups", "most unusual"))
    return drawing.noting(first_of(min(len(edges), MOST_EDGES), len(edges), "edges", "unusual or commonest"))


def draw_caterpillars(standings: pd.DataFrame, alpha: float) -> Drawing:
    """For each of a few edges, every group's estimate against the range that is expected of a group."""
    named, edges = _by_interest(standings)
    groups = _with_unusual_first(standings)
    unusual = named["edge"][named["significant"]].nunique()
    shown = edges[: min(max(unusual, 2), MOST_CATERPILLARS)]
    drawings = {edge: _draw_caterpillar(named[named["edge"] == edge], groups, alpha) for edge in shown}
    grid = panels(drawings, share=False).noting(
        first_of(len(shown), len(edges), "edges", "unusual or commonest")
    )
    return grid.noting(first_of(len(groups), named["group"].nunique(), "groups", "most unusual"))


@adjustable()
def _draw_caterpillar(style: Style, edge: pd.DataFrame, groups: list[str], alpha: float) -> Drawing:
    width = style.width(COLUMN)
    labels = row_labels(groups, 0.4 * width)
    rows = edge.set_index("group").reindex(groups)
    colors = np.where(rows["significant"].eq(True), RED, BLUE).tolist()
    first = edge.iloc[0]

    def fill(axes: Axes) -> None:
        heights = np.arange(len(groups))
        axes.axvspan(first["expected_lower"], first["expected_upper"], color=FAINT, lw=0)
        axes.axvline(first["typical"], color=INK, lw=0.8)
        axes.hlines(heights, rows["ci_lower"], rows["ci_upper"], color=colors, lw=1.2)
        axes.scatter(rows["shrunk"], heights, c=colors, s=12, zorder=3)
        axes.scatter(rows["weight"], heights, c=MUTED, marker="x", s=10, lw=0.7)
        labels.put_on(axes)
        axes.xaxis.set(
            major_locator=MaxNLocator(5, steps=(1, 2, 5, 10)),
            major_formatter=lambda share, _: f"{100 * share:g}%",
        )
        axes.set_xlabel("Probability")

    level = f"{100 * (1 - alpha):g}%"
    key = [
        dot(BLUE, f"estimate, with its {level} interval", linestyle="-"),
        *[dot(RED, "unusual", linestyle="-")] * (RED in colors),
        dot(MUTED, "as observed", marker="x"),
        line(INK, "typical group", lw=0.8),
        swatch(FAINT, f"where {level} of groups are expected"),
    ]
    return Drawing.on_axes(width, labels.height + 0.5, fill, key=key, name="Each group's probability")
