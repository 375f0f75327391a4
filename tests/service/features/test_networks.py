"""Jobs on a real Neo4j with GDS and real Dask workers, read back by Cypher."""

import os
import signal
import subprocess
import sys
from collections import Counter
from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import psutil
import pytest

import pathloom
from pathloom import InputError
from pathloom.cypher import findings
from pathloom.cypher.writer import Writer
from pathloom.service.features.network import build as building
from support.graph import by_edge, by_state, one
from support.networks import log_of, table_of
from support.servers import cypher
from support.shared import assert_matches, cases

TIES = [[0, 1, 2, 1, 0], [3, 2, 3, 4, 1], [1, 2, 2, 3, 2], [1, 0, 4, 0, 1], [1, 1, 3, 1, 1]]
ROLES = {"actor": "student", "action": "activity", "time": "time", "attr": ["group", "kind"]}
LOG = pathloom.simulate_course(students=40, weeks=4)


def log_with(counts):
    return log_of(
        *(
            ("ABCDEF"[i], "ABCDEF"[j])
            for i, row in enumerate(counts)
            for j, n in enumerate(row)
            for _ in range(n)
        )
    )


def run_of(db, dataset, analysis, network="default"):
    cypher = "MATCH ({dataset: $d, name: $n})-[:HAS_RUN]->(r:Run {analysis: $a, current: true}) RETURN r"
    return one(db, cypher, d=dataset, n=network, a=analysis)


def projections(db):
    return one(
        db,
        "CALL gds.graph.list() YIELD graphName WHERE graphName STARTS WITH 'pathloom' RETURN "
        "collect(graphName)",
    )


@pytest.fixture
def course(db, dataset):
    return db.load(LOG, dataset=dataset, **ROLES)


@pytest.fixture(scope="module")
def loaded(db):
    """Loads each reference input once."""
    names = {}

    def load(case):
        if case["input"] not in names:
            table, reading = table_of(case["source"])
            names[case["input"]] = db.load(table, dataset=f"{case['input']}-{os.urandom(4).hex()}", **reading)
        return names[case["input"]]

    return load


@cases("centralities")
@pytest.mark.notes(
    "Each row of this network sums to",
    "Going by the names of the columns",
    "In the whole log",
    "Nothing ever follows",
    "The state is missing",
    "cannot reach others",
)
def test_centralities_by_gds_match_the_reference(db, loaded, case):
    course, options = loaded(case), dict(case["parameters"])
    course.network(method=options.pop("method"), expand=False)
    result = course.centrality(measures="all", unreachable="ignore", **options)
    for name, expected in case["values"].items():
        if not name.endswith("_rescaled"):
            [measure] = [known for known in result.values if known.replace("_", "") == name.lower()]
            assert_matches(by_state(db, course.name, measure), expected, label=name)
    run = run_of(db, course.name, "centrality")
    assert {"closeness", "closeness_in", "closeness_out", "pagerank"} <= set(run["by_gds"])
    assert case["input"] == "toy" or "betweenness" in run["by_gds"]
    table, reading = table_of(case["source"])
    in_memory = pathloom.centralities(
        pathloom.build_network(table, case["parameters"]["method"], **reading), **options
    )
    assert_matches(by_state(db, course.name, "pagerank"), in_memory["pagerank"])


@cases("communities")
@pytest.mark.parametrize("method", ["louvain", "leiden"])
@pytest.mark.notes("In the whole log")
def test_communities_by_gds_are_scored_as_networkx_scores_them(db, loaded, case, method):
    course = loaded(case)
    weights = course.network(expand=False).weights
    result = course.communities(method=method)
    assert run_of(db, course.name, "communities")["engine"] == "gds"
    both = weights + weights.T
    graph = nx.from_numpy_array(both - np.diag(weights.diagonal()))  # NetworkX counts a loop twice
    parts = [np.flatnonzero(result.membership == number) for number in np.unique(result.membership)]
    assert result.modularity == pytest.approx(nx.community.modularity(graph, parts))
    optimum = case["values"]["optimal"]["modularity"]
    if case["input"] == "human_ai":  # where both heuristics stop at a local optimum
        assert 0 < result.modularity <= optimum + 1e-9
    else:
        assert result.modularity == pytest.approx(optimum)
    assert by_state(db, course.name, "community").tolist() == result.membership.tolist()


def test_equal_paths_are_not_left_to_gds(db, dataset):
    db.load(log_with(TIES), dataset=dataset).centrality()
    assert by_state(db, dataset, "betweenness").tolist() == [0, 0.5, 3, 1.5, 0]
    assert "betweenness" not in run_of(db, dataset, "centrality")["by_gds"]


