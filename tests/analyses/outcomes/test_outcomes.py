"""What goes with an outcome, against weighted least squares and planted truths."""

import numpy as np
import pandas as pd
import pytest

import pathloom
from pathloom import InputError
from pathloom.analyses.simulation import walk
from support.faculty import TIMEZONE, faculty, state_map

N = 120
START = pd.Timestamp("2026-03-02")


@pytest.fixture(scope="module")
def study():
    """A → B rises with `grade`. `effort` only sets how much a student does."""
    rng = np.random.default_rng(5)
    people = pd.DataFrame({"student": np.arange(N), "grade": rng.integers(20, 200, N) / 2})
    people = people.assign(effort=rng.integers(15, 150, N), age=rng.integers(18, 40, N))
    people = people.assign(few=np.array([*"xyz"])[np.arange(N) % 3], many=np.arange(N) % 15)
    odds = rng.gamma(8.0, size=(N, 3, 3))
    odds[:, 0, 1] *= (people["grade"] / 50).to_numpy()
    lengths = people["effort"].to_numpy()
    codes = walk(odds / odds.sum(axis=2, keepdims=True), np.arange(N), np.zeros(N, dtype=int), lengths, rng)
    log = pd.DataFrame({"student": np.repeat(np.arange(N), lengths), "state": np.array([*"ABC"])[codes]})
    log["time"] = START + pd.to_timedelta(log.groupby("student").cumcount(), "h")
    return log, people


def network(study, **facts):
    log, people = study
    reading = {"actor": "student", "action": "state", "time": "time", "gap": None}
    return pathloom.build_network(log, **reading, actors=people.assign(**facts))


@pytest.fixture(scope="module")
def net(study):
    return network(study)


def effects(net, outcome="grade", **options):
    return pathloom.outcome_effects(net, outcome=outcome, seed=1, **{"iterations": 200, **options})


def edge(result, source="A", target="B"):
    return result.to_frame().set_index(["source", "target"]).loc[source, target]


@pytest.mark.notes("fewer than 10 learners")
@pytest.mark.parametrize("within", ["few", "many"])
def test_slopes_are_those_of_weighted_least_squares(study, net, within):
    log, people = study
    steps = log.assign(next=log.groupby("student")["state"].shift(-1)).query("state == 'A' and next.notna()")
    rows = people.join((steps["next"] == "B").groupby(steps["student"]).agg(["mean", "size"]), how="inner")
    icc = pathloom.actor_networks(net).state_frame()["icc"][0]
    root = np.sqrt(rows["size"] / (1 + (rows["size"] - 1) * icc)).to_numpy()
    design = np.column_stack(
        [rows["grade"] / people["grade"].std(), rows["age"], pd.get_dummies(rows[within])]
    )
    found = edge(effects(net, covariates="age", within=within))
    for name, more in (("slope", []), ("beyond_slope", [np.log(rows["effort"])])):
        columns = np.column_stack([design, *more]).astype(float)
        slope = np.linalg.lstsq(columns * root[:, None], rows["mean"] * root, rcond=None)[0][0]
        assert found[name] == pytest.approx(slope, rel=1e-6)


def test_the_planted_edge_is_found_in_each_group_and_effort_goes_with_nothing(net):
    result = effects(net, within="few")
    found = edge(result)
    assert found["significant"]
    assert found["beyond_significant"]
    assert (found["held"], found["groups"]) == (3, 3)
    assert "A → B" in result.headline()
    assert "held in 3 of 3 groups by few" in result.headline()
    own = result.group_frame().query("source == 'A' and target == 'B'")
    assert own["slope"].min() < found["pooled_slope"] < own["slope"].max()
    assert set(result.to_frame().query("significant")["source"]) == {"A"}
    assert not effects(net, "effort").to_frame()["significant"].any()


