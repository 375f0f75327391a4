"""The figures and the table of a network whose nodes are paths, which `mogen` and `hon` both show."""

from pathloom.service.engine.job import DEFAULT_NETWORK
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Figure, Part, Table, columns


def path_network_parts(view: View) -> list[Part]:
    from pathloom.analyses.markov.plots import draw_path_network, draw_shifts

    parts: list[Part] = [
        Figure(draw_path_network(view.states, view.edges), "A node is named by its path, oldest state first.")
    ]
    if view["order"] > 1:
        parts.append(Figure(draw_shifts(view.edges), "The steps that differ most after a longer past."))
    edges = view.edges.sort_values(["order", "count"], ascending=False, kind="stable")
    shown = columns(edges, "source", "target", "weight", "first_order_weight", "count", "actors")
    return [*parts, Table("paths", shown, title="The steps after each past")]


def parent_name(view: View) -> str:
    """The network that this one is derived from, in a sentence."""
    parent = view["derived_from"]
    return "the main network" if parent == DEFAULT_NETWORK else f"the network {parent}"
