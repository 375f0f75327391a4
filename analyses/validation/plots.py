"""Plots of the checks: intervals of edges, split-half histograms, case-dropping curves and verdicts."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from pathloom.analyses.core.drawing import PAGE, Drawing, Style, adjustable
from pathloom.analyses.core.labels import POINTS, SMALL_SIZE, text_height, wrapped
from pathloom.analyses.core.legend import line, swatch
from pathloom.analyses.core.marks import axes_grid, draw_edge_intervals
from pathloom.analyses.core.palette import BLUE, FAINT, MUTED, RED, hue, marker
from pathloom.analyses.core.panels import grid_shape

_METRICS = {
    "correlation": "Correlation",
    "mean_abs_dev": "Mean difference",
    "median_abs_dev": "Median difference",
    "max_abs_dev": "Largest difference",
}
_DROPPED = "Share of the units dropped"


def draw_intervals(edges: pd.DataFrame) -> Drawing:
    """The heaviest edges, by `weight`, each with `ci_lower`, `ci_upper`, `stable` and `directed`."""
    return draw_edge_intervals(edges, "weight", "Weight, with its interval", passed="stable")


@adjustable("ncols")
def draw_reliability(style: Style, bins: pd.DataFrame) -> Drawing:
    """A histogram for each `metric`, from bins with `low`, `high` and `count`."""
    rows, columns = grid_shape(style, len(_METRICS), 1.6, 1.6)

    def fill(number: int, metric: str, axes: Axes) -> None:
        histogram = bins[bins["metric"] == metric].sort_values("low")
        axes.stairs(histogram["count"], [*histogram["low"], histogram["high"].max()], fill=True, color=BLUE)
        axes.set(xlabel=_METRICS[metric], ylabel="" if number % columns else "Splits")
        axes.xaxis.set_major_locator(MaxNLocator(2))

    return axes_grid(
        (style.width(1.75 * columns), 1.7 * rows),
        (rows, columns),
        [partial(fill, *pair) for pair in enumerate(_METRICS)],
        sharey=True,
        name="Histograms of how well the networks of two random halves agree",
    )


def _put_curve(axes: Axes, curve: pd.DataFrame, number: int, highest: float) -> None:
    """The `mean` against the share dropped, in a band of one `sd` that ends at the highest possible value."""
    drop, mean, sd = curve[["drop", "mean", "sd"]].to_numpy(dtype=float).T
    axes.plot(drop, mean, marker=marker(number), markersize=3.5, linewidth=1.2, color=hue(number))
    lowest = -1 if highest == 1 else 0
    band = (mean - sd).clip(min=lowest), (mean + sd).clip(max=highest)
    axes.fill_between(drop, *band, color=hue(number), alpha=0.13, linewidth=0)
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid(visible=True, axis="y")


def _put_threshold(axes: Axes, threshold: float) -> None:
    axes.axhline(threshold, color=MUTED, linestyle="--", linewidth=1)
    axes.update_datalim([(0.5, threshold - 0.1), (0.5, 1)], updatex=False)
    axes.autoscale_view()


def _curve_key(threshold: float) -> list[Artist]:
    return [swatch(FAINT, "± 1 sd"), line(MUTED, f"threshold, {threshold:g}", linestyle="--", linewidth=1)]


def draw_dropping(curves: pd.DataFrame, threshold: float) -> Drawing:
    """The `mean` correlation of each `measure` against the share dropped, with a band of one `sd`."""
    measures = list(curves.sort_values("drop", kind="stable").groupby("measure", sort=False))

    def fill(axes: Axes) -> None:
        for number, (_, curve) in enumerate(measures):
            _put_curve(axes, curve, number, 1)
        _put_threshold(axes, threshold)
        axes.set(xlabel=_DROPPED, ylabel="Correlation with the full data")

    key = [
        line(hue(number), str(measure).replace("_", " "), marker=marker(number), markersize=3.5)
        for number, (measure, _) in enumerate(measures)
    ]
    name = "Line chart of the correlation with the full data as units are dropped"
    return Drawing.on_axes(4.8, 2.6, fill, key=[*key, *_curve_key(threshold)], name=name)


@adjustable("ncols")
def draw_casedrop(style: Style, curves: Mapping[str, pd.DataFrame], threshold: float) -> Drawing:
    """For each metric, its `mean` and `sd` against the share dropped, `drop`."""
    rows, columns = grid_shape(style, len(curves), 1.6, 1.7)

    def fill(number: int, metric: str, axes: Axes) -> None:
        is_correlation = metric == "correlation"
        _put_curve(axes, curves[metric], 0, 1 if is_correlation else np.inf)
        if is_correlation:
            _put_threshold(axes, threshold)
        else:
            axes.update_datalim([(0.5, 0)], updatex=False)
            axes.autoscale_view()
        axes.set(title=_METRICS[metric], xlabel="Units dropped" if number + columns >= len(curves) else "")
        axes.xaxis.set_major_locator(MaxNLocator(3))

    return axes_grid(
        (style.width(min(2.4 * columns, PAGE)), 1.6 * rows + 0.3),
        (rows, columns),
        [partial(fill, *pair) for pair in enumerate(curves)],
        key=[line(hue(0), "mean over the subsamples", marker="o", markersize=3.5), *_curve_key(threshold)],
        note="Each subsample's edge weights are compared with those of the full data.",
        name="Line charts of four measures of agreement with the full data as units are dropped",
    )


@adjustable()
def draw_verdicts(style: Style, verdicts: pd.DataFrame) -> Drawing:
    """A paragraph for each `level`, with its `verdict` and the `claim` that it allows."""
    width = style.width(5.6)
    claims = [wrapped(claim, width - 0.15, SMALL_SIZE) for claim in verdicts["claim"]]
    tops = np.cumsum([0, *(text_height(claim, SMALL_SIZE) + 28 for claim in claims)])
    colors = {"pass": BLUE, "fail": RED}

    def fill(axes: Axes) -> None:
        axes.set(xlim=(0, width * POINTS), ylim=(-tops[-1], 0))
        axes.set_axis_off()
        for top, level, verdict, claim in zip(
            -tops, verdicts["level"], verdicts["verdict"], claims, strict=False
        ):
            badge = {"boxstyle": "round,pad=0.3", "facecolor": colors.get(verdict, MUTED), "linewidth": 0}
            axes.text(4, top - 12, level.capitalize(), va="center", fontweight="bold")
            axes.text(
                width * POINTS - 8, top - 12, verdict, ha="right", va="center", color="white", bbox=badge
            )
            axes.text(4, top - 22, claim, va="top", fontsize=SMALL_SIZE)
            if top:
                axes.axhline(top, color=FAINT, linewidth=0.8)

    name = "; ".join(f"{level}: {verdict}" for level, verdict in verdicts[["level", "verdict"]].to_numpy())
    return Drawing.on_axes(width, tops[-1] / POINTS, fill, in_points=True, name=name)
