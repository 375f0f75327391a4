"""Patterns, lags, flows, funnels and times on a real Neo4j: what is stored, and what readers see."""

import numpy as np
import pandas as pd
import pytest

import pathloom
from pathloom.service.http.responses import json_response
from pathloom.service.http.results import findings_of
from pathloom.service.privacy.gate import look
from pathloom.service.report.section import Figure, sections_of
from support.cli import run_json

ROLES = {"actor": "student", "action": "activity", "time": "time"}
pytestmark = pytest.mark.filterwarnings("ignore::pathloom.errors.PathloomWarning")


def stored(db, dataset, label, network="default"):
    cypher = (
        "MATCH (:Network {dataset: $dataset, name: $network})-->(n:$($label)) "
        "RETURN properties(n) AS row ORDER BY n.position"
    )
    return pd.DataFrame(list(db.query(cypher, dataset=dataset, network=network, label=label)["row"]))


def views(database, dataset, min_actors=5):
    return {view.stored_network.name: view for view in look(database, dataset, min_actors)}


def log_of(*kinds):
    """From (people, group, sessions), where each session is a text of states."""
    people = [(group, sessions) for count, group, sessions in kinds for _ in range(count)]
    start = pd.Timestamp("2026-09-07")
    rows = [
        (f"student{person}", group, state, start + pd.Timedelta(hours=hour, seconds=10 * step))
        for person, (group, sessions) in enumerate(people)
        for hour, session in enumerate(sessions)
        for step, state in enumerate(session)
    ]
    return pd.DataFrame(rows, columns=["student", "group", "activity", "time"])


def test_a_job_file_stores_what_python_finds_and_reports_it(db, database, dataset, tmp_path):
    log = pathloom.simulate_course(students=40, weeks=2)
    net = pathloom.build_network(log, **ROLES)
    db.load(log, dataset=dataset, **ROLES)
    (tmp_path / "job.toml").write_text(
        f'dataset = "{dataset}"\n[patterns]\nlengths = [2, 3]\nseed = 1\n[lag]\n[flow]\nanchor = "Quiz"\n'
        '[funnel]\nsteps = [["Video", "Reading"], "Quiz", "Feedback"]\nwithin = "30m"\n[times]\n',
        encoding="utf-8",
    )
    run_json("run", tmp_path / "job.toml")
    flow = pathloom.flow(net, "Quiz")
    expected = {
        "Pattern": pathloom.discover_patterns(net, lengths=(2, 3), seed=1).to_frame(),
        "LagPair": pathloom.lag_test(net).to_frame().query("observed > 0 or p == p"),
        "FlowNode": flow.node_frame(),
        "FlowBand": flow.band_frame(),
        "FunnelStep": pathloom.funnel(net, "Video | Reading -> Quiz -> Feedback", within=1800).to_frame(),
    }
    for label, frame in expected.items():
        found = stored(db, dataset, label).map(
            lambda value: tuple(value) if isinstance(value, list) else value
        )
        pd.testing.assert_frame_equal(found[list(frame)], frame.reset_index(drop=True), check_dtype=False)

    owner = views(database, dataset, 1)["default"]
    times = pathloom.edge_times(net).to_frame().merge(owner.edges, on=["source", "target"], how="left")
    assert times["time_median"].tolist() == times["median"].tolist()
    assert owner.nodes("Pattern")["times"].tolist() == expected["Pattern"]["times"].tolist()
    assert len(owner.nodes("FlowBand")) == len(expected["FlowBand"])

    reader = views(database, dataset)["default"]
    assert "time_mean" not in reader.states
    for label, count in (("Pattern", "times"), ("FlowNode", "count"), ("FlowBand", "count")):
        assert set(reader.nodes(label)[count] % 5) == {0}
    assert reader.nodes("FlowNode").groupby("offset")["share"].sum().to_numpy() == pytest.approx(1)
    sections = {section.title: section for section in sections_of(reader)}
    titles = ["Where students go", "Where students stop", "Time between events", "Transitions above chance"]
    for title in [*titles, "Patterns"]:
        figures = [part for part in sections[title].parts if isinstance(part, Figure)]
        assert "Quiz" in figures[0].drawing.svg()


