"""Descriptions against closed forms, brute force and planted differences."""

from itertools import combinations, groupby

import numpy as np
import pandas as pd
import pytest

import pathloom
from support.networks import log_of, network

ROLES = {"actor": "student", "action": "activity", "time": "time"}


@pytest.fixture(scope="module")
def log():
    return pathloom.simulate_course(students=30, weeks=3)


@pytest.fixture(scope="module")
def net(log):
    return pathloom.build_network(log, **ROLES)


def two_groups(first, second, **options):
    log = log_of(*first, *second, side=["a"] * len(first) + ["b"] * len(second))
    return pathloom.build_network(log, actor="actor", action="action", by="side", **options)


def test_the_first_table_is_what_pandas_counts(log, net, tmp_path):
    table = pathloom.describe(net, by="group", facts="kind")
    for values, part in ((table.whole, log), (table.groups["control"], log[log["group"] == "control"])):
        events = part.groupby("student").size()
        days = part["time"].dt.date.groupby(part["student"]).nunique()
        assert values["events", "count"] == len(part)
        assert values["events per actor", "sd"] == pytest.approx(events.std())
        assert values["events per actor", "q3"] == events.quantile(0.75)
        assert values["active days per actor", "mean"] == pytest.approx(days.mean())
        assert values["kind: talker", "count"] == part.loc[part["kind"] == "talker", "student"].nunique()
    assert table.whole["transitions", "count"] == net.counts.sum()
    table.to_csv(tmp_path / "table.csv")
    assert list(pd.read_csv(tmp_path / "table.csv")) == ["measure", "statistic", "All", "control", "prompted"]


def test_an_actor_or_a_sequence_in_several_groups_counts_once_in_the_whole(net):
    whole = pathloom.describe(net).whole
    by_state = pathloom.describe(net, by="action").whole
    assert {**by_state, ("transitions", "count"): whole["transitions", "count"]} == pytest.approx(whole)


def test_a_fact_that_is_a_number_gets_its_spread():
    log = log_of("AB", "BA", "AA", "BB", grade=["1", "2,5", "4", ""])
    net = pathloom.build_network(log, actor="actor", action="action")
    values = pathloom.describe(net, facts="grade").whole
    assert (values["grade", "mean"], values["grade: (no value)", "count"]) == (2.5, 1)


@pytest.mark.parametrize("name", ["events", "events per actor", "minutes per sequence"])
def test_a_fact_does_not_take_the_place_of_a_measure(name):
    log = log_of("AB", "BA", "AA", **{name: [10, 20, 60]})
    net = pathloom.build_network(log, actor="actor", action="action")
    plain = pathloom.describe(net).whole
    values = pathloom.describe(net, facts=name).whole
    assert {key: value for key, value in values.items() if key[0] != f"fact {name}"} == plain
    assert values[f"fact {name}", "mean"] == 30


@pytest.mark.filterwarnings("error::DeprecationWarning")
def test_groups_of_any_name_and_untested_states_are_drawn():
    log = log_of("AB", "BA", "AABB", "BBAA", group=["row", "row", "value", "value"])
    net = pathloom.build_network(log, actor="actor", action="action")
    panels = pathloom.describe(net, by="group").plot().axes
    assert [label.get_text() for label in panels[0].get_yticklabels()] == ["All", "row", "value"]
    assert panels[1].lines[0].get_xdata().tolist() == [3, 2, 4]
    assert [bar.get_width() for bar in pathloom.state_frequencies(net).plot().axes[0].patches] == [0.5, 0.5]


@pytest.mark.notes("The state is missing")
def test_start_end_and_missing_states_take_no_part():
    frame = pathloom.state_frequencies(network("AA-B", "B", start=True, end=True)).to_frame()
    assert frame[["state", "count", "actors"]].to_numpy().tolist() == [["A", 2, 1], ["B", 2, 2]]
    assert frame["mean_share"].tolist() == pytest.approx([1 / 3, 2 / 3])


