"""A job works on the one revision that it read, while loads land, and stores all of its results or none.

Each race is staged by landing the other command at a chosen point inside the job. The numbers that are
expected come from the same analysis in a notebook, on the rows of that revision.
"""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from itertools import count

import numpy as np
import pandas as pd
import pytest

import pathloom
from pathloom import InputError
from pathloom.cypher.database import Transaction
from pathloom.cypher.datasets import require_dataset
from pathloom.cypher.revisions import OvertakenError, read_unchanged
from pathloom.service.engine import computing, pulling, running, storing
from pathloom.service.features.catalog import jobs
from support.graph import by_edge, by_state, one
from support.servers import blocked, environment_for, wait_until
from support.surveys import planted_survey

pytestmark = pytest.mark.notes("In the whole log")

LOG = pathloom.simulate_course(students=24, weeks=2)
ROLES = {"actor": "student", "action": "activity", "time": "time", "attr": "group"}
RESULTS = """MATCH (:Dataset {name: $d})-[:HAS_NETWORK|HAS_COMPARISON|HAS_MODEL]->(n)
RETURN properties(n), COUNT { (n)--() } ORDER BY n.name"""
RUN = "MATCH (:Network {dataset: $d})-[:HAS_RUN]->(r {analysis: $analysis, current: true}) RETURN r.revision"


@pytest.fixture
def course(db, dataset):
    return db.load(LOG, dataset=dataset, **ROLES)


def late_rows(number):
    """Two more events of a student who is already stored."""
    times = LOG["time"].max() + pd.to_timedelta([2 * number + 1, 2 * number + 2], unit="min")
    return LOG.head(2).assign(time=times, activity=["Quiz", f"Late {number}"])


def log_at(revision):
    return pd.concat([LOG, *map(late_rows, range(revision - 1))], ignore_index=True)


@pytest.fixture
def post(db, dataset):
    """Each call lands one more revision."""
    numbers = count()
    return lambda: db.load(late_rows(next(numbers)), dataset=dataset, **ROLES)


def before(monkeypatch, module, name, action, times=float("inf")):
    """Run `action` before the first calls of a function. The list that is returned grows with each call."""
    plain, calls = getattr(module, name), []

    def wrapped(*arguments, **keywords):
        calls.append(arguments)
        if len(calls) <= times:
            action()
        return plain(*arguments, **keywords)

    monkeypatch.setattr(module, name, wrapped)
    return calls


def test_results_are_stored_as_of_the_revision_that_was_read(db, course, post, monkeypatch):
    stores = before(monkeypatch, computing, "store", post)
    course.bootstrap(seed=1, iterations=50)
    expected = pathloom.bootstrap_network(pathloom.build_network(LOG, **ROLES), seed=1, iterations=50)
    assert len(stores) == 1
    assert np.array_equal(by_edge(db, course.name, "ci_upper"), expected.ci_upper * (expected.weights > 0))
    network = one(db, "MATCH (n:Network {dataset: $d}) RETURN n", d=course.name)
    assert (network["stale"], network["revision"], network["events"]) == (True, 1, len(LOG))
    assert one(db, RUN, d=course.name, analysis="bootstrap") == 1

    monkeypatch.undo()
    course.prune()
    assert not course.networks()["stale"].any()
    assert one(db, RUN, d=course.name, analysis="prune") == 2


@pytest.mark.notes("Nothing ever follows")
def test_a_pull_that_a_load_tears_is_made_again(db, course, post, monkeypatch):
    monkeypatch.setattr(pulling, "_BATCH_WEIGHT", 500)
    shards = before(monkeypatch, pulling, "pull_sessions", post, times=1)
    network = course.network()
    assert len(shards) > 4
    assert np.array_equal(network.counts, pathloom.build_network(log_at(2), **ROLES).counts)
    assert not course.networks()["stale"].any()


@pytest.mark.notes("Nothing ever follows")
def test_a_job_ends_although_a_load_lands_at_every_chance(db, dataset, monkeypatch):
    """The events, a kept column and the results are each overtaken."""
    roles = ROLES | {"attr": [], "keep": "group"}
    course, numbers = db.load(LOG, dataset=dataset, **roles), count()
    plain = running.run_on

    def overtaken(*arguments):
        db.load(late_rows(next(numbers)), dataset=dataset, **roles)
        return plain(*arguments)

    monkeypatch.setattr(running, "run_on", overtaken)
    groups = course.network(by="group")
    revision = one(db, "MATCH (n:Network {dataset: $d}) RETURN DISTINCT n.revision", d=dataset)
    assert revision == require_dataset(db.database, dataset)["revision"] - 1
    for name, expected in pathloom.build_network(log_at(revision), by="group", **roles).items():
        assert np.array_equal(groups[name].counts, expected.counts)


def test_a_survey_is_pulled_from_one_revision_too(db, course, post, monkeypatch):
    survey = planted_survey(100)
    course.load_survey(survey)
    before(monkeypatch, running, "run_on", post)
    assert np.allclose(course.glasso().weights, pathloom.build_network(survey, "glasso").weights)
    assert course.networks()["stale"].all()


