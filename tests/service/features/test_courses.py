"""Courses, enrolments and weeks in the graph, against counts made with pandas."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

import pathloom
from pathloom.cypher.writer import Writer
from pathloom.errors import InputError
from pathloom.service.privacy.forget import _erase
from support.graph import one, weeks
from support.servers import cypher

ZONE = "Europe/Helsinki"
UNENROLLED = "no enrolment in the course"
pytestmark = pytest.mark.notes(UNENROLLED)

COURSES = pd.DataFrame(
    {"id": [7, 8, 99], "shortname": ["STAT", "BIO", "NEW"], "term": "2026.10", "credits": 5}
)
ENROLMENTS = pd.DataFrame(
    [
        (10, 7, "student", "4.00000"),
        (10, 8, "student", "2.50000"),
        (11, 7, "student", "3.00000"),
        (11, 8, "student", None),
        (11, 8, "tutor", None),
        (12, 7, "editingteacher", None),
        (50, 7, "student", None),
    ],
    columns=["userid", "courseid", "role", "grade"],
)
STAFF = {(11, 8), (12, 7), (1, 0), (1, 7), (1, 8), (1, 9)}


def moodle_log():
    """Moodle's guest (1) and four people, in three courses and outside any (0). Nobody comes in week 3."""
    rng = np.random.default_rng(3)
    monday = int(pd.Timestamp("2026-10-05", tz=ZONE).timestamp())
    rows = []
    for user in (1, 10, 11, 12, 13):
        for course in (0, 7, 8, 9):
            starts = [monday + week * 604_800 + rng.integers(500_000) for week in (0, 1, 3)]
            starts.append(monday + 604_800 - 100)  # a session that runs from Sunday into Monday
            for start in starts:
                actions = rng.choice(["course_viewed", "user_graded"], 4)
                rows += [(rf"\core\event\{a}", user, course, start + 60 * i) for i, a in enumerate(actions)]
    log = pd.DataFrame(rows, columns=["eventname", "userid", "courseid", "timecreated"])
    return log.assign(id=log.index)


def expected_weeks(log, staff=()):
    log = log[log["courseid"] > 0]
    days = pd.to_datetime(log["timecreated"], unit="s", utc=True).dt.tz_convert(ZONE).dt.tz_localize(None)
    log = log.assign(monday=days.dt.to_period("W").dt.start_time.dt.date)
    found = {}
    for course, rows in log.groupby("courseid"):
        learners = rows[[(user, course) not in staff for user in rows["userid"]]]
        for monday in pd.date_range(rows["monday"].min(), rows["monday"].max(), freq="7D").date:
            week = learners[learners["monday"] == monday]
            found[str(course), monday] = (week["userid"].nunique(), len(week))
    return found


def loaded(db, name):
    course = db.load(moodle_log(), dataset=name, timezone=ZONE)
    course.load_courses(COURSES)
    course.load_enrolments(ENROLMENTS)
    return course


@pytest.fixture(scope="module")
def course(db, tmp_path_factory):
    course = loaded(db, f"test-courses-{abs(hash(tmp_path_factory.getbasetemp()))}")
    yield course
    course.drop()
    left = "MATCH (n:Course|PathloomStaged {dataset: $name}) RETURN count(n)"
    assert one(db, left, name=course.name) == 0


def test_courses_and_enrolments_are_stored_with_numbers_as_numbers(db, course):
    courses = "MATCH (c:Course {dataset: $d}) RETURN c.id, c.name, c.attr_term, c.attr_credits ORDER BY c.id"
    assert db.rows(courses, {"d": course.name})[1] == [
        ["7", "STAT", "2026.10", 5],
        ["8", "BIO", "2026.10", 5],
        ["9", "9", None, None],
        ["99", "NEW", "2026.10", 5],
    ]
    enrolments = """MATCH (a:Actor {dataset: $d})-[e:ENROLLED]->(c)
        RETURN a.id, c.id, e.role, e.staff, e.attr_grade ORDER BY a.id, c.id"""
    assert db.rows(enrolments, {"d": course.name})[1] == [
        ["10", "7", "student", False, 4],
        ["10", "8", "student", False, 2.5],
        ["11", "7", "student", False, 3],
        ["11", "8", "tutor", True, None],
        ["12", "7", "editingteacher", True, None],
        ["50", "7", "student", False, None],
    ]
    assert not course.load_courses(COURSES).changed
    again = course.load_enrolments(ENROLMENTS)
    assert (again.changed, again.repeated) == (False, len(ENROLMENTS))


def test_the_graph_and_a_notebook_leave_out_the_same_staff(db, course):
    log = moodle_log()
    events = pathloom.read_events(log, timezone=ZONE, courses=COURSES, enrolments=ENROLMENTS)
    sizes = log[[pair not in STAFF for pair in zip(log["userid"], log["courseid"], strict=True)]]
    stored = course.network(by="course", name="courses")
    for id_, network in pathloom.build_network(events, by="course").items():
        assert network.counts.tolist() == stored[id_].counts.tolist()
        assert len(network.sequences.events) == (sizes["courseid"] == int(id_)).sum()
    for result in (stored, pathloom.build_network(events, by="course"), course.entropy(network="courses/*")):
        assert "\nSTAT: " in str(result)
        assert "course viewed" in str(result)
        assert r"\core\event\course_viewed" in result.to_frame().to_csv()
    linked = """MATCH (n:Network {dataset: $d, split: 'courses'})-[:OF_COURSE {whole: true}]->(c)
        RETURN n.by_course, c.id, n.course_name, n.unenrolled ORDER BY c.id"""
    assert db.rows(linked, {"d": course.name})[1] == [
        ["7", "7", "STAT", 1],
        ["8", "8", "BIO", 2],
        ["9", "9", "9", 4],
    ]


