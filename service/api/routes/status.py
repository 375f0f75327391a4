"""How the service is doing."""

from fastapi import APIRouter, Depends, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from pathloom.errors import DatabaseError
from pathloom.service.api.bodies import answer
from pathloom.service.api.service import Caller, Served, reader

router = APIRouter(tags=["Status"])


@router.get("/health")
def health(service: Served) -> Response:
    """200 if the database answers, and 503 if not. It needs no token."""
    try:
        service.connection.database.read("service/alive")
    except DatabaseError:
        return answer({"status": "the database cannot be reached"}, 503)
    return answer({"status": "ok"})


@router.get("/metrics", dependencies=[Depends(reader)], response_class=Response)
async def metrics(service: Served) -> Response:
    """In Prometheus's text format."""
    return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)


@router.get("/api/access")
async def check_a_token(service: Served, role: Caller) -> Response:
    """What the token may do, and the fewest actors on which anything shown rests."""
    return answer({"role": role, "min_actors": service.options.min_actors})
