"""Time the descriptions: frequencies, indices, optimal matching, edge betweenness and the first table."""

from functools import partial

from harness import SHARED, heading, peak_memory, r_seconds, row, seconds, synthetic_log, wide_in_r

import pathloom

REGULATION = SHARED / "data/group_regulation_long.csv.gz"
CALLS = 200
WIDE = f"""
long <- read.csv("{REGULATION}")
steps <- split(long$Action, long$Actor)
wide <- as.data.frame(t(sapply(steps, `[`, seq_len(max(lengths(steps))))))
"""


def indices(net):
    return pathloom.sequence_table(net).to_frame()


def speed():
    net = pathloom.build_network(REGULATION, actor="Actor", action="Action", time="Time")
    traminer = r_seconds(
        "TraMineR",
        WIDE + "s <- suppressMessages(seqdef(wide, right='DEL'))",
        om="seqdist(s, method='OM', sm='TRATE', indel=1)",
    )
    codyna = r_seconds("codyna", WIDE, warm="sequence_indices(wide)", indices="sequence_indices(wide)")
    edges = f"for (i in 1:{CALLS}) betweenness_network(model)"
    tna = r_seconds("tna", WIDE + "model <- tna(wide)", warm=edges, edges=edges)

    heading("Descriptions, on group_regulation_long")
    row(
        "The table of indices",
        seconds(partial(indices, net)),
        {"codyna": codyna.get("indices")},
        5,
        ("codyna", 0.16),
    )
    matching = partial(pathloom.dissimilarities, net, dissimilarity="om")
    row(
        "Optimal matching of 2,000", seconds(matching), {"TraMineR": traminer.get("om")}, 5, ("TraMineR", 1.0)
    )
    bridges = partial(pathloom.edge_betweenness, net)
    theirs = {"tna": tna["edges"] / CALLS if tna else None}
    row("Edge betweenness", seconds(bridges, repeat=CALLS), theirs, 5, ("tna", 0.001))
    groups = pathloom.build_network(REGULATION, actor="Actor", action="Action", time="Time", by="Achiever")
    row(
        "Frequencies, tested by learner",
        seconds(partial(pathloom.state_frequencies, groups, seed=1)),
        {},
        None,
    )

    heading("Descriptions, on a million events")
    net = pathloom.build_network(synthetic_log(1_000_000), actor="student", action="action", time="time")
    codyna = r_seconds("codyna", wide_in_r({"all": net}), indices="sequence_indices(wide)")
    row(
        "The table of indices",
        seconds(partial(indices, net), repeat=3),
        {"codyna": codyna.get("indices")},
        50,
    )
    work = {
        "The first table": pathloom.describe,
        "Frequencies": pathloom.state_frequencies,
        "The distribution by week": lambda net: pathloom.state_distribution(net, by="week").to_frame(),
        "Index and distribution plots": pathloom.plot_sequences,
        "Intervals of centralities": pathloom.centrality_intervals,
    }
    for name, verb in work.items():
        row(name, seconds(partial(verb, net), repeat=3), {}, None)
    print(f"\nPeak memory: {peak_memory():.2f} GB")


if __name__ == "__main__":
    speed()
