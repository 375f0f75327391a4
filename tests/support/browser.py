"""A real, headless Chromium or Firefox, and a check of a page's accessibility."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from support.shared import require

_AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-sync",
]


def _chromium(playwright):
    found = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    require(found, "needs Chromium on PATH, or its path in CHROMIUM")
    return playwright.chromium.launch(executable_path=found, args=_QUIET)


def _firefox(playwright):
    """This channel drives an ordinary Firefox by WebDriver BiDi, where the default needs a patched one."""
    found = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
    require(found, "needs Firefox on PATH, or its path in FIREFOX")
    return playwright.firefox.launch(channel="moz-firefox", executable_path=found)


@contextmanager
def open_page(browser="chromium", **context):
    """A page, with `requests` listing every address that it asked for and `errors` what went wrong on it."""
    with sync_playwright() as playwright:
        running = {"chromium": _chromium, "firefox": _firefox}[browser](playwright)
        page = running.new_context(**{"viewport": {"width": 1200, "height": 900}, **context}).new_page()
        page.requests, page.errors = [], []
        page.on("request", lambda request: page.requests.append(request.url))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on(
            "console", lambda message: page.errors.append(message.text) if message.type == "error" else None
        )
        try:
            yield page
        finally:
            running.close()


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
