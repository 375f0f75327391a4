"""The check that every route passes first. A route is closed to limited tokens until it says otherwise."""

from collections.abc import Callable
from typing import Any, Literal, TypeVar

from fastapi import HTTPException, Request

from pathloom.service.http.access import Access

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])
Audience = Literal["everything", "dataset", "course", "anyone"]
"""The narrowest token that a route takes: one for everything, for a dataset, for a course, or none at all."""


def open_to(audience: Audience) -> Callable[[Endpoint], Endpoint]:
    """Open a route to limited tokens, whose limits it must then enforce, or with "anyone" to all requests.

    A route for "anyone" holds no data, or checks a credential of its own.
    """

    def mark(endpoint: Endpoint) -> Endpoint:
        vars(endpoint)["audience"] = audience
        return endpoint

    return mark


def audience_of(endpoint: object) -> Audience:
    return getattr(endpoint, "audience", "everything")


def bearer_token(request: Request) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


async def guard(request: Request) -> None:
    """Admit the request's token, and leave its grant in `request.state`."""
    audience = audience_of(request.scope["endpoint"])
    if audience == "anyone":
        return
    access: Access = request.app.state.service.access
    grant = access.admit(bearer_token(request))
    if grant.course is not None and audience != "course":
        raise HTTPException(403, "This token is limited to one course, and this route is not.")
    if grant.dataset is not None and audience == "everything":
        raise HTTPException(403, "This token is limited to one dataset, and this route is not.")
    request.state.grant = grant
