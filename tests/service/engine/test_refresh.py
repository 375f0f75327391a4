"""Results follow the data: each is computed again from its recipe, and equals the same command run afresh."""

import json

import pandas as pd
import pytest

import pathloom
from pathloom import InputError
from pathloom.cypher.datasets import find_dataset
from pathloom.cypher.writer import Writer
from pathloom.service.engine import refreshing
from pathloom.service.privacy.erasing import erase
from support.graph import by_edge, one
from support.servers import cypher

pytestmark = pytest.mark.filterwarnings("ignore::pathloom.PathloomWarning")

ROLES = {"actor": "student", "action": "activity", "time": "time", "attr": "group"}
LOG = pathloom.simulate_course(students=24, weeks=2)
FIRST = LOG[LOG["time"] < "2026-09-14"]
NEWCOMERS = LOG[LOG["student"] < sorted(set(LOG["student"]))[8]].assign(
    student=lambda log: "new " + log["student"], group="evening"
)

RESULTS = """
MATCH (:Dataset {name: $dataset})-[:HAS_NETWORK|HAS_COMPARISON]->(n)
RETURN n.name, n.stale,
  COLLECT { MATCH (n)-[:HAS_RUN]->(r {current: true}) RETURN [r.analysis, r.seed] ORDER BY r.analysis },
  COLLECT { MATCH (n)-[:HAS_STATE]->(s) RETURN s {.*, dataset: null} ORDER BY s.name },
  COLLECT { MATCH (n)-[:HAS_STATE]->(s)-[e]->(t:State) RETURN properties(e) ORDER BY s.name, t.name }
ORDER BY n.name
"""


def results(db, dataset):
    return db.rows(RESULTS, {"dataset": dataset})[1]


def seeds(db, dataset, network="default"):
    return dict(next(row[2] for row in results(db, dataset) if row[0] == network))


def times_run(db, dataset, analysis):
    return one(
        db,
        "RETURN COUNT { (:Network {dataset: $d})-[:HAS_RUN]->({analysis: $a}) }",
        d=dataset,
        a=analysis,
    )


def analyse(course):
    course.network(name="teams", by="group")
    course.bootstrap(iterations=10, seed=1)
    course.bootstrap(network="teams/*", iterations=10, seed=2)
    course.bootstrap(network="teams/control", iterations=12, seed=3)
    course.hon(max_order=2, seed=4)
    course.entropy(network="default hon")
    course.cluster(k=2, test="none", seed=5)
    course.summary(network="clusters/*")
    course.compare(network="teams", groups=["control", "prompted"], iterations=10, seed=6)
    course.trend(network="teams", period="day", seed=7)


@pytest.fixture(scope="module")
def afresh(db):
    """The results of the same commands on all the data."""
    course = db.load(LOG, NEWCOMERS, dataset=f"test-afresh-{pd.Timestamp.now().value}", **ROLES)
    analyse(course)
    return results(db, course.name)


@pytest.mark.parametrize("has_recipes", [True, False], ids=["recorded", "from the runs of format 1"])
def test_a_refresh_equals_the_same_commands_run_afresh(db, dataset, afresh, has_recipes):
    course = db.load(FIRST, dataset=dataset, **ROLES)
    analyse(course)
    if not has_recipes:
        cypher(db.database, "MATCH (r:Recipe {dataset: $d}) DETACH DELETE r", d=dataset)
    course.load(LOG, NEWCOMERS, **ROLES)
    done = course.refresh()
    assert (done.failed, done.notes) == (0, ())
    assert done.to_frame()["result"].is_unique
    assert results(db, dataset) == afresh
    assert seeds(db, dataset, "teams/evening")["bootstrap"] == 2
    assert course.refresh().attempts == ()


def test_a_rebuild_keeps_the_other_results_and_computes_nothing_twice(db, dataset):
    course = db.load(FIRST, dataset=dataset, **ROLES)
    seed = course.bootstrap(iterations=10).options.seed
    course.prune()
    course.hon(max_order=2)
    course.load(LOG, **ROLES)
    course.prune(threshold=0.2)
    assert seeds(db, dataset)["bootstrap"] == seed
    assert (times_run(db, dataset, "bootstrap"), times_run(db, dataset, "prune")) == (2, 2)

    course.changes(period="week", iterations=10)
    course.network(states={"Quiz": "Test"})
    expected = pathloom.bootstrap_network(
        pathloom.build_network(LOG, states={"Quiz": "Test"}, **ROLES), iterations=10, seed=seed
    )
    upper = by_edge(db, dataset, "ci_upper")
    assert upper[upper > 0].tolist() == pytest.approx(expected.ci_upper[upper > 0].tolist())
    for name, stale, _, states, _ in results(db, dataset):
        assert not stale
        assert "Test" in [state["name"] for state in states], name

    course.load(NEWCOMERS, **ROLES)
    course.entropy(network="default hon")  # a stale derived network is derived again
    assert not course.networks()["stale"].any()


