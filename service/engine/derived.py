"""The name and the properties of a derived network, such as a higher-order one.

A derived network is deleted when its parent is rebuilt, and then derived again from its recipe.
"""

from typing import TypeVar

from pathloom.analyses.markov.graph import PathNetwork
from pathloom.cypher.findings import Findings
from pathloom.cypher.networks import Graph, check_network_name
from pathloom.errors import InputError
from pathloom.service.engine.context import New, Outcome
from pathloom.service.engine.targets import Target
from pathloom.service.features.markov.options import DerivedOptions

Derived = TypeVar("Derived", bound=PathNetwork)

_INHERITED = ("gap", "gap_cut_percent", "filter", "n_sequences", "events", "actors", "group", "position")


def derived_name(job: str, target: Target, options: DerivedOptions) -> str:
    """The name of the new network, or of its split. Only a network that the same job made may be replaced."""
    name = check_network_name(options.name or f"{target.stored_network.family} {job}")
    stored_networks = target.snapshot.stored_networks.values()
    if any(
        stored_network.properties.get("job") != job
        for stored_network in stored_networks
        if stored_network.family == name
    ):
        raise InputError(f"{name!r} is the name of another kind of network. Choose another name.")
    return name


def derived_outcome(
    target: Target, name: str, result: Derived, options: DerivedOptions, findings: Findings
) -> Outcome[Derived]:
    """The outcome that stores a derived network, linked to its parent."""
    parent = target.stored_network
    values = {key: parent.properties.get(key) for key in _INHERITED} | {
        "job": findings.analysis,
        "options": options.model_dump_json(),
        "method": findings.analysis,
        "derived_from": parent.name,
        "directed": True,
        "n_states": result.n_nodes,
    }
    if "split" in parent.properties:
        values["split"] = name
        name = f"{name}/{target.group}"
    edges = result.edges.assign(distance=1 / result.edges["weight"])
    graph = Graph(
        name, values, result.nodes, edges, state_labels=["Path"], links=[("DERIVED_FROM", parent.name, {})]
    )
    return Outcome(result, new=[New(graph, [findings])])
