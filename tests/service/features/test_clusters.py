"""The jobs on the real database and workers: what they store, replace and report."""

import numpy as np
import pandas as pd
import pytest

import pathloom
from support.cli import run_json
from support.graph import by_edge
from support.kinds import log_of_kinds, network_of_log

ROLES = {"actor": "actor", "session": "session", "action": "action"}
MEMBERS = """
MATCH (a:Actor {dataset: $dataset})-[m:MEMBER_OF]->(c:Cluster {analysis: $analysis})
RETURN a.id AS actor, m.index AS index, c.cluster AS cluster, m.probability AS probability
ORDER BY toInteger(actor), index
"""
RECOUNT = """
MATCH (n:Network {dataset: $dataset})-[:HAS_CLUSTER]->(:Cluster {cluster: 1})<-[m:MEMBER_OF]-(a)
MATCH (a)-[:HAS_SEQUENCE]->(s {index: m.index})<-[:USES]-(n)
RETURN s.states AS states
"""


def names(course):
    return sorted(set(course.networks()["name"]) - {"default"})


@pytest.mark.parametrize("at_once", [25_000, 40], ids=["small", "left to the sweep"])
@pytest.mark.notes("This sorts sequences", "lay equally near to the centres of several clusters")
def test_clusters_are_stored_replaced_and_refreshed(db, dataset, monkeypatch, at_once):
    monkeypatch.setattr("pathloom.cypher.networks.EDGES_AT_ONCE", at_once)
    log = log_of_kinds(actors=30, sessions=3)
    course = db.load(log, dataset=dataset, **ROLES)
    stored = course.cluster(dissimilarity="cosine", seed=1)
    expected = pathloom.build_clusters(network_of_log(log), dissimilarity="cosine")
    members = db.query(MEMBERS, dataset=dataset, analysis="cluster")[["actor", "index", "cluster"]]
    assert members.to_numpy().tolist() == expected.to_frame()[list(members)].to_numpy().tolist()
    first = expected.networks["Cluster 1"]
    assert np.array_equal(by_edge(db, dataset, "weight", "clusters/1"), first.weights)
    assert sorted(db.query(RECOUNT, dataset=dataset)["states"]) == sorted(first.sequences.to_lists())
    test = pathloom.compare_clusters(expected, seed=1)["Cluster 1 vs Cluster 3"]
    p_values = by_edge(db, dataset, "p", "compare clusters/Cluster 1 vs Cluster 3", absent=np.nan)
    assert np.array_equal(p_values, test.p_values, equal_nan=True)
    assert (stored.k, len(names(course))) == (3, 6)
    with pytest.raises(pathloom.InputError, match="Clusters are made to differ"):
        course.compare(by="cluster")
    drawn = course.bootstrap(network="clusters/1", seed=1, iterations=20)
    assert drawn.to_frame().equals(pathloom.bootstrap_network(first, seed=1, iterations=20).to_frame())

    course.cluster(k=2, test="none")
    assert names(course) == ["clusters/1", "clusters/2"]
    assert len(db.query(MEMBERS, dataset=dataset, analysis="cluster")) == 90
    assert len(db.query("MATCH (:Actor {dataset: $d})-[m:MEMBER_OF]->() RETURN m", d=dataset)) == 90
    course.cluster(k=2)
    course.run("network", min_length=2)
    assert names(course)[:2] == ["clusters/1", "clusters/2"]
    assert len(db.query("MATCH (:Actor {dataset: $d})-[m:MEMBER_OF]->() RETURN m", d=dataset)) == 90
    course.drop(analysis="cluster")
    assert names(course) == []
    assert db.query(MEMBERS, dataset=dataset, analysis="cluster").empty


def test_the_mixture_command_and_a_report_that_leaves_out_the_few(db, dataset, tmp_path):
    log = log_of_kinds(2, actors=40, sessions=2).assign(
        team=lambda log: np.where(log["actor"] % 4 < 2, "red", "blue")
    )
    rare = pd.DataFrame(
        {"actor": np.repeat([40, 41], 400), "session": 999, "action": ["A", "secret"] * 400, "team": "tiny"}
    )
    log = pd.concat([log, rare.assign(score=0.0)])
    log["actor"] = "9090" + log["actor"].astype(str)
    course = db.load(log, dataset=dataset, attr=["team", "score"], **ROLES)
    found = run_json(
        "mixture",
        dataset,
        "--unit",
        "actor",
        "--k",
        3,
        "--seed",
        1,
        "--covariates",
        "team",
        "--covariates",
        "score",
    )
    assert [row["size"] for row in found["clusters"]] == [20, 20, 2]
    members = db.query(MEMBERS, dataset=dataset, analysis="mixture")
    assert members["cluster"].tolist() == [row["cluster"] for row in found["rows"]]
    assert members["probability"].min() > 0.99

    written = course.report(tmp_path)
    page = written.report.read_text()
    tables = "".join(table.read_text() for table in written.tables)
    for shown in (
        "How many kinds there are",
        "1 of the 3 clusters",
        "Split test",
        "team=red",
        "Share of the sequences",
        "n = 20 actors",
    ):
        assert shown in page
    for hidden in ("secret", "tiny", "Cluster 3"):
        assert hidden not in page + tables
    assert ">9090" not in page


def test_slices_of_one_population_are_stored_and_reported_as_such(db, dataset, tmp_path):
    course = db.load(log_of_kinds(1, actors=60), dataset=dataset, **ROLES)
    assert course.cluster(seed=1).k == course.mixture(seed=1).k == 1
    stored = "MATCH (n:Network {dataset: $d}) RETURN n.clusters, n.cluster_verdict, n.mixture_verdict"
    assert db.query(stored, d=dataset).to_numpy().tolist() == [[1, "alike", "alike"]]

    assert run_json("cluster", dataset, "--k", 2, "--seed", 1)["comparison"]["unstable"]
    assert names(course) == ["clusters/1", "clusters/2"]
    clusters = db.query("clusters", dataset=dataset)
    assert clusters[["kind", "verdict"]].to_numpy().tolist() == [[1, "alike"]] * 2
    assert clusters["stability"].min() < 0.75
    page = course.report(tmp_path / "new").report.read_text()
    for shown in ("not shown to be kinds", "The clusters are not stable", "No distinct kinds were found"):
        assert shown in page

    # What an earlier release stored has no verdict.
    with db.database.driver.session() as session:
        session.run(
            "MATCH (:Network {dataset: $d})-[:HAS_RUN|HAS_CLUSTER|HAS_CLUSTER_CHOICE]->(n) "
            "REMOVE n.verdict, n.comparison, n.option_select, n.option_habits, n.kind, n.kinds, n.stability",
            d=dataset,
        ).consume()
    assert "may be slices of one population" in course.report(tmp_path / "old").report.read_text()
