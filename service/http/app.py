"""The FastAPI application: its routes, the explorer's files, and the guards that every request passes."""

import mimetypes
import sqlite3
import time
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exception_handlers import http_exception_handler
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pathloom.errors import InputError, PathloomError
from pathloom.service.http.guard import guard, open_to
from pathloom.service.http.metrics import Metrics
from pathloom.service.http.openapi import documented
from pathloom.service.http.responses import busy, json_response
from pathloom.service.http.routes import (
    downloads,
    events,
    jobs,
    outline,
    questions,
    reports,
    results,
    status,
    xapi,
)
from pathloom.service.http.service import Service

EXPLORER = Path(__file__).parents[1] / "explorer"
LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")
_REFUSED = (PathloomError, RequestValidationError, ClientDisconnect, sqlite3.Error)
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' data: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def create_app(service: Service) -> FastAPI:
    options = service.options
    app = FastAPI(
        title="Pathloom",
        version=version("pathloom"),
        summary="Post events, run analyses, and read networks and their results.",
        # FastAPI's own pages of documentation fetch their scripts from other sites.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        max_body_size=options.max_body * 2**20,
        dependencies=[Depends(guard)],
        lifespan=lambda _: service.running(),
        exception_handlers=dict.fromkeys(_REFUSED, _refuse),
    )
    app.state.service = service
    vars(app)["openapi"] = cache(partial(documented, app, app.openapi))
    for routes in (events, xapi, results, outline, downloads, reports, questions, jobs, status):
        app.include_router(routes.router)
    # Python takes these from the system, and many a Windows registry has .js as text/plain.
    for ending, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, ending)
    app.get("/", include_in_schema=False)(open_to("anyone")(lambda: FileResponse(EXPLORER / "index.html")))
    app.get("/docs", include_in_schema=False)(open_to("anyone")(lambda: FileResponse(EXPLORER / "docs.html")))
    app.mount("/explorer", StaticFiles(directory=EXPLORER))
    # Another site can point its own name at this address, and a browser would then let its scripts in.
    host = f"[{options.host}]" if ":" in options.host else options.host
    app.add_middleware(
        TrustedHostMiddleware, allowed_hosts=[*LOOPBACK_NAMES, host, *options.allow_host], www_redirect=False
    )
    app.add_middleware(_HeadersAndTiming, metrics=service.metrics)
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    """Turn an error into a response: 400 for a fault in the request, and 503 for any other."""
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        fault = " is required" if problem["type"] == "missing" else f": {problem['msg']}"
        return json_response({"detail": f"The parameter {problem['loc'][-1]}{fault}."}, 400)
    if isinstance(error, InputError | ClientDisconnect):
        return json_response({"detail": str(error)}, 400)
    message = str(error)
    if isinstance(error, sqlite3.Error):  # as on a full disk
        message = f"The service's record of jobs cannot be written: {error}. Try again later."
    return await http_exception_handler(request, busy(message))


class _HeadersAndTiming:
    """Adds the security headers to every response, and times it."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start = time.perf_counter()
        status = 500

        async def finished(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)  # a report has a policy of its own
                if scope["path"].startswith(f"{xapi.router.prefix}/"):
                    headers["X-Experience-API-Version"] = xapi.VERSION
            await send(message)

        try:
            await self._app(scope, receive, finished)
        finally:
            if scope["type"] == "http":
                route = getattr(scope.get("route"), "path", "other")
                self._metrics.requests.labels(route, status).observe(time.perf_counter() - start)
