"""The split-half reliability of a stored network: how it is stored, and how the report shows it."""

import pandas as pd

from pathloom.analyses.validation.agreement import METRICS
from pathloom.analyses.validation.options import ReliabilityOptions
from pathloom.analyses.validation.reliability import Reliability, split_half
from pathloom.cypher.findings import Findings, Nodes
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.engine.together import resampled
from pathloom.service.features.validation.wording import describe_cells, describe_draws
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Figure, Part, Section, Table


def run(target: Target, options: ReliabilityOptions) -> Outcome[Reliability]:
    result = resampled(target, split_half, options)
    return Outcome(result, [findings(result)])


def findings(result: Reliability) -> Findings:
    """Each metric's mean and sd as properties of the network, and its histogram as a `SplitHalf` node."""
    values: dict[str, float | None] = {}
    for metric in METRICS:
        spread = getattr(result, metric)
        values[f"split_half_{metric}"] = spread.mean
        values[f"split_half_{metric}_sd"] = spread.sd
    if result.not_assessable:
        values["split_half_correlation"] = None
        values["split_half_correlation_sd"] = None
    details = {"units": result.n_units, "not_assessable": result.not_assessable}
    bins = result.histograms().groupby("metric", sort=False).agg(list).reset_index()
    nodes = [Nodes("SplitHalf", bins)]
    return findings_of("reliability", result, result.options, values=values, nodes=nodes, details=details)


def section(view: View) -> Section | None:
    from pathloom.analyses.validation.plots import draw_reliability

    stored_run = view.runs.get("reliability")
    if stored_run is None:
        return None
    bins = view.nodes("SplitHalf").explode(["low", "high", "count"]).infer_objects()
    table = pd.DataFrame(
        [(metric, view[f"split_half_{metric}"], view[f"split_half_{metric}_sd"]) for metric in METRICS],
        columns=["metric", "mean", "sd"],
    )
    correlation = view["split_half_correlation"]
    if correlation is None:
        reason = stored_run.get("not_assessable", "the halves do not vary")
        finding = f"Split-half reliability is not assessable: {reason}."
    else:
        finding = f"The networks of two random parts correlate at {correlation:.3f} on average."
    parts: list[Part] = [
        finding,
        Figure(draw_reliability(bins), "How the two networks compared, over all the splits."),
        Table("split-half", table, shown=0, title="How the halves agree"),
    ]
    method = (
        f"Split-half reliability was the Pearson correlation over {describe_cells(stored_run)}, in "
        f"{describe_draws(stored_run, 'random splits')} (seed {stored_run['seed']})."
    )
    return Section("Split-half reliability", parts, view.notes("reliability"), method, check=True)
