"""The one table of jobs. The command line, Python, job files, HTTP and the report all read it."""

from functools import cache

from pathloom.errors import unknown
from pathloom.service.engine.job import Job
from pathloom.service.features.alerts.jobs import JOBS as ALERTS
from pathloom.service.features.clusters.jobs import JOBS as CLUSTERS
from pathloom.service.features.comparison.jobs import JOBS as COMPARISON
from pathloom.service.features.contacts.jobs import JOBS as CONTACTS
from pathloom.service.features.courses.jobs import JOBS as COURSES
from pathloom.service.features.descriptions.jobs import JOBS as DESCRIPTIONS
from pathloom.service.features.entropy.jobs import JOBS as ENTROPY
from pathloom.service.features.events.jobs import JOBS as EVENTS
from pathloom.service.features.expansion.jobs import JOBS as EXPANSION
from pathloom.service.features.flows.jobs import JOBS as FLOWS
from pathloom.service.features.markov.jobs import JOBS as MARKOV
from pathloom.service.features.network.jobs import JOBS as NETWORK
from pathloom.service.features.network.matrix_jobs import JOBS as MATRICES
from pathloom.service.features.outcomes.jobs import JOBS as OUTCOMES
from pathloom.service.features.patterns.jobs import JOBS as PATTERNS
from pathloom.service.features.structure.jobs import JOBS as STRUCTURE
from pathloom.service.features.surveys.jobs import JOBS as SURVEYS
from pathloom.service.features.ties.jobs import JOBS as TIES
from pathloom.service.features.trends.jobs import JOBS as TRENDS
from pathloom.service.features.upkeep.jobs import JOBS as UPKEEP
from pathloom.service.features.validation.jobs import JOBS as VALIDATION


@cache
def jobs() -> dict[str, Job]:
    """Every job by its name, in the order of their places."""
    listed = [
        *SURVEYS,
        *NETWORK,
        *MATRICES,
        *DESCRIPTIONS,
        *STRUCTURE,
        *VALIDATION,
        *COMPARISON,
        *OUTCOMES,
        *TRENDS,
        *FLOWS,
        *PATTERNS,
        *ENTROPY,
        *MARKOV,
        *CLUSTERS,
        *CONTACTS,
        *TIES,
        *EVENTS,
        *COURSES,
        *EXPANSION,
        *ALERTS,
        *UPKEEP,
    ]
    return {job.name: job for job in sorted(listed, key=lambda job: job.place)}


def job_named(name: str) -> Job:
    """The job of this name, in which underscores and hyphens are the same."""
    if (job := jobs().get(name.replace("_", "-"))) is None:
        raise unknown("job", name, jobs())
    return job
