"""Each export is read back by another reader, and compared with counts made in plain Python."""

import csv
import sys
from xml.etree import ElementTree

import networkx as nx
import pandas as pd
import pytest

from pathloom.analyses.core.csv_out import unguarded
from pathloom.errors import InputError, PathloomWarning
from support.cli import run, run_json
from support.oracle import Counted


@pytest.fixture(scope="module")
def truth(log):
    return Counted.of(log[log["student"] != "person-001"])


@pytest.fixture(scope="module")
def shown(course, truth):
    """The edges of five actors or more, but for a few that keep the others from following by subtraction."""
    enough = {edge for edge, actors in truth.actors(2).items() if actors >= 5}
    with pytest.warns(PathloomWarning):
        passed = set(course.export("networkx", network="default").graphs["default"].edges)
    assert passed <= enough
    assert len(passed) >= 0.8 * len(enough)
    for state in {source for source, _ in passed}:
        assert sum(edge[0] == state for edge in truth.counts.keys() - passed) != 1
    return {edge: truth.chances[edge] for edge in passed}


@pytest.mark.notes("Left out whole as named for a person")
def test_networkx_leaves_out_the_few_and_says_how_many(course, truth, shown):
    states, edges = sum(n < 5 for n in truth.actors(1).values()), len(truth.counts) - len(shown)
    with pytest.warns(PathloomWarning, match=f"{states} state, {edges} edges"):
        graph = course.export("networkx", network="default").graphs["default"]
    assert nx.get_edge_attributes(graph, "weight") == pytest.approx(shown)
    assert dict(graph.nodes(data="count")) == {
        s: truth.visits[s] for (s,), n in truth.actors(1).items() if n >= 5
    }
    assert graph.graph["left_out_edges"] == edges
    everything = course.export("networkx", min_actors=1).graphs
    assert nx.get_edge_attributes(everything["default"], "count") == truth.counts
    assert [everything[name].is_directed() for name in ("default", "parity", "together")] == [
        True,
        True,
        False,
    ]


def test_graphml_is_well_formed_and_keeps_text_and_types(course, shown, tmp_path):
    [file] = course.export("graphml", out=tmp_path, network="default").files
    ids = [node.get("id") for node in ElementTree.parse(file).iterfind(".//{*}node")]
    assert {"=1+1", '<b>x</b> & "y"', "007", r"größe\x01"} <= set(ids)
    graph = nx.relabel_nodes(nx.read_graphml(file), {r"größe\x01": "größe\x01"})
    assert nx.get_edge_attributes(graph, "weight") == pytest.approx(shown)
    own = graph.edges["=1+1", "007"]
    assert [type(own[name]) for name in ("count", "ci_lower", "stable")] == [int, float, bool]


def test_csv_holds_no_formula(course, shown, tmp_path):
    course.export("csv", out=tmp_path, network="default")
    with (tmp_path / "default.edges.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {
        (unguarded(r["source"]), unguarded(r["target"])): float(r["weight"]) for r in rows
    } == pytest.approx(shown)
    assert "'=1+1" in {row["source"] for row in rows}
    assert not any(cell.startswith("=") for row in rows for cell in row.values())


@pytest.mark.notes("Left out of one network or more", "Left out whole as resting on fewer than")
def test_py2neo(course, shown, monkeypatch):
    subgraph = course.export("py2neo", network="default").graphs["default"]
    assert {
        (r.start_node["name"], r.end_node["name"]): r["weight"] for r in subgraph.relationships
    } == pytest.approx(shown)
    assert (subgraph.labels(), subgraph.types()) == ({"State"}, {"TRANSITION"})
    monkeypatch.setitem(sys.modules, "py2neo", None)
    with pytest.raises(InputError, match="pip install py2neo"):
        course.export("py2neo")


def everything_in(folder):
    return "".join(file.name + file.read_text(encoding="utf-8") for file in folder.iterdir())


def test_the_command_names_no_actor_and_no_rare_state(course, tmp_path):
    done = run_json("export", course.name, "--bloom", "--csv", "--graphml", "--out", tmp_path)
    assert done["left_out"]["networks"] == 3
    assert {"default.graphml", "parity.edges.csv", "together.states.csv"} <= {
        f.name for f in tmp_path.iterdir()
    }
    assert "person-" not in everything_in(tmp_path)
    assert "Diagnosis" not in everything_in(tmp_path)


def test_min_actors_1_still_names_no_actor_and_its_files_are_pointed_out_later(course, tmp_path):
    course.export("bloom", "csv", "graphml", out=tmp_path, min_actors=1)
    assert "Diagnosis" in everything_in(tmp_path)
    assert "person-" not in everything_in(tmp_path)
    assert "earlier export remain" in (said := str(course.export("csv", out=tmp_path)))
    assert "'few.edges.csv'" in said


@pytest.mark.notes("Nothing ever follows")
def test_names_that_make_one_file_name_get_a_file_each(db, dataset, tmp_path):
    frame = pd.DataFrame(
        {"who": list("aabbcc"), "what": list("ABBAAA"), "g": ["../x"] * 2 + ["X"] * 2 + ["x"] * 2}
    )
    course = db.load(frame, dataset=dataset, actor="who", action="what", attr="g", exact_labels=True)
    with pytest.raises(InputError, match="no network to export"):
        course.export("csv", out=tmp_path)
    course.network(by="g")
    db.load(frame.assign(who="d", g="x"), dataset=dataset, actor="who", action="what", attr="g")
    done = course.export("graphml", out=tmp_path, min_actors=1)
    assert {nx.read_graphml(file).graph["group"] for file in tmp_path.iterdir()} == {"../x", "X", "x"}
    assert len(done.stale) == 3


@pytest.mark.parametrize(
    ("formats", "options", "message"),
    [
        ([], {}, "Name a format"),
        (["gexf"], {}, "no format named 'gexf'"),
        (["networkx", "csv"], {}, "Ask for it alone"),
        (["networkx"], {"network": "defaul"}, "Did you mean 'default'"),
        (["networkx"], {"network": "few"}, "fewer than 5 actors"),
    ],
)
def test_refusals(course, formats, options, message):
    with pytest.raises(InputError, match=message):
        course.export(*formats, **options)


def test_the_command_needs_a_format():
    assert "--bloom" in run("export", "any", code=2).stderr
