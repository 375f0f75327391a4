"""Queries on stored results, against plain Python, NumPy and NetworkX on a real Moodle log."""

import math
from collections import Counter
from itertools import pairwise, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import pathloom
from support.contacts import planted_contacts
from support.oracle import ROLES, Counted

HOME, PAGE, UPLOAD = "Course viewed", "Course module viewed", "A file has been uploaded."


def by_edge(rows, column):
    return {(row["source"], row["target"]): row[column] for row in rows}


def assert_falls(rows, column):
    assert [row[column] for row in rows] == sorted((row[column] for row in rows), reverse=True)


def test_strongest_edges(net):
    rows = net.ask("strongest-edges", limit=1000)
    assert by_edge(rows, "weight") == pytest.approx(net.truth.chances)
    assert by_edge(rows, "actors") == net.truth.actors(2)
    assert_falls(rows, "weight")
    assert net.ask("strongest-edges", limit="3") == rows[:3]


def test_leads_to_and_comes_next(net):
    for query, other, at in (("leads-to", "source", 1), ("comes-next", "target", 0)):
        rows = net.ask(query, state=PAGE)
        edges = {edge[1 - at]: edge for edge in net.truth.counts if edge[at] == PAGE}
        assert {row[other]: row["count"] for row in rows} == {
            k: net.truth.counts[e] for k, e in edges.items()
        }
        assert {row[other]: row["probability"] for row in rows} == pytest.approx(
            {state: net.truth.chances[edge] for state, edge in edges.items()}
        )


def test_a_matrix_without_counts_gives_its_likeliest_steps_first(db, dataset, tmp_path):
    matrix = tmp_path / "matrix.csv"
    matrix.write_text(",a,b\na,0.25,0.75\nb,0.6,0.4\n", encoding="utf-8")
    db.dataset(dataset).run("load-matrix", matrix, name="given")
    asked = {"dataset": dataset, "network": "given", "state": "a", "limit": 1}
    assert db.query("comes-next", **asked)["target"].tolist() == ["b"]
    assert db.query("leads-to", **asked)["source"].tolist() == ["b"]


def assert_are_the_likeliest(rows, paths, truth):
    best = sorted(filter(None, map(truth.chance, paths)), reverse=True)[:10]
    assert [row["probability"] for row in rows] == pytest.approx(best)
    assert [truth.chance(row["path"]) for row in rows] == pytest.approx(best)
    assert len({tuple(row["path"]) for row in rows} & set(paths)) == len(rows)


def test_likeliest_paths_equal_trying_every_path(net):
    paths = [(HOME, *rest) for rest in product(net.truth.visits, repeat=4)]
    assert_are_the_likeliest(net.ask("likeliest-paths", state=HOME, steps=4), paths, net.truth)


@pytest.mark.parametrize(("source", "target"), [(PAGE, UPLOAD), (HOME, HOME)])
def test_likeliest_routes_equal_trying_every_route(net, source, target):
    others = set(net.truth.visits) - {source, target}
    paths = [(source, *between, target) for n in range(4) for between in product(others, repeat=n)]
    paths = [path for path in paths if all(a != b for a, b in pairwise(path))]
    assert_are_the_likeliest(net.ask("likeliest-routes", source=source, target=target), paths, net.truth)


@pytest.mark.notes("In the whole log")
def test_probabilities_survive_scaling_and_a_threshold(db, courses):
    course, truth = courses["early"].course, Counted.of(courses["early"].log)
    course.network(name="cut", method="frequency", scaling="max", threshold=0.1)
    rows = db.query("comes-next", dataset=course.name, network="cut", state=HOME)
    assert 0 < len(rows) < sum(source == HOME for source, _ in truth.counts)
    assert rows["probability"].tolist() == pytest.approx(
        [truth.chances[HOME, target] for target in rows["target"]]
    )