def test_a_read_is_not_trusted_while_a_commit_is_under_way(database, course):
    read = require_dataset(database, course.name)
    with (
        ThreadPoolExecutor(1) as pool,
        database.session() as session,
        closing(session.begin_transaction()) as publishing,
    ):
        Transaction(publishing).run(
            "datasets/publish", dataset=course.name, settings={}, loads=[], format_version=2, outdated=None
        )
        reading = pool.submit(read_unchanged, database, read, list)
        wait_until(lambda: reading.done() or blocked(database))
        publishing.commit()
        assert isinstance(reading.exception(), OvertakenError)


def test_a_column_of_a_past_revision_is_refused_and_never_mixed_in(db, dataset):
    roles = ROLES | {"attr": [], "keep": "group"}
    network = db.load(LOG, dataset=dataset, **roles).network()
    db.load(late_rows(0), dataset=dataset, **roles)
    with pytest.raises(OvertakenError, match="has changed since revision 1"):
        pathloom.bootstrap_network(network, unit="group")


@pytest.mark.notes("replicates are too few for any edge to be found")
def test_a_job_never_stores_what_it_read_before_a_drop(db, course, monkeypatch):
    fewer = LOG[LOG["student"] != LOG["student"].iloc[0]]

    def drop_and_reload():
        course.drop()
        db.load(fewer, dataset=course.name, **ROLES)

    before(monkeypatch, computing, "store", drop_and_reload, times=1)
    course.bootstrap(iterations=10)
    assert by_state(db, course.name, "count").sum() == len(fewer)


@pytest.mark.notes("replicates are too few for any edge to be found")
def test_a_job_never_stores_what_it_read_before_a_forget(plain_server, dataset, monkeypatch):
    for name, value in environment_for(plain_server).items():
        monkeypatch.setenv(name, value)
    person = LOG["student"].iloc[0]
    with pathloom.connect() as db:
        course = db.load(LOG, dataset=dataset, **ROLES)
        before(monkeypatch, computing, "store", lambda: course.forget(person), times=1)
        result = course.bootstrap(iterations=10)
        assert result.n_units == 23
        assert by_state(db, dataset, "count").sum() == (LOG["student"] != person).sum()


def test_a_job_whose_network_is_replaced_starts_again_on_the_new_one(db, course, monkeypatch):
    course.network()
    before(monkeypatch, computing, "store", lambda: course.network(method="frequency"), times=1)
    course.bootstrap(seed=1, iterations=50)
    counted = pathloom.build_network(LOG, "frequency", **ROLES)
    expected = pathloom.bootstrap_network(counted, seed=1, iterations=50)
    assert np.array_equal(by_edge(db, course.name, "ci_upper"), expected.ci_upper * (expected.weights > 0))


@pytest.mark.notes("Nothing ever follows")
def test_a_slow_job_does_not_replace_the_network_of_a_later_revision(db, course, post, monkeypatch):
    before(monkeypatch, computing, "store", lambda: (post(), course.prune()), times=1)
    course.network()
    assert not course.networks()["stale"].any()
    assert one(db, RUN, d=course.name, analysis="prune") == 2


@pytest.mark.notes("replicates are too few for any edge to be found")
def test_two_jobs_that_each_built_the_default_network_keep_both_results(db, course, monkeypatch):
    stores = before(monkeypatch, computing, "store", course.prune, times=1)
    course.bootstrap(iterations=10)
    assert len(stores) == 2
    assert [one(db, RUN, d=course.name, analysis=name) for name in ("prune", "bootstrap")] == [1, 1]


def test_a_comparison_of_too_many_pairs_leaves_no_groups(db, dataset):
    log = pathloom.simulate_course(students=84, weeks=1)
    log["grade"] = pd.factorize(log["student"])[0] // 2
    course = db.load(log, dataset=dataset, **ROLES | {"attr": "grade"})
    with pytest.raises(InputError, match="861"):
        course.compare(by="grade:each")
    assert course.networks().empty


@pytest.mark.parametrize("state", ["not built", "stale"])
def test_no_job_stores_anything_before_it_has_its_result(db, course, post, state):
    """Each job of the catalog that takes a network fails once its network has been built for it."""
    if state == "stale":
        course.centrality()
        post()
    held = db.rows(RESULTS, {"d": course.name})

    def failing(target, options):
        if isinstance(target, dict):  # a job on all the groups at once
            [target] = target.values()
        raise InputError(f"refused, with {len(target.weights_only().states)} states")

    for job in jobs().values():
        if job.takes == "network":
            with pytest.raises(InputError, match="refused, with"):
                running.run_job(
                    course.context, replace(job, run=lambda: failing), job.options.model_construct()
                )
    assert db.rows(RESULTS, {"d": course.name}) == held


def test_a_write_that_fails_at_its_end_takes_back_the_networks_too(db, course, monkeypatch):
    plain = storing.store_all_findings

    def failing(tx, found, *rest, **keywords):
        if any(findings.analysis == "compare" for _, findings in found):
            raise InputError("no room")
        plain(tx, found, *rest, **keywords)

    monkeypatch.setattr(storing, "store_all_findings", failing)
    with pytest.raises(InputError, match="no room"):
        course.compare(by="group", iterations=10)
    assert course.networks().empty


@pytest.mark.parametrize("job", ["centrality", "communities", "cliques", "entropy"])
def test_a_network_gives_the_same_results_before_and_after_it_is_stored(db, course, job):
    drafted, stored = (course.run(job).to_frame() for _ in range(2))
    pd.testing.assert_frame_equal(drafted, stored)
    assert one(db, "MATCH (s:State) WHERE s.dataset IS NULL RETURN count(s)") == 0
