"""What the explorer's lists hold: the results by course, and in `pathloom app` each network's weeks."""

from typing import Literal

from fastapi import APIRouter, Depends, HTTPException, Response

from pathloom.analyses.core.csv_out import table_bytes
from pathloom.cypher.database import Row
from pathloom.service.http.guard import open_to
from pathloom.service.http.outline import outline_of
from pathloom.service.http.responses import file_response, json_response
from pathloom.service.http.results import GatedDataset, view_named
from pathloom.service.http.service import RequestedDataset, RunningService, require_token
from pathloom.service.http.weeks import week_of, weeks_of

router = APIRouter(prefix="/api", dependencies=[Depends(require_token)], include_in_schema=False)


async def _require_owner(service: RunningService) -> None:
    if not service.owner:
        raise HTTPException(403, "One week's counts may be one person's, so only `pathloom app` shows them.")


_OWNER = [Depends(_require_owner)]


@router.get("/outline")
@open_to("course")
def outline(gated: RequestedDataset) -> Response:
    return json_response(outline_of(gated))


@router.get("/weeks", dependencies=_OWNER)
def list_weeks(gated: RequestedDataset, network: str) -> Response:
    return json_response([{"week": monday} for monday in weeks_of(view_named(gated.views()[0], network))])


def _week(gated: GatedDataset, network: str, week: str) -> Row:
    return gated.read_consistently(lambda views: week_of(view_named(views, network), week))


@router.get("/week", dependencies=_OWNER)
def read_a_week(gated: RequestedDataset, network: str, week: str) -> Response:
    return json_response(_week(gated, network, week))


@router.get("/week/table", dependencies=_OWNER)
def save_a_weeks_table(
    gated: RequestedDataset, network: str, week: str, table: Literal["edges", "states"]
) -> Response:
    content = table_bytes(_week(gated, network, week)[table])
    return file_response(content, "text/csv", f"{network} {week} {table}", "csv")
