"""Signing in. These are the app's only routes that need no token."""

from fastapi import APIRouter, Request, Response

from pathloom.analyses.core.options import Options
from pathloom.service.app.access import HELP, OwnerAccess
from pathloom.service.http.bodies import body_as
from pathloom.service.http.guard import open_to
from pathloom.service.http.responses import json_response
from pathloom.service.http.service import RunningService

router = APIRouter()


class _SignIn(Options):
    key: str


@router.get("/session")
@open_to("anyone")
async def say_how_to_sign_in() -> Response:
    return json_response({"app": True, "help": HELP})


@router.post("/session")
@open_to("anyone")
async def sign_in(request: Request, service: RunningService) -> Response:
    assert isinstance(service.access, OwnerAccess)
    asked = await body_as(_SignIn, request)
    return json_response({"token": service.access.sign_in(asked.key)})
