"""The explorer and the API's page in a real browser, against `pathloom serve`."""

from itertools import combinations, product
from uuid import uuid4

import pandas as pd
import pytest
from playwright.sync_api import expect

from pathloom.analyses.simulation import simulate_course
from pathloom.service.http.tokens import Grant, TokenStore
from support.browser import downloaded, serious_findings
from support.explorer import (
    FORMULA,
    MARKUP,
    SCRIPT,
    button,
    checked,
    discs,
    drawn,
    explorer_page,
    label_size,
    pairs,
    set_up,
    visit,
)
from support.service import ok, refused, serving
from support.shared import shared
from support.surveys import planted_survey

GROUPS = ["by group/<i>control</i>", "by group/prompted"]


@pytest.fixture(scope="module")
def service(server, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("explorer")) as served:
        yield served


@pytest.fixture(scope="module")
def course(db):
    """Of the demo's size: among 81 edges, fewer learners do not show the planted difference."""
    log = simulate_course().astype({"activity": "str", "group": "str"})
    log = log.replace({"Quiz": MARKUP, "Feedback": FORMULA, "Post": SCRIPT, "control": "<i>control</i>"})
    course = db.load(log, dataset=f"test/<u>{uuid4().hex[:8]}</u>?", attr="group")
    course.centrality()
    course.bootstrap(iterations=200, seed=1)
    course.compare(by="group", name="pair", iterations=2_000, seed=1)
    return course.name


@pytest.fixture
def small(db, dataset):
    """A dataset that a test may change, with a network of three states beside the default one."""
    log = simulate_course(students=60, weeks=3).astype({"activity": "str"})
    small = db.load(log, dataset=dataset, attr="group")
    small.network(name="few", where=["action=Quiz", "action=Video", "action=Reading"])
    small.network()
    return small


@pytest.fixture(scope="module")
def browser_page():
    with explorer_page() as page:
        yield page


@pytest.fixture
def page(browser_page, service):
    with checked(browser_page, service):
        yield browser_page


def jobs_of(service, dataset):
    return [job for job in service.get("jobs") if job["dataset"] == dataset]


def test_only_a_right_token_signs_in_and_a_failed_request_does_not_sign_out(page, service, course):
    page.goto(service.url)
    page.get_by_label("Token").fill("not the token")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not one of this service's tokens")
    expect(page.locator("#explorer")).to_be_hidden()
    assert serious_findings(page) == {}
    page.get_by_label("Token").fill(service.tokens["read"])
    page.keyboard.press("Enter")
    page.get_by_label("Dataset").select_option(course)
    expect(page.locator(f'.state[data-state="{MARKUP}"]')).to_be_visible()
    button(page, "Ask").click()
    expect(page.locator("#panel")).to_contain_text("For that, sign in with a write token")

    page.context.set_offline(True)
    page.locator("#network").select_option("pair")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    page.context.set_offline(False)
    expect(page.locator(".heading h2")).to_have_count(2)
    expect(page.get_by_role("alert")).to_be_empty()
    page.errors[:] = [error for error in page.errors if "ERR_INTERNET_DISCONNECTED" not in error]


