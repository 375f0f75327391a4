"""The intervals of a stored network's entropy: how they are stored, and how a report shows them."""

from typing import Any

import numpy as np
import pandas as pd

from pathloom.analyses.core.wording import units_of
from pathloom.analyses.entropy.bayes import estimate_entropy
from pathloom.analyses.entropy.bayes_results import (
    NOT_ASSESSABLE,
    EntropyPosterior,
    describe_estimate,
    rate_density,
)
from pathloom.analyses.entropy.chain import MEASURES, unit_of
from pathloom.analyses.entropy.options import BayesOptions
from pathloom.cypher.database import Row
from pathloom.cypher.findings import Nodes
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.features.entropy.estimates import ESTIMATE_PARTS, confidence_level, stored_estimate
from pathloom.service.features.entropy.network import uncoloured_states, without_prefix
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Figure, Part, Section, Table, columns


def run(target: Target, options: BayesOptions) -> Outcome[EntropyPosterior]:
    result = estimate_entropy(target.network(), options)
    states = result.state_frame().rename(columns=lambda name: name.removeprefix("row_"))
    edges = result.to_frame()
    edges = edges[result.network.weights[result.network.counts > 0] > 0].drop(columns="count")
    edges = edges.rename(columns=lambda name: f"entropy_{name}" if "_" in name else name)
    nodes = posterior_nodes({"rate": rate_density(result)})
    parts = {"values": result.facts(), "states": states, "edges": edges, "nodes": nodes}
    details = {"units": result.n_units}
    return Outcome(result, [findings_of("entropy-bayes", result, result.options, details=details, **parts)])


def section(view: View) -> Section | None:
    if (stored_run := view.runs.get("entropy-bayes")) is None:
        return None
    from pathloom.analyses.entropy import plots

    title = "How well the entropy is known"
    notes = view.notes("entropy-bayes")
    units = units_of(stored_run["units"], stored_run["option_unit"])
    level = confidence_level(stored_run)
    method = f"{level} intervals of the entropy came from {describe_procedure(stored_run, units)}."
    found = stored_estimate(view, "entropy_rate")
    if np.isnan(found.mean):
        return Section(title, [NOT_ASSESSABLE], notes, method, check=True)
    unit = unit_of(stored_run["option_base"])
    least = f"{100 * stored_run['option_min_share']:g}%"
    estimates = [
        f"{name}_{part}" for name in ("contribution", "share") for part in ("mean", "lower", "upper")
    ]
    edges = columns(without_prefix(view.edges), "source", "target", *estimates, "credible")
    rows = [
        (name.replace("_", " "), *(view[f"{name}_{part}"] for part in ESTIMATE_PARTS)) for name in MEASURES
    ]
    settings = stored_run["option_ci"], stored_run["option_base"], stored_run.get("option_prior")
    parts: list[Part] = [
        f"{describe_estimate(found, *settings)}.",
        Figure(
            plots.draw_posteriors({"": stored_posteriors(view)["rate"]}, {}, unit),
            f"How uncertain the rate is. The dot is the estimate, and the bar its {level} interval.",
        ),
        Table(
            "entropy-posterior",
            pd.DataFrame(rows, columns=["measure", *ESTIMATE_PARTS]).dropna(),
            title="Each measure with its interval",
        ),
        Figure(
            plots.draw_skeleton(uncoloured_states(view), edges),
            f"The skeleton: edges whose share of the rate has an interval that lies above {least}.",
        ),
        Table(
            "entropy-skeleton",
            edges.sort_values("contribution_mean", ascending=False),
            shown=0,
            title="Each edge's part of the entropy rate",
        ),
    ]
    return Section(title, parts, notes, method, check=True)


def posterior_nodes(densities: dict[str, dict[str, Any] | None]) -> list[Nodes]:
    """A node for each estimate that is assessable."""
    rows = [{"of": name, **density} for name, density in densities.items() if density]
    return [Nodes("EntropyPosterior", pd.DataFrame(rows))] if rows else []


def stored_posteriors(view: View) -> dict[str, Any]:
    """The stored `EntropyPosterior` nodes, by what each is an estimate of."""
    return {row["of"]: row for row in view.nodes("EntropyPosterior").to_dict("records")}


def describe_procedure(stored_run: Row, units: str) -> str:
    """How the intervals were made, from these `units`."""
    if (prior := stored_run.get("option_prior")) is None:
        return (
            f"a jackknife of {units}, with Student's t. It corrected the estimates for the size of the "
            "sample, and an allowance was added for edges not yet seen"
        )
    weighted = "" if stored_run["option_unit"] == "transition" else "a Bayesian bootstrap of "
    return (
        f"{stored_run['option_iterations']:,} posterior draws (seed {stored_run['seed']}), from a "
        f"Dirichlet prior of {prior:g} in each cell and {weighted}{units}"
    )