def test_one_way_edges(net):
    counts = net.truth.counts
    surplus = {(a, b): count - counts[b, a] for (a, b), count in counts.items() if count > counts[b, a]}
    assert by_edge(net.ask("one-way-edges", limit=1000), "surplus") == surplus


def test_central_states_equal_networkx(net):
    net.run("centrality")
    graph = nx.DiGraph(
        (*edge, {"cost": 1 / p}) for edge, p in net.truth.chances.items() if len(set(edge)) == 2
    )
    rows = net.ask("central-states")
    expected = nx.betweenness_centrality(graph, weight="cost", normalized=False)
    assert {row["state"]: row["value"] for row in rows} == pytest.approx(expected)
    assert_falls(rows, "value")
    assert {
        row["state"]: row["value"] for row in net.ask("central-states", measure="count")
    } == net.truth.visits


def test_communities(net):
    found = net.run("communities").to_frame().groupby("community")["state"].agg(sorted)
    rows = net.ask("communities")
    assert {row["community"]: row["states"] for row in rows} == found.to_dict()
    for row in rows:
        leaving = {edge: p for edge, p in net.truth.chances.items() if edge[0] in row["states"]}
        staying = sum(p for edge, p in leaving.items() if edge[1] in row["states"])
        assert row["kept"] == pytest.approx(staying / sum(leaving.values()))
        assert row["events"] == sum(net.truth.visits[state] for state in row["states"])


def in_memory(truth):
    """The network of the oracle's own sequences, which never were in the graph."""
    rows = [
        (actor, number, state)
        for number, (actor, states, _) in enumerate(truth.sequences)
        for state in states
    ]
    frame = pd.DataFrame(rows, columns=["actor", "session", "action"])
    return pathloom.build_network(frame, actor="actor", action="action", session="session")


def test_stable_edges_and_runs(net):
    net.run("bootstrap", seed=11, iterations=200)
    edges = pathloom.bootstrap_network(in_memory(net.truth), seed=11, iterations=200).to_frame()
    stable = edges[edges["stable"]].to_dict("records")
    assert by_edge(net.ask("stable-edges"), "ci_lower") == pytest.approx(by_edge(stable, "ci_lower"))
    runs = [(row["seed"], row["iterations"]) for row in net.ask("runs") if row["analysis"] == "bootstrap"]
    assert runs == [(11, 200)]


def test_verdicts_and_markov_order(net):
    assessed = net.run("assess", seed=1, iterations=20)
    expected = assessed.to_frame()[["level", "verdict", "claim"]].to_numpy().tolist()
    assert [[row["level"], row["verdict"], row["claim"]] for row in net.ask("verdicts")] == expected
    rows = net.ask("markov-order")
    assert [row["bic"] for row in rows] == pytest.approx(assessed.order.to_frame()["bic"].tolist())
    assert [row["order"] for row in rows if row["chosen"]] == [assessed.order.optimal_order]


def test_unpredictable_states(net):
    net.run("entropy")
    bits = Counter()
    for (source, _), p in net.truth.chances.items():
        bits[source] -= p * math.log2(p)
    assert {row["state"]: row["entropy"] for row in net.ask("unpredictable-states")} == pytest.approx(
        dict(bits)
    )


def test_steps_to_state_solve_the_first_step_equations(net):
    net.run("passage-times")
    states = list(net.truth.visits)
    onward = [[net.truth.chances.get((a, b), 0) * (b != UPLOAD) for b in states] for a in states]
    steps = np.linalg.solve(np.eye(len(states)) - onward, np.ones(len(states)))
    rows = net.ask("steps-to-state", state=UPLOAD)
    assert {row["source"]: row["steps"] for row in rows} == pytest.approx(
        dict(zip(states, steps, strict=True))
    )


