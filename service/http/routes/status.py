"""How the service is doing."""

from fastapi import APIRouter, Depends, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from pathloom.service.http.guard import open_to
from pathloom.service.http.responses import json_response
from pathloom.service.http.service import CallerGrant, CallerRole, RunningService, require_token

router = APIRouter(tags=["Status"])


@router.get("/health")
@open_to("anyone")
async def health(service: RunningService) -> Response:
    """200 if the database can store a post, and 503 with the reason if not. It needs no token."""
    problem = await service.health.problem()
    return json_response({"status": problem}, 503) if problem else json_response({"status": "ok"})


@router.get("/metrics", dependencies=[Depends(require_token)], response_class=Response)
async def metrics(service: RunningService) -> Response:
    """The service's metrics, in Prometheus's text format."""
    return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)


@router.get("/api/access")
@open_to("course")
async def check_a_token(service: RunningService, role: CallerRole, grant: CallerGrant) -> Response:
    """What the token may do, any limits that it has, and the fewest actors on which anything shown rests."""
    app = {"app": True} if service.owner else {}
    limits = {name: getattr(grant, name) for name in ("dataset", "course", "course_name", "expires")}
    limits = {name: value for name, value in limits.items() if value is not None}
    return json_response({"role": role, **limits, "min_actors": service.options.min_actors, **app})
