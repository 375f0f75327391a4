"""A real, headless Chromium or Firefox, and a check of a page's accessibility."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from support.servers import wait_until
from support.shared import require

_AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-sync",
]


def _chromium(playwright, downloads):
    found = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    require(found, "needs Chromium on PATH, or its path in CHROMIUM")
    return playwright.chromium.launch(executable_path=found, args=_QUIET, downloads_path=downloads)


def _firefox(playwright, downloads):
    """This channel drives an ordinary Firefox by WebDriver BiDi, where the default needs a patched one."""
    found = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
    require(found, "needs Firefox on PATH, or its path in FIREFOX")
    return playwright.firefox.launch(channel="moz-firefox", executable_path=found, downloads_path=downloads)


@contextmanager
def open_page(browser="chromium", **context):
    """A page, with `requests` listing every address that it asked for and `errors` what went wrong on it."""
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as downloads:
        running = {"chromium": _chromium, "firefox": _firefox}[browser](playwright, downloads)
        page = running.new_context(**{"viewport": {"width": 1200, "height": 900}, **context}).new_page()
        page.requests, page.errors, page.downloads = [], [], Path(downloads)
        page.on("request", lambda request: page.requests.append(request.url))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on(
            "console", lambda message: page.errors.append(message.text) if message.type == "error" else None
        )
        try:
            yield page
        finally:
            running.close()


def downloaded(page, control):
    """The path of the file that a button saves."""
    if page.context.browser.browser_type.name == "chromium":
        with page.expect_download() as download:
            control.click()
        return download.value.path()
    # Firefox tells of no download from a blob. Until one has ended, its file is empty.
    before = {*page.downloads.iterdir()}
    control.click()

    def finished():
        new = {*page.downloads.iterdir()} - before
        return next((path for path in new if path.suffix != ".part" and path.stat().st_size), None)

    return wait_until(finished)


def serious_findings(page):
    """What axe-core rates as serious or critical on the page now, each with the elements at fault."""
    require(_AXE.exists(), "needs axe-core: run `npm install`")
    if not page.evaluate("'axe' in window"):
        page.evaluate(_AXE.read_text(encoding="utf-8"))
    violations = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]
    return {
        found["id"]: [node["html"][:200] for node in found["nodes"]]
        for found in violations
        if found["impact"] in ("serious", "critical")
    }
