"""The claims of `trend`, `change_points` and `among_groups`."""

from functools import cache

import numpy as np

import pathloom
from calibration.claims import COVERAGE, NULL_CELLS, NULL_STUDIES, Claim
from calibration.comparisons import share_below
from calibration.designs import planted_edge, population
from calibration.terms import CHANGE_WEEK, term

CLASSES = 10


def network_of(study, planted="", **options):
    return pathloom.build_network(term(study.design, study.seed, planted), **options)


def errors(frame, cells, findings):
    return {cells: share_below(frame["p"].to_numpy()), findings: frame["significant"].any()}


def is_found(frame, design):
    source, target = planted_edge(design)
    return frame.query("source == @source and target == @target", local_dict=locals())["significant"].any()


@cache
def true_weights(design):
    return population(design).whole.to_frame().set_index(["source", "target"])["weight"]


def judge_trends(study):
    network = network_of(study)
    edges = pathloom.trend(network, seed=study.seed)
    states = pathloom.trend(network, features="states", seed=study.seed)
    groups = pathloom.trend(network_of(study, by="side"), seed=study.seed)
    found = errors(edges.to_frame(), "Edges", "Findings")
    found |= errors(groups.difference_frame(), "Groups: edges", "Groups: findings")
    if not study.design.drift:  # states' shares are not linear in the habits, so drift moves their mean
        found |= errors(states.to_frame(), "States", "States: findings")
    if not (study.design.log or study.design.repeated):
        series = edges.period_frame().dropna().join(true_weights(study.design), on=["source", "target"])
        found["Band covers"] = series["weight"].between(series["ci_lower"], series["ci_upper"]).mean()
    return found


def power_of_trends(study):
    if study.design.log:
        return {}
    groups = pathloom.trend(network_of(study, "slope", by="side"), seed=study.seed)
    return {
        "Power": is_found(groups["a"].to_frame(), study.design),
        "Groups: power": is_found(groups.difference_frame(), study.design),
    }


def changes_of(study, planted=""):
    return pathloom.change_points(network_of(study, planted), seed=study.seed).changes


def power_of_changes(study):
    if study.design.log:
        return {}
    changes = changes_of(study, "step")
    return {
        "Power": bool(changes),
        "Right week": str(CHANGE_WEEK) in changes,
        "Two or more": len(changes) > 1,
    }


def classes_of(study):
    """Side a is one class, and side b is split into the others."""
    log = study.log
    number = np.where(log["side"] == "a", 0, 1 + log["learner"] % (CLASSES - 1))
    groups = pathloom.build_network(
        log.assign(group=np.char.mod("class %d", number)),
        actor="learner",
        session="session",
        action="state",
        by="group",
    )
    return pathloom.among_groups(groups).to_frame()


def over_time(design):
    """How the sides overlap means nothing here, so only those that drift or leave count again."""
    return not design.lone_state and (design.drift or design.sides == "apart")


CLAIMS = [
    Claim(
        "Trends",
        judge_trends,
        over_time,
        dict.fromkeys(("Edges", "States", "Groups: edges"), NULL_CELLS)
        | dict.fromkeys(("Findings", "States: findings", "Groups: findings"), NULL_STUDIES),
        {"Band covers": COVERAGE},
        power_of_trends,
        share_of_studies=0.5,
    ),
    Claim(
        "Change points",
        lambda study: {"Findings": bool(changes_of(study))},
        over_time,
        {"Findings": NULL_STUDIES},
        power=power_of_changes,
        share_of_studies=0.5,
    ),
    Claim(
        "Among groups",
        lambda study: errors(classes_of(study), "Edges", "Findings"),
        lambda design: (
            design.sides == "apart"
            and design.learners >= 100
            and design.share_a <= 0.5
            and design.log not in ("coding", "moodle")  # too few learners for so many classes
        ),
        {"Edges": NULL_CELLS, "Findings": NULL_STUDIES},
        power=lambda study: {"Power": is_found(classes_of(study), study.design)},
        share_of_studies=0.5,
    ),
]
