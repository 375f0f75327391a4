"""The main job from the command line, on real logs, read back by Cypher."""

import numpy as np
import pytest

from support.cli import run, run_json
from support.graph import by_edge, by_state
from support.shared import assert_matches, case_named, shared

LOGS = {
    "human": ("human_long.csv", "session_id", "code", "timestamp"),
    "regulation": ("group_regulation_long.csv.gz", "Actor", "Action", "Time"),
}


@pytest.mark.parametrize("name", LOGS)
def test_a_real_log_gives_the_reference_values(db, dataset, name):
    file, actor, action, time = LOGS[name]
    roles = ["--actor", actor, "--action", action, "--time", time]
    run("load", shared(f"data/{file}"), "--dataset", dataset, *roles)
    for command in ("network", "communities"):
        run(command, dataset)
    run("centrality", dataset, "--measures", "all")

    sessions = case_named("sessions", f"{name}_900")["values"]
    counting = (
        "MATCH (:Dataset {name: $d})-[:HAS_ACTOR]->()-[:HAS_SESSION]->(s) "
        "RETURN count(s) AS n_sequences, sum(s.length) AS n_events, max(s.length) AS max_length"
    )
    [counted] = run_json("query", counting, "--param", f"d={dataset}")
    assert counted == {key: sessions[key] for key in ("n_sequences", "n_events", "max_length")}
    assert by_edge(db, dataset, "count").tolist() == sessions["counts"]

    network = case_named("networks", f"{name}_relative")["values"]
    assert_matches(by_edge(db, dataset, "weight"), network["weights"])
    assert_matches(by_state(db, dataset, "initial"), network["initial"])

    measures = case_named("centralities", f"{name}_relative")["values"]
    for ours in ("in_strength", "out_strength", "closeness_in", "closeness_out", "closeness", "betweenness"):
        assert_matches(by_state(db, dataset, ours), measures[ours.title().replace("_", "")], label=ours)
    optimal = case_named("communities", name)["values"]["optimal"]
    assert by_state(db, dataset, "community").tolist() == optimal["membership"]

    if name == "regulation":
        case = case_named("bootstrap", name)
        run(
            "bootstrap",
            dataset,
            *("--unit", "sequence", "--ci-method", "percentile"),
            "--iterations",
            case["check"]["iterations"],
            "--seed",
            1,
        )
        for value in ("mean", "sd", "ci_lower", "ci_upper"):
            assert_matches(
                by_edge(db, dataset, value), case["values"][value], case["check"]["tolerance"][value]
            )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("who,what,time\n", "no rows"),
        ("who,thing,time\na,A,2026-01-05 10:00\n", "action column named 'what'"),
        ("who,what,time\na,A,2026-01-05 10:00\na,B,soon\n", "row 3"),
    ],
)
def test_a_bad_file_names_its_cause_and_stores_nothing(db, dataset, tmp_path, content, message):
    (log := tmp_path / "log.csv").write_text(content)
    refused = run(
        "load", log, "--dataset", dataset, "--actor", "who", "--action", "what", "--time", "time", code=2
    )
    assert message in refused.stderr.lower()
    assert dataset not in set(db.datasets()["dataset"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bootstrp", "d"], "'bootstrap'"),
        (["bootstrap", "d", "--iterations", "many"], "iterations"),
        (["network", "d", "--gap", "-3"], "positive time"),
        (["network", "no such dataset"], "no such dataset"),
        (["query", "CREATE (:Nothing)"], "read-only"),
        (["query", "RETURN 1", "--csv", "rows.xlsx"], "End rows.xlsx in .csv"),
        (["states", "d", "--out", "map.xlsx"], "End map.xlsx in .csv"),
        (["centrality", "d", "--csv", "no such folder/a.csv"], "no folder no such folder"),
    ],
)
def test_a_mistake_exits_with_two(server, arguments, message):
    assert message in run(*arguments, code=2).stderr


def test_a_state_map_is_suggested_edited_and_used(db, dataset, tmp_path):
    rows = ["a,/quiz/1,1", "a,/quiz/2,2", "a,ping,3", "a,help,4", "a,/quiz/1,5"]
    (log := tmp_path / "log.csv").write_text("\n".join(["user,event,time", *rows]))
    run("load", log, "--dataset", dataset)
    run("states", dataset, "--out", starter := tmp_path / "states.csv")
    assert "/quiz/*" in starter.read_text()
    assert "may hold your edits" in run("states", dataset, "--out", starter, code=2).stderr
    starter.write_text("event,state\n/quiz/*,quiz\nping,\n")
    built = run(
        "network", dataset, "--states", starter, "--method", "frequency", "--plot", tmp_path / "net.png"
    )
    assert "'help'" in built.stdout
    assert np.array_equal(by_edge(db, dataset, "count"), [[0, 1], [0, 1]])  # nothing joins across the ping
    assert (tmp_path / "net.png").read_bytes().startswith(b"\x89PNG")
    run("network", dataset, "--plot", tmp_path / "net.svg", "--plot-kind", "heatmap", "--plot-figsize", "3x2")
    assert 'aria-label="Heat map: Probability"' in (tmp_path / "net.svg").read_text()
    assert 'width="216pt" height="144pt"' in (tmp_path / "net.svg").read_text()
    assert "needs a file" in run("network", dataset, "--plot-digits", "1", code=2).stderr
    run("drop", dataset, code=2)
    assert run_json("drop", dataset, "--yes") == {"dropped": [dataset]}
