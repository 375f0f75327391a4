"""The parts of a running service, and the FastAPI dependencies by which routes reach them."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import Depends, HTTPException, Query, Request, params
from fastapi.security import HTTPBearer

from pathloom.client import Connection
from pathloom.cypher.datasets import check_name
from pathloom.errors import unknown
from pathloom.service.http.access import Access
from pathloom.service.http.health import Health
from pathloom.service.http.intake import Intake
from pathloom.service.http.jobs import JobQueue
from pathloom.service.http.journal import Journal
from pathloom.service.http.metrics import Metrics
from pathloom.service.http.options import ServeOptions
from pathloom.service.http.reports import ServedReports
from pathloom.service.http.responses import not_found
from pathloom.service.http.results import GatedDataset
from pathloom.service.http.schedules import Schedule
from pathloom.service.http.tokens import Grant, Role
from pathloom.service.jobfile.plan import Plan
from pathloom.service.questions.answers import Answers

_CHECK_EVERY = 1.0
_THREADS = 1_024
"""The most worker threads. Each dataset's posts may block one, so asyncio's default pool is too small."""


class Service:
    """The queues, schedules and metrics of a service.

    All of its state belongs to the event loop. Only the work on the graph goes to threads.
    """

    def __init__(
        self,
        connection: Connection,
        options: ServeOptions,
        access: Access,
        journal: Journal,
        plans: Mapping[str, Plan],
        *,
        owner: bool = False,
    ) -> None:
        self.owner = owner
        """Whether this is `pathloom app`, whose one user owns the data and is shown everything."""
        self.connection = connection
        self.options = options
        self.access = access
        self.metrics = Metrics()
        self.metrics.kept_events.set_function(lambda: len(connection.event_cache))
        self.health = Health(connection.database)
        self.intake = Intake(connection.database, self.metrics, options)
        self.queue = JobQueue(connection.database, journal, self.metrics, options)
        self.answers = Answers(connection.database)
        self.reports = ServedReports(plans, options.min_actors)
        self.schedules = {
            name: Schedule(plan, connection, self.queue, journal, self.metrics, self.reports.follow)
            for name, plan in plans.items()
        }

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Run the background loops for as long as the application serves, and then stop the jobs."""
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
        schedules = [schedule.run_when_due() for schedule in self.schedules.values()]
        loops = [
            self.intake.fold_loads_regularly(),
            self._free_outdated_data(),
            self.health.watch_database(),
            *schedules,
        ]
        tasks = [asyncio.create_task(loop) for loop in loops]
        yield
        for task in tasks:
            task.cancel()
        self.queue.stop()
        await self.queue.stopped()
        for schedule in self.schedules.values():
            schedule.record_ended_run()

    async def _free_outdated_data(self) -> None:
        """Erase cached events, answers and jobs' errors soon after their data change, as by a `forget`."""
        while True:
            await asyncio.sleep(_CHECK_EVERY)
            await asyncio.to_thread(self.connection.event_cache.free_if_outdated, self.connection.database)
            await asyncio.to_thread(self.answers.drop_erased)
            await self.queue.drop_erased_errors(self.queue.tickets.values())


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


RunningService = Annotated[Service, Depends(_service)]
_bearer = HTTPBearer(auto_error=False, description="The read or the write token, or one of `pathloom token`.")


async def _grant(request: Request) -> Grant:
    """What the guard found the request's token to allow."""
    grant: Grant = request.state.grant
    return grant


CallerGrant = Annotated[Grant, Depends(_grant)]


async def require_token(grant: CallerGrant, _: Annotated[object, Depends(_bearer)]) -> Role:
    """The token's role. The guard has checked the token, and this names it in the API's documentation."""
    return grant.role


CallerRole = Annotated[Role, Depends(require_token)]


async def require_write_token(role: CallerRole) -> None:
    if role != "write":
        raise HTTPException(403, "This needs the write token, and a read token was sent.")


def only_parameters(*names: str, hint: str = "") -> params.Depends:
    """A dependency that refuses other parameters. A misspelt `network` would otherwise mean the default."""

    async def check(request: Request) -> None:
        for name in request.query_params:
            if name not in names:
                raise unknown("parameter", name, names, hint)

    return params.Depends(check)


def permitted_dataset(grant: Grant, dataset: str) -> str:
    """A dataset's checked name. To a limited token, any other dataset is one that does not exist."""
    check_name("dataset", dataset)
    if grant.dataset is not None and grant.dataset != dataset:
        raise not_found("dataset", dataset, [grant.dataset])
    return dataset


async def _dataset(
    grant: CallerGrant, dataset: Annotated[str, Query(description="The dataset's name.")]
) -> str:
    return permitted_dataset(grant, dataset)


DatasetName = Annotated[str, Depends(_dataset)]


async def _gated_dataset(service: RunningService, grant: CallerGrant, dataset: DatasetName) -> GatedDataset:
    return GatedDataset(
        service.connection.database, dataset, service.options.min_actors, service.owner, grant=grant
    )


RequestedDataset = Annotated[GatedDataset, Depends(_gated_dataset)]
