"""Jobs that compare groups and periods."""

from pathloom.analyses.comparison.options import AmongOptions
from pathloom.service.engine.job import SPLIT_NAMES, DatasetJob, GroupsJob, Job
from pathloom.service.features import comparison
from pathloom.service.features.comparison.options import ChangeOptions, CompareOptions

JOBS: list[Job] = [
    DatasetJob(
        "changes",
        "Test whether learners changed between the last two periods.",
        ChangeOptions,
        lambda: comparison.changes.run,
        sections=lambda: [comparison.changes.section, comparison.stored.section],
        place=29,
    ),
    DatasetJob(
        "compare",
        "Test whether the networks of groups or periods differ.",
        CompareOptions,
        lambda: comparison.compare.run,
        sections=lambda: [comparison.stored.section],
        place=30,
        derives=SPLIT_NAMES,
    ),
    GroupsJob(
        "among",
        "Show how each of five or more groups, such as courses, stands among the others.",
        AmongOptions,
        lambda: comparison.among.run,
        sections=lambda: [comparison.among.section],
        place=31,
    ),
]
