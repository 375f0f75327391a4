"""Reading the graph."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from pathloom.service.engine.job import DEFAULT_NETWORK
from pathloom.service.http.guard import open_to
from pathloom.service.http.queries import answer_query, served_queries
from pathloom.service.http.responses import json_response
from pathloom.service.http.results import datasets_for, findings_of, graph_of, summary_of, view_named
from pathloom.service.http.service import (
    CallerGrant,
    RequestedDataset,
    RunningService,
    only_parameters,
    require_token,
)
from pathloom.service.privacy.alerts import shown_alerts

router = APIRouter(prefix="/api", tags=["Results"], dependencies=[Depends(require_token)])
NetworkName = Annotated[str, Query(description="The name of a network, a comparison or a model.")]


@router.get("/datasets", summary="List Datasets")
@open_to("course")
def datasets(service: RunningService, grant: CallerGrant) -> Response:
    """The token's datasets, each with its numbers of actors, sessions and events, and its revision."""
    return json_response(datasets_for(grant, service.connection.database))


@router.get("/networks")
@open_to("course")
def list_networks(gated: RequestedDataset) -> Response:
    """A dataset's networks, comparisons and models.

    A result that has `withheld`, which gives the reason, has no numbers. `left_out` counts the results whose
    names are withheld too.
    """
    views, left_out = gated.views()
    return json_response({"networks": [summary_of(view) for view in views.values()], "left_out": left_out})


@router.get("/network", dependencies=[only_parameters("dataset", "network")])
@open_to("course")
def read_a_network(gated: RequestedDataset, network: NetworkName = DEFAULT_NETWORK) -> Response:
    """A network's states and edges with every result that is stored on them, and the runs that wrote
    those.
    """
    return json_response(gated.read_consistently(lambda views: graph_of(view_named(views, network))))


@router.get("/findings", dependencies=[only_parameters("dataset", "network", "figures")])
@open_to("course")
def read_findings(
    gated: RequestedDataset,
    network: NetworkName = DEFAULT_NETWORK,
    figures: Annotated[bool, Query(description="Also draw the figures, as SVG.")] = False,
) -> Response:
    """What the report says about a network, comparison or model: paragraphs, tables, notes and methods."""
    return json_response(
        gated.read_consistently(lambda views: findings_of(view_named(views, network), figures=figures))
    )


@router.get("/alerts", dependencies=[only_parameters("dataset", "course")])
@open_to("course")
def list_alerts(
    gated: RequestedDataset,
    course: Annotated[str | None, Query(description="Only those of the course with this id.")] = None,
) -> Response:
    """A dataset's alerts, newest first, each with its sentence as `text`. A course's token gets its own."""
    gated.require_dataset()
    alerts = shown_alerts(gated.database, gated.dataset, gated.min_actors, gated.grant.course or course)
    return json_response([alert.as_dict() for alert in alerts])


@router.get("/queries")
@open_to("course")
def list_queries(grant: CallerGrant) -> Response:
    """The library's queries that name no actor, with their parameters."""
    return json_response(
        [
            {
                "name": query.name,
                "question": query.question,
                "parameters": {
                    name: {"type": one.type, "default": one.default, "description": one.description}
                    for name, one in query.parameters.items()
                },
            }
            for query in served_queries(grant).values()
        ]
    )


@router.get("/queries/{name}")
@open_to("course")
def ask_a_query(request: Request, gated: RequestedDataset, name: str) -> Response:
    """Run a library query, with its parameters in the address. `left_out` counts the withheld rows."""
    return json_response(answer_query(gated, name, request.query_params))
