"""The entropy jobs on the real database, and their part of the report."""

from html import unescape

import numpy as np
import pandas as pd
import pytest

import pathloom
from support.chains import walks
from support.cli import run
from support.networks import log_of

READING = {"actor": "actor", "action": "action", "time": "time", "timezone": "Europe/Helsinki"}
JOBS = ("entropy", "entropy-network", "entropy-trajectory", "passage-times")


@pytest.fixture(scope="module")
def log():
    """Two kinds of learner over the end of summer time, and two more who alone use the state `rare`."""
    tables = np.repeat([np.full((3, 3), 1 / 3), 0.7 * np.eye(3) + 0.1], [12, 10], axis=0)
    log = walks(tables, 60, np.random.default_rng(1))
    log["kind"] = np.select([log["actor"] < 12, log["actor"] < 20], ["loose", "set"], "tiny")
    log.loc[(log["kind"] == "tiny") & (log.index % 9 == 0), "action"] = "rare"
    return log.assign(
        time=pd.Timestamp("2026-10-24", tz="UTC")
        + log.index % 60 * pd.Timedelta("14min")
        + log["actor"] * pd.Timedelta("40min")
    )


@pytest.fixture
def course(db, dataset, log):
    course = db.load(log, dataset=dataset, keep="kind", **READING)
    yield course
    course.drop()


def test_the_graph_holds_what_the_functions_give(db, course, log):
    def stored(pattern, values):
        query = f"MATCH (n:Network {{dataset: $d, name: 'default'}}){pattern} RETURN {values}"
        return db.query(query, d=course.name).to_numpy()

    net = pathloom.build_network(log, **READING)
    split, times = pathloom.entropy_network(net), pathloom.passage_times(net)
    posterior, windows = pathloom.entropy_bayes(net, seed=1), pathloom.entropy_trajectory(net)
    assert f"{split.entropy.entropy_rate:.3f} bits" in run("entropy", course.name).stdout
    for job in JOBS[1:]:
        course.run(job)
    course.entropy_bayes(seed=1)

    assert stored("", "n.entropy_rate, n.production_rate, n.entropy_rate_upper")[0] == pytest.approx(
        [split.entropy.entropy_rate, split.production_rate, posterior.entropy_rate.upper]
    )
    assert (
        pytest.approx(
            np.array([split.entropy.row_entropy, posterior.row_entropy.lower, times.return_times]),
            nan_ok=True,
        )
        == stored("-[:HAS_STATE]->(s)", "s.entropy, s.entropy_lower, s.return_time ORDER BY s.index").T
    )
    edges = stored(
        "-[:HAS_STATE]->(s)-[e:TRANSITION]->(t)",
        "e.entropy_share, e.entropy_share_lower ORDER BY s.index, t.index",
    )
    assert pytest.approx(np.array([split.share[net.edges()], posterior.share.lower[net.edges()]])) == edges.T
    pairs = stored(
        "-[:HAS_PASSAGE]->(a)-[r:REACHES]->()-[:OF_STATE]->(t)", "r.passage ORDER BY a.position, t.index"
    )
    assert pairs.ravel() == pytest.approx(times.passage.ravel())
    assert (
        pytest.approx(np.array([windows.entropy, windows.time_end]), rel=1e-12)
        == stored("-[:HAS_WINDOW]->(w)", "w.entropy, w.time_end.epochSeconds ORDER BY w.window").T
    )


@pytest.mark.notes("is left out")
def test_the_report_compares_groups_and_leaves_out_the_few(db, course, tmp_path):
    result = course.entropy_compare(by="kind", seed=1, iterations=500)
    assert list(result) == ["loose", "set"]
    stored = db.query(
        "MATCH (c:Comparison {dataset: $d}) RETURN c.entropy_rate_diff_lower AS lower", d=course.name
    )
    assert stored["lower"].tolist() == [result.differences["lower"][0]]
    assert len(course.entropy_trajectory(network="by kind", window=100).plot().axes) == 1
    course.entropy_bayes(iterations=200)
    for job in JOBS:
        course.run(job)
    report = course.report(tmp_path / "guarded")
    # The tiny group would follow from the whole and the other two, so by default one of those goes too.
    page = course.report(tmp_path / "whole", min_actors=1).report.read_text()
    assert "The next state is more predictable in set" in page
    assert page.count("with the groups together") == 1
    for file in (report.report, *report.tables):
        assert "rare" not in file.read_text()
        assert "tiny" not in file.read_text()


