"""Plots of what goes with an outcome, and of how learners' own networks vary."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from pathloom.analyses.core.arrays import Floats
from pathloom.analyses.core.drawing import Drawing, Style, adjustable, first_of, message, sentences
from pathloom.analyses.core.labels import number_label, row_labels
from pathloom.analyses.core.legend import dot, line
from pathloom.analyses.core.palette import BLUE, INK, MUTED, hue
from pathloom.analyses.core.wording import confidence
from pathloom.analyses.network.plots import draw_network
from pathloom.analyses.outcomes.sentences import feature_states, strongest_first

MOST_ROWS = 15


def _names(table: pd.DataFrame) -> list[str]:
    return [" → ".join(path) for path in feature_states(table)]


@adjustable()
def draw_effects(style: Style, table: pd.DataFrame, meaning: str, alpha: float) -> Drawing:
    """A forest plot of the strongest slopes, plain and beyond activity."""
    tested = table[table["p"].notna()]
    if tested.empty:
        return message("There is nothing that could be tested.")
    shown = strongest_first(tested).head(MOST_ROWS).sort_values("slope", ascending=False)
    width = style.width(6.0)
    rows = row_labels(_names(shown), 0.45 * width, pitch=0.26)
    versions = [("", BLUE, "o", -0.17, "Plain"), ("beyond_", hue(1), "s", 0.17, "Beyond activity")]
    ends = shown.filter(regex="^(beyond_)?(slope|ci_)").to_numpy(float)
    finite = np.append(ends[np.isfinite(ends)], 0)
    # One feature of few learners can have an interval so wide that all the others would shrink to dots.
    slopes = np.append(shown.filter(regex="^(beyond_)?slope").fillna(0).to_numpy(float), 0)
    reach = 4 * np.median(np.abs(finite))
    kept = finite.clip(slopes.min() - reach, slopes.max() + reach)
    margin = 0.05 * (np.ptp(kept) or 1)
    limits = (kept.min() - margin, kept.max() + margin)
    is_cut = bool(((ends < limits[0]) | (ends > limits[1])).any())

    def fill(axes: Axes) -> None:
        axes.axvline(0, color=MUTED, linewidth=0.8)
        for prefix, colour, marker, shift, _ in versions:
            at = np.arange(len(shown)) + shift
            lower = shown[f"{prefix}ci_lower"].astype(float).fillna(-np.inf).clip(*limits)
            upper = shown[f"{prefix}ci_upper"].astype(float).fillna(np.inf).clip(*limits)
            slope = shown[f"{prefix}slope"].astype(float)
            axes.hlines(at, lower.where(slope.notna()), upper, color=colour, linewidth=1.3)
            faces = np.where(shown[f"{prefix}significant"], colour, "white")
            axes.scatter(slope, at, s=20, marker=marker, facecolors=faces, edgecolors=colour, zorder=3)
        rows.put_on(axes)
        axes.set(xlim=limits, xlabel=f"Change in {'probability' if 'source' in table else 'share'}")
        axes.locator_params(axis="x", nbins=round(width))
        axes.grid(axis="x")

    key = [line(colour, name, marker=marker, markersize=4.5) for _, colour, marker, _, name in versions]
    key.append(dot(MUTED, "Not significant after adjustment", markerfacecolor="white"))
    note = sentences(
        f"The change {meaning}, with its {confidence(alpha)} interval.",
        "An interval that reaches the frame goes on beyond it." * is_cut,
        first_of(len(shown), len(tested), "slopes", "strongest"),
    )
    height = rows.height + 0.6
    return Drawing.on_axes(width, height, fill, key=key, note=note, name="Forest plot of slopes")


def draw_slopes(states: pd.DataFrame, table: pd.DataFrame, outcome: str, levels: Sequence[str]) -> Drawing:
    """The network of the edges that go with the outcome, or of the nearest, dashed, where none does."""
    tested = table[table["slope"].fillna(0) != 0]
    found = tested[tested["significant"]]
    shown = found if len(found) else strongest_first(tested).head(MOST_ROWS)
    edges = shown[["source", "target", "significant"]].assign(weight=shown["slope"], directed=True)
    if (edges["weight"].abs() < 0.005).any():  # which two decimals would show as 0
        edges["label"] = [number_label(slope, 3, 1) for slope in edges["weight"]]
    if levels:
        signs = (f"more where {outcome} is {levels[0]}", f"more where it is {levels[1]}")
    else:
        signs = (f"more with a higher {outcome}", f"more with a lower {outcome}")
    which = "that are significant" if len(found) else "with the smallest p-values. None is significant"
    drawing = draw_network(states, edges, meaning="slope", signs=signs, minimum=0)
    return drawing.noting(f"The {len(shown):,} of {table['p'].notna().sum():,} edges {which}.")


@adjustable()
def draw_spread(style: Style, edges: pd.DataFrame, weights: Floats, n_edges: int) -> Drawing:
    """A dot for each learner's weight on these edges. `weights` is learners × edges."""
    width = style.width(6.0)
    rows = row_labels(_names(edges), 0.45 * width, pitch=0.3)
    at = np.arange(len(edges))
    # Multiples of the golden ratio spread the dots evenly, with no random numbers.
    jitter = (np.arange(len(weights)) * 0.618 % 1 - 0.5)[:, None] * 0.55

    def fill(axes: Axes) -> None:
        opacity = float(np.clip(60 / len(weights), 0.08, 0.6))
        axes.scatter(weights, at + jitter, s=7, color=BLUE, alpha=opacity, linewidths=0, rasterized=True)
        axes.vlines(edges["typical_weight"], at - 0.4, at + 0.4, color=INK, linewidth=1.5)
        rows.put_on(axes)
        axes.set(xlim=(0, None), xlabel="Probability")
        axes.grid(axis="x")

    key = [dot(BLUE, "One learner"), line(INK, "The typical learner")]
    note = first_of(len(edges), n_edges, "edges", "most varied")
    height = rows.height + 0.6
    return Drawing.on_axes(width, height, fill, key=key, note=note, name="Learners' weights on each edge")
