"""How the service is doing."""

from fastapi import APIRouter, Depends, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from pathloom.service.http.responses import json_response
from pathloom.service.http.service import CallerRole, RunningService, require_token

router = APIRouter(tags=["Status"])


@router.get("/health")
async def health(service: RunningService) -> Response:
    """200 if the database can store a post, and 503 with the reason if not. It needs no token."""
    problem = await service.health.problem()
    return json_response({"status": problem}, 503) if problem else json_response({"status": "ok"})


@router.get("/metrics", dependencies=[Depends(require_token)], response_class=Response)
async def metrics(service: RunningService) -> Response:
    """The service's metrics, in Prometheus's text format."""
    return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)


@router.get("/api/access")
async def check_a_token(service: RunningService, role: CallerRole) -> Response:
    """What the token may do, and the fewest actors on which anything shown rests."""
    app = {"app": True} if service.owner else {}
    return json_response({"role": role, "min_actors": service.options.min_actors, **app})
