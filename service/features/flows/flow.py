"""The flow of a stored network: how it is stored, and how a report shows it."""

import json

from pathloom.analyses.flows.flow import Flow, follow
from pathloom.analyses.flows.flow import together as together
from pathloom.analyses.flows.options import END, START, FlowOptions
from pathloom.analyses.flows.wording import axis_title, commonest_sentence
from pathloom.cypher.findings import Nodes
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.privacy.paths import OVERLAPPING, rounding_sentence
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Figure, Part, Section, Table, columns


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

    title = "Where actors go"
    nodes = view.nodes("FlowNode")
    if nodes.empty:
        return Section(title, ["The flow rests on too few actors, or on a withheld state."])
    options = FlowOptions(**json.loads(stored_run["options"]))
    rounding = rounding_sentence(view.min_actors)
    parts: list[Part]
    if "count" in nodes:
        bands = columns(view.nodes("FlowBand"), "offset", "source", "target", "count")
        drawing = alluvial.draw_alluvial(nodes, bands, list(view.states["state"]), options)
        if view.min_actors > 1:
            drawing = drawing.noting(
                "Bands that rest on few actors, or would give such a one away, are left out."
            )
        parts = [
            f"{commonest_sentence(nodes, options)} {rounding}".strip(),
            Figure(drawing, f"{axis_title(options)}."),
            Table("flow", nodes, shown=5),
            Table("flow-bands", bands.sort_values("count", ascending=False, kind="stable"), shown=5),
        ]
    else:
        parts = [
            f"{OVERLAPPING} Only numbers of people are given. {rounding}",
            Figure(
                plots.draw_shares(nodes, options, "actors"), "How many actors are ever in each state there."
            ),
            Table("flow", nodes, shown=5),
        ]
    method = f"The flow kept the {options.top} commonest states of each column, and pooled the rest."
    return Section(title, parts, view.notes("flow"), method)
