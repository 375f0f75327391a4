"""Test a stored network's order, and store the networks with memory that derive from it."""

from pathloom.analyses.memory.graph import PathNetwork
from pathloom.analyses.memory.higher_order import grow_higher_order
from pathloom.analyses.memory.multi_order import fit_multi_order
from pathloom.analyses.memory.order_test import OrderTest, run_order_test
from pathloom.analyses.options.memory import OrderOptions
from pathloom.cypher.datasets import check_name
from pathloom.cypher.findings import Findings, Nodes
from pathloom.cypher.networks import Graph, named
from pathloom.errors import InputError
from pathloom.service.catalog.memory import DerivedOptions, StoredHonOptions, StoredMogenOptions
from pathloom.service.jobs.context import New, Outcome, findings_of
from pathloom.service.jobs.targets import Target

_INHERITED = ("gap", "filter", "n_sequences", "events", "actors", "group", "position")


def markov_order(target: Target, options: OrderOptions) -> Outcome:
    result = run_order_test(target.network(), options)
    return Outcome(result, [order_findings(result)])


def order_findings(result: OrderTest) -> Findings:
    values = {
        "markov_order": result.optimal_order,
        "markov_order_at_least": result.at_least,
        "markov_order_aic": result.fit.aic_order,
        "markov_order_bic": result.fit.bic_order,
    }
    nodes, details = [Nodes("MarkovOrder", result.to_frame())], {"scored_events": result.fit.n_events}
    return findings_of("markov-order", result, result.options, values=values, nodes=nodes, details=details)


def mogen(target: Target, options: StoredMogenOptions) -> Outcome:
    name = _name("mogen", target, options)
    result = fit_multi_order(target.network(), options)
    values = {"order": result.order, "optimal_order": result.optimal_order}
    nodes, details = [Nodes("MarkovOrder", result.fit.to_frame())], {"scored_events": result.fit.n_events}
    findings = findings_of("mogen", result, options, values=values, nodes=nodes, details=details)
    return _derived(target, name, result, options, findings)


def hon(target: Target, options: StoredHonOptions) -> Outcome:
    name = _name("hon", target, options)
    result = grow_higher_order(target.network(), options)
    values = {
        "order": result.max_order_observed,
        "max_order": result.max_order,
        "nodes_per_order": result.nodes_per_order,
    }
    return _derived(target, name, result, options, findings_of("hon", result, options, values=values))


def _name(job: str, target: Target, options: DerivedOptions) -> str:
    """The name of the new network, or of the split that it is a group of. It replaces only its own kind."""
    parent = target.owner.properties.get("split", target.owner.name)
    name = check_name("network", options.name or f"{parent} {job}")
    if "/" in name:
        raise InputError(f"A network's name cannot hold a slash, which marks its groups; got {name!r}.")
    owners = target.snapshot.owners.values()
    if any(
        owner.properties.get("job") != job for owner in (*named(owners, name), *named(owners, f"{name}/*"))
    ):
        raise InputError(f"{name!r} is the name of another kind of network. Choose another name.")
    return name


def _derived(
    target: Target, name: str, result: PathNetwork, options: DerivedOptions, findings: Findings
) -> Outcome:
    parent = target.owner
    values = {key: parent.properties.get(key) for key in _INHERITED} | {
        "job": findings.analysis,
        "options": options.model_dump_json(),
        "method": findings.analysis,
        "derived_from": parent.name,
        "directed": True,
        "n_states": result.n_nodes,
    }
    if "split" in parent.properties:
        values["split"], name = name, f"{name}/{target.group}"
    edges = result.edges.assign(distance=1 / result.edges["weight"])
    graph = Graph(
        name, values, result.nodes, edges, state_labels=["Path"], links=[("DERIVED_FROM", parent.name, {})]
    )
    return Outcome(result, new=[New(graph, [findings])])
