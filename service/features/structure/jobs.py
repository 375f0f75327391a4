"""Jobs that describe a network's structure."""

from pathloom.analyses.structure.options import (
    CentralityOptions,
    CliqueOptions,
    CommunityOptions,
    PruneOptions,
    SummaryOptions,
)
from pathloom.service.engine.job import Job, NetworkJob
from pathloom.service.features import structure

JOBS: list[Job] = [
    NetworkJob(
        "centrality",
        "Measure how central each state is: strength, closeness, betweenness and more.",
        CentralityOptions,
        lambda: structure.centrality.run,
        sections=lambda: [structure.centrality.section, structure.edge_betweenness.section],
        place=11,
    ),
    NetworkJob(
        "communities",
        "Find sets of states that lead to each other more than to the rest.",
        CommunityOptions,
        lambda: structure.communities.run,
        sections=lambda: [structure.communities.section],
        place=12,
    ),
    NetworkJob(
        "cliques",
        "Find sets of states in which every pair is linked.",
        CliqueOptions,
        lambda: structure.cliques.run,
        sections=lambda: [structure.cliques.section],
        place=14,
    ),
    NetworkJob(
        "prune",
        "Mark a network's main edges, leaving out the light ones.",
        PruneOptions,
        lambda: structure.prune.run,
        sections=lambda: [structure.prune.section],
        place=15,
    ),
    NetworkJob(
        "summary",
        "Describe a network as a whole: its density, reciprocity, centralization and mean distance.",
        SummaryOptions,
        lambda: structure.summary.run,
        sections=lambda: [structure.summary.section],
        place=11,
    ),
]