@pytest.mark.notes(
    "The prior makes up",
    "so it is the prior that connects the chain",
    "so some passage times are infinite",
    "so states are weighted by how often they were left",
    "so they make one window",
)
def test_a_dead_end_is_stored_and_reported(db, dataset, tmp_path):
    course = db.load(log_of("ABC", "BAC"), dataset=dataset, actor="actor", action="action")
    for job in JOBS:
        course.run(job)
    course.entropy_bayes(unit="transition", iterations=100)
    row = db.query(
        "MATCH (n:Network {dataset: $d})-[:HAS_STATE]->(s {name: 'C'}), "
        "(n)-[:HAS_PASSAGE]->({state: 'A'})-[r:REACHES]->({state: 'B'}) "
        "RETURN n.entropy_rate, r.reach, [n.redundancy, s.entropy, r.passage]",
        d=dataset,
    )
    assert row.to_numpy().tolist() == [[pytest.approx(1), pytest.approx(0.5), [None] * 3]]
    assert "Nothing follows" in course.report(tmp_path, min_actors=1).report.read_text()
    course.drop()


def test_windows_are_stored_on_the_datasets_clock(db, dataset):
    times = pd.date_range("2026-10-24 12:00", periods=400, freq="7min", tz="UTC")  # summer time ends
    log = pd.DataFrame({"actor": "ann", "action": list("ABAC") * 100, "time": times})
    course = db.load(log, dataset=dataset, timezone="Europe/Helsinki")
    expected = course.entropy_trajectory(window=50, step=50).to_frame()
    stored = db.query(
        "MATCH (w:Window {dataset: $d}) RETURN w.time_start AS start, w.time.offset AS offset ORDER BY start",
        d=dataset,
    )
    assert stored["start"].tolist() == expected["time_start"].tolist()
    assert set(stored["offset"]) == {"+03:00", "+02:00"}


@pytest.mark.notes("of the transitions lie on edges that only one unit")
def test_what_is_not_assessable_is_stored_and_reported_so(db, dataset, tmp_path):
    rng = np.random.default_rng(1)
    log = walks(np.full((12, 9, 9), 1 / 9), 6, rng).assign(kind=lambda log: log["actor"] % 2)
    course = db.load(log, dataset=dataset, actor="actor", action="action", keep="kind")
    course.entropy_bayes()
    course.entropy_compare(by="kind")
    stored = db.query(
        "MATCH (n {dataset: $d}) WHERE (n:Network OR n:Comparison) AND n.entropy_assessable IS NOT NULL "
        "RETURN n.entropy_assessable, n.entropy_rate_mean, n.entropy_rate_diff_mean",
        d=dataset,
    )
    assert stored.to_numpy().tolist() == [[False, None, None]] * 2
    page = course.report(tmp_path).report.read_text()
    assert "The entropy rate is not assessable" in page
    assert "The difference between 0 and 1 is not assessable" in page
    course.drop()


@pytest.mark.notes("With Start or End", "so states are weighted by how often they were left")
def test_the_methods_and_the_captions_follow_the_options(course, tmp_path):
    course.entropy()
    course.entropy_bayes()
    course.entropy_trajectory(window=100)
    page = unescape(course.report(tmp_path / "default").report.read_text())
    assert "Entropy was followed over the network's own transitions" in page
    assert "a jackknife of 22 actors" in page
    assert "share of a walk through the network that never stops" in page
    assert "The last event of a sequence has no step out of it" in page

    course.network(end=True, min_length=3)
    course.entropy()
    course.entropy_bayes(prior=1, iterations=50)
    course.entropy_trajectory(window=100, within_sessions=False)
    course.cliques(sum_weights=True, threshold=0.3)
    page = unescape(course.report(tmp_path / "other").report.read_text())
    assert "paired also across the pauses between sessions" in page
    assert "a Dirichlet prior of 1 in each cell" in page
    assert "Sequences of fewer than 3 events were left out" in page
    assert "Its thickness is the share of the transitions" in page
    assert "The last event of a sequence has no step out of it" not in page
    assert "by weights that add up to at least 0.3" in page
