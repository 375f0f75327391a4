"""A real, headless Chromium."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from support.shared import require

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-sync",
]


@contextmanager
def open_page(**context):
    """A page, with `requests` listing every address that it asked for and `errors` what went wrong on it."""
    found = os.environ.get("CHROMIUM") or next(
        filter(None, map(shutil.which, ("chromium", "google-chrome"))), None
    )
    require(found, "needs Chromium on PATH, or its path in CHROMIUM")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found, args=_QUIET)
        page = browser.new_context(**{"viewport": {"width": 1200, "height": 900}, **context}).new_page()
        page.requests, page.errors = [], []
        page.on("request", lambda request: page.requests.append(request.url))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on(
            "console", lambda message: page.errors.append(message.text) if message.type == "error" else None
        )
        try:
            yield page
        finally:
            browser.close()
