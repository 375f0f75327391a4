"""Jobs that follow a network over time."""

from pathloom.analyses.trends.options import ChangePointOptions, TrendOptions
from pathloom.service.engine.job import GroupsJob, Job, NetworkJob
from pathloom.service.features import trends

JOBS: list[Job] = [
    GroupsJob(
        "trend",
        "Follow edges or states week by week, and test whether they rise or fall.",
        TrendOptions,
        lambda: trends.trend.run,
        sections=lambda: [trends.trend.section],
        place=27,
    ),
    NetworkJob(
        "change-points",
        "Find the weeks from which learners behaved differently.",
        ChangePointOptions,
        lambda: trends.change_points.run,
        sections=lambda: [trends.change_points.section],
        place=28,
    ),
]