def test_lost_events_make_no_finding_beyond_activity():
    """Busier students take A → B more. A random half lose most of their events, which changes no habit."""
    rng = np.random.default_rng(3)
    effort = np.tile(rng.integers(100, 600, N), 2)
    odds = np.ones((2 * N, 3, 3))
    odds[:, 0, 1] = (effort / 300) ** 2
    thinned = np.arange(2 * N) >= N
    lengths = np.where(thinned, effort // 3, effort)
    students = np.arange(2 * N)
    codes = walk(odds / odds.sum(axis=2, keepdims=True), students, np.zeros_like(students), lengths, rng)
    log = pd.DataFrame({"student": np.repeat(students, lengths), "state": np.array([*"ABC"])[codes]})
    people = pd.DataFrame({"student": students, "log": np.where(thinned, "thinned", "whole")})
    result = effects(pathloom.build_network(log, actor="student", action="state", actors=people), "log")
    table = result.to_frame()
    assert edge(result)["beyond_slope"] < -0.3
    assert not table[["significant", "beyond_significant"]].any(axis=None)
    leaves_out_zero = (table["beyond_ci_lower"] > 0) | (table["beyond_ci_upper"] < 0)
    assert leaves_out_zero.equals(table["beyond_p"] < 0.05)


def test_states_and_patterns_are_features_too(net):
    states = effects(net, features="states").to_frame().set_index("state")
    assert states["slope"].idxmax() == "B"
    assert states["significant"]["B"]
    patterns = effects(net, features="patterns", lengths=2).to_frame().sort_values("slope").iloc[-1]
    assert patterns["pattern"] == ("A", "B")
    assert patterns["significant"]


@pytest.mark.notes("Left out: 2 actors with no grade")
@pytest.mark.parametrize("spelling", ["{:.1f}", "{:g} %", "{:g}%"])
def test_grades_as_people_type_them_give_the_same_result(study, spelling):
    grades = study[1]["grade"].tolist()[2:]
    clean = effects(network(study, grade=[None, None, *grades]))
    typed = ["-", "", *(spelling.format(grade).replace(".", ",") for grade in grades)]
    pd.testing.assert_frame_equal(effects(network(study, grade=typed)).to_frame(), clean.to_frame())


def test_pass_and_fail_count_in_any_case_and_a_contrast_sets_the_direction(study):
    log, people = study
    passed = (people["grade"] >= 50).to_numpy()[log["student"]]
    words = np.where(passed, np.resize(["pass", "PASS", "Pass "], len(log)), "Fail")
    net = pathloom.build_network(
        log.assign(result=words), actor="student", action="state", time="time", gap=None
    )
    result = effects(net, "result")
    assert [level.lower() for level in result.levels] == ["pass", "fail"]
    assert edge(result)["slope"] > 0.1
    assert edge(effects(net, "result", contrast="FAIL"))["slope"] == pytest.approx(-edge(result)["slope"])


@pytest.mark.notes("no event after 2026-03-03", "If the outcome is dropping out")
def test_dropping_out_rests_on_earlier_events_of_those_still_active(study):
    people = study[1]
    net = network(study, dropout=people["effort"] < 100, gone=people["effort"] < 100)
    with pytest.raises(InputError, match="needs until"):
        effects(net, "dropout")
    assert any("give until" in note for note in effects(net, "gone").notes)
    result = effects(net, "dropout", until="2026-03-03")
    stayed = (people["effort"] > 48).sum()
    assert result.n_rows == stayed
    assert result.to_frame()["count"].sum() == 47 * stayed


@pytest.mark.parametrize(
    ("facts", "options", "words"),
    [
        ({}, {"outcome": "grde"}, "'grade'"),
        ({}, {"outcome": "few"}, r"3 values.*contrast=\['z', 'x'\]"),
        ({}, {"outcome": "few", "contrast": "w"}, "value of few"),
        ({}, {"outcome": "action", "contrast": "A"}, "one value for each learner"),
        ({}, {"lengths": 2}, "needs features='patterns'"),
        ({}, {"until": "2027-01-01"}, "runs from 2026-03-02"),
        ({}, {"outcome": "many", "within": "many"}, "cannot also be adjusted"),
        ({"twin": np.arange(N) % 15}, {"outcome": "twin", "within": "many"}, "does not vary"),
        ({"grade": ["absent", *map(str, range(N - 1))]}, {}, "has 'absent'"),
        ({"grade": ["0.5", *(f"{k} %" for k in range(N - 1))]}, {}, "mixes percentages"),
        ({"grade": np.arange(N) < 9}, {}, "for all but 9"),
        ({"grade": [*range(19), *[None] * (N - 19)]}, {}, "at least 20 learners, and there are 19"),
    ],
)
def test_what_cannot_be_tested_is_refused_by_name(study, net, facts, options, words):
    with pytest.raises(InputError, match=words):
        effects(network(study, **facts) if facts else net, **options)


def test_a_row_is_a_learner_in_a_course_where_outcomes_differ_between_courses(study):
    log, people = study
    log = log.assign(grade=people["grade"].to_numpy()[log["student"]], course=log["student"] // 60)
    reading = {"action": "state", "time": "time", "course": "course", "gap": None}
    apart = effects(pathloom.build_network(log, actor="student", **reading))
    twice = effects(pathloom.build_network(log.assign(who=log["student"] % 60), actor="who", **reading))
    assert (twice.n_rows, twice.n_actors) == (N, 60)
    np.testing.assert_allclose(twice.to_frame()["slope"], apart.to_frame()["slope"])


@pytest.mark.filterwarnings("ignore::pathloom.errors.PathloomWarning")
def test_the_facultys_failing_students_review_their_quizzes_less():
    tables = faculty()
    events = pathloom.read_events(tables["log"], timezone=TIMEZONE, actors=tables["people"])
    net = pathloom.build_network(events, states=state_map(), unmapped="drop")
    result = effects(net, "outcome", contrast=("fail", "pass"), within="course")
    found = result.to_frame().query("significant").sort_values("slope")
    assert found.iloc[0][["source", "target"]].tolist() == ["Quiz submit", "Quiz review"]
    assert set(found["source"]) == {"Quiz submit"}
    assert found.iloc[0]["held"] >= 0.9 * found.iloc[0]["groups"] > 4


@pytest.mark.filterwarnings("ignore::pathloom.errors.PathloomWarning")
def test_a_grade_of_each_enrolment_makes_a_row_of_each():
    tables = faculty()
    events = pathloom.read_events(tables["log"], timezone=TIMEZONE, enrolments=tables["enrolments"])
    result = effects(pathloom.build_network(events, states=state_map(), unmapped="drop"))
    graded = tables["enrolments"].dropna(subset="grade")
    assert (result.n_rows, result.n_actors) == (len(graded), graded["userid"].nunique())
    assert result.sd == pytest.approx(graded["grade"].std())
    assert edge(result, "Quiz submit", "Quiz review")[["significant", "beyond_significant"]].all()