def test_a_later_check_is_not_overwritten_by_an_earlier_assessment(db, dataset):
    course = db.load(FIRST, dataset=dataset, **ROLES)
    course.assess(iterations=5, seed=1)
    course.load(LOG, **ROLES)
    course.reliability(iterations=5, seed=2)
    found = seeds(db, dataset)
    assert (found["assess"], found["reliability"]) == (1, 2)
    assert course.refresh().attempts == ()


def test_what_cannot_be_computed_says_why_and_comes_back(db, dataset):
    course = db.load(LOG, dataset=dataset, **ROLES)
    course.network(name="late", since="2026-09-14")
    course.bootstrap(network="late", iterations=10, seed=7)
    course.prune()
    course.trim(since="2026-09-14")
    done = course.refresh()
    assert (done.computed, done.failed) == (2, 2)
    assert all("No event passes the filters" in note for note in done.notes)
    problem = "MATCH (r:Recipe {dataset: $d, job: 'bootstrap'}) RETURN r.problem"
    assert "No event passes" in one(db, problem, d=dataset)
    assert course.networks().set_index("name")["n_states"]["late"] == 0  # no count of a deleted event stays
    assert course.summary().notes == ()  # no other job tries it again on the same data

    course.load(LOG, **ROLES)
    assert course.refresh(name="late").to_frame()["result"].tolist() == ["network late", "bootstrap on late"]
    assert seeds(db, dataset, "late")["bootstrap"] == 7
    assert one(db, problem, d=dataset) is None
    with pytest.raises(InputError, match="Did you mean 'late'"):
        course.refresh(name="laet")


def test_an_interrupted_refresh_loses_no_recipe(db, dataset, monkeypatch):
    course = db.load(FIRST, dataset=dataset, **ROLES)
    course.hon(max_order=2, seed=1)
    course.entropy(network="default hon")
    course.load(LOG, **ROLES)

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(refreshing, "run_again", interrupt)
        with pytest.raises(KeyboardInterrupt):
            course.network()
    assert course.networks()["name"].tolist() == ["default"]
    course.prune()
    assert seeds(db, dataset, "default hon") == {"hon": 1, "entropy": None}


def test_what_is_dropped_stays_dropped(db, dataset):
    course = db.load(FIRST, dataset=dataset, **ROLES)
    course.hon(max_order=2)
    course.entropy(network="default hon")
    course.prune()
    course.summary()
    assert course.drop("default hon") == ["default hon"]
    assert course.drop(analysis="prune") == ["prune on default"]
    assert pd.isna(by_edge(db, dataset, "kept", absent=None)).all()
    with pytest.raises(InputError, match="no stored analysis named 'prune'"):
        course.drop(analysis="prune")
    course.load(LOG, **ROLES)
    assert course.refresh().to_frame()["result"].tolist() == ["network default", "summary on default"]


def test_forgetting_keeps_options_and_seeds_but_no_name(db, dataset):
    """It erases as `forget` does, which would also restart the server that the tests share."""
    person = "Zoe Quillfeather"
    log = LOG.replace({"student": {LOG["student"].iloc[0]: person}})
    course = db.load(log, dataset=dataset, **ROLES)
    course.bootstrap(iterations=10, seed=1)
    course.hon(max_order=2, seed=2)
    course.expand(events=True, actor=person)
    course.network(name="each", by="actor", where={"actor": [*log["student"].unique()[1:3]]})
    course.network(name="everyone", by="actor")
    course.network(name="alone", where={"actor": person})
    course.prune(network="alone")
    course.drop("everyone/" + log["student"].unique()[1])

    actor = one(db, "MATCH (a:Actor {dataset: $d, id: $id}) RETURN properties(a)", d=dataset, id=person)
    with Writer(db.database, dataset) as writer:
        writer.write(lambda tx: erase(tx, find_dataset(tx, dataset), [actor], [], b"key"))
    everything = cypher(db.database, "MATCH (:Dataset {name: $d})-->(n) RETURN properties(n) AS n", d=dataset)
    assert "Quillfeather" not in json.dumps(everything, default=str)

    course.summary(network="each/*")  # whatever follows brings all of it back
    assert seeds(db, dataset) == {"network": None, "bootstrap": 1}
    assert seeds(db, dataset, "default hon") == {"hon": 2}
    assert not course.networks()["stale"].any()
    assert "alone" not in set(course.networks()["name"])


def test_chains_of_format_1_are_made_again_for_the_same_actors(db, dataset):
    course = db.load(FIRST, dataset=dataset, **ROLES)
    actor = FIRST["student"].iloc[0]
    course.expand(events=True, actor=actor)
    cypher(db.database, "MATCH (r:Recipe {dataset: $d}) DETACH DELETE r", d=dataset)
    course.load(LOG, **ROLES)
    assert course.refresh().failed == 0
    nodes = one(db, "MATCH (n:Network {dataset: $d}) RETURN n.event_nodes", d=dataset)
    assert nodes == (LOG["student"] == actor).sum()
