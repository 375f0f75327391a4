"""Comparisons, ranges and phases of a stored dataset, and how the gate describes them."""

import pandas as pd
import pytest

import pathloom
from pathloom.cypher.networks import list_stored_networks
from pathloom.service.privacy.rulings import Ruling
from pathloom.service.privacy.view import View
from support.cli import run


@pytest.mark.filterwarnings("ignore::pathloom.errors.PathloomWarning")
def test_ranges_phases_and_comparisons_of_numbers(db, dataset):
    log = pathloom.simulate_course(students=30)
    ids = sorted(set(log["student"]))
    course = db.dataset(dataset)
    course.load(log, actor="student", action="activity", time="time")
    course.load_actors(pd.DataFrame({"student": ids, "grade": [f"{4 * k},5" for k in range(30)]}))
    assert course.compare(by="grade:2", seed=1).names == ("grade below 60", "grade 60 or more")
    assert course.compare(phases=2, seed=1).names == ("phase 1", "phase 2")
    assert "grade 100 or more" in run("compare", dataset, "--by", "grade", "--cuts", "100").stdout

    course.network(where=["grade >= 20", "grade<100"], name="middle")
    stored = {network.name: network for network in list_stored_networks(db.database, dataset)}
    assert stored["middle"].properties["actors"] == 20
    assert stored["by grade:2/grade below 60"].properties["group_by"] == "grade"
    assert View(db.database, stored["middle"], 5, Ruling()).filter == ["grade>=20", "grade<100"]
    assert View(db.database, stored["middle"], 5, Ruling("few")).filter == ["chosen values of grade"]