@pytest.mark.notes("cannot reach others")
def test_gds_gets_one_over_the_weight_as_its_cost(db, dataset):
    db.load(log_of(*["ABC"] * 9, "AC", "D"), dataset=dataset).centrality()
    assert "betweenness" in run_of(db, dataset, "centrality")["by_gds"]
    assert by_state(db, dataset, "betweenness").tolist() == [0, 1, 0, 0]
    undefined = "MATCH (s:State {dataset: $d}) WHERE s.closeness_out IS NULL RETURN collect(s.name)"
    assert sorted(one(db, undefined, d=dataset)) == ["C", "D"]


@pytest.mark.parametrize("method", ["louvain", "leiden"])
def test_a_ring_gets_the_same_communities_twice(db, dataset, method):
    ring = db.load(log_of("ABCDEFA"), dataset=dataset)
    assert (
        ring.communities(method=method).membership.tolist()
        == ring.communities(method=method).membership.tolist()
    )


def test_a_killed_job_leaves_no_projection_once_run_again(db, dataset):
    course = db.load(log_with(TIES), dataset=dataset)
    course.network()
    script = """
import sys, time, pathloom
from pathloom.cypher import gds, networks
database = pathloom.connect().database
with gds.algorithms(database, sys.argv[1]) as algorithms:
    algorithms.project(networks.list_stored_networks(database, sys.argv[1])[0], loops=False)
    print(algorithms._prefix, flush=True)
    time.sleep(300)
"""
    with subprocess.Popen([sys.executable, "-c", script, dataset], stdout=subprocess.PIPE, text=True) as job:
        prefix = job.stdout.readline().strip()
        job.send_signal(signal.SIGKILL)
    assert prefix
    assert any(name.startswith(prefix) for name in projections(db))
    course.centrality()
    assert not any(name.startswith(prefix) for name in projections(db))


@pytest.mark.notes("This server has no GDS")
def test_a_server_without_gds_gets_the_same_values(db, course, plain_server):
    with pathloom.connect(
        plain_server.uri, username=plain_server.username, password=plain_server.password
    ) as outside:
        theirs = outside.load(LOG, dataset=course.name, **ROLES)
        with pytest.warns(pathloom.PathloomWarning, match="has no GDS"):
            result = theirs.centrality()
        assert "has no GDS" in theirs.communities(method="leiden").notes[0]
        for measure in course.centrality().values:
            assert_matches(by_state(outside, course.name, measure), by_state(db, course.name, measure))
    assert len(result.values) == 9


@pytest.mark.parametrize(
    "options",
    [
        {"gap": "3m", "where": "kind!=talker", "states": {"Read*": "Read", "Post": ""}},
        {"start": True, "end": True},
    ],
    ids=["own gap, filter and map", "ends"],
)
@pytest.mark.notes("The state map does not name")
def test_recounting_the_sequences_gives_the_edges_and_visits(db, course, options):
    course.network(name="other")
    net = course.network(method="frequency", **options)
    rows = db.rows(
        "MATCH (:Network {dataset: $d, name: 'default'})-[:USES]->(q:Sequence)<-[:HAS_SEQUENCE]-(a) RETURN "
        "a.id, q.states",
        {"d": course.name},
    )[1]
    edges = (
        "MATCH (s:State {dataset: $d, network: 'default'})-[e:TRANSITION]->(t) RETURN s.name, t.name, "
        "e.count, e.actors"
    )
    pairs = [(actor, pair) for actor, states in rows for pair in pairwise(states)]
    counts, actors = Counter(pair for _, pair in pairs), Counter(pair for _, pair in set(pairs))
    assert {(a, b): (n, who) for a, b, n, who in db.rows(edges, {"d": course.name})[1]} == {
        pair: (counts[pair], actors[pair]) for pair in counts
    }
    visits = (
        "MATCH (a:Actor)-[v:VISITED]->(s:State {dataset: $d, network: 'default'}) RETURN a.id, s.name, "
        "v.count"
    )
    expected = Counter((actor, state) for actor, states in rows for state in states)
    assert {(a, s): n for a, s, n in db.rows(visits, {"d": course.name})[1]} == expected
    assert np.array_equal(net.weights, pathloom.build_network(LOG, "frequency", **ROLES, **options).weights)


