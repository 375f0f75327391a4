"""Time the entropy analyses, or with --calibrate measure how often their intervals hold the truth.

uv run python benchmarks/entropy.py [--calibrate]
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
from harness import SHARED, heading, peak_memory, r_seconds, row, seconds, synthetic_log

import pathloom

REGULATION = SHARED / "data/group_regulation_long.csv.gz"
CALLS = 500
STATES, SESSION_LENGTH, RUNS = 6, 20, 400
SETTINGS = ((0.5, 100, False), (0.5, 20, True), (0.5, 100, True), (1.5, 20, True), (1.5, 100, True))
UNITS = ("actor", "transition")


def population(shape=0.5):
    """A transition matrix. With a shape of 0.5 it is as uneven as the default prior expects."""
    return np.random.default_rng(0).dirichlet(np.full(STATES, shape), STATES)


def learners(matrix, count, habits, rng):
    """A log of 1 to 9 sessions each. With `habits`, each has their own matrix and liking for repeats."""
    own = np.broadcast_to(matrix, (count, STATES, STATES))
    if habits:
        own = rng.gamma(10 * own)
        sticking = rng.beta(1, 4, (count, 1, 1))
        own = (1 - sticking) * own / own.sum(axis=2, keepdims=True) + sticking * np.eye(STATES)
    actor = np.repeat(np.arange(count), rng.integers(1, 10, count))
    cumulative, steps = own.cumsum(axis=2)[:, :, :-1], [rng.integers(STATES, size=len(actor))]
    for _ in range(SESSION_LENGTH - 1):
        steps.append((cumulative[actor, steps[-1]] < rng.random((len(actor), 1))).sum(axis=1))
    session = np.repeat(np.arange(len(actor)), SESSION_LENGTH)
    return pd.DataFrame({"actor": actor[session], "session": session, "action": np.transpose(steps).ravel()})


def calibrate():
    """The truth is the entropy rate of 50,000 learners. The halves of a sample do not differ."""
    build = partial(pathloom.build_network, actor="actor", action="action", session="session")
    print("| Matrix | Learners | Habits | Rate: actor | transition | Difference: actor | transition |")
    print("| --- " * 7 + "|")
    for shape, count, habits in SETTINGS:
        everyone = learners(population(shape), 50_000, habits, np.random.default_rng(RUNS))
        truth, covered = pathloom.transition_entropy(build(everyone)).entropy_rate, []
        for run in range(RUNS):
            log = learners(population(shape), count, habits, np.random.default_rng(run))
            whole, halves = build(log), build(log.assign(half=log["actor"] % 2), by="half")
            estimate = partial(pathloom.entropy_bayes, iterations=400, seed=run)
            rates = [estimate(whole, unit=unit).entropy_rate for unit in UNITS]
            gaps = [estimate(halves, unit=unit).differences.iloc[0] for unit in UNITS]
            covered.append(
                [*(r.lower < truth < r.upper for r in rates), *(g["lower"] < 0 < g["upper"] for g in gaps)]
            )
        shares = " | ".join(f"{share:.1%}" for share in np.mean(covered, axis=0))
        print(
            f"| {'uneven' if shape < 1 else 'even'} | {count} | {'yes' if habits else 'no'} | {shares} |",
            flush=True,
        )


def speed():
    net = pathloom.build_network(REGULATION, actor="Actor", action="Action", time="Time")
    calls = {"rate": "transition_entropy(net)", "passage": "passage_time(net)"}
    peer = r_seconds(
        "Nestimate",
        f'net <- build_network(read.csv("{REGULATION}"), "tna", actor="Actor", action="Action", time="Time")',
        **{name: f"for (i in 1:{CALLS}) {call}" for name, call in calls.items()},
    )
    heading("Entropy, on group_regulation_long")
    for name, title, verb in (
        ("rate", "Entropy rate", pathloom.transition_entropy),
        ("passage", "Passage times", pathloom.passage_times),
    ):
        theirs = {"Nestimate": peer[name] / CALLS if peer else None}
        row(title, seconds(partial(verb, net), repeat=CALLS), theirs, None)

    heading("Entropy, on a million events")
    for states in (12, 500):
        net = pathloom.build_network(
            synthetic_log(1_000_000, states), actor="student", action="action", time="time"
        )
        ours = seconds(partial(pathloom.entropy_trajectory, net), repeat=3)
        verdict = "under 1 s" if ours < 1 else "under 1 s, **missed**"
        print(f"| Trajectory, {states} states | {ours:.3g} s | | | {verdict} |", flush=True)
        work = {
            "Rate and entropy network": pathloom.entropy_network,
            "Passage times": pathloom.passage_times,
        }
        if states == 12:
            work["Posterior by actor, 4,000 draws"] = pathloom.entropy_bayes
        for name, verb in work.items():
            row(f"{name}, {states} states", seconds(partial(verb, net), repeat=3), {}, None)
    print(f"\nPeak memory: {peak_memory():.2f} GB")


if __name__ == "__main__":
    calibrate() if "--calibrate" in sys.argv else speed()
