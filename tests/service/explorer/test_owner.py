"""The explorer in a real browser, against `pathloom app`: questions, figures, downloads, weeks and alerts."""

import io
import json
import re
import tomllib
import warnings
import zlib
from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from pathloom import PathloomWarning
from pathloom.analyses.simulation import simulate_course
from support.app import running_app
from support.browser import downloaded, serious_findings
from support.explorer import MARKUP, button, checked, discs, drawn, explorer_page, pairs, visit

NEW_WEEK = "2026-10-12"


@pytest.fixture(scope="module")
def app(server, tmp_path_factory):
    with running_app(tmp_path_factory.mktemp("app")) as running:
        yield running


@pytest.fixture(scope="module")
def log():
    """Two courses. In the second, a new activity takes the place of videos from the sixth week."""
    log = simulate_course(students=60, weeks=8).astype({"activity": "str"}).replace({"Quiz": MARKUP})
    log["course"] = np.where(log["student"].astype(str) < "s0031", "Biology", "Statistics")
    is_new = (log["course"] == "Statistics") & (log["activity"] == "Video") & (log["time"] >= NEW_WEEK)
    log.loc[is_new, "activity"] = "Podcast"
    return log


@pytest.fixture(scope="module")
def stored(db, log):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PathloomWarning)
        stored = db.load(log, dataset=f"test-{uuid4().hex[:12]}", attr=["group", "grade"])
        stored.network(by="course", name="courses")
        stored.network(by=["course", "month"], name="months")
        stored.alerts(network="courses")
        stored.network()
    return stored


@pytest.fixture(scope="module")
def browser_page():
    with explorer_page() as page:
        yield page


@pytest.fixture
def page(browser_page, app):
    with checked(browser_page, app):
        yield browser_page


def view_of(page):
    return dict(parse_qsl(urlsplit(page.url).fragment))


def texts_in(path):
    return {"".join(text.itertext()) for text in ElementTree.parse(path).iterfind(".//{*}text")}


@pytest.mark.parametrize(
    ("question", "has_form", "words"),
    [
        ("What do students do?", False, "The commonest is"),
        ("How do two groups differ?", True, "against 34% in “control”"),
        ("What goes with the grade?", True, "grade"),
        ("What changed?", False, "12 October"),
        ("Which kinds are there?", False, "No distinct kinds"),
        ("How far can I trust it?", False, "is reliable"),
    ],
)
def test_each_question_leads_to_a_sentence_and_a_figure(page, app, stored, question, has_form, words):
    visit(page, app, "write", dataset=stored.name)
    button(page, question).press("Enter")
    if has_form:
        button(page, "Run").press("Enter")
    expect(page.locator("#answer .sentence, #problem p").first).to_contain_text(words)
    expect(page.locator("#answer img")).to_be_in_viewport()
    assert page.locator("#answer img").evaluate("image => image.decode().then(() => image.naturalWidth)")


def test_an_answer_is_restyled_and_saved_as_python_would(page, app, stored):
    visit(page, app, "write", dataset=stored.name)
    button(page, "What do students do?").dblclick()
    figure = page.locator("#answer img")
    expect(figure).to_be_visible()
    expect(page.locator("#running li")).to_have_count(0)
    assert serious_findings(page) == {}
    result = stored.frequencies(
        **app.get(f"answers/{view_of(page)['answer']}", dataset=stored.name)["options"]
    )
    saved = pd.read_csv(downloaded(page, button(page, "Table as CSV")))
    pd.testing.assert_frame_equal(saved, result.to_frame(), check_dtype=False, check_categorical=False)

    button(page, "Style").click()
    page.locator("[name=figsize]").fill("huge")
    page.keyboard.press("Enter")
    expect(page.locator("#answer").get_by_role("alert")).to_contain_text("figsize must be")
    page.locator("[name=figsize]").fill("5x3")
    page.locator("[name=title]").fill("Shares of events")
    page.keyboard.press("Enter")
    expect(figure).to_have_attribute("src", re.compile("Shares%20of%20events"))
    assert serious_findings(page) == {}

    button(page, "Download").click()
    in_python = io.BytesIO()
    result.plot(title="Shares of events", figsize=(5, 3)).savefig(in_python, format="png")
    assert np.array_equal(Image.open(downloaded(page, button(page, "PNG"))), Image.open(in_python))
    assert downloaded(page, button(page, "PDF")).read_bytes().startswith(b"%PDF")
    assert stored.name in downloaded(page, button(page, "Report")).read_text(encoding="utf-8")
    assert ".frequencies(" in downloaded(page, button(page, "Python script")).read_text()
    assert "frequencies" in tomllib.loads(downloaded(page, button(page, "Job file")).read_text())
    assert serious_findings(page) == {}