@pytest.mark.parametrize("unit", ["actor", "sequence", "kind"])
def test_the_same_seed_gives_the_same_numbers_anywhere(db, course, unit):
    expected = pathloom.bootstrap_network(pathloom.build_network(LOG, **ROLES), seed=3, unit=unit)
    for workers in (1, 3):
        with pathloom.connect(workers=workers) as connection:
            connection.dataset(course.name).bootstrap(seed=3, unit=unit)
        for name in ("ci_lower", "ci_upper", "mean", "sd"):
            edges = expected.weights > 0  # a cell that is no edge has an upper limit, but no relationship
            assert np.array_equal(by_edge(db, course.name, name)[edges], getattr(expected, name)[edges])
    run = run_of(db, course.name, "bootstrap")
    assert (run["seed"], run["option_unit"], run["option_iterations"], run["status"]) == (
        3,
        unit,
        1000,
        "done",
    )


@pytest.mark.notes("replicates are too few for any edge to be found")
def test_local_workers_listen_on_nothing(db, course):
    course.bootstrap(iterations=10)
    assert len(db.workers.client().scheduler_info()["workers"]) >= 1
    assert not [socket for socket in psutil.Process().net_connections() if socket.status == "LISTEN"]


@pytest.mark.notes("replicates are too few for any edge to be found")
def test_a_rerun_replaces_results_and_a_rebuild_refreshes_them(db, course):
    course.centrality()
    course.centrality(measures="pagerank")
    course.bootstrap(iterations=10)
    assert np.isnan(by_state(db, course.name, "betweenness")).all()
    course.network()
    assert by_state(db, course.name, "pagerank").sum() == pytest.approx(1)
    course.network(method="frequency")
    expected = pathloom.centralities(pathloom.build_network(LOG, "frequency", **ROLES), measures="pagerank")
    assert by_state(db, course.name, "pagerank") == pytest.approx(expected["pagerank"].to_numpy(), abs=1e-4)
    assert np.isnan(by_state(db, course.name, "betweenness")).all()


def test_a_stale_network_is_rebuilt_with_its_own_options(db, dataset):
    course = db.load(LOG.head(500), dataset=dataset, **ROLES)
    course.network(name="counts", method="frequency", by="group")
    db.load(LOG, dataset=dataset, **ROLES)
    course.communities(network="counts")
    expected = pathloom.build_network(LOG, "frequency", by="group", **ROLES)["control"]
    assert np.array_equal(by_edge(db, dataset, "weight", "counts/control"), expected.weights)
    assert not course.networks()["stale"].any()


def test_assess_stores_its_four_checks_and_their_verdicts(db, course):
    result = course.assess(seed=2, iterations=100)
    expected = pathloom.assess(pathloom.build_network(LOG, **ROLES), seed=2, iterations=100)
    assert result.to_frame().equals(expected.to_frame())
    stored = one(db, "MATCH (n:Network {dataset: $d}) RETURN n", d=course.name)
    assert stored["split_half_correlation"] == expected.reliability.correlation.mean
    assert (stored["cs_edges"], stored["cs_betweenness"]) == (
        expected.casedrop.cs,
        expected.stability.cs["betweenness"],
    )
    verdicts = "MATCH (:Network {dataset: $d})-[:HAS_VERDICT]->(v) RETURN v.claim ORDER BY v.position"
    assert db.query(verdicts, d=course.name).iloc[:, 0].tolist() == [
        verdict.claim for verdict in expected.verdicts
    ]


@pytest.mark.notes("even a large difference may not be found")
def test_compare_stores_a_difference_network(db, course):
    course.compare(by="group", groups=["prompted", "control"], seed=1, measures="betweenness", name="nudge")
    groups = pathloom.build_network(LOG, by="group", **ROLES)
    expected = pathloom.permutation(groups["prompted"], groups["control"], seed=1, measures="betweenness")
    assert np.array_equal(by_edge(db, course.name, "diff", "nudge"), expected.diff)
    assert np.array_equal(by_edge(db, course.name, "p_adjusted", "nudge", absent=1.0), expected.p_adjusted)
    assert np.array_equal(
        by_state(db, course.name, "betweenness_p", "nudge"), expected.centralities["betweenness"].p_values
    )
    sides = "MATCH (:Comparison {dataset: $d})-[c:COMPARES]->(n) RETURN c.side, n.group ORDER BY c.side"
    assert db.rows(sides, {"d": course.name})[1] == [["a", "prompted"], ["b", "control"]]
    assert len(course.compare(by="kind", iterations=10, name="nudge")) == 3
    assert "nudge" not in set(course.networks()["name"])
    course.network()
    with pytest.raises(InputError, match="already the name of a network"):
        course.compare(by="group", iterations=10, name="default")


