"""EBICglasso and its bootstrap beside qgraph and Nestimate, from a frame in memory to the network.

With --calibration, the coverage of the intervals and the size of the permutation test instead.
"""

import sys

import numpy as np
import pandas as pd
from harness import SHARED, heading, r_seconds, row, seconds

import pathloom

CASES = {
    # The file; how many fits and resamples qgraph is timed on; its stated seconds for each; Nestimate's.
    9: ("srl_strategies.csv", 100, 300, 0.0057, 0.0038, 0.262),
    25: ("ggm_sim_p25.csv.gz", 30, 100, 0.023, 0.017, 2.03),
    100: ("ggm_sim_p100.csv.gz", 2, 6, 0.8, 0.8, 41.7),
}
RESAMPLES = 256


def beside_the_peers():
    heading("EBICglasso")
    for p, (file, fits, resamples, stated_fit, stated_resample, stated_nestimate) in CASES.items():
        path = SHARED / "data" / file
        setup = f'x <- read.csv("{path}"); n <- nrow(x); m <- as.matrix(x)'
        fit = "suppressWarnings(suppressMessages(EBICglasso(cor({}), n, gamma = 0.5)))"
        qgraph = r_seconds(
            "qgraph",
            f"{setup}; invisible({fit.format('x')})",
            fit=f"for (i in 1:{fits}) {fit.format('x')}",
            resample=f"for (i in 1:{resamples}) {fit.format('m[sample(n, replace = TRUE), ]')}",
        )
        nestimate = (
            r_seconds("Nestimate", setup, fit='build_network(x, method = "glasso")') if p < 100 else {}
        )
        survey = pd.read_csv(path)
        network = pathloom.build_network(survey, "glasso")
        ours = seconds(lambda survey=survey: pathloom.build_network(survey, "glasso"), 31)
        row(
            f"One fit, p = {p}",
            ours,
            {"qgraph": qgraph["fit"] / fits if qgraph else None},
            5,
            ("qgraph", stated_fit),
        )
        row(
            f"One fit, p = {p}",
            ours,
            {"Nestimate": nestimate.get("fit")},
            100,
            ("Nestimate", stated_nestimate),
        )
        ours = seconds(
            lambda network=network: pathloom.bootstrap_network(network, iterations=RESAMPLES, seed=1), 3
        )
        theirs = {"qgraph": qgraph["resample"] / resamples if qgraph else None}
        row(f"Bootstrap, each resample, p = {p}", ours / RESAMPLES, theirs, 5, ("qgraph", stated_resample))


def calibration(surveys=300, n=200):
    """A chain of six variables with partial correlations of 0.35."""
    truth = 0.35 * (np.eye(6, k=1) + np.eye(6, k=-1))
    root, above = np.linalg.cholesky(np.linalg.inv(np.eye(6) - truth)), np.triu_indices(6, 1)
    rng, covered, small, found = (
        np.random.default_rng(1),
        [],
        {"pcor": [], "glasso": []},
        {"pcor": [], "glasso": []},
    )
    for seed in range(surveys):
        a, b = rng.normal(size=(2, n, 6)) @ root.T
        result = pathloom.bootstrap_network(pathloom.build_network(a, "pcor"), iterations=500, seed=seed)
        covered.append(((result.ci_lower <= truth) & (truth <= result.ci_upper))[above])
        for method in small:
            sides = (pathloom.build_network(rows, method) for rows in (a, b))
            test = pathloom.permutation(*sides, iterations=399, seed=seed)
            small[method].append(test.p_values[above] < 0.05)
            found[method].append(test.significant.any())
    print(f"95% intervals of pcor cover the truth: {np.mean(covered):.1%}")
    for method in small:
        print(
            f"{method}, two samples of one population: {np.mean(small[method]):.1%} of pairs at p < .05, and "
            f"{np.mean(found[method]):.1%} of comparisons with any significant difference"
        )


if __name__ == "__main__":
    calibration() if "--calibration" in sys.argv else beside_the_peers()
