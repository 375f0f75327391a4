"""Store the intervals of a network's centralities, and show them in the report."""

from pathloom.analyses.validation.centrality_intervals import CentralityIntervals, bootstrap_centralities
from pathloom.analyses.validation.options import CentralityIntervalOptions
from pathloom.cypher.findings import Links, Nodes
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.features.validation.wording import describe_draws
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Figure, Part, Section, Table, columns

_JOB = "centrality-intervals"


def run(target: Target, options: CentralityIntervalOptions) -> Outcome[CentralityIntervals]:
    result = bootstrap_centralities(target.any_network(), options)
    rows = result.to_frame().assign(actors=target.stored_network.properties["actors"])
    links = Links("OF_STATE", "state", rows[[]].assign(node=rows.index, end=rows["state"]))
    nodes = [Nodes("CentralityInterval", rows, [links])]
    return Outcome(
        result, [findings_of(_JOB, result, options, nodes=nodes, details={"units": result.n_units})]
    )


def section(view: View) -> Section | None:
    from pathloom.analyses.validation.centrality_plots import draw_centrality_intervals

    if (stored_run := view.runs.get(_JOB)) is None:
        return None
    rows = columns(view.nodes("CentralityInterval"), "measure", "state", "value", "ci_lower", "ci_upper")
    level = 1 - stored_run["option_alpha"]
    parts: list[Part] = [
        Figure(
            draw_centrality_intervals(rows, level), f"Centralities with their {100 * level:g}% intervals."
        ),
        Table("centrality-intervals", rows, shown=0, title="Centralities with their intervals"),
    ]
    method = (
        f"The {stored_run['option_ci_method']} intervals of the centralities came from "
        f"{describe_draws(stored_run, 'bootstrap resamples')} (seed {stored_run['seed']})."
    )
    return Section("Centralities and their intervals", parts, view.notes(_JOB), method, check=True)