def test_no_total_gives_away_a_path_of_two_people(db, database, dataset):
    """Two people do A B D, 20 times each. Every edge is common, and otherwise C follows A B."""
    log = log_of((20, "x", ["ABC", "EBD", "EBC", "FGH"]), (2, "x", ["ABD"] * 20))
    course = db.load(log, dataset=dataset, **ROLES)
    course.patterns(lengths=3)
    course.flow(anchor="A", before=0, after=2)
    course.funnel(steps="A, B, C", per="sequence")
    view = views(database, dataset)["default"]
    shown = set(view.nodes("Pattern")["pattern"].map("".join))
    assert "FGH" in shown
    assert not shown & {"ABD", "ABC", "EBD"}  # A B less A B C, or B D less E B D, would be the two
    nodes = view.nodes("FlowNode")
    assert nodes[["state", "count"]].to_numpy().tolist() == [["A", 60], ["B", 60], ["(other)", 60]]
    assert view.nodes("FunnelStep")["step"].tolist() == [1, 2]

    course.funnel(steps="A, B, C")
    steps = views(database, dataset)["default"].nodes("FunnelStep")
    assert steps["reached"].tolist() == [20, 20, 20]  # and not 22, 22 and 20


def test_a_whole_less_its_groups_gives_no_count(db, database, dataset):
    common = ["ABC", "EBD", "EBC"]
    log = log_of((11, "x", [*common, "ABD"]), (6, "x", common), (12, "y", common), (1, "y", ["ABD"] * 30))
    course = db.load(log, dataset=dataset, attr="group", **ROLES)
    course.network(by="group", name="groups")
    for network in ("default", "groups/*"):
        course.patterns(network=network, lengths=3, seed=1)
        course.flow(network=network, anchor="A", after=2)
        course.funnel(network=network, steps="E -> B -> D")
    found = views(database, dataset)
    whole = found["default"]
    assert whole.nodes("Pattern").set_index("pattern")["times"].to_dict()["A", "B", "D"] == 40
    assert whole.nodes("FunnelStep")["reached"].tolist() == [29] * 3
    group = found["groups/x"]
    assert "times" not in group.nodes("Pattern")
    assert set(group.nodes("FlowNode")) == {"offset", "state", "actors"}
    assert group.nodes("FlowBand").empty
    assert group.nodes("FunnelStep")["reached"].tolist() == [15] * 3
    assert "Only numbers of people" in str([section.parts for section in sections_of(group)])


def test_groups_and_clusters_are_compared_and_drawn_together(db, database, dataset):
    rng = np.random.default_rng(1)
    kinds = [
        (1, group, ["".join(rng.choice([*"ABC"], 15, p=shares)) for _ in range(4)])
        for group, shares in [("x", (0.7, 0.2, 0.1)), ("y", (0.1, 0.2, 0.7))] * 20
    ]
    course = db.load(log_of(*kinds), dataset=dataset, attr="group", **ROLES)
    course.network(by="group", name="groups")
    result = course.patterns(network="groups/*", lengths=2, seed=1)
    own = result.group_frame().query("group == 'y'")
    assert stored(db, dataset, "Pattern", "groups/y")["p_adjusted"].tolist() == own["p_adjusted"].tolist()
    [section] = [one for one in sections_of(views(database, dataset)["groups/x"]) if one.title == "Patterns"]
    names = [part.drawing.name for part in section.parts if isinstance(part, Figure)]
    assert "The shares of patterns in x and in y" in names

    assert (
        b'"more":true' in json_response(findings_of(views(database, dataset)["groups/x"], figures=False)).body
    )

    course.mixture(k=2, unit="actor", seed=1, test="none")
    clusters = course.patterns(network="mixture/*", lengths=2, seed=1)
    assert clusters.held_out
    edges = views(database, dataset, 1)["mixture/1"].edges
    rows = stored(db, dataset, "Pattern", "mixture/1")
    assert dict(zip(rows["pattern"].map("".join), rows["times"], strict=True)) == dict(
        zip(edges["source"] + edges["target"], edges["count"], strict=True)
    )
