"""The queries about courses, on the planted facts of `make_faculty.py` and against pandas."""

import io
from datetime import date

import pandas as pd
import pytest
from fastapi import HTTPException
from scipy.stats import chi2_contingency

from pathloom.cypher.library import queries
from pathloom.errors import InputError
from pathloom.service.http.queries import answer_query
from pathloom.service.http.results import GatedDataset
from support.cli import run
from support.faculty import TIMEZONE, faculty, state_map

REDESIGN = date(2026, 10, 26)
REVIEW = {"source": "Quiz submit", "target": "Quiz review"}
QUIZ = ["Quiz view", "Quiz submit", "Quiz review", "H5P"]


@pytest.fixture(scope="module")
def ask(db, stored_faculty):
    return lambda query, **parameters: db.query(query, dataset=stored_faculty.name, **parameters)


@pytest.fixture(scope="module")
def log():
    """The learners' events in order, with their states and days."""
    tables = faculty()
    events = tables["log"].merge(tables["enrolments"], how="left").query("userid > 0 and courseid > 0")
    events = events[~events["role"].isin(["teacher", "tutor"])]
    days = pd.to_datetime(events["timecreated"], unit="s", utc=True).dt.tz_convert(TIMEZONE).dt.date
    return events.assign(state=events["eventname"].map(state_map()), day=days).dropna(subset="state")


def test_an_edge_week_by_week_shows_the_redesign(ask):
    weeks = ask("edge-by-week", course="STAT101-autumn26", **REVIEW).set_index("week")
    before = weeks["probability"][weeks.index < REDESIGN]
    after = weeks["probability"][(weeks.index >= REDESIGN) & (weeks["count"] > 5)]
    assert (len(before), len(after)) == (7, 7)
    assert before.max() < 0.5 < after.min()
    whole = ask("comes-next", course=201, state="Quiz submit").set_index("target")
    assert weeks["count"].sum() == whole["count"]["Quiz review"]


def test_a_course_against_its_last_term_shows_its_forum(ask):
    first = ask("course-against-last-term", course="bio120-autumn26").iloc[0]
    assert (first["last_term"], first["target"]) == ("106", "Forum read")
    assert first["p_now"] > 2 * first["p_before"]
    spring = ask("comes-next", course="106", state=first["source"]).set_index("target")
    assert first["p_before"] == spring["probability"]["Forum read"]
    assert ask("course-against-last-term", course="106").empty


def test_the_most_alike_courses_are_the_twins(ask):
    pairs = ask("similar-courses", limit=4)
    assert {frozenset((row.name[:7], row.other_name[:7])) for row in pairs.itertuples()} == {
        frozenset(("MATH101", "MATH102"))
    }
    [best] = ask("similar-courses", course="203", limit=1).itertuples()
    counts = [
        ask("strongest-edges", course=id_, limit=1000).set_index(["source", "target"])["count"]
        for id_ in (best.course, best.other_course)
    ]
    shares = pd.concat([one / one.sum() for one in counts], axis=1).fillna(0)
    assert (best.course, best.other_name[:7]) == ("203", "MATH101")
    assert best.similarity == pytest.approx(shares.min(axis=1).sum())


def test_a_funnel_by_course_counts_who_visits_the_states_in_order(ask, log):
    def reached(states):
        visits = iter(states)
        return next((step for step, state in enumerate(QUIZ) if state not in visits), len(QUIZ))

    steps = log.groupby(["courseid", "userid"])["state"].agg(reached)
    funnel = ask("funnel-by-course", states=QUIZ)
    assert len(funnel) == 24 * len(QUIZ)
    for row in funnel.itertuples():
        passed = steps[int(row.course)] >= row.step
        assert (row.actors, row.share) == (passed.sum(), passed.mean())
    assert funnel.query("state == 'H5P' and actors > 0")["name"].tolist() == ["STAT101-autumn26"]


def test_who_changed_finds_the_students_of_the_redesigned_course(ask, log):
    redesigned = ask("who-changed", course="201", since=REDESIGN, limit=1000)
    unchanged = ask("who-changed", course="202", since="2026-10-26", limit=1000)
    assert redesigned["score"].median() > 1.5 * unchanged["score"].median()
    assert redesigned["more"].mode()[0] in ("H5P", "Quiz review")
    first = redesigned.iloc[0]
    theirs = log[(log["courseid"] == 201) & (log["userid"] == int(first["actor"]))]
    test = chi2_contingency(pd.crosstab(theirs["state"], theirs["day"] >= REDESIGN))
    assert first["score"] == pytest.approx(test.statistic / test.dof)


