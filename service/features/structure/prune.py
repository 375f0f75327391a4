"""Mark the edges that pruning keeps, and show them in the report."""

from pathloom.analyses.core.wording import counted
from pathloom.analyses.network.model import Network
from pathloom.analyses.structure.options import PruneOptions
from pathloom.analyses.structure.pruning import prune_network
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Figure, Part, Section, Table, columns


def run(target: Target, options: PruneOptions) -> Outcome[Network]:
    network = target.weights_only()
    result = prune_network(network, options)
    return Outcome(
        result, [findings_of("prune", result, options, edges=network.edge_frame(kept=result.weights != 0))]
    )


def section(view: View) -> Section | None:
    if (stored_run := view.runs.get("prune")) is None:
        return None
    from pathloom.analyses.network.plots import draw_network

    kept = view.edges[columns(view.edges, "kept")["kept"].astype(bool)].drop(
        columns="stable", errors="ignore"
    )
    rule = stored_run["option_method"]
    level = stored_run[f"option_{'alpha' if rule == 'disparity' else rule}"]
    parts: list[Part] = [
        Figure(
            draw_network(view.states, kept, minimum=0),
            f"Kept: {len(kept):,} of {counted(len(view.edges), 'edge')}.",
        ),
        Table(
            "pruned", columns(kept, "source", "target", "weight"), shown=0, title="The edges that were kept"
        ),
    ]
    method = f"Edges were pruned by the {rule} rule, at {level:g}"
    method += ", sparing those that held the network together." if stored_run["option_connected"] else "."
    return Section("The main edges", parts, view.notes("prune"), method)
