"""The claims of `discover_patterns`, `lag_test` and `funnel`."""

from functools import cache

import numpy as np

import pathloom
from calibration.claims import COVERAGE, NULL_CELLS, NULL_STUDIES, Claim
from calibration.comparisons import share_below
from calibration.designs import planted_edge, population, state_names

BOUNDS = {"Cells": NULL_CELLS, "Findings": NULL_STUDIES}
ROLES = {"actor": "learner", "session": "session", "action": "state"}


def errors(frame):
    return {"Cells": share_below(frame["p"].to_numpy()), "Findings": frame["significant"].any()}


def compared(study, groups=None):
    return pathloom.discover_patterns(groups or study.sides, seed=study.seed).to_frame()


def power_of_patterns(study):
    frame = compared(study)
    return {"Power": planted_edge(study.design) in set(frame.loc[frame["significant"], "pattern"])}


def judge_three_groups(study):
    """Side b is halved at random, so the smallest and least active side is held against two others."""
    log = study.log
    third = np.where(log["side"] == "a", 0, 1 + log["learner"] % 2)
    return errors(compared(study, pathloom.build_network(log.assign(third=third), **ROLES, by="third")))


def judge_clusters(study):
    """One population without habits, in which any cluster is a slice of noise."""
    clusters = pathloom.build_mmm(study.whole, k=2, unit="actor", seed=study.seed)
    if np.count_nonzero(clusters.sizes) < 2:
        return {"Findings": False}
    return {"Findings": compared(study, clusters)["significant"].any()}


def lag_frame(study):
    """The test of the study's sessions in a random order. A planted study then gets its edge in 15% more."""
    rng = np.random.default_rng(study.seed)
    log = study.log
    session = log["session"].to_numpy()
    state = log["state"].take(np.lexsort((rng.random(len(log)), session))).set_axis(log.index)
    if study.planted:
        source, target = planted_edge(study.design)
        follows = (state.shift() == source) & (log["session"].diff() == 0)
        state[follows & (rng.random(len(log)) < 0.15)] = target
    return pathloom.lag_test(pathloom.build_network(log.assign(state=state), **ROLES)).to_frame()


def judge_lag(study):
    frame = lag_frame(study)
    tested = frame.dropna(subset="p")
    alone = {"z alone": (tested["z"].abs() > 1.96).mean(), "Classic": (tested["p_classic"] < 0.05).mean()}
    return errors(frame) | alone


def power_of_lag(study):
    significant = lag_frame(study).set_index(["source", "target"])["significant"]
    return {"Power": significant.get(planted_edge(study.design), False)}


def ratios(network, seed, iterations=400):
    found = pathloom.discover_patterns(network, lengths=3, seed=seed, iterations=iterations, limit=20_000)
    return found.to_frame().set_index("pattern")


def last_step(study):
    steps = state_names(3).tolist()
    return pathloom.funnel(study.whole, steps, per="sequence").to_frame().iloc[-1]


@cache
def truths(design):
    everyone = population(design)
    return ratios(everyone.whole, 0, 2)["ratio"], last_step(everyone)["share_of_first"]


def judge_intervals(study):
    true_ratios, true_share = truths(study.design)
    found = ratios(study.whole, study.seed)
    true_ratios = true_ratios.reindex(found.index)
    step = last_step(study)
    return {
        "Ratios": true_ratios.between(found["ratio_ci_lower"], found["ratio_ci_upper"]).mean(),
        "Funnel": step["ci_lower"] <= true_share <= step["ci_upper"],
    }


CLAIMS = [
    Claim(
        "Patterns between two groups",
        lambda study: errors(compared(study)),
        lambda design: design.networks_alike and not design.lone_state,
        BOUNDS,
        power=power_of_patterns,
        share_of_studies=0.5,
    ),
    Claim(
        "Patterns between three groups",
        judge_three_groups,
        lambda design: design.sides == "apart" and not design.lone_state and design.learners <= 100,
        BOUNDS,
        share_of_studies=0.25,
    ),
    Claim("Patterns between clusters", judge_clusters, lambda design: design.habits == "none", BOUNDS),
    Claim("Lag test", judge_lag, at_most=BOUNDS, power=power_of_lag),
    Claim(
        "Intervals of patterns' ratios and of a funnel",
        judge_intervals,
        lambda design: not design.log and design.sides == "apart",
        at_least={"Ratios": COVERAGE, "Funnel": COVERAGE},
        share_of_studies=0.5,
    ),
]