def test_history_matters(net):
    net.run("hon", max_order=2, seed=1)
    triples = Counter(run for _, run in net.truth.runs(3))
    rows = net.ask("history-matters", network=f"{net.name} hon", min_count=2, limit=1000)
    for row in rows:
        a, b = row["history"].split(" -> ")
        assert row["count"] == triples[a, b, row["next_state"]] >= 2
        assert row["probability"] == pytest.approx(
            row["count"] / sum(n for t, n in triples.items() if t[:2] == (a, b))
        )
        assert row["without_memory"] == pytest.approx(net.truth.chances[b, row["next_state"]])
    assert_falls([{"by": abs(row["probability"] - row["without_memory"])} for row in rows], "by")


@pytest.mark.parametrize("label", ["whole", "early"])
@pytest.mark.notes("because one side never leaves the source")
def test_group_differences_and_edge_by_group(db, courses, label):
    course, log = courses[label].course, courses[label].log
    tested = course.compare(
        by="parity", groups=["odd", "even"], seed=1, iterations=200, adjust="none"
    ).to_frame()
    odd, even = (Counted.of(log[log["parity"] == parity]).chances for parity in ("odd", "even"))
    asked = {"dataset": course.name, "comparison": "compare by parity"}
    rows = db.query("group-differences", alpha=1, **asked).to_dict("records")
    left_by_both = {source for source, _ in odd} & {source for source, _ in even}
    assert by_edge(rows, "diff") == pytest.approx(
        {
            edge: odd.get(edge, 0) - even.get(edge, 0) if edge[0] in left_by_both else float("nan")
            for edge in odd | even
        },
        nan_ok=True,
    )
    assert 0 < len(db.query("group-differences", alpha=0.3, **asked)) == (tested["p_adjusted"] < 0.3).sum()

    for edge in ((HOME, HOME), (HOME, PAGE), min(odd.keys() ^ even.keys())):
        rows = db.query(
            "edge-by-group", dataset=course.name, split="by parity", source=edge[0], target=edge[1]
        )
        assert len(rows) == 2
        assert dict(rows[["group", "weight"]].to_numpy()) == pytest.approx(
            {"odd": odd.get(edge, 0), "even": even.get(edge, 0)}
        )


@pytest.mark.notes("In the whole log")
def test_an_undirected_edge_is_found_from_either_end(db, courses):
    course = courses["early"].course
    built = course.network(name="together", method="cna", by="parity")
    expected = {
        group: one.weights[one.states.index(HOME), one.states.index(PAGE)] for group, one in built.items()
    }
    for source, target in ((HOME, PAGE), (PAGE, HOME)):
        rows = db.query("edge-by-group", dataset=course.name, split="together", source=source, target=target)
        assert dict(rows[["group", "weight"]].to_numpy()) == pytest.approx(expected)


@pytest.mark.parametrize("unit", ["actor", "sequence"])
@pytest.mark.notes("This sorts sequences", "lay equally near to the centres of several clusters")
def test_clusters_and_their_members(db, net, unit):
    members = net.run("cluster", k=2, unit=unit, test="none", seed=1).to_frame()
    shares = members.groupby("actor")["cluster"].value_counts(normalize=True).to_dict()
    assert {
        (row["actor"], row["cluster"]): row["share"] for row in net.ask("cluster-members")
    } == pytest.approx(shares)
    rows = net.ask("clusters")
    assert {row["cluster"]: row["size"] for row in rows} == members["cluster"].value_counts().to_dict()
    together = Counter()
    for row in rows:
        edges = db.query("strongest-edges", dataset=net.course.name, network=row["own_network"], limit=1000)
        together.update(by_edge(edges.to_dict("records"), "count"))
    assert together == net.truth.counts


@pytest.mark.notes("The times are small numbers")
def test_block_members_are_the_planted_blocks(db, dataset):
    contacts, planted = planted_contacts()
    db.dataset(dataset).load_contacts(contacts)
    db.dataset(dataset).expsbm(k=3, seed=1)
    found = db.query("block-members", dataset=dataset).groupby("block")["actor"].agg(frozenset)
    assert set(found) == {frozenset(ids) for ids in planted.groupby(planted).groups.values()}


