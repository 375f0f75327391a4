"""The flow of a stored network: how it is stored, and how a report shows it."""

import json

import pandas as pd

from pathloom.analyses.alerts.phrases import activity_name
from pathloom.analyses.flows.flow import Flow, follow
from pathloom.analyses.flows.flow import together as together
from pathloom.analyses.flows.options import END, START, FlowOptions
from pathloom.analyses.flows.wording import NO_STATES, axis_title, commonest_sentence
from pathloom.cypher.findings import Nodes
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.privacy.paths import OVERLAPPING, rounding_sentence
from pathloom.service.privacy.view import View
from pathloom.service.report.findings import Candidate, Rank
from pathloom.service.report.section import Figure, Part, Section, Table, columns
from pathloom.service.report.wording import only_counted, share_text, students


def run(target: Target, options: FlowOptions) -> Outcome[Flow]:
    result = follow(target.network(), options)
    anchor = result.options.anchor
    nodes = [Nodes("FlowNode", result.nodes), Nodes("FlowBand", result.bands)]
    details = {"anchor": "" if anchor in (START, END) else anchor}
    return Outcome(result, [findings_of("flow", result, result.options, nodes=nodes, details=details)])


def section(view: View) -> Section | None:
    if (stored_run := view.runs.get("flow")) is None:
        return None
    from pathloom.analyses.flows import alluvial, plots

    title = "Where students go"
    nodes = view.nodes("FlowNode")
    if nodes.empty:
        return Section(title, ["The flow rests on too few actors, or on a withheld state."])
    options = FlowOptions(**json.loads(stored_run["options"]))
    rounding = rounding_sentence(view.min_actors)
    found = _found(view, nodes, options)
    parts: list[Part]
    if "count" in nodes:
        bands = columns(view.nodes("FlowBand"), "offset", "source", "target", "count")
        drawing = alluvial.draw_alluvial(nodes, bands, list(view.states["state"]), options)
        if view.min_actors > 1:
            drawing = drawing.noting(
                "Bands that rest on few actors, or would give such a one away, are left out."
            )
        said = found and options.anchor in (START, END)
        commonest = "" if said else commonest_sentence(nodes, options)
        parts = [
            " ".join(filter(None, [commonest, rounding])),
            Figure(drawing, f"{axis_title(options)}. The wider a band, the more go that way."),
            Table("flow", nodes, shown=0, title="The states in each column"),
            Table(
                "flow-bands",
                bands.sort_values("count", ascending=False, kind="stable"),
                shown=5,
                title="The widest bands",
            ),
        ]
    else:
        parts = [
            f"{OVERLAPPING} Only numbers of people are given. {rounding}",
            Figure(
                plots.draw_shares(nodes, options, "actors"), "How many actors are ever in each state there."
            ),
            Table("flow", nodes, shown=5, title="The states in each column"),
        ]
    method = f"The flow kept the {options.top} commonest states of each column, and pooled the rest."
    return Section(title, [part for part in parts if part], view.notes("flow"), method, found)


def _found(view: View, nodes: pd.DataFrame, options: FlowOptions) -> list[Candidate]:
    """How sessions most often begin or end, or what most often follows the anchor."""
    if "count" not in nodes or options.period:
        return []
    at_an_end = options.anchor in (START, END)
    column = nodes[(nodes["offset"] == (0 if at_an_end else 1)) & ~nodes["state"].isin(NO_STATES)]
    if column.empty:
        return []
    top = column.nlargest(1, "count").iloc[0]
    activity = f"{activity_name(top['state'])} ({share_text(top['share'])})"
    if at_an_end:
        text = f"Sessions most often {'begin' if options.anchor == START else 'end'} with {activity}."
    else:
        text = f"The commonest activity straight after {activity_name(options.anchor)} is {activity}."
    return [Candidate(Rank.DESCRIPTION, "flow", text, only_counted(students(view["actors"])))]
