"""The memory jobs on the real database, and their part of the report."""

import pandas as pd
import pytest

import pathloom
from support.cli import run
from support.networks import log_of

LOG = log_of(*["ABC"] * 20, *["DBE"] * 20, ["rare", "B", "C"], kind=["x", "y"] * 20 + ["x"])
EDGES = """
    MATCH (:Network {dataset: $d, name: $n})-[:HAS_STATE]->(s:Path)-[e:TRANSITION]->(t)
    RETURN s.name AS source, t.name AS target, e.weight AS weight, e.actors AS actors ORDER BY source, target
"""


@pytest.fixture
def course(db, dataset):
    course = db.load(LOG, dataset=dataset, actor="actor", action="action", keep="kind")
    yield course
    course.drop()


@pytest.mark.notes("Nothing ever follows", "cannot be tested")
def test_the_command_stores_the_order_test_of_the_function(db, course):
    assert "at least the last 2 states, but each" in run("markov-order", course.name, "--seed", 3).stdout
    expected = pathloom.markov_order_test(pathloom.build_network(LOG, actor="actor", action="action"), seed=3)
    stored = db.query(
        "MATCH (n:Network {dataset: $d})-[:HAS_MARKOV_ORDER]->(o) WHERE o.p_permutation IS NOT NULL "
        "RETURN n.markov_order AS found, o.null_mean AS mean ORDER BY o.order",
        d=course.name,
    )
    assert stored.to_dict("list") == {"found": [2, 2], "mean": expected.null_mean[:2].tolist()}


@pytest.mark.notes("cannot be tested", "so states are weighted by how often they were left")
def test_networks_with_memory_are_stored_and_reported_without_rare_paths(db, course, tmp_path):
    for name, result in {
        "default hon": course.hon(max_order=2),
        "default mogen": course.mogen(order=2),
    }.items():
        expected = result.edges.sort_values(["source", "target"], ignore_index=True)
        stored = db.query(EDGES, d=course.name, n=name)
        pd.testing.assert_frame_equal(stored, expected[stored.columns])
        assert stored["source"].str.contains("rare").any()
    assert course.entropy(network="default mogen").entropy_rate == 0
    course.markov_order()
    report = course.report(tmp_path)
    page = report.report.read_text()
    for text in ("Memory beyond one step", "The multi-order model", "A -&gt; B, then C"):
        assert text in page
    assert not any("rare" in file.read_text() for file in (report.report, *report.tables))


@pytest.mark.notes("Nothing ever follows")
def test_derived_networks_follow_their_groups_and_go_with_their_parents(course):
    course.network()
    course.network(name="kinds", by="kind")
    course.hon(network="kinds")
    assert {"kinds hon/x", "kinds hon/y"} <= set(course.networks()["name"])
    with pytest.raises(pathloom.InputError, match="another kind of network"):
        course.mogen(name="kinds")
    course.network(name="kinds", by="kind", end=True)
    assert {"kinds hon/x", "kinds hon/y"} <= set(course.networks()["name"])
    course.drop("kinds/*")
    assert set(course.networks()["name"]) == {"default"}
