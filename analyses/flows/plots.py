"""Plots of a funnel, of the times between events, and of a flow as a heat map."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, PercentFormatter

from pathloom.analyses.core.drawing import Drawing, Style, adjustable, first_of, message, sentences
from pathloom.analyses.core.heatmap import draw_heatmap
from pathloom.analyses.core.labels import SMALL_SIZE, row_labels, wrapped
from pathloom.analyses.core.legend import dot, line, swatch
from pathloom.analyses.core.palette import BLUE, INK, MUTED
from pathloom.analyses.core.wording import confidence, counted
from pathloom.analyses.flows.options import FlowOptions, FunnelOptions
from pathloom.analyses.flows.wording import NO_STATES, axis_title, column_titles, duration, rules, step_name
from pathloom.analyses.network.plots import draw_network

_GOING_ON = "#4a8cc2"
_STOPPED = "#f6d3bd"
_MOST_STATES = 25


@adjustable()
def draw_funnel(style: Style, steps: pd.DataFrame, case: str, options: FunnelOptions) -> Drawing:
    """A bar for each step: the share of the first step's cases that reach it, and those just lost."""
    counted_cases = steps["reached"] - steps["pending"]
    if steps.empty or not counted_cases.iloc[0]:
        return message(f"There is no {case} to follow from the first step.")
    width = style.width(5.4)
    timed = steps["median_seconds"].notna().any()
    names = [
        f"{step}. {step_name(states)}" for step, states in zip(steps["step"], steps["states"], strict=True)
    ]
    rows = row_labels(names, 0.3 * width, pitch=0.36)
    shares = steps["share_of_first"].to_numpy()
    texts = [f"{count:,.0f} ({share:.0%})" for count, share in zip(counted_cases, shares, strict=True)]
    for row, seconds in enumerate(steps["median_seconds"]):
        texts[row] += f"\nafter {duration(seconds)}" if row and pd.notna(seconds) else ""
    with_intervals = steps["ci_lower"].notna().any()

    def fill(axes: Axes) -> None:
        y = range(len(steps))
        thickness = min(0.66, 0.3 * len(steps) / rows.height)
        axes.barh(y[1:], shares[:-1] - shares[1:], thickness, left=shares[1:], color=_STOPPED)
        axes.barh(y, shares, thickness, color=_GOING_ON)
        if with_intervals:
            reach = [(shares - steps["ci_lower"]).clip(lower=0), (steps["ci_upper"] - shares).clip(lower=0)]
            axes.errorbar(shares, y, xerr=reach, fmt="none", ecolor=INK, elinewidth=0.8, capsize=2)
        rows.put_on(axes)
        axes.set(xlim=(0, 1.01), xticks=(0, 0.5, 1) if width < 4.5 else (0, 0.25, 0.5, 0.75, 1))
        axes.set_xlabel(wrapped(f"Share of step 1's {case}s", max(width - rows.width - 0.8, 1)))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="x")
        numbers = axes.secondary_yaxis("right")
        numbers.set_yticks(y, texts, size=SMALL_SIZE)
        numbers.tick_params(length=0)
        numbers.spines[:].set_visible(False)

    key: list[Artist] = [swatch(_GOING_ON, "reached the step"), swatch(_STOPPED, "stopped before it")]
    key += [line(INK, f"{confidence(options.alpha)} interval", linewidth=0.8)] * bool(with_intervals)
    pending = steps["pending"].iloc[0]
    note = sentences(
        rules(options),
        "Times are medians since step 1." * bool(timed),
        f"Left out: {counted(pending, case)} that began too late to tell." * bool(pending),
    )
    name = f"Funnel of {counted(len(steps), 'step')}"
    return Drawing.on_axes(width, rows.height + 0.55, fill, key=key, note=note, name=name)


def draw_shares(table: pd.DataFrame, options: FlowOptions, value: str = "share") -> Drawing:
    """Each state's `share` of each column, or its `actors`, as a heat map."""
    return _heat_map(table, value, "Share of the column" if value == "share" else "Actors", options)


def draw_difference(difference: pd.DataFrame, options: FlowOptions, groups: Sequence[str]) -> Drawing:
    """The first group's share of each state in each column, less the second's."""
    label = f"Share in {groups[0]} less that in {groups[1]}"
    return _heat_map(difference, "diff", label, options).noting("The differences are not tested.")


def _heat_map(table: pd.DataFrame, value: str, label: str, options: FlowOptions) -> Drawing:
    if table.empty:
        return message("There is nothing to show.")
    titles = column_titles(table, options)
    cells = table.assign(column=table["offset"].map(titles))
    if value == "actors":  # a cell that is absent may be withheld
        grid = cells
    else:
        cells = cells.pivot_table(value, "state", "column", fill_value=0).reset_index()
        grid = cells.melt("state", var_name="column", value_name=value)
    present = set(table["state"])
    states = [*sorted(present.difference(NO_STATES)), *(state for state in NO_STATES if state in present)]
    return draw_heatmap(
        grid,
        value,
        label=label,
        rows="state",
        columns="column",
        row_title="",
        column_title=axis_title(options),
        row_order=states,
        column_order=list(titles.values()),
        signed=value == "diff",
    )


def draw_times(edges: pd.DataFrame, states: Sequence[str]) -> Drawing:
    """The network of the transitions, with each edge's `median` time as its label."""
    edges = edges[["source", "target", "count"]].assign(
        weight=edges["count"] / edges.groupby("source")["count"].transform("sum"),
        label=edges["median"].map(duration),
        directed=True,
    )
    network = draw_network(pd.DataFrame({"state": states}), edges, meaning="width: probability")
    return network.noting("Labels are the median time between an edge's two events.")


@adjustable()
def draw_state_times(style: Style, states: pd.DataFrame) -> Drawing:
    """The median and the quartiles of the time from each state to the next event."""
    if states.empty:
        return message("There are no times to show.")
    shown = states.nlargest(_MOST_STATES, "count").sort_values("median", ascending=False)
    width = style.width(4.6)
    rows = row_labels(shown["state"], 0.4 * width)

    def fill(axes: Axes) -> None:
        axes.hlines(range(len(shown)), shown["lower_quartile"], shown["upper_quartile"], MUTED, linewidth=1.2)
        axes.plot(shown["median"], range(len(shown)), "o", color=BLUE, markersize=4, clip_on=False)
        rows.put_on(axes)
        axes.set(xlabel="Seconds to the next event", xlim=(0, None))
        axes.set_autoscalex_on(True)
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: f"{seconds:,.10g}"))
        axes.grid(axis="x")

    return Drawing.on_axes(
        width,
        rows.height + 0.55,
        fill,
        key=[dot(BLUE, "median"), line(MUTED, "the middle half", linewidth=1.2)],
        note=first_of(len(shown), len(states), "states", "commonest"),
        name="The time from each state to the next event",
    )