def test_the_queries_of_the_log_take_a_course(db, ask, log, stored_faculty):
    everyone = faculty()["log"].query("userid > 0 and courseid == 205")
    assert ask("weekly-activity", course="CHEM110-autumn26")["events"].sum() == len(everyone)
    last_days = log[log["courseid"] == 205].groupby("userid")["day"].max()
    quiet = ask("inactive-actors", course="205", days=21)["actor"].astype(int)
    assert set(last_days[last_days < date(2026, 11, 21)].index) <= set(quiet) < set(last_days.index)
    assert len(quiet)
    pasted = queries()["leads-to"].for_browser({"course": "205"})
    assert 'network: "default/205"' in pasted
    assert "course:" not in pasted


@pytest.mark.parametrize(
    ("query", "given", "message"),
    [
        ("strongest-edges", {"course": "STAT101-autum26"}, "Did you mean 'STAT101-autumn26'"),
        ("weekly-activity", {"course": "nope"}, "no course"),
        ("edge-by-week", {"course": "201", **REVIEW, "target": "H5"}, "no state"),
        ("similar-courses", {"split": "other"}, "Set split to one of 'default'"),
        ("course-against-last-term", {"course": "201", "same": "kode"}, "Did you mean 'code'"),
        ("who-changed", {"course": "201", "since": "26.10."}, "such as 2026-10-26"),
    ],
)
def test_a_wrong_course_is_refused(ask, query, given, message):
    with pytest.raises(InputError, match=message):
        ask(query, **given)


def test_the_command_writes_csv(ask, stored_faculty, tmp_path):
    command = ["query", "similar-courses", "--param", f"dataset={stored_faculty.name}", "--csv"]
    assert "Wrote 20 rows" in run(*command, tmp_path / "alike.csv").stdout
    ids = {"course": "str", "other_course": "str"}
    for source in (tmp_path / "alike.csv", io.StringIO(run(*command, "-").stdout)):
        pd.testing.assert_frame_equal(pd.read_csv(source, dtype=ids), ask("similar-courses"))


@pytest.mark.notes("Set aside", "The state map does not name", "Nothing ever follows", "In the whole log")
def test_the_service_shows_no_week_step_or_edge_of_a_few(db, dataset):
    """What is served depends on all of a dataset's results, so this has four courses to itself."""
    tables = faculty()
    four = db.load(
        tables["log"].query("courseid in (106, 201, 206, 212)"), dataset=dataset, timezone=TIMEZONE
    )
    four.load_courses(tables["courses"])
    four.network(by="course", states=state_map(), unmapped="drop")

    def ask(query, **given):
        return db.query(query, dataset=dataset, **given)

    def served(query, **given):
        return answer_query(GatedDataset(db.database, dataset, 5), query, {"dataset": dataset, **given})[
            "rows"
        ]

    common = {"source": "Course page", "target": "Reading"}
    weeks = served("edge-by-week", course="201", **common)
    assert len(weeks) >= 13
    assert all(week.keys() == {"week", "count", "actors"} and week["actors"] >= 5 for week in weeks)
    small = ask("edge-by-week", course="212", **common)
    hidden = small[
        ~small["week"].isin([week["week"] for week in served("edge-by-week", course="212", **common)])
    ]
    assert 0 < small["actors"].between(1, 4).sum() == hidden["actors"].between(1, 4).sum()
    assert hidden["actors"].max() >= 5

    steps = pd.DataFrame(served("funnel-by-course", states="Course page,Reading,Forum post"))
    everything = ask("funnel-by-course", states="Course page,Reading,Forum post")
    assert 0 < len(steps) < len(everything)
    assert not (-steps.groupby("course")["actors"].diff()).between(1, 4).any()

    changes = served("course-against-last-term", course="206", limit="1000")
    shown = {(row["source"], row["target"]) for row in served("strongest-edges", course="206", limit="1000")}
    assert changes
    assert {(row["source"], row["target"]) for row in changes if row["count_now"]} <= shown
    assert all(row["similarity"] == round(row["similarity"], 2) for row in served("similar-courses"))
    for refused in ("who-changed", "weekly-activity"):
        with pytest.raises(HTTPException, match="403"):
            served(refused, course="201")

    four.network(name="early", states=state_map(), unmapped="drop", until="2026-09-13")
    assert served("edge-by-week", course="201", **common) == []
    four.drop()
