"""Transition networks and their validation in memory, beside tnapy and Nestimate.

Every side resamples sequences, as the peers do. Name `small`, `million` or `states` to run only that part.
"""

import sys
from importlib.util import find_spec

import pandas as pd
from harness import SHARED, command, heading, r_seconds, row, seconds, synthetic_log

import pathloom

REGULATION = SHARED / "data/group_regulation_long.csv.gz"
ROLES = {"actor": "student", "action": "action", "time": "time"}
MEASURES = ["InStrength", "OutStrength", "Betweenness"]
ALIKE = {"unit": "sequence", "seed": 1}
JOB = """
import sys, pathloom
net = pathloom.build_network(sys.argv[1], actor="student", action="action", time="time")
pathloom.bootstrap_network(net, unit="sequence", seed=1)
pathloom.centrality_stability(net, iterations=int(sys.argv[2]), unit="sequence", seed=1)
"""

tna = __import__("tna") if find_spec("tna") else None


def once(work):
    return seconds(work, repeat=1, warm=False) if tna else None


def small():
    log, roles = pd.read_csv(REGULATION), {"actor": "Actor", "action": "Action", "time": "Time"}
    build = 'build_network({}, "relative", actor="Actor", action="Action", time="Time")'
    theirs = r_seconds(
        "Nestimate",
        f'log <- read.csv("{REGULATION}"); net <- {build.format("log")}\n'
        f"""sides <- lapply(split(log, log$Achiever), function(side) {build.format("side")})""",
        build=build.format("log"),
        bootstrap="bootstrap_network(net, iter=1000)",
        permutation="permutation(sides[[1]], sides[[2]], iter=1000)",
        halves="network_reliability(net, iter=1000)",
        casedrop="casedrop_reliability(net, iter=1000)",
        stability="centrality_stability(net, iter=1000)",
    )
    net, sides = pathloom.build_network(log, **roles), pathloom.build_network(log, by="Achiever", **roles)
    tnapy = {}
    if tna:
        model = tna.tna(tna.prepare_data(log, **roles))
        groups = [tna.tna(tna.prepare_data(side, **roles)) for _, side in log.groupby("Achiever")]
        tnapy = {
            "build": seconds(lambda: tna.tna(tna.prepare_data(log, **roles)), 3),
            "bootstrap": seconds(lambda: tna.bootstrap_tna(model, iter=1000), 3),
            "permutation": seconds(lambda: tna.permutation_test(*groups, iter=1000), 3),
            "stability": once(lambda: tna.estimate_cs(model, measures=MEASURES, iter=1000)),
        }

    def line(key, title, work, target, stated):
        row(title, seconds(work, 15), {"Nestimate": theirs.get(key), "tnapy": tnapy.get(key)}, target, stated)

    heading("27,533 events in memory, 1,000 iterations")
    line("build", "Frame to network", lambda: pathloom.build_network(log, **roles), 20, ("Nestimate", 0.28))
    line("bootstrap", "Edge bootstrap", lambda: pathloom.bootstrap_network(net, **ALIKE), 5, ("tnapy", 0.17))
    line("permutation", "Permutation test", lambda: pathloom.permutation(sides, **ALIKE), 10, ("tnapy", 0.18))
    line("halves", "Split-half", lambda: pathloom.network_reliability(net, **ALIKE), 40, ("Nestimate", 0.96))
    line(
        "casedrop",
        "Edge case-dropping",
        lambda: pathloom.casedrop_reliability(net, **ALIKE),
        40,
        ("Nestimate", 5.2),
    )
    line(
        "stability",
        "Centrality stability",
        lambda: pathloom.centrality_stability(net, measures=MEASURES, **ALIKE),
        50,
        ("Nestimate", 9.0),
    )


def million():
    path = synthetic_log(1_000_000)
    theirs = r_seconds(
        "Nestimate",
        "",
        build=f'net <- build_network(data.table::fread("{path}", data.table=FALSE), "relative", '
        'actor="student", action="action", time="time")',
        bootstrap="bootstrap_network(net, iter=1000)",
        stability="centrality_stability(net, iter=100)",
    )
    net, built = pathloom.build_network(path, **ROLES), []

    def line(key, title, work, tnapy, stated):
        row(title, seconds(work), {"Nestimate": theirs.get(key), "tnapy": once(tnapy)}, 50, stated)

    heading("A million events in memory")
    line(
        "build",
        "CSV to network",
        lambda: pathloom.build_network(path, **ROLES),
        lambda: built.append(tna.tna(tna.prepare_data(pd.read_csv(path), **ROLES))),
        ("Nestimate", 10.4),
    )
    line(
        "bootstrap",
        "Edge bootstrap, 1,000 iterations",
        lambda: pathloom.bootstrap_network(net, **ALIKE),
        lambda: tna.bootstrap_tna(built[0], iter=1000),
        ("tnapy", 21),
    )
    line(
        "stability",
        "Centrality stability, 100 iterations",
        lambda: pathloom.centrality_stability(net, measures=MEASURES, iterations=100, **ALIKE),
        lambda: tna.estimate_cs(built[0], measures=MEASURES, iter=100),
        ("tnapy", 15.5),
    )
    wall, peak = command(sys.executable, "-c", JOB, path, 100)
    print(f"\nThe three in a new process: {wall:.1f} s and {peak:.2f} GB (target 0.5 GB).")


def states():
    wall, peak = command(sys.executable, "-c", JOB, synthetic_log(1_000_000, states=500), 100)
    print(
        f"\n500 states, a million events, the bootstrap and 100 iterations of stability: {wall:.0f} s and "
        f"{peak:.2f} GB (target 2 GB)."
    )


if __name__ == "__main__":
    for part in (small, million, states):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
