"""Flows, funnels and times, against brute force and the reference values."""

from collections import Counter, defaultdict
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

import pathloom
from pathloom.analyses.flows.wording import NO_STATES, duration
from support.networks import network
from support.regulation import regulation, view_case

QUIET = pytest.mark.filterwarnings("ignore::pathloom.errors.PathloomWarning")
GAP = 5
START = pd.Timestamp("2026-09-07")
logs = st.lists(
    st.tuples(st.sampled_from("pq"), st.sampled_from("xxxy"), st.sampled_from("AABBC-"), st.integers(0, 7)),
    min_size=8,
    max_size=22,
)
"""Each event's actor, course and state, and the seconds since the last event of that actor and course."""


def built(log, **options):
    """The network, and by hand its streams and its sequences, each as (actor, [(state, second), …])."""
    streams = defaultdict(list)
    sequences = []
    current = {}
    for actor, course, state, pause in log:
        stream = streams[actor, course]
        if not stream or pause > GAP:
            current[actor, course] = []
            sequences.append((actor, current[actor, course]))
        stream.append((state, pause + (stream[-1][1] if stream else 0)))
        current[actor, course].append(stream[-1])
    rows = [
        (actor, course, None if state == "-" else state, START + pd.Timedelta(seconds=second), order)
        for (actor, course), stream in streams.items()
        for order, (state, second) in enumerate(stream)
    ]
    frame = pd.DataFrame(rows, columns=["actor", "course", "action", "time", "order"])
    net = pathloom.build_network(
        frame, time="time", course="course", order="order", gap=GAP, state_list=[*"ABC"], **options
    )
    return net, [(actor, stream) for (actor, _), stream in streams.items()], sequences


def arrival(events, steps, within, direct):
    """By trying every choice of events: the seconds that the first arrival took, from its latest start."""
    ways = [
        chosen
        for chosen in combinations(range(len(events)), len(steps))
        if all(events[at][0] in step for at, step in zip(chosen, steps, strict=True))
        and (not direct or chosen[-1] - chosen[0] == len(steps) - 1)
        and (not within or events[chosen[-1]][1] - events[chosen[0]][1] <= within)
    ]
    best = min(ways, key=lambda chosen: (chosen[-1], -chosen[0]), default=None)
    return best and events[best[-1]][1] - events[best[0]][1]


@QUIET
@settings(max_examples=12, deadline=None)
@given(logs, st.lists(st.sampled_from(["A", "B", "AB", "BC"]), min_size=2, max_size=4), st.integers(1, 12))
def test_a_funnel_is_that_of_brute_force(log, steps, limit):
    net, streams, sequences = built([("p", "x", "A", 0), *log], start=True, end=True)
    end = max(stream[-1][1] for _, stream in streams)
    for per, cases, within, direct in [
        ("actor", streams, limit, False),
        ("actor", streams, None, True),
        ("sequence", sequences, limit, limit % 2),
    ]:
        began = [next((second for state, second in own if state in steps[0]), -np.inf) for _, own in cases]
        pending = end - np.array(began) < (within or 0)
        prefixes = [steps[:k] for k in range(1, len(steps) + 1)]
        times = pd.DataFrame(
            [[arrival(own, p, within, direct) for p in prefixes] for _, own in cases], dtype=float
        )
        result = pathloom.funnel(net, map(list, steps), per=per, within=within, direct=direct)
        frame = result.to_frame()
        assert result.n_cases == len(cases)
        assert frame["reached"].tolist() == times.count().tolist()
        assert frame["pending"].tolist() == times[pending].count().tolist()
        settled = times[~pending]
        np.testing.assert_allclose(frame["median_seconds"], settled.median())
        np.testing.assert_allclose(frame["share_of_previous"], settled.count() / settled.count().shift())
        actors = pd.Series([actor for actor, _ in cases])
        assert frame["actors"].tolist() == [actors[settled[k].dropna().index].nunique() for k in settled]