@pytest.mark.notes("Nothing ever follows")
def test_a_planted_state_is_found_and_one_busy_learner_is_no_finding():
    planted = pathloom.state_frequencies(two_groups(["AAABC", "AABC"] * 8, ["ABBBC", "ABBC"] * 8), seed=1)
    frame = planted.to_frame().set_index(["group", "state"])
    assert frame["significant"].tolist() == [True, True, False] * 2
    assert frame["diff"]["a"].to_numpy() == pytest.approx(planted.share[0] - planted.share[1])
    assert frame["diff_lower"]["b"].tolist() == (-frame["diff_upper"]["a"]).tolist()

    busy = pathloom.state_frequencies(two_groups(["ABAB"] * 15 + ["A" * 300], ["ABAB"] * 16), seed=1)
    assert busy.p_classic < 1e-6
    assert busy.p > 0.2


@pytest.mark.notes("Nothing ever follows")
def test_each_of_three_groups_is_tested_against_the_others():
    log = log_of(*["AB"] * 24, *["AAAB"] * 12, side=["a"] * 12 + ["b"] * 12 + ["c"] * 12)
    found = pathloom.state_frequencies(
        pathloom.build_network(log, actor="actor", action="action"), by="side", seed=1
    )
    assert found.test.diff[:, 0] == pytest.approx([0.5 - 48 / 72, 0.5 - 48 / 72, 0.25])
    assert found.test.significant[2].all()


@pytest.mark.notes("Clusters are made to differ")
def test_clusters_are_described_and_not_tested():
    net = network(*["ABABAB"] * 3, *["AAABBB"] * 2)
    clusters = pathloom.build_clusters(net, k=2, dissimilarity="om")
    assert pathloom.state_frequencies(clusters).test is None
    assert pathloom.sequence_table(net, clusters=clusters).to_frame()["cluster"].tolist() == [1, 1, 1, 2, 2]
    with pytest.raises(pathloom.InputError, match="found in another network"):
        pathloom.sequence_table(network("AB", "BA"), clusters=clusters)


@pytest.mark.parametrize("text", ["A", "AAAA", "ABACCBA", "AA-AB", "CABBBCAACB"])
@pytest.mark.notes("The state is missing")
def test_turbulence_counts_the_distinct_subsequences(text):
    spells = [(state, len(list(run))) for state, run in groupby(text) if state != "-"]
    states, times = zip(*spells, strict=True)
    distinct = {chosen for size in range(len(states) + 1) for chosen in combinations(states, size)}
    ratio = ((len(times) - 1) * (1 - np.mean(times)) ** 2 + 1) / (np.var(times) + 1)
    row = pathloom.sequence_table(network(text, "ABCA")).to_frame().iloc[0]
    assert row["turbulence"] == pytest.approx(np.log2(len(distinct) * ratio))
    assert (row["length"], row["longest_spell"]) == (sum(times), max(times))
    assert np.isnan(row["change_rate"]) == (text == "A")


def test_the_turbulence_of_a_long_sequence_does_not_overflow():
    """ABAB… of n states has F(n + 3) - 1 distinct subsequences, where F is Fibonacci's."""
    turbulence = pathloom.sequence_table(network("AB" * 2500, "AB")).to_frame()["turbulence"][0]
    assert turbulence == pytest.approx(5003 * np.log2((1 + 5**0.5) / 2) - np.log2(5**0.5))


def test_the_table_has_times_and_an_actors_means(log, net):
    table = pathloom.sequence_table(net)
    rows = table.to_frame()
    assert (rows["start"].min(), rows["length"].sum()) == (
        pd.Timestamp(log["time"].min(), tz="UTC"),
        len(log),
    )
    assert (rows["end"] - rows["start"]).dt.total_seconds().tolist() == rows["seconds"].tolist()
    means = rows.groupby("actor")["complexity"].mean()
    assert pathloom.sequence_table(net, per="actor").to_frame()["complexity"].tolist() == pytest.approx(
        list(means)
    )
    indices = table.index_frame().set_index("index")
    assert indices["unit_mean"]["complexity"] == pytest.approx(means.mean())
    assert indices["mean"]["complexity"] == pytest.approx(rows["complexity"].mean())
    assert indices["length_correlation"]["turbulence"] == pytest.approx(
        rows["turbulence"].corr(rows["length"], "spearman")
    )


