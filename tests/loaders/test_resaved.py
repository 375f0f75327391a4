"""Files that have been through a spreadsheet, or have had columns added."""

import io
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

import pathloom
from pathloom import InputError
from pathloom.loaders.actor_table import read_actor_table

GERMAN = ["Zeit", "Name", "Betroffen", "Kontext", "Komponente", "Ereignis", "Beschreibung", "Herkunft", "IP"]


def moodle():
    rows = [("14.03.24, 10:01", "Ann", "C"), ("14.03.24, 10:00", "Ann", "B"), ("13.03.24, 09:00", "Bo", "A")]
    cells = [(when, who, "-", "Kurs", "System", what, "", "web", "192.0.2.1") for when, who, what in rows]
    return pd.DataFrame(cells, columns=GERMAN)


def workbook(times):
    buffer = io.BytesIO()
    pd.DataFrame({"actor": "a", "action": "A", "time": times}).to_excel(buffer, index=False)
    return buffer.getvalue()


def test_half_converted_dates_are_refused(read_log):
    with pytest.raises(InputError, match="swapped day and month"):
        read_log(workbook([datetime(2024, 11, 3, 9), datetime(2024, 12, 3, 9), "13/03/2024 09:00"]))
    right = read_log(workbook([datetime(2024, 3, 11, 9), datetime(2024, 3, 12, 9), "13/03/2024 09:00"]))
    assert [time[:10] for time in right.times] == ["2024-03-11", "2024-03-12", "2024-03-13"]


def test_a_row_number_is_no_course(read_log):
    assert read_log(moodle().to_csv()).edges == {"B>C": 1}


def test_an_added_column_is_no_actor(read_log):
    frame = moodle()
    frame.insert(1, "Woche", 11)
    with pytest.raises(InputError, match="other columns than a Moodle download"):
        read_log(frame)
    assert (len(read_log(frame, actor="Name").actors), read_log(frame, actor="Name").edges) == (2, {"B>C": 1})


def test_a_date_beside_the_time_is_asked_for(read_log):
    frame = moodle()
    frame.insert(0, "Datum", pd.to_datetime(frame["Zeit"].str[:8], format="%d.%m.%y"))
    frame["Zeit"] = frame["Zeit"].str[-5:]
    with pytest.raises(InputError, match=r"Datum\+Zeit"):
        read_log(frame)
    assert read_log(frame, time="Datum+Zeit").times[0] == "2024-03-13 09:00:00"


def test_a_download_that_was_sorted_is_pointed_out(read_log):
    frame = moodle().iloc[[2, 1, 1, 0]]
    assert "sorted oldest first" in read_log(frame).notes
    assert "sorted oldest first" not in read_log(frame[::-1]).notes


def test_a_title_of_several_cells(read_log):
    text = "Course report,,Exported,2024-02-01\nstudent,action,time,group\na,A,1,x\na,B,2,x\n"
    assert read_log(text).edges == {"A>B": 1}


def test_wide_columns_that_were_sorted_as_text(read_log):
    assert read_log("T1,T10,T2\nA,C,B\nA,C,B\n", format="wide").edges == {"A>B": 2, "B>C": 2}


def test_twelve_digits_may_be_a_date(read_log):
    text = "actor,action,time\na,A,240131140500\na,B,240131150500\n"
    with pytest.raises(InputError, match="may spell a date"):
        read_log(text)
    assert read_log(text, time_format="%y%m%d%H%M%S").times[1] == "2024-01-31 15:05:00"


def test_courses_and_ids_in_doubt_are_pointed_out(read_log):
    text = "student,course,action,time\nann,Maths,A,1\nAnn,Maths,B,2\nann,Art,C,3\n"
    assert "several courses" in read_log(text).notes
    assert "1 ids differ from another only in letter case" in read_log(text).notes
    assert "several courses" not in read_log(text.replace("Art", "Maths")).notes


def test_what_identifies_people_stays_out_of_an_actor_table():
    table = pd.DataFrame(
        {"student": range(40), "Full name": "Ann", "Phone": 5551234, "grade": np.arange(40) / 8}
    )
    table = table.assign(programme=["art", "law"] * 20, remark=[f"said {n}" for n in range(40)])
    _, values, [note] = read_actor_table(table, actor=None)
    assert list(values) == ["grade", "programme"]
    assert "'Full name', 'Phone', 'remark'" in note
    assert list(read_actor_table(table, actor=None, columns=["remark"])[1]) == ["remark"]


@pytest.mark.parametrize("name", ["Student number", "Matrikel"])
def test_a_survey_keeps_its_ticks_and_drops_its_student_numbers(saved, name):
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.integers(1, 6, (60, 3)), columns=["q1", "q2", "q3"])
    table = table.assign(**{name: 20_230_000 + rng.permutation(900)[:60]}, Laptop=["Laptop", "", ""] * 20)
    survey = pathloom.read_survey(saved(table.to_csv(index=False)))
    assert (survey.variables, len(survey.values)) == (("q1", "q2", "q3"), 60)
