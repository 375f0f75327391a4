"""The differences in entropy between groups: how they are stored, and how a report shows them."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pathloom.analyses.core.wording import units_of
from pathloom.analyses.entropy.bayes import estimate_entropies
from pathloom.analyses.entropy.bayes_results import EntropyPosteriors, describe_difference, rate_density
from pathloom.analyses.entropy.chain import MEASURES, unit_of
from pathloom.analyses.entropy.options import BayesOptions
from pathloom.cypher.datasets import check_name
from pathloom.cypher.networks import Graph
from pathloom.errors import InputError
from pathloom.service.engine.context import New, Outcome, Snapshot, findings_of
from pathloom.service.engine.sides import chosen_sides, links_to_sides, obsolete_comparisons
from pathloom.service.engine.targets import Target
from pathloom.service.features.comparison.stored import side_courses
from pathloom.service.features.courses.titles import course_titles
from pathloom.service.features.entropy.bayes import describe_procedure, posterior_nodes, stored_posteriors
from pathloom.service.features.entropy.estimates import ESTIMATE_PARTS, confidence_level, stored_estimate
from pathloom.service.features.entropy.options import EntropyCompareOptions
from pathloom.service.privacy.view import View
from pathloom.service.report.findings import Candidate, Rank
from pathloom.service.report.section import Figure, Part, Section, Table
from pathloom.service.report.titles import side_titles
from pathloom.service.report.wording import NOT_PROOF_OF_NONE, students


def run(snapshot: Snapshot, options: EntropyCompareOptions) -> Outcome[EntropyPosteriors]:
    """Store a Comparison for each pair of groups. All are estimated together, to pair shared actors."""
    sides, subject = chosen_sides(snapshot, options)
    result = estimate_entropies({group: target.network() for group, target in sides.items()}, options)
    if len(result) < 2:
        raise InputError(
            " ".join(["A comparison needs two groups whose entropy can be estimated.", *result.notes])
        )
    options = options.but(prior=result.options.prior)

    name = check_name("comparison", options.name or f"entropy {subject}")
    pairs = result.pairs()
    values = {"job": "entropy-compare", "options": options.but(name=name).model_dump_json()}
    new = []
    for position, pair in enumerate(pairs):
        split = name if len(pairs) > 1 else None
        pair_name = f"{name}/{' vs '.join(pair)}" if split else name
        graph = Graph(pair_name, values | {"position": position, "split": split}, kind="Comparison")
        new.append(_comparison_of_pair(graph, result, {group: sides[group] for group in pair}, options))
    result = replace(result, titles=course_titles(sides))
    return Outcome(result, new=new, dropped=obsolete_comparisons(snapshot, name, new))


def _comparison_of_pair(
    graph: Graph, result: EntropyPosteriors, sides: dict[str, Target], options: BayesOptions
) -> New:
    a, b = sides
    values = dict(graph.values)
    values["side_courses"] = side_courses(target.stored_network.properties for target in sides.values())
    for side, (group, target) in zip("ab", sides.items(), strict=True):
        values |= {f"group_{side}": group, f"actors_{side}": target.stored_network.properties["actors"]}
    densities = {"a": rate_density(result[a]), "b": rate_density(result[b])}
    densities["difference"] = result.difference_density(a, b)
    pairs = result.differences.set_index(["a", "b"])
    found: dict[str, Any] = {"entropy_assessable": densities["difference"] is not None}
    for measure, row in pairs.loc[[(a, b)]].set_index("measure").iterrows():
        found |= {f"{measure}_diff_{name}": value for name, value in row.dropna().items()}
    details = {"units": [result[group].n_units for group in sides], "pairs": len(result.pairs())}
    findings = findings_of(
        "entropy-difference", result, options, values=found, nodes=posterior_nodes(densities), details=details
    )
    # Notes about other groups must not name them beside this pair: they may be too small to show.
    notes = dict.fromkeys(note for group in sides for note in result[group].notes)
    links = links_to_sides(target.stored_network.name for target in sides.values())
    return New(replace(graph, values=values, links=links), [replace(findings, notes=list(notes))])


def section(view: View) -> Section | None:
    if (stored_run := view.runs.get("entropy-difference")) is None:
        return None
    from pathloom.analyses.entropy import plots

    a, b = side_titles(view)
    difference = stored_estimate(view, "entropy_rate_diff")
    significant = view["entropy_rate_diff_significant"]
    if significant is None:  # only the interval was stored
        significant = difference.lower > 0 or difference.upper < 0
    settings = stored_run["option_ci"], stored_run["option_base"], stored_run.get("option_prior")
    parts: list[Part] = [describe_difference(a, b, difference, significant, *settings)]
    if not np.isnan(difference.mean):
        names = (*ESTIMATE_PARTS, "p_greater")
        found = stored_posteriors(view)
        rows = [
            (name.replace("_", " "), *(view[f"{name}_diff_{part}"] for part in names)) for name in MEASURES
        ]
        drawing = plots.draw_posteriors(
            {a: found["a"], b: found["b"]},
            {f"{a} − {b}": found["difference"]},
            unit_of(stored_run["option_base"]),
        )
        parts += [
            Figure(
                drawing,
                "The entropy rate of each group, and their difference. "
                f"The dots are the estimates, and the bars their {confidence_level(stored_run)} intervals.",
            ),
            Table(
                "entropy-differences",
                pd.DataFrame(rows, columns=["measure", *names]).dropna(),
                title="The difference in each measure",
            ),
        ]
    units = (
        f"{units_of(stored_run['units'][0], stored_run['option_unit'])} against {stored_run['units'][1]:,}"
    )
    method = f"Differences in entropy came from {describe_procedure(stored_run, units)}."
    if stored_run["option_unit"] != "transition":
        method += " Whoever was on both sides was paired."
    if stored_run.get("pairs", 1) > 1:
        method += " The verdicts allowed for all the pairs of groups, by Holm's method."
    findings = [] if np.isnan(difference.mean) else [_found(view, difference.mean, significant=significant)]
    return Section("The difference in entropy", parts, view.notes("entropy-difference"), method, findings)


def _found(view: View, difference: float, *, significant: bool) -> Candidate:
    a, b = side_titles(view)
    steadier, other = (b, a) if difference > 0 else (a, b)
    basis = f"It rests on {students(view['actors_a'])} on one side and {view['actors_b']:,} on the other."
    if significant:
        text = f"What students do next is easier to foresee in “{steadier}” than in “{other}”."
        return Candidate(Rank.DIFFERENCE, "entropy-compare", text, f"Unlikely to be chance. {basis}")
    text = f"Neither “{a}” nor “{b}” is clearly the more predictable."
    return Candidate(Rank.NOTHING_CLEAR, "entropy-compare", text, f"{basis} {NOT_PROOF_OF_NONE}")
