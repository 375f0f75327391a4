"""Bringing data in: uploading files, previewing and loading them, and deleting a dataset."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from pydantic import Field

from pathloom.analyses.core.options import Options
from pathloom.cypher.database import Row
from pathloom.cypher.sessions import count_actions
from pathloom.errors import unknown
from pathloom.service.app.kinds import KINDS, Kind, kind_named
from pathloom.service.app.loading import load_demo, load_uploads
from pathloom.service.app.options import LARGEST_UPLOAD
from pathloom.service.app.preview import read_files
from pathloom.service.app.states import build_first_network, state_rows
from pathloom.service.app.uploads import Uploads
from pathloom.service.cli.demo import DATASET as DEMO
from pathloom.service.http.bodies import body_as
from pathloom.service.http.responses import json_response
from pathloom.service.http.service import DatasetName, RequestedDataset, RunningService, Service

router = APIRouter()
_POLL_SECONDS = 0.4


@dataclass(frozen=True, slots=True)
class Desk:
    """What the app holds while data are brought in."""

    uploads: Uploads
    outcomes: dict[str, Row] = field(default_factory=dict)
    """What came of each task, by its job's id, until the page has been told."""


async def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


AppDesk = Annotated[Desk, Depends(_desk)]


class _Files(Options):
    """Uploaded files of one kind, and how to read them."""

    uploads: Annotated[tuple[str, ...], Field(min_length=1)]
    kind: str = "load"
    options: dict[str, Any] = Field(default={})

    def checked(self) -> tuple[Kind, Options]:
        """The kind and its options. Only those of the form are accepted, as none names a file or a server."""
        kind = kind_named(self.kind)
        known = kind.fields(())
        for name in self.options.keys() - known.keys():
            raise unknown("option", name, known)
        return kind, kind.job.options(**self.options)


class _States(Options):
    """Pairs of an event and its state. They are a list because the order of patterns matters."""

    states: tuple[tuple[str, str], ...] = ()
    drop_others: bool = False
    loaded: str = "load"


@router.get("/kinds")
async def list_kinds_of_file(desk: AppDesk) -> Response:
    kinds = [{"name": kind.name, "title": kind.title} for kind in KINDS]
    uploads = desk.uploads
    limit = (
        f"CSV, Excel, SPSS, a Moodle download, xAPI and more, of up to {uploads.max_mib:,} MiB each. "
        "The file stays on this computer, and the app deletes its copy after loading."
    )
    sizes = {"max_bytes": uploads.max_mib * 2**20, "limit": limit, "too_large": uploads.refusal_of_size()}
    return json_response({"kinds": kinds, **sizes})


@router.post("/uploads", status_code=201, max_body_size=LARGEST_UPLOAD * 2**20)
async def upload_a_file(request: Request, desk: AppDesk, name: str) -> Response:
    """The body is the file itself."""
    size = request.headers.get("Content-Length")
    upload = await desk.uploads.receive(name, int(size) if size else None, request.stream())
    return json_response({"id": upload.id, "name": upload.path.name}, 201)


@router.delete("/uploads/{upload_id}")
async def discard_a_file(desk: AppDesk, upload_id: str) -> Response:
    with suppress(HTTPException):  # it has gone already
        await asyncio.to_thread(desk.uploads.discard, desk.uploads.find([upload_id]))
    return json_response({})


@router.post("/preview")
async def preview_files(
    request: Request, service: RunningService, desk: AppDesk, dataset: DatasetName
) -> Response:
    asked = await body_as(_Files, request)
    kind, options = asked.checked()
    files = desk.uploads.find(asked.uploads)
    context = service.connection.dataset(dataset).context
    files[0].reading = None  # so that two readings of a large log are not in memory at once
    reading = await asyncio.to_thread(read_files, context, kind, [file.path for file in files], options)
    files[0].reading = reading
    return json_response(await asyncio.to_thread(reading.shown, context))


def _started(service: Service, desk: Desk, job: str, dataset: str, work: Callable[[Row], object]) -> Response:
    """Queue some work, which puts what came of it in the dict that it is given."""
    outcome: Row = {"dataset": dataset}
    ticket = service.queue.submit(job, dataset, partial(work, outcome))
    desk.outcomes[ticket.entry.id] = outcome
    return json_response({"id": ticket.entry.id}, 202)


@router.post("/load", status_code=202)
async def load_files(
    request: Request, service: RunningService, desk: AppDesk, dataset: DatasetName
) -> Response:
    asked = await body_as(_Files, request)
    kind, options = asked.checked()
    context = service.connection.dataset(dataset).context
    work = partial(load_uploads, context, desk.uploads, desk.uploads.find(asked.uploads), kind, options)
    return _started(service, desk, kind.name, dataset, work)


@router.get("/states")
def list_stored_events(service: RunningService, gated: RequestedDataset) -> Response:
    gated.require_dataset()
    counts = count_actions(gated.database, gated.dataset)
    return json_response(state_rows(service.connection.dataset(gated.dataset).context, counts))


@router.post("/first-network", status_code=202)
async def build_the_network(
    request: Request, service: RunningService, desk: AppDesk, dataset: DatasetName
) -> Response:
    asked = await body_as(_States, request)
    context = service.connection.dataset(dataset).context

    def work(outcome: Row) -> None:
        outcome["network"] = build_first_network(
            context, dict(asked.states), drop_others=asked.drop_others, loaded=asked.loaded
        )

    return _started(service, desk, "network", dataset, work)


@router.post("/demo", status_code=202)
async def load_the_demo(service: RunningService, desk: AppDesk) -> Response:
    context = service.connection.dataset(DEMO).context
    return _started(service, desk, "load", DEMO, lambda outcome: outcome.update(network=load_demo(context)))


@router.delete("/dataset", status_code=202)
async def delete_a_dataset(service: RunningService, desk: AppDesk, gated: RequestedDataset) -> Response:
    await asyncio.to_thread(gated.require_dataset)
    for ticket in service.queue.tickets.values():
        if ticket.entry.dataset == gated.dataset and not ticket.ended.is_set():
            service.queue.cancel(ticket)
    dataset = service.connection.dataset(gated.dataset)
    return _started(service, desk, "drop", gated.dataset, lambda _: dataset.drop())


@router.get("/tasks/{job_id}")
async def follow_a_task(service: RunningService, desk: AppDesk, job_id: str) -> Response:
    """The job as /api/jobs gives it, after a short wait. At its end, `outcome` says what came of it."""
    if job_id not in desk.outcomes:
        raise HTTPException(404, f"There is no task with the id {job_id!r}.")
    ticket = service.queue.tickets[job_id]
    with suppress(TimeoutError):
        await asyncio.wait_for(ticket.ended.wait(), _POLL_SECONDS)
    outcome = desk.outcomes.pop(job_id, None) if ticket.ended.is_set() else None
    return json_response(ticket.shown(with_error=True) | {"outcome": outcome})
