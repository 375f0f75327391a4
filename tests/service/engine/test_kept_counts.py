"""Kept counts follow the data. What is expected comes from a notebook, on the rows that remain."""

from contextlib import contextmanager
from unittest.mock import patch
from uuid import uuid4

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

import pathloom
from pathloom.analyses.network.options import NetworkOptions
from pathloom.analyses.network.weeks import WeeklyCounts
from pathloom.cypher.networks import WEEKLY_LISTS, list_stored_networks
from pathloom.cypher.views import read_graph
from pathloom.service.engine import building, pulling
from pathloom.service.engine.revision import on_one_revision
from pathloom.service.features.events import reading as log_reading
from pathloom.service.privacy import forget
from support.counting import ROLES, assert_same_networks, bursts
from support.graph import by_edge, by_state, one

pytestmark = pytest.mark.filterwarnings("ignore::pathloom.errors.PathloomWarning")

# No two events tie, since the order of tied rows depends on the loads that brought them.
LOG = bursts(np.random.default_rng(3), 120).drop_duplicates(["student", "course", "time"], ignore_index=True)
BY_COURSE = {"by": "course", "name": "courses", "expand": False}
COUNTS = "MATCH (c:PathloomCounts {dataset: $d}) RETURN count(c)"
STATE_IDS = "MATCH (s:State {dataset: $d}) RETURN s.network AS network, min(elementId(s)) AS id"


@pytest.fixture(autouse=True, scope="module")
def _count_small_datasets_too():
    with patch.object(building, "FEW_EVENTS", 0):
        yield


@contextmanager
def reading():
    """Yields a list that gets the number of events of each batch that is read. Gathering them is an error."""
    sizes = []
    plain = pulling.count_steps
    with (
        patch.object(
            pulling, "count_steps", lambda events, grain: sizes.append(len(events)) or plain(events, grain)
        ),
        patch.object(pulling.StoredLog, "pull_events", side_effect=AssertionError("Events were gathered.")),
    ):
        yield sizes


@pytest.fixture
def course(db, dataset):
    return db.load(LOG, dataset=dataset, **ROLES)


def notebook(log=LOG, enrolments=None, **options):
    return pathloom.build_network(pathloom.read_events(log, enrolments=enrolments, **ROLES), **options)


STEPS = st.one_of(
    st.tuples(st.just("load"), st.integers(0, 5)),
    st.tuples(st.just("trim"), st.sampled_from(["2026-10-18", "2026-10-20"])),
    st.tuples(st.just("forget"), st.sampled_from(["ann", "10"])),
    st.tuples(st.just("enrol"), st.sampled_from(["teacher", "student"])),
)
RECIPES = [{}, {"gap": 3600}, {"where": "device=pc", "end": True}, {"since": "2026-10-19 00:03"}]


