"""The higher-order network of a stored network: how it is stored, and how the report shows it."""

from pathloom.analyses.markov.finding import POOLING
from pathloom.analyses.markov.higher_order import HigherOrder, grow_higher_order
from pathloom.cypher.database import Row
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.derived import derived_name, derived_outcome
from pathloom.service.engine.targets import Target
from pathloom.service.features.markov.options import StoredHonOptions
from pathloom.service.features.markov.path_network import parent_name, path_network_parts
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Part, Section


def run(target: Target, options: StoredHonOptions) -> Outcome[HigherOrder]:
    """Grow the higher-order network, and store it as a new network."""
    name = derived_name("hon", target, options)
    result = grow_higher_order(target.network(), options)
    values = {
        "order": result.max_order_observed,
        "max_order": result.max_order,
        "nodes_per_order": result.nodes_per_order,
    }
    details = {"applied_rule": result.rule, "reason": result.reason()}
    findings = findings_of("hon", result, options, values=values, details=details)
    return derived_outcome(target, name, result, options, findings)


def section(view: View) -> Section | None:
    stored_run = view.runs.get("hon")
    if stored_run is None:
        return None
    reason = stored_run.get("reason", POOLING)
    nodes_with_past = sum(view["nodes_per_order"][1:])
    parts: list[Part]
    if nodes_with_past:
        parts = [
            f"The states of {parent_name(view)} get a node for each past after which the "
            f"pooled paths go on differently: {nodes_with_past:,} of the {view['n_states']:,} nodes have "
            f"such a past. {reason}",
            *path_network_parts(view),
        ]
    else:
        parts = [f"No state was split by its past, so this is {parent_name(view)} again. {reason}"]
    return Section("The higher-order network", parts, view.notes("hon"), _method(view, stored_run))


def _method(view: View, stored_run: Row) -> str:
    method = f"A higher-order network (Xu and others, 2016) was grown up to order {view['max_order']}"
    if "option_max_order" not in stored_run:
        method += f", as the Markov-order test allowed (seed {stored_run['seed']})"
    method += f", with a minimum path count of {stored_run['option_min_freq']:,}"
    if stored_run["option_collapse_repeats"]:
        method += " and repeats collapsed"
    method += "."
    if stored_run.get("applied_rule") == "tested":
        method += " Each node also had to pass a G² test at 0.05, with Bonferroni's adjustment."
    return method
