"""Facts about learners in memory: tables of actors, comparisons, ranges and phases."""

import numpy as np
import pandas as pd
import pytest

import pathloom
from pathloom import InputError

STUDENTS = [f"s{number:02}" for number in range(30)]
GRADES = np.arange(30) * 2.5 + 20


@pytest.fixture(scope="module")
def log():
    """Later students do more, so quantiles of events would differ from those of students."""
    rows = [
        (name, "AB"[step % 2], pd.Timestamp("2026-03-02") + pd.Timedelta(minutes=step))
        for place, name in enumerate(STUDENTS)
        for step in range(3 + place)
    ]
    return pd.DataFrame(rows, columns=["learner no", "action", "time"])


def read(log, grades=GRADES, **more):
    table = pd.DataFrame({"grade": grades, "learner no": STUDENTS, **more})
    return pathloom.read_events(log, actor="learner no", actors=table)


def members(network):
    return sorted(network.sequences.actor.compact().names)


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("grade<25", STUDENTS[:2]),
        ("grade <= 25", STUDENTS[:3]),
        ("grade>87,5", STUDENTS[28:]),
        (["grade>=25", "grade<30"], STUDENTS[2:4]),
        ({"grade>=": 90}, STUDENTS[28:]),
    ],
)
def test_filters_compare_numbers(log, where, kept):
    assert members(pathloom.build_network(read(log), where=where)) == kept


@pytest.mark.parametrize(
    "spell", [str, lambda grade: f"{grade}".replace(".", ","), lambda grade: f"{grade:g} %"]
)
def test_ranges_are_the_quantiles_of_students_as_in_pandas(log, spell):
    groups = pathloom.build_network(read(log, [*map(spell, GRADES.tolist())]), by="grade:3")
    assert list(groups) == ["grade below 45", "grade 45 to below 70", "grade 70 or more"]
    thirds = pd.qcut(GRADES, 3, labels=False)
    assert [*map(members, groups.values())] == [[*np.array(STUDENTS)[thirds == k]] for k in range(3)]


@pytest.mark.notes("makes 2 ranges, not 3", "2 actors have no grade")
def test_equal_values_stay_together_and_no_grade_is_no_group(log):
    groups = pathloom.build_network(read(log, ["-", None, *"111", *"5" * 25]), by="grade:3")
    assert [*map(members, groups.values())] == [STUDENTS[2:5], STUDENTS[5:]]


def test_a_cut_belongs_to_the_range_above_it(log, tmp_path):
    pd.DataFrame({"ID": map(str.upper, STUDENTS), "grade": GRADES}).to_csv(
        tmp_path / "grades.csv", sep=";", decimal=",", index=False
    )
    groups = pathloom.build_network(
        log, actor="learner no", actors=tmp_path / "grades.csv", by="grade", cuts=25
    )
    assert {name: members(group) for name, group in groups.items()} == {
        "grade below 25": STUDENTS[:2],
        "grade 25 or more": STUDENTS[2:],
    }


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"by": "grade"}, "30 different values.*grade:3.*grade:each"),
        ({"by": "grade:1"}, "2 to 5,000 ranges"),
        ({"by": "grade:3", "cuts": 50}, "each say how"),
        ({"by": "grade", "cuts": 500}, "run from 20 to 92.5"),
        ({"by": "grade", "cuts": "50,70"}, r"cuts=\[50, 70\]"),
        ({"cuts": 50}, "name it with by"),
        ({"by": "mark:2"}, "needs numbers, and column 'mark' has 'absent'"),
        ({"where": "mark>1"}, "needs numbers, and column 'mark' has 'absent'"),
        ({"where": "grade>high"}, "needs a number after >"),
        ({"where": "20<=grade<50"}, "give two filters"),
        ({"phase_unit": "sequence"}, "needs phases"),
        ({"actors": pd.DataFrame({"id": ["x"], "age": [3]})}, "No one in the table"),
    ],
)
def test_what_cannot_work_is_refused_by_name(log, options, words):
    with pytest.raises(InputError, match=words):
        pathloom.build_network(read(log, mark=["absent", *"1" * 29]), **options)


@pytest.mark.notes("All events belong to one actor")
def test_each_value_can_still_be_a_group_and_words_can_be_filtered_out(log):
    events = read(log, mark=["absent", *"12" * 14, "3"])
    assert len(pathloom.build_network(events, by="grade:each")) == 30
    assert members(pathloom.build_network(events, where=["mark>2", "mark!=absent"])) == STUDENTS[-1:]


def test_phases_cut_each_actors_events_across_sessions():
    minutes = [0, 1, 2, 60, 61, 62, 63]
    times = pd.Timestamp("2026-03-02") + pd.to_timedelta([*minutes, 0, 1, 2], "min")
    log = pd.DataFrame({"student": [*"aaaaaaabbb"], "action": [*"ABCDEFGABC"], "time": times})
    events = pathloom.read_events(log, actor="student")

    def states(**options):
        groups = pathloom.build_network(events, "frequency", phases=2, **options)
        return {name: "".join(g.sequences.events.action.to_list("")) for name, g in groups.items()}

    assert states() == {"phase 1": "ABCA", "phase 2": "DEFGBC"}
    assert states(phase_unit="sequence") == {"phase 1": "ADEA", "phase 2": "BCFGBC"}


@pytest.mark.filterwarnings("ignore::pathloom.errors.PathloomWarning")
@pytest.mark.parametrize("unit", ["actor", "sequence"])
def test_clusters_group_a_network_with_other_options_and_are_not_tested_circularly(unit):
    log = pathloom.simulate_course(students=12)
    events = pathloom.read_events(log, actor="student", action="activity", time="time")
    clusters = pathloom.build_clusters(pathloom.build_network(events), k=2, dissimilarity="cosine", unit=unit)
    groups = pathloom.build_network(events, "frequency", by=clusters)
    assert list(groups) == clusters.names
    for name, group in groups.items():
        assert np.array_equal(group.weights, clusters.networks[name].counts)
    with pytest.raises(InputError, match="made to differ"):
        pathloom.permutation(groups)
    with pytest.raises(InputError, match="result of build_clusters"):
        pathloom.build_network(events, by="cluster")