def test_groups_differ_in_the_planted_indices():
    groups = two_groups(["AABBAABB", "AABBBAAB"] * 8, ["ABABABAB", "ABBABABA"] * 8)
    found = pathloom.sequence_table(groups, seed=1).index_frame().query("group == 'a'").set_index("index")
    assert found["significant"][["change_rate", "mean_spell", "length", "diversity"]].tolist() == [
        True,
        True,
        False,
        False,
    ]


def test_a_group_that_lost_its_visitors_of_one_sequence_does_not_differ():
    """Both groups' sequences are short and long alike, though the means of their actors' means are not."""
    regulars = [(f"r{number}", 2) for number in range(12) for _ in range(10)]
    visitors = [(f"v{number}", 8) for number in range(120)]
    rows = [("a", *one) for one in regulars + visitors] + [
        ("b", *one) for one in regulars[::2] + visitors[::2]
    ]
    log = pd.DataFrame(
        [
            (side, side + who, at, "AB"[step % 2])
            for at, (side, who, length) in enumerate(rows)
            for step in range(length)
        ],
        columns=["side", "actor", "session", "action"],
    )
    groups = pathloom.build_network(log, actor="actor", session="session", action="action", by="side")
    lengths = pathloom.sequence_table(groups, seed=1).index_frame().query("index == 'length'")
    assert lengths["unit_mean"].nunique() == 2
    assert (lengths["diff"].tolist(), lengths["p"].tolist()) == ([0, 0], [1, 1])


def test_weeks_count_events_and_the_index_plot_shows_each_weeks_commonest(log, net):
    found = pathloom.state_distribution(net, by="week")
    monday = log["time"].dt.to_period("W").dt.start_time.dt.strftime("%Y-%m-%d")
    expected = log.groupby([monday, "activity"], observed=True).size()
    assert found.to_frame().set_index(["week", "state"])["count"].to_dict() == expected.to_dict()
    first = log[(log["student"] == min(log["student"])) & (monday == min(monday))]
    assert net.states[found.placed[0].grid(found.width)[0, 0]] == min(first["activity"].mode())


@pytest.mark.parametrize(
    ("sort", "order"),
    [("start", "AB BAC CA"), ("end", "CA AB BAC"), ("length", "AB CA BAC"), ("n", "BAC CA AB")],
)
def test_the_rows_of_the_index_plot_are_sorted(sort, order):
    net = pathloom.build_network(log_of("CA", "BAC", "AB", n=[9, 2, 10]), actor="actor", action="action")
    grid = pathloom.state_distribution(net).placed[0].sorted_grid(3, sort)
    assert ["".join("ABC"[code] for code in row if code >= 0) for row in grid] == order.split()


def test_a_figure_says_what_was_cut():
    drawing = pathloom.state_distribution(network("ABA", "AB", "AB" * 9), length_quantile=0.5).drawing()
    assert "Cut at position 3: 1 sequence of up to 18 events." in drawing.footnote()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda net: pathloom.sequence_table(net, favourable="Qiz"), "Quiz"),
        (lambda net: pathloom.plot_sequences(net, sort="hight"), "sort is start, end"),
        (lambda net: pathloom.plot_sequences(net, by=["day", "week"]), "one axis of time"),
        (lambda net: pathloom.describe(net, facts="week"), "no fact about actors"),
        (lambda net: pathloom.state_frequencies(net, by="grup"), "group"),
        (lambda net: pathloom.state_distribution(network("ABA", "BAB"), by="week"), "no times"),
    ],
)
def test_wrong_input_says_what_would_work(net, call, message):
    with pytest.raises(pathloom.InputError, match=message):
        call(net)
