"""How often the tests of clusters find something, where there is one kind and where there are two.

uv run python benchmarks/cluster_calibration.py [--runs 200]
"""

import argparse
import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

import pathloom

STATES, SEQUENCES, LENGTH = 6, 200, 20


@dataclass(frozen=True)
class Scenario:
    name: str
    options: dict[str, Any] = field(default_factory=lambda: {"k": 2})
    mixture: bool = False
    uneven: bool = True
    """Geometric lengths, in place of equal ones."""
    sticky: float = 0.0
    """The extra chance of staying in a state."""
    memory: float = 0.0
    """The chance that the state before last decides the step."""
    second_kind: float = 0.0
    """For every other actor, the chance that another chain decides the step."""
    sessions: int = 1


SCENARIOS = (
    Scenario("equal lengths, hamming", uneven=False),
    Scenario("uneven lengths, cosine"),
    Scenario("uneven lengths, lv", {"k": 2, "dissimilarity": "lv"}),
    Scenario("sticky states, ward.D2, k = 3", {"k": 3, "method": "ward.D2"}, uneven=False, sticky=0.7),
    Scenario("k up to 4 by silhouette", {"max_k": 4}),
    Scenario("second-order memory", memory=0.4),
    Scenario("whole actors with 5 sessions", {"k": 2, "unit": "actor"}, sessions=5),
    Scenario("mixture forced to k = 2", {"k": 2, "n_starts": 10}, mixture=True),
    Scenario("two kinds, cosine", second_kind=0.6),
    Scenario("two kinds, mixture", {"k": 2, "n_starts": 10}, mixture=True, second_kind=0.6),
)


def simulate(scenario: Scenario, rng: np.random.Generator) -> pathloom.Network:
    usual, other, remembered = rng.dirichlet(np.ones(STATES), (3, STATES))
    lengths = rng.geometric(1 / LENGTH, SEQUENCES) if scenario.uneven else np.full(SEQUENCES, LENGTH)
    actor = np.arange(SEQUENCES) // scenario.sessions
    paths = rng.integers(STATES, size=(SEQUENCES, lengths.max()))
    for t in range(1, lengths.max()):
        last, before = paths[:, t - 1], paths[:, max(t - 2, 0)]
        chances = usual[last]
        chances += scenario.second_kind * (actor % 2)[:, None] * (other[last] - chances)
        chances += scenario.memory * (remembered[before] - chances)
        chances += scenario.sticky * (np.eye(STATES)[last] - chances)
        paths[:, t] = (chances.cumsum(axis=1)[:, :-1] < rng.random((SEQUENCES, 1))).sum(axis=1)
    sequence, step = np.nonzero(np.arange(lengths.max()) < lengths[:, None])
    log = pd.DataFrame({"actor": actor[sequence], "session": sequence, "action": paths[sequence, step]})
    return pathloom.build_network(log, actor="actor", session="session", action="action")


def run(scenario: Scenario, seed: int) -> dict[str, float]:
    network = simulate(scenario, np.random.default_rng(seed))
    build = pathloom.build_mmm if scenario.mixture else pathloom.build_clusters
    clusters, rates = build(network, seed=seed, **scenario.options), {"refused": 0.0}
    for test in ("split", "circular"):
        try:
            edges = pathloom.compare_clusters(clusters, test=test, seed=seed).to_frame().dropna(subset="p")
        except pathloom.InputError:  # all clusters but one are too short to test
            rates["refused"] = 1.0
            continue
        rates |= {f"{test} edges": (edges["p"] < 0.05).mean(), f"{test} runs": edges["significant"].any()}
    if scenario.mixture:
        rates["BIC finds k > 1"] = pathloom.build_mmm(network, seed=seed).k > 1
    return rates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=200)
    runs = parser.parse_args().runs
    warnings.simplefilter("ignore", pathloom.PathloomWarning)
    print("edges: the share with p < 0.05. runs: the share with any edge significant after adjustment.")
    for scenario in SCENARIOS:
        rates = pd.DataFrame([run(scenario, seed) for seed in range(runs)]).astype(float).mean()
        print(f"{scenario.name:32}", *(f"{name} {rate:6.1%} " for name, rate in rates.items()), flush=True)


if __name__ == "__main__":
    main()
