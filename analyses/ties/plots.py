"""The estimates, latent spaces, traces and predictive checks of models of many networks.

The frames of a fit have a column `converged`, and every plot of an unconverged fit says so.
"""

import math
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.ticker import MaxNLocator

from pathloom.analyses.core.drawing import PAGE, Drawing, Style, adjustable, first_of, message, sentences
from pathloom.analyses.core.heatmap import color_bar
from pathloom.analyses.core.labels import SMALL_SIZE, row_labels, wrapped
from pathloom.analyses.core.legend import dot, line, swatch
from pathloom.analyses.core.marks import BELOW_ROWS, axes_grid, put_intervals
from pathloom.analyses.core.palette import BLUE, INK, MUTED, PALE, RED, hue
from pathloom.analyses.core.panels import grid_shape
from pathloom.analyses.data.tie_plots import network_title

MOST_NETWORKS = 40
MOST_SPACES = 16
MOST_TERMS = 8
MOST_TRACES = 8
MOST_ROWS = 60
_TRACE_POINTS = 400
_GOLDEN = (math.sqrt(5) - 1) / 2
_INTERVAL = "posterior mean and 95% interval"


def _warning(*frames: pd.DataFrame) -> str:
    return "" if all(frame["converged"].all() for frame in frames) else "NOT CONVERGED: do not rely on this"


def _put_estimates(axes: Axes, rows: np.ndarray, frame: pd.DataFrame, color: str) -> None:
    put_intervals(axes, rows, frame["mean"], (frame["q025"], frame["q975"]), color)


@adjustable("ncols")
def _draw_common(style: Style, common: pd.DataFrame) -> Drawing:
    is_effect = common["role"].isin(("coefficient", "mean"))
    parts = {"Effects": common[is_effect], "Variances and other terms": common[~is_effect]}
    parts = {title: part.head(MOST_ROWS) for title, part in parts.items() if len(part)}
    rows, columns = grid_shape(style, len(parts), 3.3, 2)
    width = style.width(min(4.6 * columns, PAGE))
    labels = {
        title: row_labels(part["parameter"], 0.42 * width / columns, pitch=0.22)
        for title, part in parts.items()
    }

    def fill(title: str, axes: Axes) -> None:
        axes.axvline(0, color=MUTED, linewidth=0.6)
        _put_estimates(axes, np.arange(len(parts[title])), parts[title], BLUE)
        labels[title].put_on(axes)
        axes.set_title(title)
        axes.grid(axis="x")

    return axes_grid(
        (width, rows * (0.7 + max(named.height for named in labels.values()))),
        (rows, columns),
        [partial(fill, title) for title in parts],
        key=[dot(BLUE, _INTERVAL, linestyle="-")],
        note=first_of(sum(map(len, parts.values())), len(common), "parameters"),
        name="The estimates that hold for all the networks",
        warning=_warning(common),
    )


def draw_estimates(coefficients: pd.DataFrame) -> Drawing:
    """What holds for all the networks, or for a fit that has no such thing the forest plot."""
    common = coefficients[coefficients["network"].isna() & (coefficients["parameter"] != "loglik")]
    return draw_forest({"separate": coefficients}) if common.empty else _draw_common(common)


