"""Jobs that say how far a network can be trusted."""

from pathloom.analyses.validation.options import (
    AssessOptions,
    BootstrapOptions,
    CasedropOptions,
    CentralityIntervalOptions,
    ReliabilityOptions,
    StabilityOptions,
)
from pathloom.service.engine.job import Job, NetworkJob
from pathloom.service.features import validation

JOBS: list[Job] = [
    NetworkJob(
        "assess",
        "Check a network's weights, ranks and Markov order, and say what may be claimed.",
        AssessOptions,
        lambda: validation.assess.run,
        sections=lambda: [validation.assess.section],
        place=9,
    ),
    NetworkJob(
        "bootstrap",
        "Give each edge a confidence interval, by resampling actors.",
        BootstrapOptions,
        lambda: validation.bootstrap.run,
        sections=lambda: [validation.bootstrap.section],
        place=13,
    ),
    NetworkJob(
        "reliability",
        "Check whether two random halves of the actors give the same network.",
        ReliabilityOptions,
        lambda: validation.reliability.run,
        sections=lambda: [validation.reliability.section],
        place=16,
    ),
    NetworkJob(
        "casedrop",
        "Check whether the ranking of edges holds when actors are dropped.",
        CasedropOptions,
        lambda: validation.dropping.run_casedrop,
        sections=lambda: [validation.dropping.casedrop_section],
        place=17,
    ),
    NetworkJob(
        "stability",
        "Check whether the centralities of states hold when actors are dropped.",
        StabilityOptions,
        lambda: validation.dropping.run_stability,
        sections=lambda: [validation.dropping.stability_section],
        place=18,
    ),
    NetworkJob(
        "centrality-intervals",
        "Give each state's centralities a confidence interval, by resampling actors.",
        CentralityIntervalOptions,
        lambda: validation.centrality_intervals.run,
        sections=lambda: [validation.centrality_intervals.section],
        place=18,
    ),
]
