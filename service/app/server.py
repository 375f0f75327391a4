"""Put the app together, open its port, and run it until a signal stops it."""

import threading
import webbrowser
from collections.abc import Callable
from contextlib import closing

from fastapi import FastAPI

from pathloom.client import Connection
from pathloom.service.app.access import OwnerAccess, SameOriginOnly
from pathloom.service.app.options import AppOptions
from pathloom.service.app.routes import bring, session, takeaway
from pathloom.service.app.uploads import Uploads, upload_folder
from pathloom.service.http.app import create_app
from pathloom.service.http.journal import Journal
from pathloom.service.http.log import start_log
from pathloom.service.http.options import ServeOptions
from pathloom.service.http.server import exit_on_signals, open_listener, serve_until_stopped
from pathloom.service.http.service import Service


def run_app(connect: Callable[[], Connection], options: AppOptions, say: Callable[[str], None]) -> None:
    """Serve the owner's explorer on loopback. `say` is given each address by which one can sign in."""
    serving = ServeOptions(port=options.port, min_actors=1)
    exit_on_signals()
    with (
        open_listener(serving) as listener,
        upload_folder() as folder,
        closing(Journal(None)) as journal,
        connect() as connection,
    ):
        page = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        access = OwnerAccess(lambda key: say(f"Signed in. For another browser, use {page}#key={key}"))
        app = _owners_app(
            Service(connection, serving, access, journal, {}, owner=True), Uploads(folder, options.max_upload)
        )
        address = f"{page}#key={access.key}"
        start_log()
        say(f"Pathloom is open at {address}\nThe address works once. Press Ctrl-C here to stop the app.")
        if options.browser:  # opening one can block until it is closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        serve_until_stopped(app, listener)


def _owners_app(service: Service, uploads: Uploads) -> FastAPI:
    app = create_app(service)
    app.state.desk = bring.Desk(uploads)
    for router in (session.router, bring.router, takeaway.router):
        app.include_router(router, prefix="/api/app", include_in_schema=False)
    app.add_middleware(SameOriginOnly)
    return app