@settings(
    max_examples=2,
    phases=[Phase.explicit, Phase.generate],
    deadline=None,
    derandomize=True,
    suppress_health_check=list(HealthCheck),
)
@given(st.lists(st.tuples(STEPS, st.booleans()), min_size=3, max_size=6), st.sampled_from(RECIPES))
@example(
    [(step, True) for step in (("load", 3), ("enrol", "teacher"), ("load", 5), ("trim", "2026-10-18"))]
    + [(step, True) for step in (("load", 4), ("forget", "ann"), ("load", 1))],
    {},
)
def test_any_order_of_changes_equals_one_computation_from_nothing(db, steps, options):
    # Three exports by date, and three of late events from all over the term, which also join sessions.
    by_date = np.searchsorted(pd.to_datetime(["2026-10-19", "2026-10-26"]), LOG["time"])
    export = np.where(LOG.index % 3 == 1, 3 + LOG.index % 9 // 3, by_date)
    stored = export == 2
    forgotten = np.zeros(len(LOG), dtype=bool)
    enrolments = None
    course = db.load(LOG[stored], dataset=f"test-counts-{uuid4().hex[:12]}", **ROLES)
    try:
        course.network(**BY_COURSE, **options)
        for place, ((kind, value), builds) in enumerate(steps, 1):
            if kind == "load":
                db.load(LOG[export == value], dataset=course.name, **ROLES)
                stored |= export == value
            elif (
                kind == "trim" and (gone := stored & ~forgotten & (LOG["time"].dt.normalize() <= value)).any()
            ):
                course.trim(until=value, reloadable=True)
                stored &= ~gone.to_numpy()
            elif kind == "forget" and (stored & (LOG["student"] == value)).any():
                with patch.object(forget, "managed_server", lambda _: None):  # which would be restarted
                    course.forget(value)
                forgotten |= LOG["student"] == value
            elif kind == "enrol":
                enrolments = pd.DataFrame({"student": ["bo", "9"], "course": "X", "role": [value, "student"]})
                course.load_enrolments(enrolments)
            if builds or place == len(steps):
                with reading():
                    ours = course.network(**BY_COURSE, **options)
                expected = notebook(LOG[stored & ~forgotten], enrolments, by="course", **options)
                assert_same_networks(ours, expected)
                assert np.array_equal(by_edge(db, course.name, "count", "courses/X"), expected["X"].counts)
    finally:
        course.drop()


def test_a_later_run_reads_and_rewrites_only_what_changed(db, course):
    with reading() as sizes:
        course.network(**BY_COURSE)
        course.bootstrap(network="courses", seed=1, iterations=20)
        course.network(by=["course", "week"], states={"A": "B"}, name="weeks", expand=False)
    assert sum(sizes) == len(LOG)
    before = db.query(STATE_IDS, d=course.name).set_index("network")["id"]
    upper = by_edge(db, course.name, "ci_upper", "courses/X")

    late = pd.DataFrame({"student": "bo", "course": "Y", "time": ["2026-11-11 12:00", "2026-11-11 12:01"]})
    late = late.assign(time=pd.to_datetime(late["time"]), action=["A", "B"], device="pc")
    db.load(late, dataset=course.name, **ROLES)
    with reading() as sizes:
        ours = course.network(**BY_COURSE)
    assert sizes == [2]
    assert_same_networks(ours, notebook(pd.concat([LOG, late]), by="course"))
    after = db.query(STATE_IDS, d=course.name).set_index("network")["id"]
    assert [before[name] == after[name] for name in ("courses/X", "courses/Y")] == [True, False]
    assert np.array_equal(by_edge(db, course.name, "ci_upper", "courses/X"), upper)
    assert not course.networks().set_index("name").loc[["courses/X", "courses/Y"], "stale"].any()


@pytest.mark.parametrize("cuts", [["2026-10-19", "2026-10-26"], ["2026-10-19 00:02", "2026-10-21 00:00"]])
def test_a_large_load_counts_its_own_sessions_so_that_the_next_job_reads_none(db, dataset, cuts):
    export = np.where(LOG.index % 7 == 1, 3, np.searchsorted(pd.to_datetime(cuts), LOG["time"]))
    for last in range(4):  # the last export has late events, which join sessions
        with patch.object(log_reading, "_MANY_EVENTS", 0):
            course = db.load(LOG[export == last], dataset=dataset, **ROLES)
        with reading() as sizes:
            ours = course.network(**BY_COURSE)
        assert sizes == []
        assert_same_networks(ours, notebook(LOG[export <= last], by="course"))


def test_a_large_load_leaves_counts_that_are_behind_to_the_next_job(db, dataset):
    export = np.searchsorted(pd.to_datetime(["2026-10-19", "2026-10-26"]), LOG["time"])
    for last, least in enumerate([0, len(LOG), 0]):
        with patch.object(log_reading, "_MANY_EVENTS", least):
            course = db.load(LOG[export == last], dataset=dataset, **ROLES)
    with reading() as sizes:
        assert_same_networks(course.network(**BY_COURSE), notebook(by="course"))
    assert sizes


def test_a_table_that_lacks_a_week_is_counted_again_and_forget_and_drop_clear_it(db, course):
    course.network(expand=False)
    lose = "MATCH (c:PathloomCounts {dataset: $d}) WITH c LIMIT 1 DETACH DELETE c"
    db.database.driver.execute_query(lose, d=course.name)
    assert_same_networks(course.network(**BY_COURSE), notebook(by="course"))
    assert one(db, COUNTS, d=course.name) == 4
    with patch.object(forget, "managed_server", lambda _: None):
        forget.forget(db.database, course.name, "ann")
    assert one(db, COUNTS, d=course.name) == 0
    course.network(expand=False)
    assert one(db, COUNTS, d=course.name) == 4
    course.drop()
    assert one(db, COUNTS, d=course.name) == 0


def test_analyses_by_actor_gather_no_events_and_give_a_notebooks_numbers(course, monkeypatch):
    monkeypatch.setattr("pathloom.service.engine.together._MANY", 2)
    groups = notebook(by="course")
    seeded = {"seed": 1, "iterations": 20}
    with reading():
        course.network(**BY_COURSE)
        found = [
            (course.bootstrap(network="courses", **seeded), pathloom.bootstrap_network(groups, **seeded)),
            (course.reliability(network="courses", **seeded), pathloom.network_reliability(groups, **seeded)),
            (course.casedrop(network="courses", **seeded), pathloom.casedrop_reliability(groups, **seeded)),
            (
                course.compare(network="courses", groups=["X", "Y"], **seeded),
                pathloom.permutation(groups["X"], groups["Y"], **seeded),
            ),
        ]
        changes = course.changes(period="week", **seeded)
    with patch.object(building, "FEW_EVENTS", len(LOG)):
        found.append((changes, course.changes(period="week", **seeded)))
    for ours, expected in found:
        pd.testing.assert_frame_equal(ours.to_frame(), expected.to_frame(), check_exact=True)


def test_sequences_are_pulled_for_one_course_at_a_time(course, monkeypatch):
    monkeypatch.setattr(building, "EVENTS_AT_ONCE", 0)
    monkeypatch.setattr("pathloom.service.engine.event_cache.pull_events", None)
    options = {"by": "course", "where": "actor!=bo", "states": {"C": ""}, "start": True}
    ours, expected = course.network(**options), notebook(**options)
    for group in expected:
        assert ours[group].sequences.to_lists() == expected[group].sequences.to_lists()
        assert np.array_equal(ours[group].sequences.numbers, expected[group].sequences.numbers)
        assert (
            ours[group].sequences.attribute("device").to_list()
            == expected[group].sequences.attribute("device").to_list()
        )


def test_weekly_counts_are_in_the_graph_for_cypher_alone(db, course):
    course.network(**BY_COURSE)
    with reading() as sizes:
        weekly = on_one_revision(
            course.context, lambda revision: building.weekly_counts(revision, NetworkOptions(by="course"))
        )["X"]
    assert not sizes
    network = notebook(by="course")["X"]
    assert np.array_equal(
        weekly.steps_array(), WeeklyCounts.of(network.sequences, network.estimator).steps_array()
    )

    rows = db.query(
        """MATCH (n:Network {dataset: $d, name: 'courses/X'})-[:HAS_STATE]->(s {name: 'A'})-[e]->({name: 'B'})
        UNWIND range(0, size(n.weeks) - 1) AS i
        RETURN toString(n.weeks[i]) AS week, s.weekly_count[i] AS events, e.weekly_count[i] AS count,
               e.weekly_actors[i] AS actors, s.weekly_count_out[i] AS departures""",
        d=course.name,
    )
    own = LOG[LOG["course"] == "X"].sort_values(["student", "time"])
    own["week"] = own["time"].dt.to_period("W").dt.start_time.astype(str)
    follows = own.groupby("student")["time"].diff().le("15min") & own["action"].shift().eq("A")
    by_week = own.assign(
        events=own["action"].eq("A"), count=follows & own["action"].eq("B"), departures=follows
    ).groupby("week")
    expected = by_week[["events", "count", "departures"]].sum()
    expected["actors"] = by_week.apply(lambda week: week.loc[week["count"], "student"].nunique())
    assert rows.set_index("week").to_dict() == expected.to_dict()
    assert by_state(db, course.name, "count", "courses/X")[0] == rows["events"].sum()

    for stored in list_stored_networks(db.database, course.name):
        read = [*stored.properties, *(name for frame in read_graph(db.database, stored) for name in frame)]
        assert not {"weeks", "digest", *WEEKLY_LISTS} & set(read)


def test_networks_that_share_a_projection_get_their_own_centralities(course, monkeypatch):
    monkeypatch.setattr("pathloom.cypher.gds.PART_STATES", 7)
    options = {"by": ["course", "week"], "method": "frequency"}
    course.network(**options, expand=False)
    ours, expected = course.centrality(), pathloom.centralities(notebook(**options))
    pd.testing.assert_frame_equal(ours.to_frame().set_index(["group", "state"])[expected.columns], expected)
