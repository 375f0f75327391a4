"""Jobs that describe the data behind a network, or behind each of its groups."""

from pathloom.analyses.descriptions.options import DescribeOptions, FrequencyOptions, SequenceTableOptions
from pathloom.service.engine.job import GroupsJob, Job
from pathloom.service.features import descriptions

JOBS: list[Job] = [
    GroupsJob(
        "describe",
        "Count the actors, sequences and events, and give their spread: a paper's first table.",
        DescribeOptions,
        lambda: descriptions.describe.run,
        sections=lambda: [descriptions.describe.section],
        place=10,
    ),
    GroupsJob(
        "frequencies",
        "Count how often each state occurs, and test whether groups differ in that.",
        FrequencyOptions,
        lambda: descriptions.frequencies.run,
        sections=lambda: [descriptions.frequencies.section],
        place=10,
    ),
    GroupsJob(
        "sequences",
        "List and draw the sequences with their indices, and test whether groups differ in those.",
        SequenceTableOptions,
        lambda: descriptions.sequences.run,
        sections=lambda: [descriptions.sequences.section],
        place=31,  # after the clusters, which its table names
    ),
]