def test_a_network_is_saved_as_it_is_on_screen_after_states_are_moved(page, app, stored):
    visit(page, app, "write", dataset=stored.name, least=0.2, panel="download")
    before = discs(page, "cx")
    box = page.locator('.state[data-state="Video"] .disc').bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 90, y + 40, steps=3)
    page.mouse.up()
    page.locator('.state[data-state="Reading"]').press("ArrowLeft")
    expect(page.locator('.state[data-state="Reading"] .disc')).not_to_have_attribute("cx", before["Reading"])
    after = discs(page, "cx")
    moves = {state: float(after[state]) - float(before[state]) for state in before}
    assert moves == pytest.approx(dict.fromkeys(before, 0) | {"Video": 90, "Reading": -12}, abs=1)

    svg = downloaded(page, button(page, "SVG"))
    groups = list(ElementTree.parse(svg).iterfind(".//{*}g"))
    assert {(g.get("data-source"), g.get("data-target")) for g in groups if g.get("data-source")} == drawn(
        page
    )
    assert {
        g.get("data-state"): g.find("{*}circle").get("cx") for g in groups if g.get("data-state")
    } == after
    assert {MARKUP, "All the data", "chance of that step next"} <= texts_in(svg)
    png = Image.open(downloaded(page, button(page, "PNG"))).convert("RGB")
    assert png.width > 3000
    assert len(png.getcolors(10**6)) > 100
    pdf = downloaded(page, button(page, "PDF")).read_bytes()
    assert zlib.decompressobj().decompress(pdf.partition(b"/FlateDecode >>\nstream\n")[2]) == png.tobytes()
    for number, offset in enumerate(re.findall(rb"(\d{10}) 00000 n", pdf[-300:]), 1):
        assert pdf[int(offset) :].startswith(b"%d 0 obj" % number)

    with page.expect_request(re.compile(r"/api/figure\?")) as request:
        button(page, "Figure").click()
    options = request.value.post_data_json["options"]
    moved = {state: [x, y] for state, x, y in json.loads(view_of(page)["places"])}
    assert moved.items() <= options["layout"].items()
    assert options["minimum"] == 0.2
    expect(page.locator(".plot img")).to_be_visible()


def test_a_course_then_a_period_then_its_weeks_and_alerts(page, app, stored, log):
    visit(page, app, "write", dataset=stored.name, panel="download")
    page.locator("#course").select_option("Statistics")
    expect(page.locator(".heading h2")).to_have_text("Statistics")
    periods = page.get_by_label("Period")
    listed = periods.locator("option").all_text_contents()
    assert listed[:3] == ["The whole course", "month 2026-09", "month 2026-10"]
    assert len([text for text in listed if text.startswith("Week of")]) >= 8

    page.get_by_role("button", name="Alerts").click()
    alert = page.locator("#alerts li", has_text="a new activity")
    expect(alert).to_contain_text("Podcast")
    assert serious_findings(page) == {}
    button(alert, "See that week").click()
    expect(periods).to_have_value(NEW_WEEK)
    button(page, "Download").click()
    edges = pd.read_csv(downloaded(page, button(page, "Edges as CSV")))
    assert drawn(page) == pairs(edges.to_dict("records"))
    assert "Podcast" in set(edges["source"])
    assert edges.groupby("source")["weight"].sum().to_numpy() == pytest.approx(1)

    button(page, "Previous week").press("Enter")
    expect(page.locator(".heading h2")).to_have_text("Statistics: week of 5 Oct 2026")
    expect(button(page, "Previous week")).to_be_focused()
    week = log[(log["course"] == "Statistics") & (log["time"] >= "2026-10-05") & (log["time"] < NEW_WEEK)]
    states = pd.read_csv(downloaded(page, button(page, "States as CSV"))).query("count > 0")
    assert states.set_index("state")["count"].to_dict() == week["activity"].value_counts().to_dict()

    page.locator("#course").select_option("Biology")
    page.get_by_role("button", name="Alerts").click()
    expect(page.locator("#alerts h2")).to_have_text("Alerts of Biology")
    expect(page.locator("#alerts")).not_to_contain_text("Podcast")


@pytest.mark.notes("Going by the names of the columns", "In the whole log")
def test_a_split_by_course_opens_on_a_course_and_names_what_is_outside_any(page, app, db, dataset, log):
    outside = log["student"].astype(str) < "s0011"
    stored = db.load(log.assign(course=log["course"].mask(outside, "(none)")), dataset=dataset)
    stored.network(by="course")
    visit(page, app, "write", dataset=dataset)
    expect(page.locator(".heading h2")).to_have_text("Biology")
    page.locator("#course").select_option("All courses")
    expect(page.locator(".heading h2")).to_have_text("Outside any course")