def test_results_set_size_colour_and_which_edges_show(page, service, course):
    visit(page, service, "read", dataset=course, panel="style")
    network = service.get("network", dataset=course)
    assert {MARKUP, FORMULA, SCRIPT} <= set(page.locator(".state text").all_text_contents())
    assert drawn(page) == pairs(network["edges"])
    assert serious_findings(page) == {}

    ranked = [state["state"] for state in sorted(network["states"], key=lambda state: state["pagerank"])]
    page.get_by_label("State size").select_option("pagerank")
    page.get_by_label("State colour").select_option("pagerank")
    expect(page.locator(".legend")).to_contain_text("PageRank:")
    radii, fills = discs(page, "r"), discs(page, "fill")
    assert sorted(radii, key=lambda state: float(radii[state])) == ranked
    reds = [int(fills[state].removeprefix("rgb(").split(",")[0]) for state in ranked]
    assert reds == sorted(reds, reverse=True) != sorted(reds)

    page.get_by_label("Show only").select_option("stable")
    expect(page.locator("figcaption")).to_contain_text("only the stable ones")
    stable = pairs(network["edges"], lambda edge: edge["stable"])
    assert set() < drawn(page) == stable < pairs(network["edges"])
    page.get_by_label("Least weight", exact=True).fill("0.3")
    expect(page.locator("figcaption")).to_contain_text("of weight 0.3 or more")
    strong = pairs(network["edges"], lambda edge: edge["stable"] and edge["weight"] >= 0.3)
    assert set() < drawn(page) == strong < stable
    page.reload()
    page.wait_for_selector(".state")
    assert drawn(page) == strong

    page.get_by_label("Beside").select_option(GROUPS[1])
    expect(page.locator("figcaption").last).to_contain_text("no result that says which are stable")
    assert drawn(page, ".panes figure:last-child") == set()
    page.locator("#network").select_option(GROUPS[0])
    expect(page.locator(".heading h2").first).to_contain_text("control")
    expect(page.get_by_label("Least weight", exact=True)).to_have_value("0.3")
    page.go_back()
    expect(page.locator(".heading h2").first).to_have_text("All the data")


def test_every_edge_can_be_reached_by_keyboard_and_by_a_click(page, service, course):
    visit(page, service, "read", dataset=course)
    edges = service.get("network", dataset=course)["edges"]
    page.locator("#panel td button").first.focus()
    reached = set()
    for _ in edges:
        reached.add(page.evaluate("document.activeElement.textContent"))
        page.keyboard.press("Tab")
    assert reached == {f"{source} → {target}" for source, target in pairs(edges)}
    page.locator(f'.state[data-state="{SCRIPT}"]').press("Enter")
    expect(page.locator("#panel h2")).to_have_text(SCRIPT)
    expect(page.locator("#panel")).to_contain_text("Betweenness")

    visit(page, service, "read", dataset=course, least=0.25)
    [edge] = [edge for edge in edges if (edge["source"], edge["target"]) == (MARKUP, FORMULA)]
    page.mouse.click(
        *page.locator(f'.edge[data-source="{MARKUP}"][data-target="{FORMULA}"] polyline').evaluate(
            """line => {
                const point = line.getPointAtLength(line.getTotalLength() * 0.9);
                const {x, y} = point.matrixTransform(line.getScreenCTM());
                return [x, y];
            }"""
        )
    )
    expect(page.locator("#panel h2")).to_have_text(f"{MARKUP} → {FORMULA}")
    interval = f"{edge['weight']:.3f}, 95% interval {edge['ci_lower']:.3f} to {edge['ci_upper']:.3f}"
    expect(page.locator(".interval p")).to_have_text(interval)
    assert serious_findings(page) == {}


def test_two_groups_stand_side_by_side_with_their_differences_marked(page, service, course):
    visit(page, service, "read", dataset=course, network=GROUPS[0])
    page.get_by_label("Beside").select_option(GROUPS[1])
    expect(page.locator(".heading h2")).to_have_text(["Group: <i>control</i>", "Group: prompted"])
    differing = pairs(
        service.get("network", dataset=course, network="pair")["edges"], lambda edge: edge["significant"]
    )
    assert (MARKUP, FORMULA) in differing  # the simulation plants this difference
    for place, group in zip(("first", "last"), GROUPS, strict=True):
        edges = service.get("network", dataset=course, network=group)["edges"]
        assert drawn(page, f".panes figure:{place}-child") == pairs(edges)
        assert drawn(page, f".panes figure:{place}-child", ".significant") == differing

    page.locator("#network").select_option("pair")
    expect(page.locator(".heading h2")).to_have_text(["<i>control</i>", "prompted"])
    button(page, "Difference").click()
    expect(page.locator("#panel h2")).to_have_text("Largest differences")
    widths = page.locator(".edge polyline").evaluate_all(
        "all => all.map(e => +e.getAttribute('stroke-width'))"
    )
    assert sum(width > min(widths) for width in widths) == len(differing)  # the others are hairlines
    assert page.locator(".weight").count() <= len(differing)
    button(page, f"{MARKUP} → {FORMULA}").click()
    expect(page.locator("#panel")).to_contain_text("Weight, prompted")
    button(page, "Findings").click()
    expect(page.locator("#findings")).to_contain_text(f"from {MARKUP} to {FORMULA}")
    assert page.locator("#findings img").first.evaluate("image => image.decode().then(() => image.width)")
    assert serious_findings(page) == {}
    table = pd.read_csv(downloaded(page, button(page, "Table as CSV").first))
    assert table.loc[0, "target"] == f"'{FORMULA}"


