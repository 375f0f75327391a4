"""Actor tables, state maps, and CSV that is written for people."""

import csv
from fnmatch import fnmatchcase

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathloom.analyses.core.csv_out import write_csv
from pathloom.errors import InputError
from pathloom.loaders.actors.read import read_actor_table
from pathloom.loaders.events.state_map import read_state_map, suggest_state_map


def test_actor_table(saved):
    path = saved("Grades\nStudent;grade;cohort;\n007;3,5;A;\n7;4;;\n;;;\n007;3,5;A;\nNA;;B;\n")
    ids, values, _ = read_actor_table(path, actor=None)
    assert ids.to_list() == ["007", "7", "NA"]
    assert {name: v.to_list() for name, v in values.items()} == {
        "grade": ["3.5", "4", None],
        "cohort": ["A", None, "B"],
    }
    assert list(read_actor_table(path, actor="student", columns=["Cohort"])[1]) == ["cohort"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,grade\na,1\na,2\n", "'1' in row 2 .*'2' in row 3"),
        ("who,grade\na,1\n", "--actor"),
        ("id,grade\n", "no actors"),
    ],
)
def test_actor_table_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_actor_table(saved(text), actor=None)


def test_state_map(saved):
    text = "Event;State\n/heartbeat;\n\n/courses/*;course\nNA;none\n/static/*\n"
    assert read_state_map(saved(text)) == {
        "/heartbeat": "",
        "/courses/*": "course",
        "NA": "none",
        "/static/*": "",
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from,to\na,b\n", "needs the columns"),
        ("event,state\na,b\na,c\n", "row 3"),
        ("event,state\n,b\n", "no event"),
    ],
)
def test_state_map_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_state_map(saved(text))


def test_suggestions_cover_every_event():
    expected = {
        "\\mod_forum\\event\\course_module_viewed": "forum viewed",
        "\\core\\event\\user_loggedin": "user loggedin",
        "/courses/course-v1:Uni+Art+2024/courseware/week/3f2a/": "courseware",
        "/courses/Uni/Bio/Spring/courseware/8c1d": "courseware",
        "/courses/Uni/Bio/Spring": "course",
        "/courses/Uni/Bio/Spring/xblock/block-v1:a+b/handler/problem_check": "handler problem_check",
        "/password_reset_confirm/4f-a1/": "password_reset_confirm",
        "/": "home",
        "play_video": "play_video",
    }
    starter = suggest_state_map(dict.fromkeys(expected, 2))
    rows = list(zip(starter["event"], starter["state"], strict=True))
    assert {
        event: next(state for pattern, state in rows if fnmatchcase(event, pattern)) for event in expected
    } == expected
    assert (len(starter), starter["count"].sum()) == (len(expected) - 1, 2 * len(expected))


@given(st.lists(st.text("a1=+-@',;\"é/ ", min_size=1).map(str.strip).filter(bool), min_size=1))
def test_a_starter_reads_back(saved, events):
    starter, path = suggest_state_map(dict.fromkeys(events, 1)), saved("")
    write_csv(starter, path)
    assert read_state_map(path) == dict(zip(starter["event"], starter["state"], strict=True))


def test_formulas_stay_text(tmp_path):
    frame = pd.DataFrame({"=a": ["=1+1", "-2"], "b": pd.Categorical(["@x", "é"]), "c": [-1.5, 2]})
    write_csv(frame, tmp_path / "out.csv")
    lines = (tmp_path / "out.csv").read_text("utf-8").splitlines()
    assert list(csv.reader(lines)) == [["\ufeff'=a", "b", "c"], ["'=1+1", "'@x", "-1.5"], ["-2", "é", "2.0"]]
    assert frame.iloc[0, 0] == "=1+1"
    with pytest.raises(InputError, match="Cannot write"):
        write_csv(frame, tmp_path / "absent" / "out.csv")


@pytest.mark.parametrize("column", ["ID number", "student_no", "User ID", "Matrikelnummer"])
def test_another_id_of_the_person_stays_out_unless_it_is_named(column):
    table = pd.DataFrame({"who": ["ann", "bo"], column: [20260011, 20260012], "group number": [1, 2]})
    _, values, notes = read_actor_table(table, actor="who")
    assert list(values) == ["group number"]
    assert notes == [f"{column!r} may identify people, and stays out unless columns= (--columns) names it."]
    assert list(read_actor_table(table, actor="who", columns=[column])[1]) == [column]
