"""From an empty home to a downloaded figure and table, by the page alone, in Chromium and in Firefox."""

import os
import re
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from pathloom.service.database.server import Server
from support.app import running_app
from support.browser import downloaded, open_page, serious_findings
from support.cli import run
from support.shared import shared

pytestmark = pytest.mark.server
BROWSERS = ["chromium", "firefox"]
PATIENCE_MS = 120_000


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The environment of a home in which nothing has run."""
    folder = tmp_path_factory.mktemp("empty-home")
    yield {"PATHLOOM_HOME": os.fspath(folder), "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1"}
    Server(folder).stop()


@pytest.fixture(scope="module")
def new_app(home, tmp_path_factory):
    with running_app(tmp_path_factory.mktemp("new-app"), environment=home) as running:
        yield running


@contextmanager
def visit(app, browser):
    """A page on the first screen. Afterwards it deletes its dataset, which leaves the home empty again."""
    assert app.get("datasets") == []
    with open_page(browser, viewport={"width": 1280, "height": 720}) as page:
        page.set_default_timeout(PATIENCE_MS)
        page.goto(app.address())
        page.get_by_role("button", name="Open the demo").wait_for()
        try:
            yield page
            press(page, "Add data")
            press(page, "Delete this dataset")
            page.get_by_role("dialog").get_by_role("button", name="Delete").click()
            page.get_by_label("Name of the new dataset").wait_for()
            assert app.get("datasets") == []
        finally:
            for left in app.get("datasets"):
                app.task(app.writer.delete("/api/app/dataset", params={"dataset": left["dataset"]}))
        assert not page.errors
        assert not [url for url in page.requests if not url.startswith((app.url, "blob:", "data:"))]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def saved(page, name):
    return downloaded(page, page.get_by_role("button", name=name, exact=True))


def by_edge(path, *columns):
    table = pd.read_csv(path, float_precision="round_trip")
    return table.set_index(["source", "target"]).sort_index()[list(columns)]


@pytest.fixture(scope="module")
def moodle(home, new_app, tmp_path_factory):
    """The folder in which the command line has saved what the page is to give."""
    folder = tmp_path_factory.mktemp("moodle")
    for command in (
        ("load", shared("data/logs/moodle_report_en.csv"), "--dataset", "typed"),
        ("network", "typed", "--csv", "edges.csv"),
        ("frequencies", "typed", "--csv", "states.csv", "--plot", "states.svg"),
    ):
        run(*command, env=home, cwd=folder)
    new_app.task(new_app.writer.delete("/api/app/dataset", params={"dataset": "typed"}))
    return folder


@pytest.fixture(scope="module")
def spreadsheet(home, new_app, simulated, tmp_path_factory):
    """A workbook whose dates can all be read both ways, its grades, and the command line's comparison."""
    folder = tmp_path_factory.mktemp("spreadsheet")
    log = simulated[simulated["time"].dt.day <= 12]
    cells = log[["student", "activity"]].assign(time=log["time"].dt.strftime("%d/%m/%Y %H:%M:%S"))
    cells.to_excel(folder / "course.xlsx", index=False)
    log[["student", "group", "grade"]].drop_duplicates().to_csv(folder / "grades.csv", index=False)
    (folder / "states.csv").write_text("event,state\nRead forum,Talk\nPost,Talk\n", encoding="utf-8")
    (folder / "job.toml").write_text(
        'dataset = "typed"\nload = {files = "course.xlsx", date_order = "dmy"}\n'
        'load-actors = {files = "grades.csv"}\nnetwork = {states = "states.csv"}\n'
        'compare = {by = "group", seed = 7, csv = "compared.csv", plot = "compared.svg"}\n',
        encoding="utf-8",
    )
    run("run", "job.toml", env=home, cwd=folder)
    new_app.task(new_app.writer.delete("/api/app/dataset", params={"dataset": "typed"}))
    return folder


def drawn(path):
    """An SVG file's shapes and texts, without the ids that are new each time."""
    return re.sub(r'(#|id=")[a-z]+[0-9a-f]{10}\b', "", path.read_text(encoding="utf-8"))


@pytest.mark.parametrize("browser", BROWSERS)
def test_a_moodle_download_gives_the_command_lines_figure_and_table(new_app, moodle, browser):
    with visit(new_app, browser) as page:
        assert serious_findings(page) == {}
        page.locator("#bring-files").set_input_files(shared("data/logs/moodle_report_en.csv"))
        page.get_by_text("Names are replaced by pseudonyms").wait_for()
        press(page, "Load")
        press(page, "Show the network")
        page.locator(".state").first.wait_for()
        press(page, "Download")
        edges = by_edge(saved(page, "Edges as CSV"), "count", "weight")
        pd.testing.assert_frame_equal(
            edges, by_edge(moodle / "edges.csv", *edges), check_exact=True, check_dtype=False
        )

        press(page, "Ask")
        press(page, "What do students do?")
        page.locator("#answer .sentence").first.wait_for()
        press(page, "Download")
        assert drawn(saved(page, "SVG")) == drawn(moodle / "states.svg")
        table = saved(page, "Result as CSV")
        assert table.read_bytes() == (moodle / "states.csv").read_bytes()


@pytest.mark.parametrize("browser", BROWSERS)
def test_a_spreadsheet_with_an_ambiguous_date_is_asked_about_grouped_and_compared(
    new_app, home, spreadsheet, browser
):
    with visit(new_app, browser) as page:
        page.locator("#bring-files").set_input_files(spreadsheet / "course.xlsx")
        page.get_by_role("heading", name="Which comes first, the day or the month?").wait_for()
        expect(page.get_by_role("button", name="Load", exact=True)).to_be_disabled()
        assert serious_findings(page) == {}
        press(page, "Order of dates: day, month, year")
        page.get_by_text("from 2026-09-07 to 2026-09-12").wait_for()

        page.get_by_text("Group events into states").click()
        page.get_by_label("Tick the events that contain").fill("forum")
        page.get_by_label("State for the ticked events").fill("Talk")
        press(page, "Group them")
        page.get_by_label("State of Post").fill("Talk")
        page.get_by_text("Add a table of grades").click()
        page.locator("#bring-grades").set_input_files(spreadsheet / "grades.csv")
        assert serious_findings(page) == {}
        press(page, "Load")
        page.get_by_text("grades.csv: 28 of 28 rows match").wait_for()
        press(page, "Load")
        press(page, "Show the network")
        assert not [path for path in Path(home["PATHLOOM_HOME"], "uploads").rglob("*") if path.is_file()]

        press(page, "How do two groups differ?")
        page.get_by_role("dialog").get_by_text("More options").click()
        page.get_by_label("Random seed").fill("7")
        press(page, "Run")
        assert "between control and prompted" in page.locator("#answer").inner_text()
        press(page, "Download")
        assert drawn(saved(page, "SVG")) == drawn(spreadsheet / "compared.svg")
        table = saved(page, "Result as CSV").read_bytes()
        assert table == (spreadsheet / "compared.csv").read_bytes()
        assert b"Talk" in table
