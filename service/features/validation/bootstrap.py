"""The bootstrap of a stored network: how each edge's interval is stored, and how the report shows it."""

from pathloom.analyses.core.wording import counted
from pathloom.analyses.validation.bootstrap import bootstrap
from pathloom.analyses.validation.intervals import Bootstrap, SignedBootstrap
from pathloom.analyses.validation.options import BootstrapOptions
from pathloom.cypher.database import Row
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.engine.together import resampled
from pathloom.service.features.validation.wording import describe_draws
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Figure, Part, Section, Table, columns


def run(target: Target, options: BootstrapOptions) -> Outcome[Bootstrap]:
    """Bootstrap the network. Each column of the result's table becomes a property of the edges."""
    result = resampled(target, bootstrap, options)
    edges = result.to_frame()
    findings = findings_of(
        "bootstrap",
        result,
        options,
        values={"stable_edges": edges["stable"].sum()},
        states=result.state_frame() if isinstance(result, SignedBootstrap) else None,
        edges=edges,
        details={
            "units": result.n_units,
            "edge_threshold": result.edge_threshold,
            "not_assessable": result.not_assessable,
        },
    )
    return Outcome(result, [findings])


def section(view: View) -> Section | None:
    """The edges with their intervals, or None if the network has not been bootstrapped."""
    from pathloom.analyses.validation.plots import draw_intervals

    stored_run = view.runs.get("bootstrap")
    if stored_run is None:
        return None
    level = f"{100 * (1 - stored_run['option_alpha']):g}%"
    if view["signed"]:
        extra_columns = ["inclusion", "stable"]
        meaning, method_ending = _explain_signed(view, level)
    else:
        extra_columns = ["instability", "stable", "count", "actors"]
        meaning, method_ending = _explain_transitions(stored_run, level)
    edges = columns(view.edges, "source", "target", "weight", "ci_lower", "ci_upper", *extra_columns)

    if reason := stored_run.get("not_assessable"):
        finding = f"Whether edges are stable is not assessable: {reason}."
    else:
        finding = f"Stable: {edges['stable'].sum():,.0f} of {counted(len(edges), 'edge')} shown. {meaning}"
    parts: list[Part] = [
        finding,
        Figure(
            draw_intervals(edges.assign(directed=view.edges["directed"])),
            f"Weights with their {level} intervals.",
        ),
        Table(
            "intervals",
            edges.sort_values("weight", ascending=False, key=abs),
            shown=10,
            title="The heaviest edges, with their intervals",
        ),
    ]
    if view["signed"]:
        states = columns(view.states, "state", *stored_run["state_properties"])
        parts.append(
            Table("centrality-intervals", states, shown=0, title="Centralities with their intervals")
        )
    draws = describe_draws(stored_run, "bootstrap resamples")
    method = (
        f"{level} {stored_run['option_ci_method']} intervals came from {draws} "
        f"(seed {stored_run['seed']}){method_ending}"
    )
    return Section("Edges and their intervals", parts, view.notes("bootstrap"), method, check=True)


def _explain_transitions(stored_run: Row, level: str) -> tuple[str, str]:
    """What "stable" means for a transition, and the ending of the sentence on the method."""
    if stored_run["option_inference"] == "threshold":
        rule = f"stayed at or above {stored_run['edge_threshold']:.3g}"
    else:
        low, high = stored_run["option_consistency_range"]
        rule = f"stayed between {low:g} and {high:g} times its weight"
    meaning = (
        f"Such an edge {rule} in {level} of the resamples. Stability measures precision, and is no test of "
        "significance."
    )
    method_ending = f". An edge counted as stable if it {rule} in {level} of them."
    # A run that is stored without min_units was made by a version that had no exact limits.
    if stored_run["option_ci_method"] == "expanded" and "option_min_units" in stored_run:
        method_ending = (
            f", and were widened to exact limits at each edge's effective sample size{method_ending}"
        )
    return meaning, method_ending


def _explain_signed(view: View, level: str) -> tuple[str, str]:
    """What "stable" means for an edge of a survey's network, and the ending of the sentence on the method."""
    meaning = (
        f"The {level} interval of such an edge excludes zero. Inclusion is the share of resamples that have "
        "the edge."
    )
    if view["method"] == "glasso":
        meaning += (
            " The lasso shrinks weights, so these intervals show stability, and are no test of significance."
        )
    return meaning, ", each fitted afresh."
