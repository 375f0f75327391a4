"""Time patterns, the lag test, flows, funnels and times."""

from functools import partial

import pandas as pd
from harness import SHARED, heading, peak_memory, r_seconds, row, seconds, synthetic_log, wide_in_r

import pathloom

REGULATION = SHARED / "data/group_regulation_long.csv.gz"
STATED = {"patterns": ("codyna", 0.55), "groups": ("Nestimate", 2.8), "lag": ("lagdynamics", 0.26)}
"""The peers' seconds on the regulation log, which stand in where a peer is not installed."""
CALLS = {
    "patterns": "discover_patterns(wide)",
    "groups": "sequence_compare(wide, group = group, iter = 1000)",
    "lag": "lsa(wide, lag = 1)",
}
TITLES = {
    "patterns": "Patterns of lengths 2 to 5, with intervals",
    "groups": "Patterns of lengths 3 to 5, between two groups",
    "lag": "Lag test",
}


def against_peers(events, by, target, stated):
    net = pathloom.build_network(events)
    groups = pathloom.build_network(events, by=by)
    work = {
        "patterns": partial(pathloom.discover_patterns, net, lengths=range(2, 6), seed=1),
        "groups": partial(pathloom.discover_patterns, groups, lengths=range(3, 6), seed=1),
        "lag": partial(pathloom.lag_test, net),
    }
    setup = wide_in_r(groups)
    for name, call in work.items():
        package, _ = STATED[name]
        peer = r_seconds(package, setup, 60, work=CALLS[name]).get("work")
        row(TITLES[name], seconds(call, repeat=3), {package: peer}, target, STATED[name] if stated else None)
    return net


def without_peers(net):
    steps = net.states[:4]
    work = {
        "Flow around a state": partial(pathloom.flow, net, net.states[0]),
        "Funnel of four steps": partial(pathloom.funnel, net, steps, within="1h"),
        "Times of the edges": partial(pathloom.edge_times, net),
    }
    for name, call in work.items():
        row(name, seconds(call, repeat=3), {}, None)


def speed():
    heading("Patterns and flows, on group_regulation_long")
    events = pathloom.read_events(REGULATION, actor="Actor", action="Action", time="Time")
    without_peers(against_peers(events, "Achiever", 5, stated=True))

    heading("Patterns and flows, on a million events")
    log = pd.read_csv(synthetic_log(1_000_000))
    log["half"] = pd.factorize(log["student"])[0] % 2
    events = pathloom.read_events(log, actor="student", action="action", time="time")
    without_peers(against_peers(events, "half", 50, stated=False))
    print(f"\nPeak memory: {peak_memory():.2f} GB")


if __name__ == "__main__":
    speed()
