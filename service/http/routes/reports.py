"""The job files' reports, and the page that opens a link to them."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import FileResponse, RedirectResponse

from pathloom.service.http.guard import bearer_token, open_to
from pathloom.service.http.responses import json_response
from pathloom.service.http.service import CallerGrant, RunningService, require_token
from pathloom.service.http.tokens import Grant

router = APIRouter(tags=["Reports"])

_PORTAL = Path(__file__).parents[1] / "portal"
_PORTAL_FILES = {"": "index.html", "portal.js": "portal.js", "portal.css": "portal.css"}
_COOKIE = "pathloom-report"
_PAGE_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'"
)
"""A report has its styles within it, and no script."""


def _no_such_report() -> HTTPException:
    return HTTPException(404, "There is no such report, or it has not been written yet.")


def _content(service: RunningService, grant: Grant, job: str, path: str) -> bytes:
    report = service.reports.by_job.get(job)
    content = report.content(grant, service.connection.database, path) if report else None
    if content is None:
        raise _no_such_report()
    return content


async def _reader(request: Request, service: RunningService) -> Grant:
    """The grant of the request's token, or else of its cookie, which opens nothing but reports."""
    if token := bearer_token(request):
        return service.access.admit(token)
    # Each link has set a cookie of this name for its own folder, and the innermost comes first.
    for cookie in request.headers.get("Cookie", "").split(";"):
        name, _, value = cookie.strip().partition("=")
        if name == _COOKIE and (grant := service.access.admit_pass(value)):
            return grant
    raise HTTPException(
        401,
        "Open the link that you were given. If it has expired or was revoked, ask for a new one.",
        {"WWW-Authenticate": "Bearer"},
    )


@router.get("/api/reports", dependencies=[Depends(require_token)])
@open_to("course")
def list_reports(service: RunningService, grant: CallerGrant) -> Response:
    """The pages of the job files' reports that the token may read, each with its path on this service."""
    database = service.connection.database
    reports = service.reports.by_job.values()
    return json_response([page for report in reports for page in report.pages(grant, database)])


@router.get("/api/editions", dependencies=[Depends(require_token)])
@open_to("course")
def list_editions(service: RunningService, grant: CallerGrant) -> Response:
    """The pages of the kept editions that the token may read, each with its path on this service."""
    database = service.connection.database
    reports = service.reports.by_job.values()
    return json_response([page for report in reports for page in report.editions(grant, database)])


@router.get("/reports/{job}/{path:path}", response_class=Response)
@open_to("anyone")
def read_a_report(
    service: RunningService, grant: Annotated[Grant, Depends(_reader)], job: str, path: str
) -> Response:
    """A page of a report, such as report.html or courses/ID/report.html, or one of its tables.

    Those of a kept edition are under editions/NUMBER/.
    """
    media_type = "text/html" if path.endswith(".html") else "text/csv"
    content = _content(service, grant, job, path)
    return Response(content, 200, {"Content-Security-Policy": _PAGE_POLICY}, media_type)


@router.post("/reports/{job}/{path:path}", status_code=204, include_in_schema=False)
@open_to("course")
def sign_in_to_a_report(
    request: Request, service: RunningService, grant: CallerGrant, job: str, path: str
) -> Response:
    """Set the cookie with which a browser reads this page. The browser limits it to the page's folder."""
    _content(service, grant, job, path)
    response = Response(status_code=204)
    response.set_cookie(
        _COOKIE,
        service.access.pass_for(grant),
        path=None,
        secure=request.headers.get("Origin", "").startswith("https:"),  # the proxy has the TLS
        httponly=True,
        samesite="strict",
    )
    return response


@router.get("/reports", include_in_schema=False)
@open_to("anyone")
async def go_to_the_portal() -> Response:
    return RedirectResponse("reports/")


@router.get("/reports/{name:path}", include_in_schema=False)
@open_to("anyone")
async def open_a_link(name: str) -> Response:
    """The page that a link opens, and its files. They hold no data."""
    if name not in _PORTAL_FILES:
        raise _no_such_report()
    return FileResponse(_PORTAL / _PORTAL_FILES[name])
