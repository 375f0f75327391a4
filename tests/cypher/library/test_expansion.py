"""Expanding in batches, chains of events, and what is left after a kill, a rebuild or a drop."""

from collections import Counter
from functools import partial

import pandas as pd
import pytest

import pathloom
from pathloom.cypher import forget
from pathloom.cypher.library import queries
from pathloom.cypher.writer import Writer
from pathloom.errors import InputError
from pathloom.loaders.events.ingest.packing import batches
from pathloom.service.features.expansion import expand as expansion
from pathloom.service.features.network import build as building
from pathloom.service.jobfile.memo import Memo
from support.oracle import Counted
from support.servers import cypher

ROLES = {"actor": "student", "action": "event", "time": "time", "attr": "group"}
NOTHING = {"sequences": 0, "visits": 0, "events": 0, "staged": 0}


@pytest.fixture(scope="module")
def log():
    frame = pathloom.simulate_course(students=8, weeks=3).rename(columns={"activity": "event"})
    return frame.assign(student=frame["student"].astype(str), time=pd.to_datetime(frame["time"], utc=True))


@pytest.fixture
def course(db, dataset, log, monkeypatch):
    """With the sizes lowered, so that it takes the path of a large log, and actors span batches."""
    monkeypatch.setattr(building, "EXPANDED_BY_DEFAULT", 0)
    monkeypatch.setattr(expansion, "batches", partial(batches, limit=300))
    course = db.load(log, dataset=dataset, **ROLES)
    course.network()
    return course


def held(database, dataset):
    """Counted from the actors and the labels, so that what has lost its network counts too."""
    return cypher(
        database,
        """RETURN COUNT { (:Actor {dataset: $dataset})-[:HAS_SEQUENCE]->() } AS sequences,
        COUNT { (:Actor {dataset: $dataset})-[:VISITED]->() } AS visits,
        COUNT { (:Event {dataset: $dataset}) } AS events,
        COUNT { (:PathloomStaged {dataset: $dataset}) } AS staged""",
        dataset=dataset,
    )[0]


def assert_expanded(database, dataset, truth):
    found = cypher(
        database,
        """MATCH (:Network {dataset: $dataset, name: 'default', expanded: true})
        MATCH (a:Actor {dataset: $dataset})
        RETURN a.id AS actor,
               COLLECT { MATCH (a)-[:HAS_SEQUENCE]->(q) RETURN q.states ORDER BY q.index } AS states,
               COLLECT { MATCH (a)-[v:VISITED]->(s) RETURN [s.name, v.count] ORDER BY s.name } AS visits
        ORDER BY actor""",
        dataset=dataset,
    )
    assert [(row["actor"], own) for row in found for own in row["states"]] == [s[:2] for s in truth.sequences]
    visits = [((row["actor"], (state,)), count) for row in found for state, count in row["visits"]]
    assert visits == sorted(Counter(truth.runs(1)).items())


def test_a_large_network_is_expanded_once_and_keeps_its_results(db, database, course, log):
    course.entropy()
    assert held(database, course.name) == NOTHING
    assert not course.expand().already
    assert course.expand().already
    assert_expanded(database, course.name, Counted.of(log))
    assert len(db.query("unpredictable-states", dataset=course.name))


def test_two_jobs_that_both_found_it_unexpanded_expand_it_once(database, course, log, monkeypatch):
    expand = expansion.run

    def overtaken(target, options):
        monkeypatch.setattr(expansion, "run", expand)
        course.expand()
        return expand(target, options)

    monkeypatch.setattr(expansion, "run", overtaken)
    assert not course.expand().already
    assert_expanded(database, course.name, Counted.of(log))


class Killed(BaseException):
    """Nothing tidies up after this, as after a kill."""


@pytest.mark.parametrize("step", ["[expand]", "[network]\nexpand = true"])
def test_an_interrupted_expansion_is_none_and_a_job_file_takes_it_up(
    db, database, course, log, monkeypatch, tmp_path, step
):
    def dying(sequences, packed=expansion.packed):
        yield next(packed(sequences))
        raise Killed

    (job := tmp_path / "job.toml").write_text(f'dataset = "{course.name}"\n{step}\n')
    with monkeypatch.context() as patch:
        patch.setattr(expansion, "packed", dying)
        patch.setattr(Memo, "save", lambda *_: None)  # a killed run writes none, and so sweeps nothing
        with pytest.raises(Killed):
            db.run(job)
    assert held(database, course.name)["sequences"]
    with pytest.raises(InputError, match="not expanded"):
        db.query("common-patterns", dataset=course.name)
    pasted = queries()["common-patterns"]
    assert cypher(database, pasted.text, **pasted.values({"dataset": course.name})) == []

    with Writer(database, course.name):
        assert held(database, course.name) == NOTHING
    assert [done.ran for done in db.run(job).steps] == [True]
    assert_expanded(database, course.name, Counted.of(log))
    assert [done.ran for done in db.run(job).steps] == [False]


