"""Plots of the lag test. Each takes its table."""

from collections.abc import Callable, Sequence

import pandas as pd
from matplotlib.axes import Axes

from pathloom.analyses.core.drawing import COLUMN, Drawing, first_of, message
from pathloom.analyses.core.heatmap import draw_heatmap
from pathloom.analyses.core.legend import dot, line
from pathloom.analyses.core.palette import MUTED, hue
from pathloom.analyses.core.panels import panels
from pathloom.analyses.network.plots import draw_network
from pathloom.analyses.patterns.counting import pattern_text

_MOST_PAIRS = 6


def _for_each_lag(table: pd.DataFrame, draw: Callable[[pd.DataFrame], Drawing]) -> Drawing:
    drawings = {f"Lag {lag}": draw(own) for lag, own in table.groupby("lag")}
    return panels(drawings) if len(drawings) > 1 else draw(table)


def draw_lag_heatmap(table: pd.DataFrame, states: Sequence[str]) -> Drawing:
    """The z of each pair that was tested."""
    tested = table.assign(z=table["z"].where(table["p_adjusted"].notna()))
    label = "z: above or below chance"
    return _for_each_lag(
        tested,
        lambda own: draw_heatmap(own, "z", label=label, row_order=states, column_order=states, signed=True),
    )


def draw_classic(table: pd.DataFrame, states: Sequence[str]) -> Drawing:
    """The adjusted residuals, of which none is called significant."""
    cells = table[["source", "target", "z_classic"]]
    label = "Classic adjusted residual"
    return draw_heatmap(cells, "z_classic", label=label, row_order=states, column_order=states, signed=True)


def draw_above_chance(table: pd.DataFrame, states: Sequence[str]) -> Drawing:
    """The network of the pairs that are significantly above chance."""

    def draw(own: pd.DataFrame) -> Drawing:
        edges = own.loc[own["significant"] & (own["z"] > 0), ["source", "target", "ratio"]]
        edges = edges.assign(weight=edges["ratio"], label=edges["ratio"].map("×{:.1f}".format), directed=True)
        return draw_network(pd.DataFrame({"state": states}), edges, meaning="observed / expected", minimum=0)

    return _for_each_lag(table, draw).noting("Only the edges that are significantly above chance are shown.")


def draw_lags(table: pd.DataFrame) -> Drawing:
    """The z of the pairs that lie furthest above chance, against the lag."""
    pairs = table.dropna(subset="z").groupby(["source", "target"], sort=False)
    if not pairs.ngroups:
        return message("No such pair occurs, or could.")
    shown = {pair: pairs.get_group(pair) for pair in pairs["z"].max().nlargest(_MOST_PAIRS).index}

    def fill(axes: Axes) -> None:
        axes.axhline(0, color=MUTED, linewidth=0.8, linestyle="--")
        for number, own in enumerate(shown.values()):
            faces = [hue(number) if sure else "white" for sure in own["significant"]]
            axes.plot(own["lag"], own["z"], color=hue(number), linewidth=1.1)
            axes.scatter(own["lag"], own["z"], 18, faces, edgecolors=hue(number), zorder=3)
        axes.set(xlabel="Lag", ylabel="z", xticks=sorted(set(table["lag"])))

    key = [line(hue(number), pattern_text(pair)) for number, pair in enumerate(shown)]
    key += [dot(MUTED, "significant"), dot(MUTED, "not significant", markerfacecolor="white")]
    key.append(line(MUTED, "chance", linestyle="--", linewidth=0.8))
    note = first_of(len(shown), pairs.ngroups, "pairs", "highest")
    return Drawing.on_axes(COLUMN, 2.3, fill, key=key, note=note, name="z against the lag")