def test_the_sides_of_a_comparison_do_not_follow_the_order_of_the_rows(db, dataset):
    first = LOG["group"][LOG["student"] == LOG["student"].min()].iloc[0]
    log = LOG.assign(group=np.where(LOG["group"] == first, "10", "9"))
    assert db.load(log, dataset=dataset, **ROLES).compare(by="group", iterations=10).names == ("9", "10")


@pytest.mark.notes("The test of change leaves out the")
def test_two_stored_networks_can_be_compared(course):
    course.network(name="early", until="2026-09-27")
    course.network(name="late", since="2026-09-28")
    assert course.compare(network=["early", "late"], iterations=10).scheme == "both"


def test_types_cliques_and_pruning_are_stored(db, course):
    types = {state: "talk" if state in ("Post", "Read forum") else "work" for state in LOG["activity"]}
    course.network(method="cna", node_types=types)
    found, pruned = course.cliques(size=3, threshold=300), course.prune(method="lowest", lowest=0.5)
    cliques = (
        "MATCH (:Network {dataset: $d})-[:HAS_CLIQUE]->(c)-[:INCLUDES]->(s) WITH c, s ORDER BY s.name RETURN "
        "c.clique, collect(s.name) ORDER BY c.clique"
    )
    assert [tuple(states) for _, states in db.rows(cliques, {"d": course.name})[1]] == found.cliques != []
    assert np.array_equal(by_edge(db, course.name, "kept") == 1, np.triu(pruned.weights) > 0)
    typed = "MATCH (s:State {dataset: $d})-[:CO_OCCURS]-() RETURN DISTINCT s.name, s.type"
    assert dict(db.rows(typed, {"d": course.name})[1]) == types == pruned.node_types


def test_one_hot_data_give_the_same_mixed_network_from_the_graph(db, dataset):
    table = pd.DataFrame(np.random.default_rng(1).integers(2, size=(60, 3)), columns=["z", "a", "m"]).assign(
        student=np.arange(60) // 10
    )
    stored = db.load(table, dataset=dataset, format="onehot", actor="student").network(method="mixed")
    for part, expected in pathloom.wtna(table, "both", actor="student").items():
        assert stored[part].states == ("z", "a", "m")
        assert np.array_equal(stored[part].weights, expected.weights)
    found = db.dataset(dataset).bootstrap(seed=1)["transition"]
    assert np.array_equal(
        found.sd, pathloom.bootstrap_network(pathloom.wtna(table, actor="student"), seed=1).sd
    )


@pytest.mark.notes("All events belong to one actor", "Nothing ever follows", "cannot reach others")
def test_labels_stay_text_in_cypher(db, dataset):
    names = ["a`}) DELETE", "=1+1", "<b>x</b>", "$x", "'\"\\"]
    course = db.load(
        log_of(names, names[::-1], **{"a`b}": ["x'", "y"]}), dataset=dataset, keep="a`b}", attr="a`b}"
    )
    course.network(name="n`{", where="a`b}=x'")
    course.centrality(network="n`{")
    assert sorted(one(db, "MATCH (s:State {dataset: $d}) RETURN collect(s.name)", d=dataset)) == sorted(names)


@pytest.mark.notes("All events belong to one actor", "Nothing ever follows", "The state map does not name")
def test_a_name_too_long_to_store_is_refused_with_a_way_out(db, dataset):
    """A load refuses such an action, but an older store may hold one."""
    course = db.load(log_of("AXB"), dataset=dataset)
    lengthen = "MATCH (:Actor {dataset: $d})-[:HAS_SESSION]->(s) SET s.actions = $actions"
    cypher(db.database, lengthen, d=dataset, actions=["A", "x" * 20_000, "B"])
    with pytest.raises(InputError, match=r"'x{40}'\.\.\. has a name of 20,000 .* the map in states"):
        course.network()
    assert course.network(states={"xx*": "X"}).states == ("A", "B", "X")


@pytest.mark.notes("even a large difference may not be found")
def test_a_split_does_not_take_the_name_of_another_kind(course):
    course.compare(by="kind", iterations=10, name="pairs")
    before = course.networks()
    with pytest.raises(InputError, match="'pairs' is already the name of a comparison"):
        course.network(name="pairs", by="group")
    with pytest.raises(InputError, match="'by kind' is already the name of a network"):
        course.compare(by="kind", iterations=10, name="by kind")
    assert course.networks().equals(before)


