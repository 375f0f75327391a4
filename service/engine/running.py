"""Run a job of the catalog, and then refresh the results that it has left behind."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pathloom.analyses.core.options import Options
from pathloom.analyses.core.result import Result
from pathloom.cypher.datasets import finish_drops
from pathloom.cypher.revisions import OvertakenError
from pathloom.cypher.writer import SupersededError
from pathloom.service.engine.computing import run_on
from pathloom.service.engine.context import Context
from pathloom.service.engine.job import DEFAULT_NETWORK, Job, UpkeepJob
from pathloom.service.engine.refreshing import Refresher
from pathloom.service.engine.revision import Revision, on_one_revision


def run_job(
    context: Context,
    job: Job,
    options: Options,
    *,
    network: str = DEFAULT_NETWORK,
    sources: Sequence[Any] = (),
) -> Result:
    """Run a job on a dataset, store what it finds, and return its result.

    The other results of any network that it has built again are then refreshed, on the same revision.
    """
    function = job.run()  # imported first, so that the revision is pulled as soon as it is chosen
    finish_drops(context.database)
    refresher = Refresher()
    stored: list[Result] = []

    def work(revision: Revision) -> None:
        if isinstance(job, UpkeepJob):
            stored.append(function(revision, options).result)
            return
        if not stored:
            refresher.prepare(revision, job.networks_read(options, network))
            stored.append(run_on(revision, job, options, network))
        if job.stores:
            refresher.follow(revision)

    with context.on_workers():
        if job.takes == "files":
            result: Result = function(context, sources, options)
            return result
        try:
            on_one_revision(context, work)
        except (OvertakenError, SupersededError):
            if not stored:  # otherwise only the refresh was cut short, and the next job takes it up
                raise
    [result] = stored
    return replace(result, notes=(*result.notes, *refresher.notes)) if refresher.notes else result
