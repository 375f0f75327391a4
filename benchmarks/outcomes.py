"""Time each learner's network, and the test of an outcome."""

from functools import partial

import numpy as np
import pandas as pd
from harness import SHARED, heading, peak_memory, r_seconds, row, seconds, synthetic_log

import pathloom

HUMAN = SHARED / "data/human_long.csv"
ROWS_IN_R = """
d <- read.csv("{path}"); d <- d[order(d${actor}, d${order}), ]; n <- nrow(d)
same <- d${actor}[-1] == d${actor}[-n]
counts <- table(d${actor}[-n][same], d${state}[-1][same], d${state}[-n][same])
rows <- apply(counts, 3, function(m) m[rowSums(m) > 0, colSums(m) > 0], simplify=FALSE)
"""


def dirmult(path, **columns):
    """The peer's time to fit every row, from counts that it is given."""
    fit = "for (m in rows) dirmult(m, initscalar=30, trace=FALSE)"
    return {"dirmult": r_seconds("dirmult", ROWS_IN_R.format(path=path, **columns), 60, fit=fit).get("fit")}


def speed():
    heading("A network for each learner, with its check on later steps")
    net = pathloom.build_network(HUMAN, actor="session_id", action="code", order="order_in_session", gap=None)
    peer = dirmult(HUMAN, actor="session_id", order="order_in_session", state="code")
    row("human_long, 429 sessions", seconds(partial(pathloom.actor_networks, net)), peer, 5)

    log = synthetic_log(1_000_000)
    students = pd.read_csv(log, usecols=["student"])["student"].unique()
    grades = pd.DataFrame(
        {"student": students, "grade": np.random.default_rng(1).integers(0, 101, len(students))}
    )
    reading = {"actor": "student", "action": "action", "time": "time", "course": "course"}
    net = pathloom.build_network(log, **reading, actors=grades)
    peer = dirmult(log, actor="student", order="time", state="action")
    row("A million events", seconds(partial(pathloom.actor_networks, net), repeat=3), peer, 50)

    heading("What goes with a grade, on a million events")
    for name, options in {
        "Edges": {},
        "Edges within courses": {"within": "course"},
        "States": {"features": "states"},
        "2,000 patterns": {"features": "patterns"},
    }.items():
        test = partial(pathloom.outcome_effects, net, outcome="grade", seed=1, **options)
        row(name, seconds(test, repeat=3), {}, None)
    print(f"\nPeak memory: {peak_memory():.2f} GB")


if __name__ == "__main__":
    speed()
