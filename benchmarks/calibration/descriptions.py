"""The claims of `state_frequencies`, `sequence_table`, `centrality_intervals` and `edge_betweenness`."""

from functools import cache

import numpy as np

import pathloom
from calibration.claims import COVERAGE, NULL_CELLS, NULL_STUDIES, Claim
from calibration.comparisons import errors, same_weights, sampled, share_below
from calibration.designs import planted_edge, population

MEASURES = ("in_strength", "closeness", "betweenness", "pagerank")


def claimed(test, prefix=""):
    return {f"{prefix}Cells": share_below(test.p_values), f"{prefix}Findings": test.significant.any()}


def in_four(study):
    """Each side's learners are split in two."""
    log = study.log.assign(group=study.log["side"].cat.codes * 2 + study.log["learner"] % 2)
    return pathloom.build_network(log, actor="learner", session="session", action="state", by="group")


def share_covered(truth, lower, upper):
    given = ~np.isnan(lower)
    return ((lower <= truth + 1e-9) & (truth <= upper + 1e-9))[given].mean() if given.any() else np.nan


@cache
def true_shares(design):
    found = pathloom.state_frequencies(population(design).whole)
    return dict(zip(found.states, found.share[0], strict=True))


def judge_frequencies(study):
    found = pathloom.state_frequencies(study.sides, seed=study.seed)
    figures = claimed(found.test) | {"Whole": found.p < 0.05, "χ² test": found.p_classic < 0.05}
    if study.seed % 2 == 0:
        figures |= claimed(pathloom.state_frequencies(in_four(study), seed=study.seed).test, "Four groups: ")
    if not study.design.log:
        truth = np.array([true_shares(study.design)[state] for state in found.states])
        figures["Covered"] = share_covered(truth, found.ci_lower, found.ci_upper)
    return figures


def power_of_frequencies(study):
    found = pathloom.state_frequencies(study.sides, seed=study.seed)
    return {"Power": found.test.significant[0, found.states.index(planted_edge(study.design)[1])]}


def judge_indices(study):
    return claimed(pathloom.sequence_table(study.sides, seed=study.seed).test)


def power_of_indices(study):
    """On side a, a tenth of the events repeat the one before."""
    log = study.log.copy()
    repeats = np.random.default_rng(study.seed).random(len(log)) < 0.1
    repeats &= (log["side"] == "a") & (log["session"].diff() == 0)
    log.loc[repeats, "state"] = log["state"].shift()[repeats]
    sides = pathloom.build_network(log, actor="learner", session="session", action="state", by="side")
    found = pathloom.sequence_table(sides, seed=study.seed)
    return {"Power": found.test.significant[0, found.indices.index("change_rate")]}


@cache
def true_centralities(design):
    return pathloom.centralities(population(design).whole, measures=MEASURES)


def judge_intervals(study):
    figures = {}
    for prefix, method in (("", "expanded"), ("Percentile: ", "percentile"))[: 1 + (study.seed % 4 == 0)]:
        found = pathloom.centrality_intervals(
            study.whole, measures=MEASURES, seed=study.seed, iterations=400, ci_method=method
        )
        truth = true_centralities(study.design).loc[list(study.whole.states)]
        for name in MEASURES:
            figures[prefix + name] = share_covered(
                truth[name].to_numpy(), found.ci_lower[name], found.ci_upper[name]
            )
    return figures


def bridges(study):
    return pathloom.permutation(
        pathloom.edge_betweenness(study.sides), seed=study.seed, scheme="between", iterations=400
    )


CLAIMS = [
    Claim(
        "State frequencies",
        judge_frequencies,
        same_weights,
        {
            "Cells": NULL_CELLS,
            "Findings": NULL_STUDIES,
            "Whole": NULL_STUDIES,
            "Four groups: Cells": NULL_CELLS,
            "Four groups: Findings": NULL_STUDIES,
        },
        {"Covered": COVERAGE},
        power_of_frequencies,
    ),
    Claim(
        "Indices of sequences",
        judge_indices,
        same_weights,
        {"Cells": NULL_CELLS, "Findings": NULL_STUDIES},
        power=power_of_indices,
    ),
    Claim(
        "Intervals of centralities",
        judge_intervals,
        sampled(lambda design: not design.log and design.sides == "apart" and not design.lone_state),
        at_least=dict.fromkeys(MEASURES, COVERAGE),
        share_of_studies=0.25,
    ),
    Claim(
        "Edge betweenness",
        lambda study: errors(bridges(study)),
        sampled(same_weights),
        {"Edges": NULL_CELLS, "Findings": NULL_STUDIES, "Whole": NULL_STUDIES},
        power=lambda study: {"Power": bridges(study).significant.any()},
        share_of_studies=0.25,
    ),
]
