"""The faculty of `make_faculty.py` in `../shared/tools`, whose docstring lists the planted facts.

Making all 1,500 students takes long, so a test gets fewer. They are made once in a process.
"""

import importlib.util
import warnings
from functools import cache
from uuid import uuid4

import pytest

from pathloom import PathloomWarning
from support.shared import shared

TIMEZONE = "Europe/Helsinki"


@cache
def _tables(students, seed):
    spec = importlib.util.spec_from_file_location("make_faculty", shared("tools/make_faculty.py"))
    maker = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(maker)
    maker.STUDENTS = students
    maker.staff_rows = _fewer_sessions(maker.staff_rows)
    return maker.make(seed)


def _fewer_sessions(staff_rows):
    """Staff keep one session a week, or they would outweigh so few students."""
    return lambda rng, user, course, monday, sessions: staff_rows(rng, user, course, monday, 1)


def faculty(students=200, seed=7):
    """The frames log, courses, enrolments, people and states, by name. The caller may change them."""
    return {name: table.copy() for name, table in _tables(students, seed).items()}


def state_map():
    """From the students' raw events to their states."""
    states = faculty()["states"]
    return dict(zip(states["event"], states["state"], strict=True))


@pytest.fixture(scope="session")
def stored_faculty(db):
    """The faculty as a dataset, with its courses and enrolments, and the split `default` by course.

    Its networks have the states of `state_map`. Tests share it: add networks under other names, and load or
    delete nothing.
    """
    tables = faculty()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PathloomWarning)
        dataset = db.load(tables["log"], dataset=f"test-faculty-{uuid4().hex[:12]}", timezone=TIMEZONE)
        dataset.load_courses(tables["courses"])
        dataset.load_enrolments(tables["enrolments"])
        dataset.network(by="course", states=state_map(), unmapped="drop")
    yield dataset
    dataset.drop()
