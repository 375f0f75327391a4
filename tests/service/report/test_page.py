"""The report, in a real browser."""

from uuid import uuid4

import pandas as pd
import pytest

import pathloom
from support.browser import open_page
from support.surveys import planted_survey

MARKUP, FORMULA, MATHS = "<b>x</b>", "=1+1", "$a_$"
RARE, FEW = "Counselling", "the twins"


@pytest.fixture(scope="module")
def report(db, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    log = pathloom.simulate_course(students=42, weeks=2)
    log["activity"] = log["activity"].replace({"Quiz": MARKUP, "Video": FORMULA, "Reading": MATHS})
    log["group"] = log["group"].replace({"control": "<i>y</i>"})
    twins = log["student"].isin(["s0001", "s0002"])
    log.loc[twins, "group"] = FEW
    log.loc[twins & (log["activity"] == FORMULA), "activity"] = RARE
    roles = {"actor": "student", "action": "activity", "time": "time", "attr": "group"}
    course = db.load(log, dataset=f"test-{uuid4().hex}", **roles)
    for job in ("centrality", "communities", "cliques", "prune"):
        course.run(job)
    for job in ("bootstrap", "assess"):
        course.run(job, iterations=50, seed=4711)
    course.network(name="without", where=["actor!=s0003", "group=prompted"])
    course.compare(by="group", iterations=50, seed=4711, measures="in_strength")
    course.cluster(k=2, iterations=20, seed=4711)
    course.changes(period="week", iterations=50, seed=4711)
    return course.report(folder, title="<script>document.title = 'run'</script>")


def test_labels_stay_text_and_the_page_asks_for_nothing(report):
    with open_page() as page:
        page.goto(report.report.as_uri())
        assert page.title() == "<script>document.title = 'run'</script>"
        assert not page.locator("main b, main i, script").count()
        for label in (MARKUP, FORMULA, MATHS):
            assert label in page.locator("td").all_inner_texts()
            assert label in page.locator("svg text").all_text_contents()
        assert (page.requests, page.errors) == ([report.report.as_uri()], [])
        chapters = page.locator("article > h2").all_inner_texts()
        assert chapters[:3] == ["What the data show", "What changed since the last period", "All the data"]
        assert not page.locator("article[id^=part]:not(:has(section))").count()
        assert "4711" in page.locator("#methods").inner_text()
        page.emulate_media(media="print")
        page.set_viewport_size({"width": 720, "height": 1000})  # A4 within its margins
        assert page.evaluate("document.documentElement.scrollWidth") <= 720


def test_no_table_holds_a_formula(report):
    cells = {cell for path in report.tables for cell in pd.read_csv(path, dtype=str).stack().dropna()}
    assert {MARKUP, f"'{FORMULA}"} <= cells
    assert not [cell for cell in cells if cell.startswith("=")]


def test_what_rests_on_few_people_is_left_out_and_counted(report):
    everything = "".join(path.name + path.read_text() for path in (report.report, *report.tables))
    for private in (RARE, FEW, "s0001", "s0003"):
        assert private not in everything
    assert report.left_out["states"] > 0
    assert report.left_out["groups"] == 3  # their network, and its two comparisons
    assert "chosen values of actor and group=prompted" in everything


@pytest.mark.notes("All events belong to one actor", "Nothing ever follows")
def test_no_group_is_named_for_an_actor_however_few_may_be_shown(db, dataset, tmp_path):
    course = db.load(pd.DataFrame({"actor": "alice", "action": ["read", "quiz"]}), dataset=dataset)
    course.network()
    course.network(name="each", by="actor")
    written = course.report(tmp_path, min_actors=1)
    page = written.report.read_text()
    assert "alice" not in page + str(written.tables)
    assert "2 events of 1 student, in 1 session." in page


@pytest.mark.notes("Going by its name", "The times are small numbers")
def test_the_subject_counts_every_kind_of_data(db, dataset, tmp_path):
    stored = db.dataset(dataset)
    stored.load_ties(
        pd.DataFrame({"network": "n", "sender": [*"abc"], "receiver": [*"bca"], "tie": [1, 1, 0]})
    )
    stored.load_contacts(
        pd.DataFrame({"source": "x", "target": "y", "start": [0, 9, 20], "end": [5, 12, 30]})
    )
    stored.load_survey(planted_survey(7).assign(student=[*"abcdefg"]))
    page = stored.report(tmp_path).report.read_text()
    assert "people, with 7 responses, 3 contacts and 2 ties in 1 network." in page


def test_a_folder_that_cannot_be_made_is_the_users_mistake(db, dataset, report):
    course = db.load(pd.DataFrame({"actor": "a", "action": ["read", "quiz"]}), dataset=dataset)
    with pytest.raises(pathloom.InputError, match="Cannot write in"):
        course.report(report.report / "within a file")
