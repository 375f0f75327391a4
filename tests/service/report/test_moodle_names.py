"""Reports of real Moodle logs, whose names are long, in a browser: on a phone and on paper."""

import re
from uuid import uuid4

import pandas as pd
import pytest

from pathloom.analyses.core.naming import short_name
from support.browser import open_page, serious_findings
from support.pages import chapters, text_of
from support.shared import shared

pytestmark = pytest.mark.filterwarnings("ignore::pathloom.PathloomWarning")

A4 = {"width": 673, "height": 1001}
"""Within the page's margins, in pixels."""
AS_PAGES = "body { width: 673px; height: 1001px; columns: 1; column-fill: auto; column-gap: 100px; }"
"""Columns of a page's size, which the browser breaks as it does pages, and which a script can measure."""
CUT_LABELS = """[...document.querySelectorAll('svg text')].filter(text => {
  const own = text.getBoundingClientRect(), all = text.ownerSVGElement.getBoundingClientRect();
  const beyond = Math.max(
    all.left - own.left, own.right - all.right, all.top - own.top, own.bottom - all.bottom);
  return beyond > 2 || /…|\\.\\.\\./.test(text.textContent);
}).map(text => text.textContent)"""
SMALLEST_TEXT = """Math.min(...[...document.querySelectorAll('svg text, td, p, figcaption')].map(one => {
  const matrix = one.getScreenCTM?.() ?? new DOMMatrix();
  return parseFloat(getComputedStyle(one).fontSize) * Math.hypot(matrix.a, matrix.b);
}))"""
SPLIT = """[...document.querySelectorAll('table, figure')]
  .filter(one => one.getBoundingClientRect().width > 700).length"""


@pytest.fixture(scope="module")
def reports(db, tmp_path_factory):
    """The second log has four people, and so shows nothing unless every count may be shown."""
    written = {}
    for name, min_actors in (("moodle_report_en", 5), ("moodle_logstore", 1)):
        course = db.load(shared(f"data/logs/{name}.csv"), dataset=f"test-{uuid4().hex}")
        course.centrality()
        course.entropy()
        if name == "moodle_report_en":
            course.cluster(k=5, iterations=20, seed=1)
        written[name] = course.report(tmp_path_factory.mktemp(name), min_actors=min_actors)
        course.drop()
    return written


@pytest.fixture(scope="module")
def browser_page():
    with open_page() as page:
        yield page


@pytest.fixture(params=["moodle_report_en", "moodle_logstore"])
def report(reports, request):
    return reports[request.param]


@pytest.fixture
def page(browser_page, report):
    browser_page.emulate_media(media="screen")
    browser_page.set_viewport_size({"width": 1280, "height": 720})
    browser_page.goto(report.report.as_uri())
    return browser_page


def test_the_findings_are_on_the_first_screen_and_lead_to_their_evidence(page, report):
    box = page.locator("#findings").bounding_box()
    assert box["y"] + box["height"] < 720
    page.locator("#findings a").last.click()
    assert report.findings[-1].text in page.locator("section:target").inner_text()


def test_no_label_is_cut_and_everything_has_a_name(page, report):
    assert page.evaluate(CUT_LABELS) == []
    [states] = [pd.read_csv(path) for path in report.tables if path.stem == "all-the-data-states"]
    drawn = " ".join(page.locator("figure").first.locator("svg text").all_text_contents())
    for state in states["state"].head(9):
        assert short_name(state) in drawn
    for whole, name in (("table", "caption"), ("figure", "figcaption")):
        names = page.locator(f"{whole} {name}").all_inner_texts()
        assert len([*filter(None, names)]) == page.locator(whole).count() > 2
    assert not page.locator("svg:not([aria-label]), svg[aria-label=Plot]").count()
    assert {"Central states", "Predictability"} <= set(page.locator("nav a").all_inner_texts())
    assert serious_findings(page) == {}


def test_text_is_legible_on_a_phone(page):
    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 400
    assert page.evaluate(SMALLEST_TEXT) >= 8.9
    scrolling = page.evaluate(
        "[...document.querySelectorAll('.drawing')].filter(d => d.scrollWidth > 402).length"
    )
    assert page.locator(".sideways:visible").count() == scrolling


def test_no_short_table_is_split_in_print(page):
    page.emulate_media(media="print")
    page.set_viewport_size(A4)
    assert page.evaluate("document.documentElement.scrollWidth") == A4["width"]
    assert page.evaluate(SMALLEST_TEXT) >= 8  # 6 points
    page.add_style_tag(content=AS_PAGES)
    assert page.evaluate(SPLIT) == 0
    page.add_style_tag(content=".short, figure { break-inside: auto; } body { height: 500px; }")
    assert page.evaluate(SPLIT) > 0


def test_each_cluster_is_described_and_no_chapter_compares_nothing(reports):
    found = chapters(reports["moodle_report_en"])
    assert [*found][1:7] == ["All the data", *(f"Cluster {number}" for number in range(1, 6))]
    whole = text_of(found["All the data"])
    assert len(re.findall(r"Cluster \d has \d+ sessions \(\d+%\), and ", whole)) == 5
    assert "stands out for “Discussion viewed”" in whole
    assert "0 of 0 edges" not in " ".join(map(text_of, found.values()))


def test_what_several_chapters_leave_out_is_counted_once(reports):
    left_out = reports["moodle_report_en"].left_out
    assert 0 < left_out["states"] <= 9
    assert 0 < left_out["edges"] <= 47