def test_a_bookmark_to_what_is_missing_says_so(page, service, course):
    visit(page, service, "read", dataset="no such dataset")
    expect(page.locator("#content")).to_contain_text("There is no dataset named “no such dataset”.")
    visit(page, service, "read", dataset=course, network="gone")
    expect(page.locator("#content")).to_contain_text("has no network named “gone”.")
    expect(page.locator(".state")).to_have_count(0)
    button(page, "Show what there is").click()
    expect(page.locator(".heading h2")).to_have_text("All the data")


@pytest.mark.parametrize("width", [1280, 800])
def test_small_windows_and_paper_keep_the_network_legible(page, service, course, width):
    page.set_viewport_size({"width": width, "height": 720})
    visit(page, service, "write", dataset=course)
    assert (size := label_size(page)) >= 11
    assert page.evaluate("document.documentElement.scrollWidth") == width
    form = set_up(page, "Intervals of edges (bootstrap)")
    form.locator("[name=iterations]").fill("many")
    button(form, "Run").click()
    expect(form.get_by_role("alert")).to_contain_text("iterations")
    expect(form.get_by_role("alert")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    page.locator(".state").first.press("Enter")
    expect(page.locator("#panel td").first).to_be_in_viewport(ratio=1)
    button(page, "Zoom in").click()
    expect(page.locator("#zoom")).to_contain_text("125%")
    assert label_size(page) == pytest.approx(1.25 * size, rel=0.02)

    page.emulate_media(media="print")
    expect(page.locator("#side")).to_be_hidden()
    expect(page.locator(".state").first).to_be_in_viewport()
    page.emulate_media(media="null")


@pytest.mark.notes("In the whole log")
def test_many_long_labels_stay_apart_and_more_states_can_be_asked_for(page, service, db, dataset):
    log = pd.read_csv(shared("data/logs/moodle_logstore.csv"))[["userid", "eventname", "timecreated"]]
    five = pd.concat(log.assign(userid=f"{copy} " + log["userid"].astype(str)) for copy in range(5))
    db.load(five, dataset=dataset, actor="userid", action="eventname", time="timecreated").network()
    visit(page, service, "read", dataset=dataset, panel="style")
    expect(page.locator("figcaption")).to_contain_text("the 20 commonest of 89 states")
    assert len(set(page.locator(".state text").all_text_contents())) == 20
    assert label_size(page) >= 11
    boxes = page.locator(".state text").evaluate_all("all => all.map(e => e.getBoundingClientRect())")
    for a, b in combinations(boxes, 2):
        assert max(a["left"], b["left"]) > min(a["right"], b["right"]) or (
            max(a["top"], b["top"]) > min(a["bottom"], b["bottom"])
        )
    page.get_by_label("How many states").select_option("89")
    expect(page.locator(".state")).to_have_count(89)


def test_a_question_is_about_the_network_on_screen(page, service, small):
    visit(page, service, "write", dataset=small.name, network="few")
    button(page, "How do two groups differ?").click()
    expect(page.get_by_role("dialog").get_by_label("group (2 groups)")).to_be_checked()
    assert serious_findings(page) == {}
    button(page, "Run").dblclick()
    expect(page.locator("#answer")).to_contain_text("of 9 edges differ between control and prompted")
    assert [job["job"] for job in jobs_of(service, small.name)] == ["compare"]

    page.locator(".made").get_by_role("button", name="control against prompted").click()
    expect(page.locator(".heading h2")).to_have_text(["control", "prompted"])
    assert set(discs(page, "r")) == {"Quiz", "Video", "Reading"}
    offered = page.get_by_label("Any analysis").locator("option")
    expect(offered.first).to_be_attached()
    assert "Intervals of edges (bootstrap)" not in offered.all_text_contents()
    expect(page.locator(".unable", has_text="How far can I trust it?")).to_be_visible()


def test_results_outlast_new_events_and_are_replaced_only_after_asking(page, service, small):
    small.bootstrap(iterations=50, seed=1)
    visit(page, service, "write", dataset=small.name)
    form = set_up(page, "Build a network")
    form.locator("[name=min_length]").fill("3")
    button(form, "Run").click()
    question = page.get_by_role("dialog", name="Replace a result?")
    expect(question).to_contain_text("This replaces the network default.")
    button(question, "Cancel").click()
    assert jobs_of(service, small.name) == []
    form.locator("[name=name]").fill("long")
    button(form, "Run").click()
    expect(page.locator("#network")).to_have_value("long")

    for actor, action in product("vwxyz", ("Video", "Quiz")):  # fewer people would follow by subtraction
        event = {"actor": actor, "action": action, "time": "2026-10-01T10:00:00Z"}
        ok(service.post(small.name, event, f"{actor}-{action}"))
    visit(page, service, "write", dataset=small.name)
    expect(page.locator("#network option:checked")).to_have_text("All the data (out of date)")
    button(page, "Bring it and its results up to date").click()
    expect(page.locator(".heading")).to_contain_text("65 people")
    expect(page.locator(".badge.stale")).to_have_count(0)
    assert service.get("network", dataset=small.name)["runs"]["bootstrap"]["option_iterations"] == 50


def test_a_running_job_stays_listed_and_cancel_keeps_the_focus(page, service, course):
    endless = service.start_endless_job(course)
    for _ in range(9):
        service.cancel(ok(service.submit(course, "centrality")))
    visit(page, service, "write", dataset=course)
    cancel = button(page, "Cancel")
    cancel.focus()
    progress = page.locator("#running progress")
    expect(progress).not_to_have_attribute("value", progress.get_attribute("value"))
    expect(cancel).to_be_focused()
    page.keyboard.press("Enter")
    expect(progress).to_have_count(0)
    assert service.follow(endless)["status"] == "cancelled"


def test_a_survey_is_offered_only_what_can_run_on_it(page, service, db, dataset):
    db.dataset(dataset).load_survey(planted_survey())
    visit(page, service, "write", dataset=dataset)
    expect(page.get_by_label("Any analysis").locator("option")).to_have_text(["Network of a survey"])
    button(page, "What do students do?").click()
    expect(page.locator("#answer img").first).to_be_visible()
    expect(page.locator(".unable", has_text="What changed?")).to_contain_text("this one is a survey's")


def test_a_courses_token_opens_on_its_course(page, service, stored_faculty):
    outline = service.get("outline", dataset=stored_faculty.name)
    own = [row for row in outline if row["whole"] and row["name"].startswith("default/")][-1]
    token, _ = TokenStore(service.log.parent / "state").create(
        Grant("read", stored_faculty.name, own["course"])
    )
    visit(page, service, token)
    expect(page.get_by_label("Course").first.locator("option")).to_have_text([own["course_name"]])
    expect(page.get_by_label("Dataset").locator("option")).to_have_text([stored_faculty.name])
    asked = {"dataset": stored_faculty.name, "network": own["name"]}
    assert "pathloom app" in refused(service.writer.get("/api/weeks", params=asked), 403)


def test_the_documentation_shows_every_route_at_an_address_of_its_own(page, service):
    page.goto(f"{service.url}/docs#submit_bootstrap")
    paths = ok(service.anyone.get("/openapi.json"))["paths"]
    expect(page.locator("summary code")).to_have_count(sum(map(len, paths.values())))
    route = page.locator("details[open]")
    expect(route).to_be_in_viewport()
    expect(route).to_contain_text("How many resamples to draw.")
    expect(route.get_by_role("link")).to_have_attribute("href", "#submit_bootstrap")
    assert serious_findings(page) == {}
