"""Asking about what is on the explorer's screen: what can run, what it would replace, and its answer."""

import asyncio
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from pydantic import Field

from pathloom.analyses.core.options import Options
from pathloom.errors import InputError
from pathloom.service.features.catalog import job_named
from pathloom.service.http.bodies import body_as, json_body, refuse_paths
from pathloom.service.http.guard import open_to
from pathloom.service.http.responses import json_response, not_found
from pathloom.service.http.results import GatedDataset
from pathloom.service.http.service import RequestedDataset, RunningService, Service, require_write_token
from pathloom.service.questions.answers import KEPT, Answer
from pathloom.service.questions.offers import offers
from pathloom.service.questions.replacing import replaced_by, with_earlier_seed
from pathloom.service.questions.screen import Screen

router = APIRouter(prefix="/api", tags=["Questions"], dependencies=[Depends(require_write_token)])
_SHOWN = "The network that is shown, or NAME/* for all of its groups."
_BESIDE = "A network that is shown beside it."


class _Asked(Options):
    """An analysis of what is shown."""

    job: str = Field(description="The name of an analysis that /api/offers lists.")
    network: str | None = Field(default=None, description=_SHOWN)
    beside: str | None = Field(default=None, description=_BESIDE)
    options: dict[str, Any] = Field(default={}, description="The analysis's options.")


def _screen(gated: GatedDataset, network: str | None, beside: str | None) -> Screen:
    screen = Screen(gated.database, gated.dataset, gated.views()[0], network or "", beside or "")
    for name in filter(None, (network, beside)):
        if not screen.members(name):
            raise not_found("network", name, screen.views)
    return screen


def _planned(gated: GatedDataset, asked: _Asked) -> tuple[Screen, Answer]:
    job = job_named(asked.job)
    if not (job.stores or gated.owner):
        raise InputError(f"{job.name} stores nothing that could be read here. Use `pathloom {job.name}`.")
    screen = _screen(gated, asked.network, asked.beside)
    options, network = job.check_options(screen.tied(job, refuse_paths(asked.options)))
    return screen, Answer(gated.dataset, job, with_earlier_seed(screen, job, options, network), network)


@router.get("/offers")
@open_to("dataset")
def list_what_can_run(
    gated: RequestedDataset,
    network: Annotated[str | None, Query(description=_SHOWN)] = None,
    beside: Annotated[str | None, Query(description=_BESIDE)] = None,
) -> Response:
    """The questions, and the analyses that can run on a network, with the fields of their forms."""
    return json_response(offers(_screen(gated, network, beside), stored_only=not gated.owner))


@router.post("/plan", openapi_extra=json_body(_Asked.model_json_schema()))
@open_to("dataset")
async def check_an_analysis(request: Request, gated: RequestedDataset) -> Response:
    """Check an analysis's options without running it. `replaces` says what it would overwrite."""
    screen, planned = await asyncio.to_thread(_planned, gated, await body_as(_Asked, request))
    replaces = await asyncio.to_thread(replaced_by, screen, planned.job, planned.options, planned.network)
    return json_response({"replaces": replaces})


@router.post("/run", status_code=202, openapi_extra=json_body(_Asked.model_json_schema()))
@open_to("dataset")
async def run_an_analysis(request: Request, service: RunningService, gated: RequestedDataset) -> Response:
    """Submit an analysis of the network that is shown. Follow it as any job, and then read its answer."""
    _, answer = await asyncio.to_thread(_planned, gated, await body_as(_Asked, request))
    work = partial(answer.compute, service.connection.dataset(gated.dataset), keep_result=gated.owner)
    ticket = service.queue.submit(answer.job.name, gated.dataset, work)
    service.answers.keep(ticket.entry.id, answer)
    return ticket.accepted()


def kept_answer(service: Service, gated: GatedDataset, job_id: str) -> Answer:
    if answer := service.answers.find(gated.dataset, job_id):
        return answer
    raise HTTPException(
        404, f"That job has no answer. The last {KEPT} are kept, until data are erased. Run it again."
    )


@router.get("/answers/{job_id}")
@open_to("dataset")
def read_an_answer(service: RunningService, gated: RequestedDataset, job_id: str) -> Response:
    """The networks that a job of /api/run has made. `pathloom app` adds its sentence, figure and table."""
    answer = kept_answer(service, gated, job_id)
    views = gated.views()[0]
    ran_on = answer.network if answer.job.takes == "network" else None
    networks = [name for name in answer.networks if name in views]
    return json_response({"id": job_id, **answer.shown(), "network": ran_on, "networks": networks})
