"""Parameters, refusals, the commands, and the page that documents the library."""

import json
import re
from functools import reduce
from pathlib import Path

import pandas as pd
import pytest

from pathloom.cypher.library import queries
from pathloom.cypher.library.guessing import guessed
from pathloom.errors import InputError
from support.cli import run, run_json
from support.servers import cypher

HERE = Path(__file__).parent
ODD = ["007", "a`}) DELETE n //", 'x, "y"', "=1+1"]


@pytest.fixture(scope="module")
def odd(db):
    """An untimed log whose ids look like numbers, and whose states look like code."""
    frame = pd.DataFrame({"who": ["007"] * 4 + ["7"] * 2, "what": [*ODD, *ODD[:2]]})
    course = db.load(frame, dataset=f"library-odd-{id(frame)}", actor="who", action="what")
    course.network()
    course.network(name="bare", expand=False)
    course.network(name="together", method="cna")
    course.network(name="each", by="actor")
    yield course.name
    course.drop()


def test_every_query_declares_its_parameters_and_is_tested():
    tests = "".join(
        (HERE / name).read_text()
        for name in (
            *("test_stored.py", "test_sequences.py", "test_courses.py", "test_editions.py"),
            "../../service/features/test_alerts.py",
        )
    )
    for name, query in queries().items():
        body = re.sub("//.*", "", query.text)
        chooses_the_network = {"course"} if "network" in query.parameters else set()
        assert set(re.findall(r"\$(\w+)", body)) == set(query.parameters) - chooses_the_network, name
        assert query.names_actors == bool(re.search(r"\bid: \$actor|\ba\.id AS", body)), name
        assert ("expansion" in query.needs) == bool(re.search("USES|VISITED", body)), name
        assert f'"{name}"' in tests


def documented(query):
    """The query's row in docs/queries.md."""
    parameters = [
        f"`{name}`" if one.default is None else f"`{name}={one.default}`"
        for name, one in query.parameters.items()
        if name != "dataset" and one.default not in ("default", 1_000_000, "")
    ]
    needs = [*query.needs, *["**names actors**"] * query.names_actors]
    return f"| `{query.name}` | {query.question} | {', '.join(parameters)} | {', '.join(needs)} |"


def test_the_page_lists_the_library_as_it_is():
    page = (HERE.parents[2] / "docs/queries.md").read_text(encoding="utf-8")
    listed = page.partition("## The library")[2].partition("\n## ")[0]
    assert sorted(re.findall(r"^\| `.*", listed, re.MULTILINE)) == sorted(map(documented, queries().values()))


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("stable-edge", {}, "no query named 'stable-edge'. Did you mean 'stable-edges'"),
        ("leads-to", {}, "needs a value.*state: The state"),
        ("leads-to", {"stat": "007"}, "no parameter of leads-to named 'stat'. Did you mean 'state'"),
        ("leads-to", {"state": "07"}, "no state named '07'. Did you mean '007'"),
        ("leads-to", {"state": "007", "dataset": "nowhere"}, "no dataset named 'nowhere'"),
        ("leads-to", {"state": "007", "network": "bear"}, "no network named 'bear'. Did you mean 'bare'"),
        ("leads-to", {"state": "007", "network": "each"}, "split into groups. Choose one of 'each/007'"),
        ("leads-to", {"state": "007", "network": "together"}, "needs TRANSITION edges"),
        ("strongest-edges", {"limit": "ten"}, "limit must be a whole number"),
        ("strongest-edges", {"limit": 2.5}, "limit must be a whole number"),
        ("likeliest-paths", {"state": "007", "steps": 99}, "from 1 to 12"),
        ("who-follows", {"pattern": "007,8"}, "no state named '8'"),
        ("who-follows", {"pattern": ""}, "must be a list of states"),
        ("who-visits", {"state": "007", "network": "bare"}, "not expanded. Run `pathloom expand .* bare`"),
        ("stable-edges", {}, "Run `pathloom bootstrap "),
        ("clusters", {"analysis": "mixture"}, "Run `pathloom mixture "),
        ("event-paths", {"source": "007", "target": "007"}, "Run `pathloom expand .* --events`"),
        ("central-states", {}, "no measure named 'betweenness'.*pathloom centrality"),
        ("group-differences", {"comparison": "default"}, "no comparison named 'default'.*pathloom compare"),
        ("history-matters", {}, "pathloom hon"),
        ("actor-sequences", {"actor": "07"}, "has no actor '07'"),
        ("time-to-next", {"state": "007"}, "needs times"),
    ],
)
def test_a_wrong_question_is_refused_and_not_answered_with_no_rows(db, odd, name, given, message):
    with pytest.raises(InputError, match=message):
        db.query(name, **{"dataset": odd, **given})


@pytest.mark.notes("All events belong to one actor")
def test_one_hot_data_have_visits_but_no_patterns(db, dataset):
    frame = pd.DataFrame({"who": ["a"] * 4, "x": [1, 1, 0, 1], "y": [1, 0, 1, 1]})
    course = db.load(frame, dataset=dataset, format="onehot", actor="who")
    course.network()
    assert db.rows("who-visits", {"dataset": dataset, "state": "y"})[1] == [["a", 3]]
    steps = "MATCH (:Network {dataset: $dataset})-[:USES]->(q) RETURN q.steps"
    assert db.rows(steps, {"dataset": dataset})[1] == [[[0, 0, 1, 2, 3, 3]]]
    with pytest.raises(InputError, match="one-hot"):
        db.query("who-follows", dataset=dataset, pattern="x,y")
    with pytest.raises(InputError, match="one-hot"):
        course.expand(events=True)