def test_a_slice_becomes_chains_in_place_of_the_last(db, database, course, log):
    truth = Counted.of(log)
    actor, state, since = truth.sequences[0][0], min(truth.visits, key=truth.visits.get), log["time"].median()
    chains = """MATCH (a:Actor {dataset: $dataset})-[:HAS_SEQUENCE]->(q)-[:HAS_EVENT]->(first {index: 0})
        MATCH path = (first)-[:NEXT*0..]->(last) WHERE NOT (last)-[:NEXT]->()
        RETURN a.id, [e IN nodes(path) | [(e)-[:IN_STATE]->(s) | s.name][0]], [e IN nodes(path) | e.time]
        ORDER BY a.id, q.index"""
    for options, wanted in (
        ({"actor": actor}, lambda who, *_: who == actor),
        ({"state": state, "since": since}, lambda _, states, times: state in states and times[0] >= since),
        ({"until": since}, lambda _, __, times: times[0] < since),
    ):
        expected = [list(sequence) for sequence in truth.sequences if wanted(*sequence)]
        made = course.expand(events=True, **options)
        assert db.rows(chains, {"dataset": course.name})[1] == expected
        assert made.events == held(database, course.name)["events"] == sum(len(own[1]) for own in expected)
    runs = "MATCH (:Network {dataset: $dataset})-[:HAS_RUN]->(run) RETURN run"
    assert actor not in str(db.rows(runs, {"dataset": course.name}))


def test_a_wrong_slice_is_refused_and_changes_nothing(database, course, monkeypatch):
    monkeypatch.setattr(expansion, "MAX_EVENTS", 10)
    for options, message in (
        ({"events": True}, "at most 10 become nodes"),
        ({"actor": "x"}, "Add events"),
        ({"events": True, "actor": "nobody"}, "no actor 'nobody'"),
        ({"events": True, "state": "nothing"}, "no state named 'nothing'"),
        ({"events": True, "since": "2099-01-01"}, "No sequence"),
    ):
        with pytest.raises(InputError, match=message):
            course.expand(**options)
    assert held(database, course.name) == NOTHING


@pytest.mark.notes(
    "Nothing ever follows",
    "because one side never leaves the source",
    "even a large difference may not be found",
    "not tested for a change",
)
def test_a_rebuild_renews_the_expansion_and_keeps_history_and_links(db, database, course, log):
    course.network(name="other", gap="1m")
    course.compare(network=["default", "other"], iterations=20, seed=1)
    events = course.expand(events=True).events
    course.network(gap="2m", expand=True)
    assert_expanded(database, course.name, Counted.of(log, gap=120))
    assert held(database, course.name).items() >= {"events": events, "staged": 0}.items()
    kept = """MATCH (:Dataset {name: $dataset})-[:HAS_NETWORK]->(n {name: 'default'})<-[link:COMPARES]-(c)
        RETURN link.side, c.stale, EXISTS { (n)-[:HAS_RUN]->({analysis: 'events', current: false}) }"""
    assert db.rows(kept, {"dataset": course.name})[1] == [["a", False, True]]


def emptied(course):
    """What forgetting does in the graph, without the restart of the server that follows it."""
    with Writer(course.connection.database, course.name) as writer:
        writer.write(lambda tx: forget.empty_results(tx, course.name, []))


@pytest.mark.parametrize(
    "end", [lambda course: course.drop("default"), lambda course: course.drop(), emptied]
)
def test_nothing_outlives_its_network(database, course, end):
    course.expand(events=True)
    parts = """MATCH (:Network {dataset: $dataset})-[:USES|HAS_STATE]->()-[:HAS_EVENT]->{0,1}(part)
        RETURN collect(elementId(part)) AS ids"""
    ids = cypher(database, parts, dataset=course.name)[0]["ids"]
    end(course)
    assert held(database, course.name) == NOTHING
    # Ids are used again, so look for what they stood for: a node without its owner.
    orphans = """UNWIND $ids AS id MATCH (n) WHERE elementId(n) = id
        AND (labels(n) = [] OR (n:Sequence AND NOT (n)<-[:USES]-())) RETURN n"""
    assert cypher(database, orphans, ids=ids) == []
