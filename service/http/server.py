"""Open the port and run the service under uvicorn, until a signal stops it."""

import ipaddress
import logging
import signal
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import closing

import uvicorn
from fastapi import FastAPI

from pathloom.client import Connection
from pathloom.errors import InputError, PathloomError
from pathloom.service.database.locks import alone
from pathloom.service.http.access import Access
from pathloom.service.http.app import create_app
from pathloom.service.http.journal import Journal
from pathloom.service.http.log import start_log
from pathloom.service.http.options import ServeOptions
from pathloom.service.http.schedules import by_name
from pathloom.service.http.service import Service
from pathloom.service.jobfile.plan import Plan

MAX_CONNECTIONS = 512
_KEEP_ALIVE = 75
"""Longer than clients and proxies keep an idle connection, so that none is closed as they reuse it."""
_GRACE = 10
"""Seconds for the requests that are open when the service is told to stop."""
_log = logging.getLogger("pathloom.service.http")


def run_service(connect: Callable[[], Connection], options: ServeOptions, plans: Sequence[Plan]) -> None:
    """Serve until SIGINT or SIGTERM. The options are checked before the database is waited for."""
    folder = options.state_folder
    named = by_name(plans)
    for name in options.allow_host:
        if "*" in name or "/" in name or ":" in name.rpartition("]")[2]:
            raise InputError(f"allow_host takes a bare name, such as logs.example.org; got {name!r}.")
    exit_on_signals()
    in_use = f"A service is using {folder} already. Stop it, or give this one its own --state."
    with alone(folder / "lock", in_use), open_listener(options) as listener:
        access = Access(folder, options.max_rate)
        with closing(Journal(folder / "journal.sqlite")) as journal, connect() as connection:
            app = create_app(Service(connection, options, access, journal, named))
            start_log()
            _announce(listener, access)
            serve_until_stopped(app, listener)


def exit_on_signals() -> None:
    """End the process in an orderly way on SIGINT and SIGTERM."""
    # uvicorn finishes its work on these signals, and then raises them again.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(0))


def serve_until_stopped(app: FastAPI, listener: socket.socket) -> None:
    config = uvicorn.Config(
        app,
        # An address may hold a name from the data, or a token that a client put there by mistake.
        access_log=False,
        log_config=None,
        log_level="warning",
        lifespan="on",
        ws="none",
        proxy_headers=False,
        server_header=False,
        limit_concurrency=MAX_CONNECTIONS,
        timeout_keep_alive=_KEEP_ALIVE,
        timeout_graceful_shutdown=_GRACE,
    )
    uvicorn.Server(config).run([listener])


def open_listener(options: ServeOptions) -> socket.socket:
    family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
    try:
        listener = socket.create_server((options.host, options.port), family=family)
    except OSError as error:
        raise PathloomError(
            f"Cannot listen on {options.host}, port {options.port}: {error.strerror}. Try another --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def _announce(listener: socket.socket, access: Access) -> None:
    host, port = listener.getsockname()[:2]
    address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    _log.info("Serving the explorer at %s/ and the API's documentation at %s/docs", address, address)
    for role, place in access.places.items():
        _log.info("The %s token is in %s", role, place)
    if not ipaddress.ip_address(host).is_loopback:
        _log.warning(
            "This is plain HTTP beyond loopback. Let other machines in only through a proxy with TLS."
        )
