"""The descriptions on a real Neo4j: what they store, what a report shows of them, and what forget leaves."""

import pandas as pd
import pytest

import pathloom
from pathloom.cypher.writer import Writer
from pathloom.service.features.descriptions.sequences import shown_counts
from pathloom.service.privacy.forget import _erase
from pathloom.service.privacy.gate import look
from support.cli import run_json
from support.graph import one

ROLES = {"actor": "student", "action": "activity", "time": "time"}
INDICES = (
    "MATCH (a:Actor {dataset: $d})-[r:HAS_INDICES]->()<-[:HAS_SEQUENCE_TABLE]-({name: 'default'}) RETURN "
)


def table_in(report, ending):
    [path] = [path for path in report.tables if path.stem.endswith(ending)]
    return pd.read_csv(path)


@pytest.fixture
def log():
    return pathloom.simulate_course(students=40, weeks=2)


def test_groups_are_described_stored_and_reported_together(db, dataset, log, tmp_path):
    groups = pathloom.build_network(log, **ROLES, by="group")
    expected = pathloom.state_frequencies(groups, seed=1).to_frame()
    course = db.load(log, dataset=dataset, **ROLES, attr="group")
    pd.testing.assert_frame_equal(course.frequencies(by="group", seed=1).to_frame(), expected)
    stored = one(
        db,
        "MATCH (f:Frequency)-[:OF_STATE]->(:State {dataset: $d, network: 'by group/control', name: 'Quiz'}) "
        "RETURN [f.share, f.p_adjusted]",
        d=dataset,
    )
    assert (
        stored
        == expected.set_index(["group", "state"]).loc[("control", "Quiz"), ["share", "p_adjusted"]].tolist()
    )
    pd.testing.assert_frame_equal(
        course.describe(by="group").to_frame(), pathloom.describe(groups).to_frame()
    )
    course.sequences(by=["group", "week"], seed=1)

    report = course.report(tmp_path, min_actors=1)
    shown = table_in(report, "frequencies")
    pd.testing.assert_frame_equal(shown, expected[list(shown)])
    assert {"p_adjusted", "residual"} < set(shown)
    assert list(table_in(report, "description")) == ["measure", "group control", "group prompted"]
    assert not {"min", "max"} & set(table_in(report, "description-values")["statistic"])
    assert table_in(report, "sequence-indices")["p"].notna().all()
    assert not any(
        student in report.report.read_text(encoding="utf-8") for student in log["student"].unique()
    )


def test_a_withheld_state_does_not_follow_and_forget_clears_the_sequences(db, dataset, log, tmp_path):
    someone = log["student"].iloc[0]
    log["activity"] = log["activity"].astype(str)
    log.loc[log.index[log["student"] == someone][:3], "activity"] = "Counselling"
    course = db.load(log, dataset=dataset, **ROLES)
    clusters = course.cluster(k=2, unit="actor", dissimilarity="om", test="none", seed=1).to_frame()
    table = course.sequences().to_frame()
    assert table.groupby("actor")["cluster"].first().tolist() == clusters["cluster"].tolist()
    assert one(db, INDICES + "sum(r.length)", d=dataset) == len(log)
    course.describe()
    course.frequencies()
    course.centrality_intervals(iterations=50, seed=1)
    course.centrality(measures="edge_betweenness")

    report = course.report(tmp_path, network="default")
    page = report.report.read_text(encoding="utf-8")
    assert "Counselling" not in page + "".join(path.read_text(encoding="utf-8") for path in report.tables)
    frequencies = table_in(report, "frequencies")
    assert frequencies["share"].sum() == pytest.approx(1)
    assert "mean_share" not in frequencies
    assert not table_in(report, "description-values")["measure"].str.startswith("events").any()
    assert table_in(report, "centrality-intervals")["ci_upper"].notna().all()
    assert len(table_in(report, "edge-betweenness"))
    [view] = [view for view in look(db.database, dataset, 5) if view["name"] == "default"]
    assert view.nodes("SequenceTable").empty
    assert set(shown_counts(view)["count"] % 5) == {0}

    with Writer(db.database, dataset) as writer:  # all of forget but its restart of the server
        _erase(writer, [someone])
        writer.sweep()
    labels = "SequenceTable|SequenceIndex|StateStep|Statistic|Frequency|CentralityInterval"
    assert one(db, f"MATCH (n:{labels} {{dataset: $d}}) RETURN count(n)", d=dataset) == 0


def test_a_matrix_outlives_a_load(db, dataset, log, tmp_path):
    (tmp_path / "m.csv").write_text("from,a,b,initial\na,1,3,1\nb,2,2,3\n")
    (tmp_path / "job.toml").write_text(f"dataset = '{dataset}'\n[load-matrix]\nfiles = 'm.csv'\n")
    assert db.run(tmp_path / "job.toml").new_data
    assert not db.dataset(dataset).load_matrix(tmp_path / "m.csv").changed
    weight = "MATCH (s:State {dataset: $d, name: 'a'})-[e]->({name: 'b'}) RETURN [s.initial, e.weight]"
    assert one(db, weight, d=dataset) == [0.25, 0.75]
    course = db.dataset(dataset)
    assert table_in(course.report(tmp_path / "all", min_actors=1), "edges")["weight"].max() == 0.75
    with pytest.raises(pathloom.InputError, match="made from a matrix"):
        course.bootstrap(network="matrix")

    course.load(log, **ROLES)
    found = run_json("centrality", dataset, "--network", "matrix", "--measures", "in_strength")
    assert [row["in_strength"] for row in found["rows"]] == [0.5, 0.75]
    course.network()
    with pytest.raises(pathloom.InputError, match="another kind of network"):
        course.matrix(matrix=tmp_path / "m.csv", name="default")
