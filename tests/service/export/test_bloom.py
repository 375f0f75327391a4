"""Bloom itself is not run. The perspective is held to two real exports, and its Cypher to a real server."""

import json
import re
from collections import Counter, defaultdict

import pytest
from neo4j.graph import Path

from pathloom.service.export import bloom
from support.oracle import ROLES, Counted
from support.servers import cypher
from support.shared import shared


@pytest.fixture(scope="module")
def perspective(course, tmp_path_factory):
    [file] = course.export("bloom", out=tmp_path_factory.mktemp("bloom")).files
    return json.loads(file.read_text(encoding="utf-8"))


def places(value, place=""):
    """Every value with its place, in which list positions and the names of labels are all alike."""
    yield place, value
    if isinstance(value, list):
        for item in value:
            yield from places(item, f"{place}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from places(item, f"{place}.{'*' if place == '.labels' else key}")


def json_type(value):
    return float if type(value) is int else type(value)


def test_its_structure_is_that_of_real_exports(perspective):
    real = defaultdict(list)
    for name in ("ricgraph", "fraud-demo"):
        for place, value in places(json.loads(shared(f"data/bloom/{name}.perspective.json").read_bytes())):
            real[place].append(value)
    real[".hiddenRelationshipTypes[]"] = real[".relationshipTypes[].id"]  # both exports hide none
    for place, value in places(perspective):
        assert json_type(value) in map(json_type, real[place]), place
        if isinstance(value, dict) and place not in (".labels", ".metadata.stats.relationshipTypes"):
            assert set.intersection(*map(set, real[place])) <= set(value), place
        if place.endswith((".dataType", "Rules[].type", ".condition", ".version", ".icon")):
            assert value in [*real[place], "boolean", "bigint", "array", "Date", "DateTime"], place


def test_it_describes_the_graph_and_hides_visits(db, course, perspective):
    categories = {category["name"]: category for category in perspective["categories"]}
    assert categories.keys() >= {"State", "Network", "Comparison", "Actor", "Event"}
    types = {one["name"]: one["dataType"] for one in categories["State"]["properties"]}
    assert types.items() >= {"name": "string", "community": "bigint", "betweenness": "number"}.items()
    links = {
        one["id"]: [own["propertyKey"] for own in one["properties"]]
        for one in perspective["relationshipTypes"]
    }
    assert {"weight", "stable"} <= set(links["TRANSITION"])
    assert "VISITED" in perspective["hiddenRelationshipTypes"]
    assert set(perspective["hiddenRelationshipTypes"]) <= links.keys() - {"TRANSITION"}

    size, *colours = categories["State"]["styleRules"]
    assert all(
        rule["basedOn"] in {f"{name}_{kind}" for name, kind in types.items()} for rule in (size, *colours)
    )
    states = db.query(
        "MATCH (s:State {dataset: $d, network: 'default'}) WHERE s.actors >= 5 RETURN s", d=course.name
    )["s"]
    assert float(size["maxSizeValue"]) == max(state["betweenness"] for state in states)
    assert [rule["conditionValue"] for rule in colours] == sorted({state["community"] for state in states})
    assert len({rule["color"] for rule in colours}) == len({rule["id"] for rule in colours}) == len(colours)


@pytest.mark.notes("In the whole log", "Nothing ever follows")
def test_every_phrase_finds_what_it_says_in_this_dataset_alone(
    db, database, course, log, dataset, perspective
):
    db.load(log.head(500), dataset=dataset, **ROLES).network()
    values = {
        "network": "default",
        "comparison": "parity",
        "state": "007",
        "actor": "person-007",
        "count": 3,
        "number": 1,
    }
    found = {}
    for phrase in perspective["templates"]:
        if phrase["text"].startswith("Course"):  # the faculty's test has these
            continue
        names = [parameter["name"][1:] for parameter in phrase["params"]]
        assert set(re.findall(r"\$(\w+)", phrase["cypher"])) == set(names)
        rows = cypher(database, phrase["cypher"], **{name: values[name] for name in names})
        paths = [row["path"] for row in rows if isinstance(row["path"], Path)]
        assert {path.end_node["dataset"] for path in paths} == {course.name}, phrase["text"]
        found[phrase["text"]] = [link for path in paths for link in path.relationships]

    def ends(text, key="name"):
        return [(link.start_node[key], link.end_node[key]) for link in found[text]]

    truth = Counted.of(log[log["student"] != "person-001"])
    assert sorted(ends("Whole network $network")) == sorted(truth.counts)
    assert ends("Top $count edges of $network") == sorted(truth.chances, key=truth.chances.get)[:-4:-1]
    assert set(ends("What leads to $state in $network")) == {
        edge for edge in truth.counts if edge[1] == "007"
    }
    assert set(ends("What follows $state in $network")) == {edge for edge in truth.counts if edge[0] == "007"}
    assert set(ends("Community $number of $network", "community")) == {(1, 1)}
    assert all(link["stable"] for link in found["Stable edges of $network"])
    assert all(link["p_adjusted"] < 0.4 for link in found["Differences in $comparison"])
    visits = {link.start_node["id"]: link["count"] for link in found["Who visits $state in $network"]}
    assert visits == Counter(actor for actor, run in truth.runs(1) if run == ("007",))
    steps = Counter(run for actor, run in truth.runs(2) if actor == "person-007")
    assert Counter(ends("Events of $actor in $network", "state")) == steps


def test_it_shows_a_faculty_s_courses_weeks_and_enrolments(database, stored_faculty):
    made = bloom.perspective(database, stored_faculty.name, [], [])
    captions = {category["name"]: category["captionKeys"] for category in made["categories"]}
    assert (captions["Course"], captions["Period"]) == (["name"], ["period"])
    assert {"ENROLLED", "OF_COURSE", "HAS_PERIOD"} <= {one["name"] for one in made["relationshipTypes"]}
    phrases = {phrase["text"]: phrase["cypher"] for phrase in made["templates"]}
    around = cypher(database, phrases["Course $course"], course="STAT101-autumn26")
    assert sum("Period" in row["path"].end_node.labels for row in around) >= 14
    taught = cypher(database, phrases["Courses of $actor"], actor="11")
    assert {row["path"].end_node["id"] for row in taught} == {"101", "201"}
