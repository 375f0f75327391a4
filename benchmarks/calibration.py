"""Whether the permutation test and the bootstrap keep their promises, on learners with habits of their own.

Each learner follows a personal matrix, drawn around one shared matrix, over several sessions. The truth is
the network of a very large population of such learners.
"""

import numpy as np
import pandas as pd

import pathloom
from pathloom.analyses.arrays import rownorm
from pathloom.analyses.simulation import walk

STATES, STUDIES = 6, 400
SHARED = rownorm(np.random.default_rng(0).gamma(3.0, size=(STATES, STATES)))


def learners(count, rng):
    habits = rownorm(rng.gamma(30 * SHARED, size=(count, STATES, STATES)))
    learner = np.repeat(np.arange(count), 2 + rng.poisson(6, count))
    lengths = 2 + rng.poisson(12, len(learner))
    codes = walk(habits, learner, rng.integers(STATES, size=len(learner)), lengths, rng)
    session = np.repeat(np.arange(len(learner)), lengths)
    log = pd.DataFrame({"learner": learner[session], "session": session, "state": codes})
    return pathloom.read_events(
        log.assign(half=log["learner"] % 2), actor="learner", session="session", action="state"
    )


def coverage(intervals, truth):
    return ((intervals.ci_lower <= truth) & (truth <= intervals.ci_upper)).mean()


def main():
    rng = np.random.default_rng(1)
    truth = pathloom.build_network(learners(40_000, rng)).weights
    print("| Learners | Unit | Edges at p < .05 | Studies with a finding | Intervals that cover | Expanded |")
    print("| --- | --- | --- | --- | --- | --- |")
    for count in (30, 100, 300):
        found = {"actor": [], "sequence": []}
        for seed in range(STUDIES):
            events = learners(count, rng)
            whole, halves = pathloom.build_network(events), pathloom.build_network(events, by="half")
            for unit, rows in found.items():
                test = pathloom.permutation(halves, unit=unit, seed=seed)
                covered = [
                    coverage(pathloom.bootstrap_network(whole, unit=unit, ci_method=way, seed=seed), truth)
                    for way in ("percentile", "expanded")
                ]
                rows.append([(test.p_values < 0.05).mean(), test.significant.any(), *covered])
        for unit, rows in found.items():
            print(f"| {count} | {unit} | {' | '.join(f'{share:.1%}' for share in np.mean(rows, axis=0))} |")


if __name__ == "__main__":
    main()
