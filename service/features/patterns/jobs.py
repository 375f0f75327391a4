"""Jobs that find patterns, and the transitions that are above chance."""

from pathloom.analyses.patterns.options import LagOptions, PatternOptions
from pathloom.service.engine.job import GroupsJob, Job, NetworkJob
from pathloom.service.features import patterns

JOBS: list[Job] = [
    NetworkJob(
        "lag",
        "Test which states follow each other more, or less, often than chance would have it.",
        LagOptions,
        lambda: patterns.lag.run,
        sections=lambda: [patterns.lag.section],
        place=18,
    ),
    GroupsJob(
        "patterns",
        "Find the common patterns of states, and test whether groups or clusters differ in them.",
        PatternOptions,
        lambda: patterns.discover.run,
        sections=lambda: [patterns.discover.section],
        place=32,
    ),
]
