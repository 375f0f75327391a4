"""Submitting, following and cancelling jobs, and the job files."""

import asyncio
from contextlib import suppress
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response

from pathloom.cypher.database import Row
from pathloom.errors import InputError
from pathloom.service.engine.job import DEFAULT_NETWORK, Job
from pathloom.service.engine.running import run_job
from pathloom.service.features.catalog import jobs
from pathloom.service.http.bodies import json_body, parsed, refuse_paths
from pathloom.service.http.guard import open_to
from pathloom.service.http.jobs import Ticket
from pathloom.service.http.responses import json_response, not_found
from pathloom.service.http.schedules import Schedule
from pathloom.service.http.service import (
    CallerGrant,
    RequestedDataset,
    RunningService,
    Service,
    only_parameters,
    require_token,
    require_write_token,
)
from pathloom.service.http.tokens import Grant

router = APIRouter(prefix="/api", tags=["Jobs"], dependencies=[Depends(require_token)])
_WRITING = [Depends(require_write_token)]
_OFFERED = {name: job for name, job in jobs().items() if job.takes != "files" and job.stores}


def _schema(job: Job) -> dict[str, Any]:
    schema = job.options.model_json_schema()
    if job.takes == "network":
        text = "The network, or NAME/* for each of its groups."
        network = {"type": "string", "default": DEFAULT_NETWORK, "description": text}
        schema["properties"] = {"network": network, **schema.get("properties", {})}
    return schema


def _options(body: bytes) -> Row:
    given = parsed(body) if body.strip() else {}
    if not isinstance(given, dict):
        raise InputError('The body must be an object of options, such as {"seed": 1}.')
    return refuse_paths(given)


def _add_route(job: Job) -> None:
    @open_to("dataset")
    async def submit(request: Request, service: RunningService, gated: RequestedDataset) -> Response:
        options, network = job.check_options(_options(await request.body()))
        await asyncio.to_thread(gated.require_dataset)
        context = service.connection.dataset(gated.dataset).context
        work = partial(run_job, context, job, options, network=network)
        return service.queue.submit(job.name, gated.dataset, work).accepted()

    router.post(
        f"/jobs/{job.name}",
        status_code=202,
        dependencies=[
            *_WRITING,
            only_parameters("dataset", hint="A job's network and options go in the body."),
        ],
        summary=job.summary.rstrip("."),
        operation_id=f"submit_{job.name.replace('-', '_')}",
        openapi_extra=json_body(_schema(job)),
    )(submit)


def _ticket(service: Service, grant: Grant, job_id: str) -> Ticket:
    ticket = service.queue.tickets.get(job_id)
    if ticket is None or not grant.covers(ticket.entry.dataset):
        raise HTTPException(404, f"There is no job with the id {job_id!r}.")
    return ticket


def _schedules(service: Service, grant: Grant) -> dict[str, Schedule]:
    return {name: schedule for name, schedule in service.schedules.items() if grant.covers(schedule.dataset)}


@router.get("/catalog")
@open_to("dataset")
async def list_the_catalog() -> Response:
    """The jobs that can be submitted, each with the JSON schema of its options."""
    return json_response(
        [
            {"name": job.name, "summary": job.summary, "takes": job.takes, "options": _schema(job)}
            for job in _OFFERED.values()
        ]
    )


@router.get("/jobs")
@open_to("dataset")
async def list_jobs(
    service: RunningService,
    grant: CallerGrant,
    limit: Annotated[int, Query(ge=1, description="How many at most.")] = 50,
    unfinished: Annotated[bool, Query(description="Also every older job that is queued or running.")] = False,
) -> Response:
    """The latest jobs, newest first."""
    tickets = [one for one in reversed(service.queue.tickets.values()) if grant.covers(one.entry.dataset)]
    tickets[limit:] = [one for one in tickets[limit:] if unfinished and not one.ended.is_set()]
    if grant.role == "write":
        await service.queue.drop_erased_errors(tickets)
    return json_response([ticket.shown(with_error=grant.role == "write") for ticket in tickets])


@router.get("/jobs/{job_id}")
@open_to("dataset")
async def follow_a_job(
    service: RunningService,
    grant: CallerGrant,
    job_id: str,
    wait: Annotated[float, Query(ge=0, le=60, description="Wait up to this many seconds for it to end.")] = 0,
) -> Response:
    """A job's status (queued, running, done, failed, cancelled or interrupted) and its progress.

    Only the write token is told why a job failed.
    """
    ticket = _ticket(service, grant, job_id)
    with suppress(TimeoutError):
        await asyncio.wait_for(ticket.ended.wait(), wait)
    if grant.role == "write":
        await service.queue.drop_erased_errors([ticket])
    return json_response(ticket.shown(with_error=grant.role == "write"))


@router.delete("/jobs/{job_id}", dependencies=_WRITING)
@open_to("dataset")
async def cancel_a_job(service: RunningService, grant: CallerGrant, job_id: str) -> Response:
    """Cancel a job. A running job stops after its current batch of work, and an ended one is unchanged."""
    ticket = _ticket(service, grant, job_id)
    service.queue.cancel(ticket)
    await service.queue.drop_erased_errors([ticket])
    return json_response(ticket.shown(with_error=True))


@router.get("/schedules")
@open_to("dataset")
async def list_schedules(service: RunningService, grant: CallerGrant) -> Response:
    """The job files that the service was started with."""
    return json_response([schedule.shown() for schedule in _schedules(service, grant).values()])


@router.post("/schedules/{name}", status_code=202, dependencies=_WRITING)
@open_to("dataset")
async def run_a_job_file_now(service: RunningService, grant: CallerGrant, name: str) -> Response:
    """Run a job file now. If a run of it is queued or running already, the answer is that run."""
    schedules = _schedules(service, grant)
    if name not in schedules:
        raise not_found("schedule", name, schedules)
    return schedules[name].run().accepted()


for _job in _OFFERED.values():
    _add_route(_job)


@router.post("/jobs/{name}", dependencies=_WRITING, include_in_schema=False)
@open_to("dataset")
async def refuse_another_job(name: str) -> None:
    if name in jobs() and not jobs()[name].stores:
        raise HTTPException(404, f"{name} stores nothing that could be read here. Use `pathloom {name}`.")
    if name in jobs():
        raise HTTPException(
            404, f"{name} reads files, and the service takes no file paths. Post events to /api/events."
        )
    raise not_found("job", name, _OFFERED)