@adjustable("ncols")
def draw_forest(style: Style, fits: Mapping[str, pd.DataFrame]) -> Drawing:
    """A panel for each term: a row for each network, and a band for each fit's pooled effect."""
    effects = {name: fit[fit["role"].isin(("coefficient", "mean"))] for name, fit in fits.items()}
    by_network = pd.concat(effects.values()).dropna(subset="network")
    if by_network.empty:
        return message("No fit gives networks their own effects. Add one with random or separate effects.")
    networks = pd.Index(by_network["network"].unique()[:MOST_NETWORKS])
    terms = by_network["term"].unique()[:MOST_TERMS]
    varying = [name for name, fit in effects.items() if fit["network"].notna().any()]
    labels = row_labels(networks, 0.25 * style.width(PAGE), pitch=0.09 + 0.06 * len(varying))
    rows, columns = grid_shape(style, len(terms), 1.6, labels.height)
    width = style.width(min(1.4 + 2.1 * columns, max(PAGE, 1.6 * columns)))

    def fill(panel: int, term: str, axes: Axes) -> None:
        axes.axvline(0, color=MUTED, linewidth=0.6)
        for number, (name, fit) in enumerate(effects.items()):
            part = fit[fit["term"] == term]
            for pooled in part[part["network"].isna()].to_dict("records"):
                axes.axvspan(pooled["q025"], pooled["q975"], color=hue(number), alpha=0.14, linewidth=0)
                axes.axvline(pooled["mean"], color=hue(number), linestyle="--", linewidth=1)
            if len(part := part[part["network"].isin(networks)]):
                shift = 0.7 * ((varying.index(name) + 0.5) / len(varying) - 0.5)
                _put_estimates(
                    axes, networks.get_indexer(pd.Index(part["network"])) + shift, part, hue(number)
                )
        axes.set_title(wrapped(term, (width - labels.width - 0.3) / columns - 0.1))
        axes.set_ylabel("" if panel % columns else "Network")
        axes.xaxis.set_major_locator(MaxNLocator(4))
        labels.put_on(axes)

    key: list[Artist] = []
    for number, (name, fit) in enumerate(effects.items()):
        key += [dot(hue(number), f"{name}: by network", linestyle="-")] * (name in varying)
        if (fit["network"].isna() & fit["term"].isin(terms)).any():
            key.append(line(hue(number), f"{name}: pooled", linestyle="--", linewidth=1))
    return axes_grid(
        (width, rows * (0.65 + labels.height)),
        (rows, columns),
        [partial(fill, *pair) for pair in enumerate(terms)],
        sharey=True,
        key=key,
        note=sentences(
            "Lines and bands are 95% intervals.",
            first_of(len(networks), by_network["network"].nunique(), "networks"),
            first_of(len(terms), by_network["term"].nunique(), "terms"),
        ),
        name="Forest plot of each network's effects",
        warning=_warning(*fits.values()),
    )


@adjustable("ncols")
def draw_spaces(style: Style, actors: pd.DataFrame, ties: pd.DataFrame) -> Drawing:
    """Each `network`'s actors at `z1` and `z2`, with lines from `sender` to `receiver`. Nobody is named."""
    total = actors["network"].nunique()
    networks = actors["network"].unique()[:MOST_SPACES]
    rows, columns = grid_shape(style, len(networks), 1.6, 1.9)
    width = style.width(min(0.8 + 3.2 * columns, PAGE))
    actors = actors[actors["network"].isin(networks)]
    is_flat = "z2" not in actors
    reach = 1.08 * float(actors.filter(regex="^z[12]$").abs().max().max())

    def fill(number: int, network: str, axes: Axes) -> None:
        members = actors[actors["network"] == network].set_index("actor")
        if is_flat:  # scattered by rank: a height by row would tell who is who
            members = members.assign(z2=reach * (1.8 * (members["z1"].rank() * _GOLDEN % 1) - 0.9))
        points = members[["z1", "z2"]]
        lines = ties[ties["network"] == network]
        ends = np.stack([points.loc[lines[end].tolist()] for end in ("sender", "receiver")], axis=1)
        axes.add_collection(LineCollection(list(ends), color=MUTED, linewidth=0.5, alpha=0.35, zorder=1))
        norm = Normalize(0, actors["spread"].max())
        dots = axes.scatter(
            members["z1"], members["z2"], 16, members["spread"], norm=norm, edgecolors="white", linewidths=0.4
        )
        axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
        axes.set_title(network_title(network, len(members), width / columns), size=8)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(4, symmetric=True, integer=True))
        axes.yaxis.set_visible(not is_flat)
        if number == columns - 1:
            color_bar(axes, dots, "Uncertainty")

    return axes_grid(
        (width, rows * ((width - 0.8) / columns + 0.55)),
        (rows, columns),
        [partial(fill, *pair) for pair in enumerate(networks)],
        sharey=True,
        key=[dot(INK, "an actor's mean position"), line(MUTED, "a tie", linewidth=0.7)],
        note=sentences(
            first_of(len(networks), total, "networks"),
            "The first two dimensions are shown." * ("z3" in actors),
            "There is one dimension, so height means nothing." * is_flat,
        ),
        name="The latent space of each network",
        warning=_warning(actors),
    )