@pytest.mark.notes("The chains have not converged after")
def test_coefficients(db, dataset):
    rng = np.random.default_rng(1)
    pairs = [
        (school, f"{school}{i}", f"{school}{j}")
        for school in "ab"
        for i in range(8)
        for j in range(8)
        if i != j
    ]
    ties = pd.DataFrame(pairs, columns=["school", "i", "j"]).assign(tie=rng.integers(0, 2, len(pairs)))
    course = db.dataset(dataset)
    course.load_ties(ties, network="school", sender="i", receiver="j", tie="tie")
    fit = course.hlsm(seed=1, chains=2, iterations=100, max_iterations=100, warmup=50)
    rows = db.query("coefficients", dataset=dataset).set_index("parameter")
    draws = course.draws(model="hlsm").posterior
    assert rows["median"].to_dict() == pytest.approx({name: np.median(own) for name, own in draws.items()})
    assert set(rows["converged"]) == {fit.converged}


@pytest.mark.parametrize("label", ["whole", "early"])
def test_weekly_activity_and_inactive_actors(db, courses, label):
    name, log = courses[label].course.name, courses[label].log
    sessions = pd.DataFrame(
        [
            (times[0].date().isocalendar()[:2], actor, len(times))
            for actor, _, times in Counted.of(log).sequences
        ],
        columns=["week", "actor", "events"],
    )
    weeks = sessions.groupby("week").agg(a=("actor", "nunique"), s=("actor", "size"), e=("events", "sum"))
    rows = db.query("weekly-activity", dataset=name)
    assert [week.isocalendar() for week in rows["week"]] == [(*week, 1) for week in weeks.index]
    assert rows[["actors", "sessions", "events"]].to_numpy().tolist() == weeks.to_numpy().tolist()

    silent = (log["time"].max() - log.groupby("student")["time"].max()) / pd.Timedelta(days=1)
    rows = db.query("inactive-actors", dataset=name, days="2.5")
    assert 0 < len(rows) < len(silent)
    assert dict(rows[["actor", "silent_days"]].to_numpy()) == pytest.approx(silent[silent >= 2.5].to_dict())


@pytest.mark.notes("In the whole log")
def test_networks_loads_and_stale(db, courses, dataset):
    early, whole = courses["early"].log, courses["whole"].log
    course = db.load(early, dataset=dataset, **ROLES)
    course.network()
    course.entropy()
    assert db.query("stale", dataset=dataset).empty
    db.load(whole, dataset=dataset, **ROLES)
    course.network(name="new", gap="1h", expand=False)

    loads = db.query("loads", dataset=dataset)[["added", "repeated"]].to_numpy().tolist()
    assert loads == [[len(early), 0], [len(whole) - len(early), len(early)]]
    stale = db.query("stale", dataset=dataset).drop(columns="computed_at").to_numpy().tolist()
    assert stale == [["default", "Network", ["entropy", "network"], 1, len(whole) - len(early)]]
    networks = db.query("networks", dataset=dataset)[["name", "gap", "events", "expanded", "stale"]]
    assert networks.to_numpy().tolist() == [
        ["default", 900, len(early), True, True],
        ["new", 3600, len(whole), False, False],
    ]
    with pytest.warns(pathloom.PathloomWarning, match="Stale.*'default'"):
        db.query("strongest-edges", dataset=dataset)


def test_thousands_of_inactive_actors_fit_in_memory(db, dataset):
    """Neo4j counts a list once for each row that carries it into a sort."""
    days = pd.to_timedelta(np.arange(6_000) % 100, "D")
    log = pd.DataFrame(
        {"actor": np.arange(6_000), "action": "read", "time": pd.Timestamp("2026-01-05") + days}
    )
    db.load(log, dataset=dataset)
    assert len(db.query("inactive-actors", dataset=dataset)) == 86 * 60