def test_a_group_named_by_a_star_does_not_hide_the_others(db, dataset):
    course = db.load(LOG.replace({"control": "*"}), dataset=dataset, **ROLES)
    assert set(course.compare(by="group", iterations=10).names) == {"*", "prompted"}
    assert sorted(course.drop("by group/*")) == ["by group/*", "by group/prompted"]


def test_closing_another_connection_does_not_stop_this_one(db, course):
    kept = db.load(LOG, dataset=f"{course.name}-kept", **ROLES | {"attr": [], "keep": "group"})
    kept.network()
    with pathloom.connect() as other:
        other.dataset(course.name).network()
    assert set(kept.network(by="group")) == {"control", "prompted"}


def test_one_group_is_not_split_as_if_it_were_everyone(course):
    course.network(name="arms", by="group")
    for job, options in (("compare", {"by": "kind"}), ("changes", {"period": "week"})):
        with pytest.raises(InputError, match="'arms/control' is one group"):
            course.run(job, network="arms/control", **options)


HELD = """MATCH (:Dataset {name: $d})-->(n:Network|Comparison)-[:HAS_STATE]->(s:State)
RETURN n.name, n.stale, COLLECT { MATCH (n)-[link]-() RETURN DISTINCT type(link) ORDER BY type(link) },
       labels(s), properties(s), COUNT { (s)--() },
       COLLECT { MATCH (s)-[edge]->(t) RETURN [t.name, type(edge), properties(edge)] ORDER BY t.name }
ORDER BY n.name, s.name"""
STAGED = "MATCH (n:PathloomStaged {dataset: $d}) RETURN count(n)"


@pytest.fixture
def small_batches(monkeypatch):
    def begin():
        monkeypatch.setattr("pathloom.cypher.networks.EDGES_AT_ONCE", 50)
        monkeypatch.setattr("pathloom.cypher.findings.EDGES_AT_ONCE", 20)
        monkeypatch.setattr("pathloom.cypher.findings._MOST_EDGES", 20)
        monkeypatch.setattr("pathloom.cypher.writer._SWEEP_BATCH", 100)

    return begin


def test_edges_written_in_batches_are_stored_and_replaced_like_any(db, course, small_batches):
    def stored():
        course.network(expand=False)
        course.bootstrap(iterations=20, seed=1)
        course.hon(max_order=1)
        course.compare(by="group", iterations=10, seed=1)
        return db.rows(HELD, {"d": course.name})[1]

    at_once = stored()
    assert len({row[0] for row in at_once}) == 5
    small_batches()
    course.network(method="frequency", expand=False)
    course.compare(by="group", iterations=10)
    assert stored() == at_once
    assert one(db, STAGED, d=course.name) == 0


def test_results_that_are_cut_off_between_batches_are_swept_and_refreshed(
    db, course, small_batches, monkeypatch
):
    intervals = "MATCH (:State {dataset: $d})-[edge]->() RETURN count(edge.ci_lower)"
    small_batches()
    course.bootstrap(iterations=20, seed=1)
    whole = db.rows(HELD, {"d": course.name})[1]
    edges = one(db, intervals, d=course.name)
    in_statements = findings._in_statements

    def cut_off(on_edges):
        yield next(in_statements(on_edges))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(findings, "_in_statements", cut_off)
        with pytest.raises(KeyboardInterrupt):
            course.bootstrap(iterations=20, seed=2)
    with Writer(db.database, course.name):
        assert (one(db, intervals, d=course.name), one(db, STAGED, d=course.name)) == (0, 0)
    course.refresh()
    assert edges > 20
    assert db.rows(HELD, {"d": course.name})[1] == whole


def test_a_job_that_is_overtaken_stages_nothing(db, course, small_batches, monkeypatch):
    plain = building.run

    def overtaken(snapshot, options):
        outcome = plain(snapshot, options)
        course.drop()
        return outcome

    small_batches()
    monkeypatch.setattr(building, "run", overtaken)
    with pytest.raises(InputError, match="no dataset"):
        course.network()
    assert one(db, STAGED, d=course.name) == 0


def test_a_network_past_the_limit_of_edges_is_refused(db, dataset, monkeypatch):
    course = db.load(log_of(*["ABCA"] * 5), dataset=dataset)
    course.network()
    monkeypatch.setattr("pathloom.cypher.networks.MAX_EDGES", 2)
    with pytest.raises(InputError, match="has 3 edges, and at most 2 are stored"):
        course.hon(max_order=1)