def test_the_values_of_a_group_are_properties_of_their_own(db, course):
    course.network(by=["course.name", "grade"], where="grade!=", name="grades")
    values = """MATCH (n:Network {dataset: $d, split: 'grades'})
        RETURN n.`by_course.name`, n.by_grade ORDER BY n.by_grade"""
    assert db.rows(values, {"d": course.name})[1] == [["BIO", 2.5], ["STAT", 3], ["STAT", 4]]


@pytest.mark.notes("has events yet")
def test_a_later_table_makes_stale_only_what_depends_on_it(db, dataset):
    course = loaded(db, dataset)
    course.network(name="learners")
    course.network(name="everyone", keep_staff=True)
    course.network(name="graded", where="grade>2", keep_staff=True)
    course.network(name="term", where="term=2026.10", keep_staff=True)

    def stale():
        return set(db.query("stale", dataset=dataset)["name"])

    course.load_enrolments(pd.DataFrame({"user": [51], "course": ["stat"], "role": ["teacher"]}))
    assert stale() == set()
    report = course.load_enrolments(pd.DataFrame({"user": [10], "course": [7], "Grade": [5]}))
    assert (report.files[0].updated, stale()) == (1, {"graded"})
    course.load_courses(COURSES.assign(term="2027.10"))
    assert stale() == {"graded", "term"}
    course.load_enrolments(pd.DataFrame({"user": [10], "course": [7], "role": ["Tutor"]}))
    assert stale() == {"graded", "term", "learners"}
    assert weeks(db, dataset) == expected_weeks(moodle_log(), {*STAFF, (10, 7)})
    course.drop()


def test_weeks_follow_late_events_roles_and_forgetting(db, dataset):
    log = moodle_log()
    log = log[(log["courseid"] != 9) | (log["userid"] == 13)]
    part = np.random.default_rng(1).integers(3, size=len(log))
    course = db.dataset(dataset)
    for number in range(3):
        course.load(log[part == number], timezone=ZONE)
        assert weeks(db, dataset) == expected_weeks(log[part <= number], STAFF if number > 1 else ())
        if number == 1:
            course.load_enrolments(ENROLMENTS)
    assert weeks(db, dataset)["7", date(2026, 10, 19)] == (0, 0)

    with Writer(db.database, dataset) as writer:  # `forget` itself would restart the shared server
        _erase(writer, ["13", "10"])
    assert weeks(db, dataset) == expected_weeks(log[~log["userid"].isin([10, 13])], STAFF)
    assert one(db, "MATCH (c:Course {dataset: $d}) RETURN count(c)", d=dataset) == 2
    assert course.load_enrolments(ENROLMENTS).set_aside["reason"].tolist() == ["forgotten actor"] * 2
    course.drop()


@pytest.mark.notes("Going by the names")
def test_a_week_is_complete_once_the_log_has_passed_it_or_reached_its_sunday(db, dataset):
    def complete_after(course, time):
        db.load(
            pd.DataFrame({"user": "a", "Kurs": course, "action": "read", "time": [time]}), dataset=dataset
        )
        cypher = """MATCH (c:Course {dataset: $d})-->(p:Period) WITH c, p ORDER BY c.id, p.first_day
            RETURN collect(p.complete)"""
        return one(db, cypher, d=dataset)

    assert complete_after("A", "2025-03-05 10:00") == [False]
    assert complete_after("B", "2025-03-09 10:00") == [True, True]
    assert complete_after("B", "2025-03-10 10:00") == [True, True, False]
    db.dataset(dataset).drop()


@pytest.mark.notes("Going by the names", "stored enrolment is removed")
def test_a_log_of_one_course_takes_its_list_by_name_behind_pseudonyms(db, dataset):
    log = pd.DataFrame({"user": ["Ann Lee"] * 2 + ["Bo Kim"] * 3, "action": list("abbbb")})
    roster = pd.DataFrame({"Full name": ["ann lee", "Bo Kim"], "Roles": ["Student", "Teacher, Student"]})
    course = db.load(pathloom.read_events(log, pseudonymise=True, enrolments=roster), dataset=dataset)
    with pytest.warns(pathloom.PathloomWarning, match="Nothing ever follows|one actor"):
        assert course.network().counts.sum() == 1
    with pytest.raises(InputError, match="No actor of the frame is in"):
        course.load_enrolments(pd.DataFrame({"user": range(5), "role": "teacher"}))
    with pytest.raises(InputError, match="names no courses"):
        course.load_enrolments(roster.assign(course=["x", "y"]))
    assert course.load_enrolments(roster[:1], replace=True).totals["enrolments"] == 1
    assert course.network().counts.sum() == 3
    course.drop()


def test_a_log_without_times_has_courses_and_no_weeks(db, dataset):
    log = pd.DataFrame({"who": list("aabbcc"), "Kurs": list("XXXXYY"), "what": ["read", "quiz"] * 3})
    course = db.load(log, dataset=dataset, actor="who", action="what", course="Kurs")
    ids = "MATCH (c:Course {dataset: $d}) WITH c ORDER BY c.id RETURN collect(c.id)"
    as_in_format_1 = """MATCH (d:Dataset {name: $d})-[:HAS_COURSE]->(c) DETACH DELETE c
        SET d.format_version = 1 REMOVE d.course_column"""
    assert one(db, ids, d=dataset) == ["X", "Y"]
    cypher(db.database, as_in_format_1, d=dataset)
    assert len(course.networks()) == 0
    assert (one(db, ids, d=dataset), weeks(db, dataset)) == (["X", "Y"], {})
    with Writer(db.database, dataset) as writer:
        _erase(writer, ["a", "c"])
    assert one(db, ids, d=dataset) == ["X"]
    course.drop()
