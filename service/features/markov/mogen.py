"""The multi-order model of a stored network: how it is stored, and how the report shows it."""

from pathloom.analyses.markov.finding import POOLING
from pathloom.analyses.markov.multi_order import MultiOrder, fit_multi_order
from pathloom.cypher.findings import Nodes
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.derived import derived_name, derived_outcome
from pathloom.service.engine.targets import Target
from pathloom.service.features.markov.options import StoredMogenOptions
from pathloom.service.features.markov.path_network import parent_name, path_network_parts
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Figure, Part, Section, Table, columns


def run(target: Target, options: StoredMogenOptions) -> Outcome[MultiOrder]:
    """Fit the model, and store its network as a new one, with a `MarkovOrder` node for each order."""
    name = derived_name("mogen", target, options)
    result = fit_multi_order(target.network(), options)
    values = {"order": result.order, "optimal_order": result.optimal_order}
    nodes = [Nodes("MarkovOrder", result.fit.to_frame())]
    details = {"scored_events": result.fit.n_events}
    findings = findings_of("mogen", result, options, values=values, nodes=nodes, details=details)
    return derived_outcome(target, name, result, options, findings)


def section(view: View) -> Section | None:
    from pathloom.analyses.markov.plots import draw_criteria

    stored_run = view.runs.get("mogen")
    if stored_run is None:
        return None
    orders = columns(view.nodes("MarkovOrder"), "order", "loglik", "dof", "aic", "bic")
    criterion = stored_run["option_criterion"].upper()
    finding = (
        f"{criterion} chooses order {view['optimal_order']} for {parent_name(view)}, with "
        f"everyone pooled. This is its network of order {view['order']}."
    )
    if view["order"] > view["optimal_order"]:
        finding += " What a longer past changes in it may be chance."
    if view["optimal_order"] > 0:
        finding += f" {POOLING}"
    parts: list[Part] = [
        finding,
        Figure(draw_criteria(orders), "The ring marks the order that each criterion prefers."),
        Table("orders", orders, title="How well each order fits"),
        *path_network_parts(view),
    ]
    method = (
        f"Markov orders up to {len(orders) - 1} were fitted to the same {stored_run['scored_events']:,} "
        f"events, and compared by {criterion}."
    )
    return Section("The multi-order model", parts, view.notes("mogen"), method)