@adjustable("ncols")
def draw_traces(style: Style, coefficients: pd.DataFrame, names: Sequence[str] = ()) -> Drawing:
    """`draws` holds chains × draws. Without `names`: the common parameters, and the one that mixed worst."""
    frame = coefficients.set_index("parameter")
    note = ""
    if not names:
        worst = frame["rhat"].astype(float).fillna(0).idxmax()
        first = frame.sort_values("network", key=pd.Series.notna, kind="stable").drop(index=worst)
        names = [*first.index[: MOST_TRACES - 1], str(worst)]
        note = f"{len(names)} of {len(frame):,} parameters are shown. The last mixed worst."
    rows, columns = grid_shape(style, len(names), 3.3, 1.1)
    width = style.width(3.5 * columns)

    def fill(number: int, name: str, axes: Axes) -> None:
        row = frame.loc[[name]].iloc[0]
        length = row["draws"].shape[1]
        shown = np.arange(0, length, -(-length // _TRACE_POINTS))
        for chain, draws in enumerate(row["draws"]):
            axes.plot(shown, draws[shown], color=hue(chain), linewidth=0.5, alpha=0.8)
        mixing = "" if pd.isna(row["rhat"]) else f" (R-hat {row['rhat']:.3f}, ESS {row['ess']:,.0f})"
        axes.set_title(wrapped(name + mixing, width / columns - 0.7, SMALL_SIZE), loc="left", size=SMALL_SIZE)
        axes.set_xlabel("Kept draw" if number + columns >= len(names) else "")
        axes.margins(x=0)

    return axes_grid(
        (width, 1.1 * rows + 0.3),
        (rows, columns),
        [partial(fill, *pair) for pair in enumerate(names)],
        key=[line(hue(chain), f"chain {chain + 1}") for chain in range(len(frame["draws"].iloc[0]))],
        note=note,
        name="Trace plots of the chains",
        warning=_warning(frame),
    )


@adjustable("ncols")
def draw_checks(style: Style, checks: pd.DataFrame) -> Drawing:
    """A panel for each `statistic`: each network's `observed` value on the range of its replicates."""
    if checks.empty:
        return message("No tie is observed, so there is nothing to check.")
    networks = pd.Index(checks["network"].unique()[:MOST_NETWORKS])
    statistics = list(checks.groupby("statistic", sort=False))
    labels = row_labels(networks, 0.25 * style.width(PAGE), pitch=0.15)
    rows, columns = grid_shape(style, len(statistics), 1.1, labels.height)

    def fill(number: int, axes: Axes) -> None:
        statistic, part = statistics[number]
        outside = (part["observed"] < part["q025"]) | (part["observed"] > part["q975"])
        axes.set_title(f"{str(statistic).capitalize()}\n{outside.sum():,} of {len(part):,} outside", size=7.5)
        shown = part["network"].isin(networks)
        at = networks.get_indexer(pd.Index(part.loc[shown, "network"]))
        axes.hlines(at, part.loc[shown, "q025"], part.loc[shown, "q975"], color=PALE[0], linewidth=5)
        for among, color, shape in ((~outside, INK, "o"), (outside, RED, "X")):
            axes.plot(
                part.loc[shown & among, "observed"], at[among[shown]], shape, color=color, markersize=3.5
            )
        axes.set_ylabel("" if number % columns else "Network")
        axes.xaxis.set_major_locator(MaxNLocator(3))
        axes.grid(axis="x")
        labels.put_on(axes)

    return axes_grid(
        (style.width(0.6 + 2.1 * columns), rows * (0.75 + labels.height)),
        (rows, columns),
        [partial(fill, number) for number in range(len(statistics))],
        sharey=True,
        key=[
            swatch(PALE[0], "95% of the simulated networks"),
            dot(INK, "observed"),
            dot(RED, "observed, outside", marker="X"),
        ],
        note=first_of(len(networks), checks["network"].nunique(), "networks"),
        name="Each network's statistics against those that the fit simulates",
        warning=_warning(checks),
    )


@adjustable()
def draw_comparison(style: Style, table: pd.DataFrame) -> Drawing:
    """Each `model`'s `difference` from the best, with two standard errors."""
    width = style.width(5.4)
    labels = row_labels(table["model"], 0.4 * width, pitch=0.26)
    title = "Expected log predictive density, less that of the best"

    def fill(axes: Axes) -> None:
        margin = 2 * table["difference_se"]
        axes.axvline(0, color=MUTED, linewidth=0.6)
        limits = table["difference"] - margin, table["difference"] + margin
        put_intervals(axes, np.arange(len(table)), table["difference"], limits)
        axes.set_xlabel(wrapped(title, width - labels.width - 0.2))
        labels.put_on(axes)

    key = [dot(BLUE, "difference ± 2 standard errors", linestyle="-")]
    height = labels.height + BELOW_ROWS + 0.2
    return Drawing.on_axes(width, height, fill, key=key, name=f"{title} model", warning=_warning(table))
