"""Two networks' weights against each other."""

from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib.axes import Axes

from pathloom.analyses.core.drawing import Drawing, Style, adjustable, message
from pathloom.analyses.core.labels import wrapped
from pathloom.analyses.core.legend import dot, line
from pathloom.analyses.core.palette import BLUE, MUTED, RED
from pathloom.analyses.core.wording import counted

_AGREEMENTS = {"pearson": "Pearson's r", "spearman": "Spearman's rho", "mean_abs_diff": "mean difference"}


@adjustable()
def draw_weights_against(
    style: Style, edges: pd.DataFrame, names: Sequence[str], agreement: Mapping[str, float]
) -> Drawing:
    """Each edge's `weight_a` against its `weight_b`, coloured by its `diff` where that is `significant`."""
    compared = edges.dropna(subset="diff")
    if compared.empty:
        return message("No edge can be compared.")
    width = style.width(3.8)
    found = compared["significant"].astype(bool)
    classes = [
        (compared[~found], MUTED, "white", "o", "not significant"),
        (compared[found & (compared["diff"] > 0)], BLUE, BLUE, "^", f"more in {names[0]}"),
        (compared[found & (compared["diff"] < 0)], RED, RED, "v", f"more in {names[1]}"),
    ]
    weights = compared[["weight_a", "weight_b"]].to_numpy(dtype=float)
    margin = 0.05 * (weights.max() - weights.min(initial=0)) or 0.05
    limits = (weights.min(initial=0) - margin, weights.max() + margin)

    def fill(axes: Axes) -> None:
        axes.axline((0, 0), slope=1, color=MUTED, linewidth=0.7, linestyle="--", zorder=1)
        for part, color, face, marker, _ in classes:
            axes.scatter(
                part["weight_b"], part["weight_a"], 18, face, marker=marker, edgecolors=color, linewidths=0.7
            )
        axes.set(xlim=limits, ylim=limits, aspect="equal")
        axes.set_xlabel(wrapped(f"Weight in {names[1]}", width - 0.8))
        axes.set_ylabel(wrapped(f"Weight in {names[0]}", width - 0.8))

    key = [
        dot(color, name, marker=marker, markerfacecolor=face)
        for part, color, face, marker, name in classes
        if len(part)
    ]
    measures = [
        f"{words} {agreement[name]:.3g}"
        for name, words in _AGREEMENTS.items()
        if pd.notna(agreement.get(name))
    ]
    note = f"Each point is an edge. Over all cells: {', '.join(measures)}."
    if left_out := len(edges) - len(compared):
        note += f" {counted(left_out, 'edge')} cannot be compared."
    return Drawing.on_axes(
        width,
        width - 0.1,
        fill,
        key=[*key, line(MUTED, "equal weights", linewidth=0.7, linestyle="--")],
        note=note,
        name=f"Scatter plot of the weights in {names[0]} against those in {names[1]}",
    )