@pytest.mark.parametrize("pattern", [ODD[1:3], json.dumps(ODD[1:3]), f'{ODD[1]}, "x, ""y"""'])
def test_states_stay_text(db, odd, pattern):
    assert db.rows("who_follows", {"dataset": odd, "pattern": pattern})[1] == [["007", 1, 1]]


def test_the_command_converts_by_declared_type(odd):
    asked = ["--param", f"dataset={odd}", "--param", "actor=7", "--param", "limit=1"]
    assert run_json("query", "actor-sequences", *asked) == [{"index": 0, "start": None, "states": ODD[:2]}]


def test_the_command_reads_values_as_the_cypher_uses_them(odd):
    text = "MATCH (a:Actor {dataset: $d}) WHERE a.id = $who AND a.events > $least RETURN a.id AS id LIMIT $n"
    asked = [f"--param={pair}" for pair in (f"d={odd}", "who=7", "least=1.5", "n=5")]
    assert run_json("query", text, *asked) == [{"id": "7"}]


@pytest.mark.parametrize(
    ("query", "text", "value"),
    [
        ("RETURN 1 LIMIT $x", "5", 5),
        ("WHERE e.weight > $x", "0.25", 0.25),
        ("WHERE e.p < $x", "1e-3", 0.001),
        ("WHERE e.stable = $x", "true", True),
        ("WHERE a.valid = $x", "7", 7),
        ("MATCH (s {community: $x})", "2", 2),
        ("WHERE s.community IN $x", "[1, 2]", [1, 2]),
        ("RETURN $x", "007", "007"),
        ("RETURN $x", "nan", "nan"),
        ("RETURN $x", "[draft", "[draft"),
        ("MATCH (a {id: $x})", "74140000000062631", "74140000000062631"),
        ("WHERE $x = a.id", "7", "7"),
        ("WHERE a.id = $x", "[7]", "[7]"),
        ("WHERE a.attr_year = $x", "2024", "2024"),
        ("WHERE a.`attr_final grade` = $x", "4", "4"),
        ("WHERE a.id IN $x", "007, 7", ["007", "7"]),
        ("WHERE a.id IN $x", "[7, 8]", ["7", "8"]),
        ("WHERE $x IN q.states", "1", "1"),
        ("WHERE q.states[0] = $x", "true", "true"),
        ("WHERE s.file STARTS WITH $x", "2024", "2024"),
    ],
)
def test_guessed_types(query, text, value):
    assert repr(guessed(query, "x", text)) == repr(value)


def test_a_parameter_that_the_cypher_lacks_is_refused():
    with pytest.raises(InputError, match="Did you mean 'limit'"):
        guessed("RETURN 1 LIMIT $limit", "limt", "5")


def test_a_printed_query_runs_as_it_is_pasted(database, odd):
    printed = run("queries", "leads-to", "--param", f"dataset={odd}", "--param", f"state={ODD[2]}").stdout
    line, text = printed.split("\n", 1)
    # Browser evaluates what follows :param as a Cypher map.
    values = cypher(database, f"RETURN {line.removeprefix(':param ').removesuffix(';')} AS own")[0]["own"]
    assert cypher(database, text, **values) == [{"source": ODD[1], "count": 1, "probability": 1, "actors": 1}]
    assert [line.split()[0] for line in run("queries").stdout.splitlines()] == list(queries())


@pytest.mark.notes("All events belong to one actor", "Nothing ever follows")
def test_the_command_says_that_a_network_is_stale(db, dataset):
    def load(who):
        return db.load(
            pd.DataFrame({"who": who, "what": ["A", "B"]}), dataset=dataset, actor="who", action="what"
        )

    load("a").network()
    load("b")
    done = run("query", "strongest-edges", "--param", f"dataset={dataset}", "--json")
    assert json.loads(done.stdout)[0]["count"] == 1
    assert "Stale" in done.stderr


@pytest.mark.parametrize(
    ("cypher", "value", "timeout", "message"),
    [
        ("RETURN $x", 10**23, 5, "numbers of 64 bits"),
        ("RETURN $x", reduce(lambda inner, _: [inner], range(5_000), []), 5, "lists and maps"),
        ("RETURN $x", "\udcff", 5, "UTF-8"),
        ("RETURN $x", object(), 5, "something else"),
        ("RETURN $x", 1, float("inf"), "timeout must be"),
        ("RETURN $x", 1, float("nan"), "timeout must be"),
        ("RETURN date($x)", "+12026-01-01", 5, "toString"),
    ],
    ids=range(7),
)
def test_what_cannot_travel_is_refused_in_words(db, cypher, value, timeout, message):
    with pytest.raises(InputError, match=message):
        db.rows(cypher, {"x": value}, timeout)


def test_the_command_prints_a_time_of_day_and_refuses_what_is_no_text(server):
    assert run_json("query", "RETURN time('10:00+02:00') AS at") == [{"at": "10:00:00.000000000+02:00"}]
    assert "not UTF-8" in run("query", "networks", "--param", "dataset=\udcff", code=2).stderr
    assert "not JSON" in run("query", "RETURN $x", "--param", "x:=" + "[" * 5000, code=2).stderr
