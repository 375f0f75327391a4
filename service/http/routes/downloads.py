"""Figures and tables as files. Those of stored results are made from what the privacy gate shows."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd
from fastapi import APIRouter, Depends, HTTPException, Request, Response
from pydantic import Field

from pathloom.analyses.core.csv_out import table_bytes
from pathloom.analyses.core.plot_options import PlotOptions
from pathloom.analyses.core.result import Result
from pathloom.errors import InputError
from pathloom.service.http.bodies import body_as, json_body
from pathloom.service.http.guard import open_to
from pathloom.service.http.responses import file_response, json_response
from pathloom.service.http.results import GatedDataset, view_named
from pathloom.service.http.routes.questions import kept_answer
from pathloom.service.http.service import RequestedDataset, RunningService, Service, require_token
from pathloom.service.privacy.view import View
from pathloom.service.questions.subjects import (
    MEDIA_TYPES,
    FileType,
    Subject,
    picture,
    plot_fields,
    stored_drawing,
    stored_table,
)

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing

T = TypeVar("T")
router = APIRouter(prefix="/api", tags=["Results"], dependencies=[Depends(require_token)])


class _FigureRequest(Subject):
    """A figure, and how it is to be drawn."""

    format: FileType = Field(default="svg", description="The type of the file.")
    options: dict[str, Any] = Field(default={}, description="The options of a plot, as in Python.")


class _TableRequest(Subject):
    """A table."""

    table: str | None = Field(default=None, description="Without a section: edges, the default, or states.")


def _answered(service: Service, gated: GatedDataset, job_id: str) -> tuple[str, Result]:
    """The name of a job and its result."""
    if not gated.owner:
        raise HTTPException(403, "Only `pathloom app` keeps the results of jobs. Name a network instead.")
    answer = kept_answer(service, gated, job_id)
    assert answer.result is not None
    return answer.job.name, answer.result


def _stored(gated: GatedDataset, subject: Subject, read: Callable[[View], T]) -> T:
    return gated.read_consistently(lambda views: read(view_named(views, subject.network)))


def _drawing(
    service: Service, gated: GatedDataset, asked: _FigureRequest, kind: str | None
) -> "tuple[str, Drawing, Result | None]":
    """A name for the figure, its drawing, and the result if that is in memory."""
    if asked.answer:
        name, result = _answered(service, gated, asked.answer)
        return name, result.drawing_of(kind), result
    if kind:
        raise InputError("kind does not apply to a figure of the findings. Choose another of its figures.")
    return asked.network, _stored(gated, asked, lambda view: stored_drawing(view, asked)), None


@router.post("/figure", response_class=Response, openapi_extra=json_body(_FigureRequest.model_json_schema()))
@open_to("course")
async def draw_a_figure(request: Request, service: RunningService, gated: RequestedDataset) -> Response:
    """A network, or a figure of its findings, as SVG, PNG or PDF."""
    asked = await body_as(_FigureRequest, request)
    options = PlotOptions(**asked.options)
    name, drawing, _ = await asyncio.to_thread(_drawing, service, gated, asked, options.kind)
    content = await asyncio.to_thread(picture, drawing, options, asked.format)
    return file_response(content, MEDIA_TYPES[asked.format], f"{gated.dataset} {name}", asked.format)


@router.post("/figure/options", openapi_extra=json_body(_FigureRequest.model_json_schema()))
@open_to("course")
async def list_a_figures_options(
    request: Request, service: RunningService, gated: RequestedDataset
) -> Response:
    """The plot options that apply to a figure, as the fields of a form."""
    asked = await body_as(_FigureRequest, request)
    kind = PlotOptions(kind=asked.options.get("kind")).kind
    _, drawing, result = await asyncio.to_thread(_drawing, service, gated, asked, kind)
    return json_response(plot_fields(drawing, result))


@router.post("/table", response_class=Response, openapi_extra=json_body(_TableRequest.model_json_schema()))
@open_to("course")
async def save_a_table(request: Request, service: RunningService, gated: RequestedDataset) -> Response:
    """A network's edges or states, or a table of its findings, as a CSV file for a spreadsheet."""
    asked = await body_as(_TableRequest, request)

    def read() -> tuple[str, pd.DataFrame]:
        if asked.answer:
            name, result = _answered(service, gated, asked.answer)
            return name, result.to_frame()
        name, frame = _stored(gated, asked, lambda view: stored_table(view, asked, asked.table))
        return f"{asked.network} {name}", frame

    name, frame = await asyncio.to_thread(read)
    content = await asyncio.to_thread(table_bytes, frame)
    return file_response(content, "text/csv", f"{gated.dataset} {name}", "csv")
