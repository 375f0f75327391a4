"""Tables of courses and enrolments as systems and people write them, joined to a log in memory."""

import pandas as pd
import pytest

import pathloom
from pathloom.analyses.core.naming import short_name, short_names
from pathloom.analyses.data.columns import event_column
from pathloom.analyses.data.courses import is_staff
from pathloom.errors import InputError
from pathloom.loaders.courses.options import CourseOptions, EnrolmentOptions
from pathloom.loaders.courses.read import read_courses, read_enrolments

pytestmark = pytest.mark.notes("no enrolment in the course", "Nothing ever follows", "belong to one actor")

KNOWN = {"7": {"name": "STAT101", "code": "S1"}, "8": {"name": "BIO120", "code": "S1"}}
LOG = pd.DataFrame(
    {
        "who": ["ann"] * 4 + ["bo"] * 4 + ["cy"] * 2,
        "Kurs": [7, 7, 8, 8, 7, 7, 8, 8, 7, 7],
        "action": list("ababcdcdef"),
    }
)
ENROLMENTS = pd.DataFrame(
    {
        "student": ["Ann", "Ann", "Bo", "Bo"],
        "course": [7, 8, 7, 8],
        "role": ["student", "student", "student", "Tutor"],
        "outcome": ["pass", "fail", "pass", None],
    }
)


def events(**tables):
    return pathloom.read_events(LOG, actor="who", course="Kurs", **{"enrolments": ENROLMENTS} | tables)


def edges(network):
    return {row.source + row.target: row.count for row in network.to_frame().itertuples()}


@pytest.mark.parametrize(
    "text",
    [
        "userid,courseid,role,grade\n10,7,student,3.50000\n11,7,editingteacher,NULL\n",
        "userid,courseid,roleid,grade\n10,7,5,3.5\n11,7,3,\n",
        "user_id,course_id,type,role,grade\n10,7,,StudentEnrollment,3.5\n11,7,,TeacherEnrollment,\n",
        "sourcedId,userSourcedId,classSourcedId,role,grade\n,10,7,student,3.5\n,11,7,aide,\n",
        "username,course1,role1,grade\n10,stat101,student,3.5\n11,STAT101,teacher,-\n",
        "Spring list\n\nOpiskelija;Kurssi;Rooli;grade\n10;7;opiskelija;3,5\n\n11;7;opettaja;\nTotal;-;;3,5\n",
    ],
    ids=["moodle", "role ids", "canvas", "oneroster", "upload", "typed"],
)
def test_enrolments_are_recognised(tmp_path, text):
    (file := tmp_path / "enrolments.csv").write_text(text, encoding="utf-8")
    facts = read_enrolments(file, EnrolmentOptions(), KNOWN).facts
    found = {pair: (is_staff(one["role"]), one.get("grade")) for pair, one in facts.items()}
    assert found == {("10", "7"): (False, "3.5"), ("11", "7"): (True, None)}


def test_the_course_id_is_the_column_that_matches_the_log():
    table = pd.DataFrame({"id": [7], "shortname": "S", "fullname": "Statistics", "mail": "t@example.org"})
    assert list(read_courses(table, CourseOptions()).facts) == ["7"]
    facts = read_courses(table, CourseOptions(), ["Statistics"]).facts
    assert facts == {"Statistics": {"name": "S", "shortname": "S", "id": "7", "mail": "t@example.org"}}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"user": [1], "role": ["student"]}, "names the course"),
        ({"x": [1], "course": [7]}, "names the actor"),
        ({"user": [1], "course": ["S1"]}, "may be any of the courses '7', '8'"),
        ({"user": [1, 1], "course": 7, "grade": [2, 3]}, "varies within an enrolment: it is '2' in row"),
        ({"user": [None], "course": [7]}, "every row was set aside"),
    ],
)
def test_a_doubtful_table_is_refused(table, message):
    with pytest.raises(InputError, match=message):
        read_enrolments(pd.DataFrame(table), EnrolmentOptions(), KNOWN)


def test_names_stay_out_and_an_unknown_role_is_pointed_out():
    table = pd.DataFrame({"user": [1], "course": 7, "role": "Auditor", "Last name": "Lee"})
    read = read_enrolments(table, EnrolmentOptions(), KNOWN)
    assert read.facts == {("1", "7"): {"role": "Auditor"}}
    assert "'Last name' may identify" in read.origin.notes[0]
    assert "'Auditor' in the frame count as learners" in read.origin.notes[1]


@pytest.mark.parametrize(
    ("options", "counts", "unenrolled"),
    [
        ({}, {"ab": 2, "cd": 1, "ef": 1}, 1),
        ({"keep_staff": True}, {"ab": 2, "cd": 2, "ef": 1}, None),
        ({"where": "role=tutor"}, {"cd": 1}, None),
        ({"where": "role!="}, {"ab": 2, "cd": 1}, 0),
        ({"where": "outcome=pass"}, {"ab": 1, "cd": 1}, 0),
        ({"where": "course=8"}, {"ab": 1}, 0),
    ],
)
def test_a_tutor_in_one_course_is_a_learner_in_another(options, counts, unenrolled):
    network = pathloom.build_network(events(), **options)
    assert (edges(network), network.unenrolled) == (counts, unenrolled)


def test_a_fact_of_an_enrolment_comes_before_one_of_the_actor():
    actors = pd.DataFrame({"who": ["ann", "bo", "cy"], "outcome": "graduated"})
    log = events(actors=actors, courses=pd.DataFrame({"id": [7, 8], "term": ["spring", "autumn"]}))
    assert event_column(log, "Outcome").to_list()[::2] == ["pass", "fail", "pass", None, "graduated"]
    assert set(event_column(log, "actor.outcome").to_list()) == {"graduated"}
    assert event_column(log, "term").to_list()[:4:2] == ["spring", "autumn"]


def test_enrolments_that_reach_no_event_are_refused():
    with pytest.raises(InputError, match="No event has an enrolment"):
        events(enrolments=ENROLMENTS.assign(student=list("wxyz")))


def test_short_names_are_distinct():
    names = [r"\mod_quiz\event\course_module_viewed", r"\mod_url\event\course_module_viewed", "Quiz"]
    assert list(short_names(names).values()) == ["quiz: viewed", "url: viewed"]
    assert short_names([r"\core\event\course_viewed", "course viewed"]) == {}
    assert short_name(f"Nothing follows {names[0]!r}.") == "Nothing follows 'quiz: viewed'."