@QUIET
@settings(max_examples=12, deadline=None)
@given(logs, st.sampled_from(["A", "A", "A", "start", "end"]), st.sampled_from(["first", "last", "all"]))
def test_a_flow_is_that_of_brute_force(log, anchor, occurrence):
    net, _, sequences = built([("p", "x", "A", 0), *log], start=True, end=True)
    offsets = range(0 if anchor == "start" else -2, 1 if anchor == "end" else 3)
    paths = []
    for actor, events in sequences:
        states = ["(missing)" if state == "-" else state for state, _ in events]
        found = [at for at, state in enumerate(states) if state == anchor]
        found = {"first": found[:1], "last": found[-1:], "all": found}[occurrence]
        padded = ["(before the start)"] * 2 + states + ["(ended)"] * 2
        for at in {"start": [0], "end": [len(states) - 1]}.get(anchor, found):
            paths.append((actor, {offset: padded[2 + at + offset] for offset in offsets}))

    def tally(keys):
        counts = Counter(key for _, key in keys)
        return {
            key: (count, len({actor for actor, own in keys if own == key})) for key, count in counts.items()
        }

    def stated(frame, *names):
        return {tuple(row[:-2]): tuple(row[-2:]) for row in frame[[*names, "count", "actors"]].to_numpy()}

    result = pathloom.flow(net, anchor, before=2, after=2, occurrence=occurrence, top=1)
    nodes = tally([(actor, node) for actor, path in paths for node in path.items()])
    assert stated(result.to_frame(), "offset", "state") == nodes
    for offset in offsets:
        best = min("ABC", key=lambda state: -nodes.get((offset, state), (0,))[0])
        for _, path in paths:
            path[offset] = path[offset] if path[offset] in (best, *NO_STATES) else "(other)"
    pooled = tally([(actor, node) for actor, path in paths for node in path.items()])
    assert stated(result.node_frame(), "offset", "state") == pooled
    bands = [(actor, (a, path[a], path[b])) for actor, path in paths for a, b in pairwise(offsets)]
    assert stated(result.band_frame(), "offset", "source", "target") == tally(bands)


@pytest.mark.parametrize("within", [None, 600])
def test_the_funnel_of_the_reference(within):
    case = view_case("own_rules", f"funnel_{within}")
    frame = pathloom.funnel(regulation(), **case["parameters"]).to_frame()
    assert frame["reached"].tolist() == case["values"]["reached"]
    counts = (frame["reached"] - frame["pending"]).tolist()
    for names, among in ((["ci_lower", "ci_upper"], 0), (["previous_ci_lower", "previous_ci_upper"], 1)):
        wilson = binomtest(counts[2], counts[among]).proportion_ci(method="wilson")
        assert frame.loc[2, names].tolist() == pytest.approx(list(wilson))


def test_the_flow_of_the_reference():
    case = view_case("own_rules", "flow")
    frame = pathloom.flow(regulation(), **case["parameters"]).to_frame().set_index(["offset", "state"])
    assert {offset: frame["count"][int(offset)].to_dict() for offset in case["values"]} == case["values"]


def test_one_actors_sequences_do_not_narrow_a_funnels_interval():
    rows = [(a, s, state) for a in range(10) for s in range(50) for state in ("AB" if a % 2 else "BA")]
    net = pathloom.build_network(
        pd.DataFrame(rows, columns=["actor", "session", "action"]), session="session"
    )
    step = pathloom.funnel(net, "A -> B", per="sequence").to_frame().iloc[1]
    assert step["share_of_first"] == 0.5
    assert step["ci_lower"] < 0.25


def timed(rows):
    log = pd.DataFrame(rows, columns=["actor", "action", "time"])
    return log.assign(time=START + pd.to_timedelta(log["time"], unit="s"))


@QUIET
def test_named_sessions_are_followed_in_order_of_time():
    log = timed([("p", "B", 100), ("p", "A", 0), ("q", "B", 0), ("q", "A", 100)]).assign(session=[*"abab"])
    frame = pathloom.funnel(pathloom.build_network(log, session="session"), "A,B").to_frame()
    assert frame[["reached", "median_seconds"]].to_numpy().tolist() == [[2, 0], [1, 100]]


