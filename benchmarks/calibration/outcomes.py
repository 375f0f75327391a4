"""The claims of `outcome_effects`."""

from dataclasses import replace

import numpy as np

import pathloom
from calibration.claims import COVERAGE, NULL_CELLS, NULL_STUDIES, Claim
from calibration.comparisons import share_below, true_difference
from calibration.designs import planted_edge
from pathloom.analyses.data.coded import Coded

VERSIONS = {"": "", "beyond_": "Beyond activity: "}
BOUNDS = {
    f"{title}{name}": bound
    for title in VERSIONS.values()
    for name, bound in (("Cells", NULL_CELLS), ("Findings", NULL_STUDIES))
}


def with_facts(study, courses=0):
    """The whole network, whose learners have a `grade` that rewards effort, or side a if planted.

    With `courses`, they are dealt to so many at random. The higher a course's grades are, the more often it
    leads along the planted edge. So the grade goes with that edge, but only between courses.
    """
    rng = np.random.default_rng([study.seed, 1])
    log = study.log
    events = study.events
    learners = [*map(int, events.actor.names)]
    effort = np.log(np.bincount(events.actor.codes))
    on_a = (log["side"] == "a").groupby(log["learner"]).mean()[learners].to_numpy()
    rewarded = on_a if study.planted else effort
    facts = {"grade": (rewarded - rewarded.mean()) / rewarded.std() + rng.normal(0, 0.5, len(effort))}
    if courses:
        facts["class"] = rng.permutation(len(effort)) % courses
        facts["grade"] += 4 * facts["class"] / courses
        source, target = map(events.action.names.index, planted_edge(study.design))
        codes = events.action.codes.copy()
        chance = 0.4 * facts["class"][events.actor.codes] / courses
        codes[(np.roll(codes, 1) == source) & (rng.random(len(codes)) < chance)] = target
        events = replace(events, action=Coded(codes, events.action.labels))
    attributes = {name: Coded.of([f"{value:.4f}" for value in values]) for name, values in facts.items()}
    return pathloom.build_network(replace(events, attributes=attributes))


def claim(name, applies, network, share_of_studies=1.0, **options):
    def test(study):
        """The table, or None where the outcome is refused for resting on too few learners."""
        try:
            return pathloom.outcome_effects(network(study), seed=study.seed, **options).to_frame()
        except pathloom.InputError as error:
            if "at least" not in str(error).lower():
                raise
            return None

    def judge(study):
        if (table := test(study)) is None:
            return {"Refused": 1}
        found = {"Refused": 0}
        for prefix, title in VERSIONS.items():
            found[f"{title}Cells"] = share_below(table[f"{prefix}p"].to_numpy())
            found[f"{title}Findings"] = table[f"{prefix}significant"].any()
        return found

    def power(study):
        if (table := test(study)) is None:
            return {}
        if "source" not in table:
            return {"Power": table["significant"].any()}
        source, target = planted_edge(study.design)
        edge = table[(table["source"] == source) & (table["target"] == target)]
        found = {f"{title}Power": edge[f"{prefix}significant"].any() for prefix, title in VERSIONS.items()}
        if options.get("contrast") and not study.design.log and len(edge):
            truth = true_difference(study.design)
            found["Covered"] = edge["ci_lower"].item() <= truth <= edge["ci_upper"].item()
        return found

    return Claim(name, judge, applies, BOUNDS, {"Covered": COVERAGE}, power, share_of_studies)


def apart(design):
    """Each learner has one outcome, and there are enough of them to test."""
    return design.sides == "apart" and design.learners >= 30 and not design.lone_state


def simulated(design):
    """In a real log, those who do more really do otherwise."""
    return apart(design) and not design.log


def whole(study):
    return study.whole


def many(design):
    return simulated(design) and design.learners >= 100


SIDES = {"outcome": "side", "contrast": ("a", "b")}
CLAIMS = [
    claim("Outcomes: two values", apart, whole, **SIDES),
    claim("Outcomes: a grade that only rewards effort", simulated, with_facts, outcome="grade"),
    claim("Outcomes: states", apart, whole, 0.5, features="states", **SIDES),
    claim("Outcomes: patterns", apart, whole, 0.25, features="patterns", lengths=(2, 3), limit=200, **SIDES),
    *(
        claim(
            f"Outcomes: within {courses} courses that differ",
            many,
            lambda study, courses=courses: with_facts(study, courses),
            0.25,
            outcome="grade",
            within="class",
        )
        for courses in (8, 25)
    ),
]
