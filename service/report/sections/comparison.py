"""Where two groups or periods differ."""

from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from pathloom.analyses.plots.network import draw_difference
from pathloom.analyses.wording import counted, units_of
from pathloom.service.report.section import Figure, Part, Section, Table, columns
from pathloom.service.report.view import View

_ADJUSTED = {
    "bh": "by Benjamini and Hochberg's method",
    "holm": "by Holm's method",
    "bonferroni": "by Bonferroni's method",
}
_SCHEMES = {
    "between": "dealt out whole between the two sides",
    "paired": "swapped in pairs",
    "within": "each with its own records shuffled between the two sides",
}


def _activity(period: Mapping[Hashable, Any]) -> str:
    return f"{counted(period['actors'], 'actor')} made {counted(period['events'], 'event')}"


def changes(view: View) -> Section:
    periods = view.nodes("Period")
    latest, before = periods.to_dict("records")
    text = (
        f"From {latest['first_day']} to {latest['last_day']}, {_activity(latest)}. In the period before, "
        f"from {before['first_day']} to {before['last_day']}, {_activity(before)}. Active only in the latest "
        f"period: {counted(view['arrived'], 'actor')}; only in the one before: {view['went_quiet']:,}."
    )
    states = pd.DataFrame({"state": view.states["state"]})
    for name, side, period in (("latest", "a", latest), ("previous", "b", before)):
        states[f"{name}_events"] = view.states[f"count_{side}"]
        states[f"{name}_percent"] = (100 * view.states[f"count_{side}"] / max(period["events"], 1)).round(1)
    states["change_in_points"] = (states["latest_percent"] - states["previous_percent"]).round(1)
    shown = ["period", "first_day", "last_day", "actors", "sequences", "events", "events_per_day"]
    parts: list[Part] = [
        text,
        Table("periods", periods[shown]),
        Table("states", states.sort_values("change_in_points", ascending=False, key=abs), shown=10),
    ]
    return Section("Activity", parts)


def differences(view: View) -> Section | None:
    if view.owner.kind != "Comparison" or (run := view.runs.get(view["job"])) is None:
        return None
    names = view["group_a"], view["group_b"]
    edges = columns(
        view.edges,
        "source",
        "target",
        "weight_a",
        "weight_b",
        "diff",
        "effect_size",
        "p",
        "p_adjusted",
        "significant",
    )
    edges = edges.assign(size=-edges["diff"].abs()).sort_values(["p", "size"]).drop(columns="size")
    found = edges[edges["significant"].astype(bool)]
    text = (
        f"Between {names[0]} (a) and {names[1]} (b), the difference is more than chance in {len(found):,} of "
        f"{counted(len(edges), 'edge')}."
    )
    if len(found):
        top = found.iloc[int(found["diff"].abs().argmax())]
        edge = ("from {} to {}" if view["directed"] else "between {} and {}").format(
            top["source"], top["target"]
        )
        text += f" The largest difference is {edge}: {top['weight_a']:.3g} against {top['weight_b']:.3g}."
    parts: list[Part] = [
        text,
        Figure(
            draw_difference(view.states, edges.assign(directed=view.edges["directed"]), names),
            f"The weight in {names[0]} less that in {names[1]}.",
        ),
        Table("differences", edges, shown=min(max(len(found), 5), 15)),
    ]
    if tested := [f"{name}_{part}" for name in run["option_measures"] for part in ("diff", "p_adjusted")]:
        parts.append(Table("centrality-differences", columns(view.states, "state", *tested)))
    adjusted = (
        f"adjusted {_ADJUSTED[run['option_adjust']]}" if run["option_adjust"] in _ADJUSTED else "not adjusted"
    )
    method = (
        f"The networks of {names[0]} and {names[1]} were compared in {run['option_iterations']:,} "
        f"permutations (seed {run['seed']}) of {run['units'][0]:,} and "
        f"{units_of(run['units'][1], run['option_unit'])}, {_SCHEMES[view['scheme']]}. P-values were "
        f"{adjusted}, and judged at {run['option_alpha']:g}."
    )
    return Section("Differences", parts, view.notes(view["job"]), method)