@QUIET
def test_a_flow_by_week_follows_each_actors_commonest_state():
    week = 7 * 86_400
    rows = [
        ("p", "B", 0),
        ("p", "A", 1),
        ("p", "B", 2),
        ("p", "B", week),
        ("p", "A", week + 1),
        ("q", "B", 9),
    ]
    groups = pathloom.build_network(timed(rows), gap="none", by="actor")
    result = pathloom.flow(pathloom.build_network(timed(rows), gap="none"), by="week")
    assert result.to_frame()[["period", "state", "count"]].to_numpy().tolist() == [
        ["2026-09-07", "B", 2],
        ["2026-09-14", "A", 1],
        ["2026-09-14", "(inactive)", 1],
    ]
    difference = pathloom.flow(groups, after=1).difference().set_index(["offset", "state"])["diff"]
    assert difference.to_dict() == {(0, "B"): 0, (1, "(ended)"): -1, (1, "A"): 1}


@pytest.mark.notes("Nothing ever follows")
def test_flows_go_by_their_courses_names_and_only_two_have_a_difference():
    log = pd.DataFrame({"actor": list("ppqqrr"), "course": list("112233"), "action": list("ABBAAB")})
    courses = pd.DataFrame({"id": [1, 2, 3], "name": ["Algebra", "Botany", "Chemistry"]})
    events = pathloom.read_events(log, actor="actor", action="action", course="course", courses=courses)
    flows = pathloom.flow(pathloom.build_network(events, by="course"))
    assert [line.partition(":")[0] for line in flows.headline().splitlines()] == courses["name"].tolist()
    assert list(flows.plot_kinds()) == ["alluvial", "heatmap"]
    two = pathloom.flow(pathloom.build_network(events, by="course", where="course!=3"))
    assert two.plot("difference").get_label() == "Heat map: Share in Algebra less that in Botany"


def test_a_funnels_plot_names_the_level_of_its_intervals_exactly():
    figure = pathloom.funnel(network("ABA", "AA"), "A,B", alpha=0.025).plot()
    assert figure.legends[0].get_texts()[-1].get_text() == "97.5% interval"


def test_times_are_those_of_pandas():
    log = pathloom.simulate_course(students=12, weeks=1).sort_values(["student", "time"])
    net = pathloom.build_network(log, actor="student", action="activity", time="time", gap=200, end=True)
    following = log.groupby("student")[["activity", "time"]].shift(-1)
    seconds = (following["time"] - log["time"]).dt.total_seconds()
    steps = log.assign(target=following["activity"], seconds=seconds)[seconds <= 200]
    result = pathloom.edge_times(net)
    ours = ["count", "mean", "lower_quartile", "median", "upper_quartile"]
    for frame, by in ((result.to_frame(), ["activity", "target"]), (result.state_frame(), ["activity"])):
        groups = steps.groupby(by, observed=True)
        expected = groups["seconds"].describe()[["count", "mean", "25%", "50%", "75%"]]
        np.testing.assert_allclose(frame[ours], expected)
        assert frame["actors"].tolist() == groups["student"].nunique().tolist()


def test_a_duration_takes_the_unit_that_suits_it():
    found = [duration(seconds) for seconds in (0, 4.5, 99.4, 99.6, 5969, 86_400, 9e5, 9e6)]
    assert found == ["0 s", "4.5 s", "99 s", "1.7 min", "99 min", "24 h", "10 d", "104 d"]


@QUIET
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda net: pathloom.flow(net, "a"), "Did you mean 'A'.*may also be start or end"),
        (lambda net: pathloom.flow(net, by="week"), "needs events with times"),
        (lambda net: pathloom.flow(net, "A", by="week"), "has no anchor"),
        (lambda net: pathloom.flow(net, after=0), "one column"),
        (pathloom.funnel, "steps is required"),
        (lambda net: pathloom.funnel(net, "A"), "2 to 10 steps"),
        (lambda net: pathloom.funnel(net, "A | Z -> B"), "no state named 'Z'"),
        (lambda net: pathloom.funnel(net, "A,B", within="soon"), "within must be a positive time"),
        (lambda net: pathloom.funnel(net, "A,B", within="."), "within must be a positive time"),
        (lambda net: pathloom.funnel(net, "A,B", within=5), "within needs times"),
        (pathloom.edge_times, "needs times"),
        (lambda _: pathloom.edge_times(pathloom.build_network(timed([("p", "A", 0)] * 3))), "In 100% of"),
    ],
)
def test_wrong_input_says_what_would_work(call, message):
    with pytest.raises(pathloom.InputError, match=message):
        call(network("ABA", "BAB"))
