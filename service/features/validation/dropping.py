"""Case-dropping on a stored network: how its results are stored, and how the report shows them.

The job `casedrop` follows the edge weights and `stability` the centralities. Both store the same properties.
"""

from pathloom.analyses.validation.dropping import (
    Casedrop,
    CentralityStability,
    Dropping,
    drop_for_edges,
    drop_for_states,
)
from pathloom.analyses.validation.options import CasedropOptions, StabilityOptions
from pathloom.cypher.findings import Findings, Nodes
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.engine.together import resampled
from pathloom.service.features.validation.wording import describe_cells, describe_draws
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Figure, Part, Section, Table, columns


def run_casedrop(target: Target, options: CasedropOptions) -> Outcome[Casedrop]:
    result = resampled(target, drop_for_edges, options)
    return Outcome(result, [findings("casedrop", result)])


def run_stability(target: Target, options: StabilityOptions) -> Outcome[CentralityStability]:
    result = resampled(target, drop_for_states, options)
    return Outcome(result, [findings("stability", result)])


def findings(job: str, result: Dropping) -> Findings:
    """Each measure's CS as a property of the network, and its curve as `DropLevel` nodes."""
    values = {f"cs_{measure}": curve.cs for measure, curve in result.curves.items()}
    nodes = [Nodes("DropLevel", result.to_frame())]
    details = {"units": result.n_cases, "not_assessable": result.not_assessable}
    return findings_of(job, result, result.options, values=values, nodes=nodes, details=details)


def casedrop_section(view: View) -> Section | None:
    return _section(view, "casedrop", "Stability of the order of edges", "edge weights")


def stability_section(view: View) -> Section | None:
    nodes = "variables" if view["signed"] else "states"
    return _section(view, "stability", f"Stability of the order of {nodes}", "centralities")


def _section(view: View, job: str, title: str, compared: str) -> Section | None:
    from pathloom.analyses.validation.plots import draw_dropping

    stored_run = view.runs.get(job)
    if stored_run is None:
        return None
    curves = columns(
        view.nodes("DropLevel", job), "measure", "drop", "mean", "sd", "share_above", "n_undefined"
    )
    definition = (
        f"the largest share of the units that can be dropped while {stored_run['option_certainty']:.0%} of "
        f"subsamples keep a {stored_run['option_correlation'].capitalize()} correlation of "
        f"{stored_run['option_threshold']:g} with the full data"
    )
    if reason := stored_run.get("not_assessable"):
        finding = f"The stability coefficient (CS) is not assessable: {reason}."
    else:
        coefficients = [_describe_coefficient(name, view[name]) for name in stored_run["own_properties"]]
        finding = f"The stability coefficient (CS) is {definition}: {', '.join(coefficients)}."
    parts: list[Part] = [
        finding,
        Figure(
            draw_dropping(curves, stored_run["option_threshold"]),
            f"How well the {compared} agree with those of all the data as more are dropped: the mean "
            "correlation, with one standard deviation.",
        ),
        Table(job, curves, shown=0, title="The correlation at each share dropped"),
    ]
    draws = describe_draws(stored_run, "subsamples")
    method = (
        f"The CS coefficient of the {compared} was {definition}, from {draws} at each share "
        f"(seed {stored_run['seed']})."
    )
    if job == "casedrop":
        method += f" Weights were compared over {describe_cells(stored_run)}."
    return Section(title, parts, view.notes(job), method, check=True)


def _describe_coefficient(property_name: str, cs: float | None) -> str:
    """As in "in strength 0.70", from the property `cs_in_strength`."""
    measure = property_name.removeprefix("cs_").replace("_", " ")
    return f"{measure} not assessable" if cs is None else f"{measure} {cs:.2f}"
