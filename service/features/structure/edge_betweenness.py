"""Show the betweenness of edges, which the job `centrality` stores on request, in the report."""

from pathloom.analyses.structure.options import EDGE_BETWEENNESS
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Figure, Part, Section, Table, columns


def section(view: View) -> Section | None:
    from pathloom.analyses.network.plots import draw_network

    if EDGE_BETWEENNESS not in view.runs.get("centrality", {}).get("edge_properties", ()):
        return None
    edges = columns(view.edges, "source", "target", "weight", EDGE_BETWEENNESS, "directed")
    edges = edges[edges[EDGE_BETWEENNESS] > 0].sort_values(EDGE_BETWEENNESS, ascending=False, kind="stable")
    drawing = draw_network(
        view.states[["state"]], edges.assign(weight=edges[EDGE_BETWEENNESS]), meaning="betweenness"
    )
    parts: list[Part] = [
        Figure(
            drawing, "Each edge is as wide as the number of shortest routes between two states that take it."
        ),
        Table(
            "edge-betweenness", edges.drop(columns="directed"), title="The edges on the most shortest routes"
        ),
    ]
    return Section(
        "Edges that are bridges", parts, method="An edge's betweenness counted the shortest paths along it."
    )
