"""EBICglasso and its bootstrap beside qgraph and Nestimate, or with --calibrate its intervals and tests.

uv run python benchmarks/association.py [--calibrate]
"""

import sys
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from harness import SHARED, heading, r_seconds, row, seconds

import pathloom

RESAMPLES = 256


class Peer(NamedTuple):
    """How many fits and resamples it is timed on, and its stated seconds for one of each."""

    fits: int
    resamples: int
    stated_fit: float
    stated_resample: float


CASES = {
    9: ("srl_strategies.csv", Peer(100, 300, 0.0057, 0.0038), Peer(5, 30, 0.262, 0.2)),
    25: ("ggm_sim_p25.csv.gz", Peer(30, 100, 0.023, 0.017), Peer(1, 3, 2.03, 2.03)),
    100: ("ggm_sim_p100.csv.gz", Peer(2, 6, 0.8, 0.8), Peer(1, 0, 41.7, 41.7)),
}


def qgraph_seconds(path, peer):
    """For one fit, and for one resample."""
    fit = "suppressWarnings(suppressMessages(EBICglasso(cor({}), n, gamma = 0.5)))"
    timed = r_seconds(
        "qgraph",
        f'x <- read.csv("{path}"); n <- nrow(x); m <- as.matrix(x); invisible({fit.format("x")})',
        fit=f"for (i in 1:{peer.fits}) {fit.format('x')}",
        resample=f"for (i in 1:{peer.resamples}) {fit.format('m[sample(n, replace = TRUE), ]')}",
    )
    return (timed["fit"] / peer.fits, timed["resample"] / peer.resamples) if timed else (None, None)


def nestimate_seconds(path, peer):
    """Its bootstrap always fits the data and drops cases too, so a resample is what one more of them adds.

    Where that would take minutes, a resample counts as the one fit that it needs.
    """
    work = {"fit": f'for (i in 1:{peer.fits}) build_network(x, method = "glasso")'}
    boot = 'suppressWarnings(boot_glasso(x, iter = {}, cs_iter = 1, cs_drop = 0.5, centrality = "strength"))'
    if peer.resamples:
        work |= {"few": boot.format(2), "more": boot.format(2 + peer.resamples)}
    timed = r_seconds("Nestimate", f'x <- read.csv("{path}"); set.seed(1)', **work)
    if not timed:
        return None, None
    fit = timed["fit"] / peer.fits
    return fit, (timed["more"] - timed["few"]) / peer.resamples if peer.resamples else fit


def beside_the_peers():
    heading("EBICglasso, from a frame in memory")
    for p, (file, qgraph, nestimate) in CASES.items():
        path = SHARED / "data" / file
        build = partial(pathloom.build_network, pd.read_csv(path), "glasso")
        bootstrap = partial(pathloom.bootstrap_network, build(), iterations=RESAMPLES, seed=1)
        fit, resample = seconds(build, 31), seconds(bootstrap, 3) / RESAMPLES
        for name, peer, timer, target in (
            ("qgraph", qgraph, qgraph_seconds, 5),
            ("Nestimate", nestimate, nestimate_seconds, 100),
        ):
            their_fit, their_resample = timer(path, peer)
            row(f"One fit, p = {p}", fit, {name: their_fit}, target, (name, peer.stated_fit))
            work = f"Bootstrap, each resample, p = {p}"
            row(work, resample, {name: their_resample}, target, (name, peer.stated_resample))


def calibration(surveys=300, n=200):
    """A chain of six variables with partial correlations of 0.35."""
    truth = 0.35 * (np.eye(6, k=1) + np.eye(6, k=-1))
    root, above = np.linalg.cholesky(np.linalg.inv(np.eye(6) - truth)), np.triu_indices(6, 1)
    rng, covered = np.random.default_rng(1), []
    small, found = ({"pcor": [], "glasso": []} for _ in range(2))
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
    calibration() if "--calibrate" in sys.argv else beside_the_peers()
