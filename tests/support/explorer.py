"""Working the explorer's page as a user does, and reading what it shows."""

from contextlib import contextmanager
from urllib.parse import urlencode

from playwright.sync_api import expect

from support.browser import open_page

MARKUP, FORMULA, SCRIPT = "<b>x</b>", "=1+1", "<img src=x onerror=a()>"
LAPTOP = {"width": 1280, "height": 720}
PATIENCE_MS = 45_000
expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def explorer_page():
    with open_page(viewport=LAPTOP) as page:
        page.set_default_timeout(PATIENCE_MS)
        yield page


@contextmanager
def checked(page, service):
    """Whatever a test does, the page asks no other address for anything, and no label becomes an element."""
    page.goto("about:blank")
    page.set_viewport_size(LAPTOP)
    page.errors.clear()
    yield page
    assert page.locator("b, i, u, img[src=x]").count() == 0
    assert [url for url in page.requests if not url.startswith((f"{service.url}/", "data:", "blob:"))] == []
    assert [url for url in page.requests if any(token in url for token in service.tokens.values())] == []
    assert [error for error in page.errors if "status of 40" not in error] == []
    if page.url != "about:blank":  # where a test that was skipped leaves it
        page.evaluate("sessionStorage.clear()")


def visit(page, service, token, **view):
    """Follow a link that signs in with a role's token or another, and wait for the view."""
    page.goto("about:blank")
    page.goto(f"{service.url}/#{urlencode({'token': service.tokens.get(token, token), **view})}")
    page.wait_for_selector("#explorer:visible #stage[aria-busy=false]")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def set_up(page, analysis):
    """Open the form of an analysis, by its plain name."""
    page.get_by_label("Any analysis").select_option(label=analysis)
    button(page, "Set up…").click()
    return page.get_by_role("dialog", name=analysis)


def drawn(page, within=".panes", kind=".edge"):
    script = "all => all.map(edge => [edge.dataset.source, edge.dataset.target])"
    return set(map(tuple, page.locator(f"{within} {kind}").evaluate_all(script)))


def pairs(edges, keep=lambda edge: True):
    return {(edge["source"], edge["target"]) for edge in edges if keep(edge)}


def discs(page, attribute):
    script = "(all, name) => all.map(s => [s.dataset.state, s.querySelector('.disc').getAttribute(name)])"
    return dict(page.locator(".state").evaluate_all(script, attribute))


def label_size(page):
    """The size in pixels that the smallest label of a state has on the screen."""
    script = "all => all.map(text => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a)"
    return min(page.locator(".state text").evaluate_all(script))
