"""Posting events."""

from typing import Annotated

from fastapi import APIRouter, Depends, Header, Request, Response

from pathloom.service.http.bodies import json_body
from pathloom.service.http.guard import open_to
from pathloom.service.http.posts import Post, PostOptions
from pathloom.service.http.responses import json_response
from pathloom.service.http.service import DatasetName, RunningService, require_write_token

router = APIRouter(prefix="/api", tags=["Events"])

_OPTIONS = [
    {"name": name, "in": "query", "description": schema.get("description", ""), "schema": schema}
    for name, schema in PostOptions.model_json_schema()["properties"].items()
]
_EXAMPLE = [{"event_id": "e1", "actor": "s17", "action": "Quiz", "time": "2026-09-07T09:30:00Z"}]
_BODY = {
    "description": "One event or a list of them, a page of xAPI statements, "
    "or a Caliper envelope; or JSON Lines of these.",
    "type": ["array", "object"],
    "examples": [_EXAMPLE],
}


@router.post(
    "/events",
    dependencies=[Depends(require_write_token)],
    openapi_extra=json_body(_BODY) | {"parameters": _OPTIONS},
)
@open_to("dataset")
async def post_events(
    request: Request,
    service: RunningService,
    dataset: DatasetName,
    idempotency_key: Annotated[
        str | None,
        Header(description="New for each post, and the same for its retries. Needed if an event has no id."),
    ] = None,
) -> Response:
    """Store rows, xAPI statements or Caliper events. The answer comes once they are committed, and any post
    may safely be sent again."""
    options = PostOptions.from_query(request.query_params, "dataset")
    return json_response(
        await service.intake.store(dataset, Post(await request.body(), options, idempotency_key))
    )
