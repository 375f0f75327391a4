"""The part of a learning record store to which platforms send their statements, such as Moodle's plugin."""

import asyncio
import base64
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response

from pathloom.errors import InputError
from pathloom.service.http.bodies import json_body
from pathloom.service.http.guard import open_to
from pathloom.service.http.posts import Post, PostOptions
from pathloom.service.http.responses import json_response
from pathloom.service.http.service import RunningService, Service, permitted_dataset, require_write_token
from pathloom.service.http.statements import completed

VERSION = "1.0.3"
router = APIRouter(prefix="/xapi", tags=["Events"])
_BODY = {"description": "One xAPI statement, or a list of them.", "type": ["array", "object"]}
_LOGIN = "Use Basic authentication, with the dataset's name as the user and the write token as the password."


async def _writable_dataset(
    request: Request,
    service: RunningService,
    dataset: Annotated[
        str | None, Query(description="The dataset's name. Default: the user of the Basic authentication.")
    ] = None,
) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    user = ""
    if scheme.lower() == "basic":
        # FastAPI's own reader takes only ASCII, and a dataset's name may have any letter.
        try:
            user, _, token = base64.b64decode(token).decode().partition(":")
        except ValueError:
            token = ""
    try:
        grant = service.access.admit(token.strip())
    except HTTPException as refusal:
        if refusal.status_code != 401:
            raise
        raise HTTPException(401, _LOGIN, {"WWW-Authenticate": 'Basic realm="Pathloom"'}) from None
    await require_write_token(grant.role)
    name = dataset or user or grant.dataset
    if not name or service.access.is_token(name):
        raise InputError(f"The request names no dataset. {_LOGIN}")
    return permitted_dataset(grant, name)


WritableDataset = Annotated[str, Depends(_writable_dataset)]


async def _store(request: Request, service: Service, dataset: str, statement_id: str | None) -> list[str]:
    options = PostOptions.from_query(request.query_params, "dataset", "statementId")
    options = options.model_copy(update={"format": "xapi"})  # `but` would mark every option as chosen
    content_type = request.headers.get("Content-Type", "")
    statements = await asyncio.to_thread(completed, await request.body(), content_type, statement_id)
    if statements.ids:
        await service.intake.store(dataset, Post(statements.body, options, None, statements.timed_here))
    return statements.ids


@router.post("/statements", openapi_extra=json_body(_BODY))
@open_to("anyone")  # `WritableDataset` checks the login
async def post_statements(request: Request, service: RunningService, dataset: WritableDataset) -> Response:
    """Store xAPI statements as a learning record store does, and answer with their ids once they are
    committed. Use Basic authentication: the user is the dataset's name, and the password the write token."""
    return json_response(await _store(request, service, dataset, None))


@router.put("/statements", status_code=204, openapi_extra=json_body({"type": "object"}))
@open_to("anyone")
async def put_a_statement(
    request: Request,
    service: RunningService,
    dataset: WritableDataset,
    statement_id: Annotated[str, Query(alias="statementId", min_length=1, description="The statement's id.")],
) -> None:
    """Store one xAPI statement under its id, with the same authentication as a post."""
    await _store(request, service, dataset, statement_id)


@router.get("/about", include_in_schema=False)
@open_to("anyone")
async def about() -> Response:
    """Clients ask for this to try their connection. The specification has it need no login."""
    return json_response({"version": [VERSION]})
