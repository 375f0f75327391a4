"""The best of several starts for each number of blocks, and the ICL that compares them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pathloom.analyses.contacts import kernels, starts
from pathloom.analyses.contacts.dyads import OFF_COUNT, OFF_TIME, Dyads
from pathloom.analyses.contacts.em import Fit, Rows, climb, memberships
from pathloom.analyses.contacts.options import SearchOptions
from pathloom.analyses.core.arrays import Floats, Ints, divide
from pathloom.analyses.core.parallel import generator, spread
from pathloom.errors import InputError

_STREAMS = {"spectral": 0, "sbm_binary": 0, "sbm_gaussian": 0, "random": 1, "split": 2, "given": 3}
"""The simpler block models begin at the spectral labels, so they share that random stream."""
_TIE = 1e-12


@dataclass(frozen=True, slots=True, eq=False)
class Start:
    """One attempt at a fit: its number of blocks, its kind of start, and any labels to begin from."""

    k: int
    kind: str
    number: int = 0
    labels: Ints | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Candidate:
    """The best fit so far at one number of blocks, and the kind of start that gave it."""

    start: str
    fit: Fit


@dataclass(frozen=True, slots=True, eq=False)
class Problem:
    """What every start at every K shares."""

    rows: Rows
    pooled: Floats
    """The rates μ and ν of all pairs together."""
    options: SearchOptions
    vectors: Floats | None
    dyads: Dyads | None
    """Only where a start needs them, as workers are sent all of this."""


def pooled_rates(dyads: Dyads) -> Floats:
    counts, times = dyads.totals().reshape(2, 2).T
    for count, time, what in zip(counts, times, ("contact", "time apart"), strict=True):
        if not (count > 0 and time > 0):
            raise InputError(
                f"No {what} is seen to last and then end, so its rate cannot be estimated. Check that the "
                "window covers the contacts, and that the resolution and max_gap do not join them all."
            )
    return np.asarray(counts / times)


def _run(problem: Problem, start: Start) -> Fit:
    options = problem.options
    k = start.k
    labels = start.labels
    rng = generator(options.seed, k, _STREAMS[start.kind], start.number)
    if start.kind == "random":
        labels = rng.integers(k, size=problem.rows.n_actors)
    elif labels is None:
        assert problem.vectors is not None
        labels = starts.spectral(problem.vectors, k, rng)
    if start.kind == "split":
        labels = starts.split(labels, k, start.number, rng)
    elif problem.dyads and start.kind == "sbm_binary":
        labels = starts.sbm_binary(problem.dyads, labels, k, options.density)
    elif problem.dyads and start.kind == "sbm_gaussian":
        labels = starts.sbm_gaussian(problem.dyads, labels, k)
    return climb(
        problem.rows,
        memberships(labels, k, options.sharpness),
        lambda totals: kernels.exponential_parameters(totals, problem.pooled),
        tol=options.tol,
        max_iter=options.max_iter,
    )


def search(
    dyads: Dyads, rows: Rows, wanted: Sequence[int], options: SearchOptions, given: Ints | None = None
) -> dict[int, Candidate]:
    """The fit of highest bound at each K that is wanted, and at each below them if splits need those.

    The starts of all K are spread at once. Only the splits must wait, for the best fit with one block fewer.
    """
    pooled = pooled_rates(dyads)
    most = max(wanted)
    if given is not None:
        start = Start(most, "given", labels=given)
        return {most: Candidate("given", _run(Problem(rows, pooled, options, None, None), start))}

    kinds = set(options.starts)
    vectors = starts.embedding(dyads, most, generator(options.seed)) if kinds - {"random", "split"} else None
    problem = Problem(
        rows, pooled, options, vectors, dyads if kinds & {"sbm_binary", "sbm_gaussian"} else None
    )
    best: dict[int, Candidate] = {}

    def attempt(tries: list[Start], label: str) -> None:
        for start, fit in zip(tries, spread(_run, problem, tries, label), strict=True):
            if start.k not in best or fit.elbo > best[start.k].fit.elbo + _TIE * abs(fit.elbo):
                best[start.k] = Candidate(start.kind, fit)

    wanted = range(1, most + 1) if "split" in kinds else wanted
    if 1 in wanted:
        best[1] = Candidate("one block", _run(problem, Start(1, "random")))
    several = [k for k in wanted if k > 1]
    independent = [
        Start(k, kind, number)
        for k in reversed(several)
        for kind in options.starts
        if kind != "split"
        for number in range(options.repeats if kind == "random" else 1)
    ]
    attempt(independent, "Fitting blocks")
    for k in several if "split" in kinds else ():
        labels = best[k - 1].fit.labels
        attempt(
            [Start(k, "split", number, labels) for number in range(options.repeats)], f"Splitting into {k}"
        )
    return dict(sorted(best.items()))


def icl(dyads: Dyads, rows: Rows, fit: Fit, dispersion: float = 1.0) -> float:
    """The integrated classification likelihood, with each actor in their likeliest block.

    The contacts' likelihood is divided by the `dispersion`, as in a quasi-likelihood criterion.
    """
    k = len(fit.shares)
    labels = fit.labels
    complete = rows.log_likelihood(rows.totals(memberships(labels, k)), fit.theta)
    n_rates = 2 * k * k if dyads.directed else k * (k + 1)
    penalty = n_rates * math.log(dyads.n_segments) + (k - 1) * math.log(dyads.n_actors)
    return complete / dispersion + float(np.log(fit.shares[labels]).sum()) - penalty / 2


def dispersion_of(dyads: Dyads, fit: Fit) -> float:
    """How many times more the pairs' numbers of meetings vary than their blocks allow, and at least 1.

    It is Pearson's statistic for each degree of freedom. Friends meet again and again, so a pair's meetings
    are not independent evidence, and plain ICL would add blocks to explain single friendships.
    """
    k = len(fit.shares)
    labels = fit.labels
    sizes = np.bincount(labels, minlength=k)
    n_pairs = np.outer(sizes, sizes) - np.diag(sizes)
    first = labels[dyads.source]
    second = labels[dyads.target]
    if not dyads.directed:
        first, second = np.minimum(first, second), np.maximum(first, second)
        n_pairs = np.triu(n_pairs) - np.diag(np.diag(n_pairs) // 2)
    listed = first.astype(np.int64) * k + second
    # The pairs that are not listed are all alike, so each pair of blocks has one entry for them.
    cells = np.concatenate([listed, np.arange(k * k)])
    copies = np.concatenate([np.ones(len(listed)), n_pairs.ravel() - np.bincount(listed, minlength=k * k)])
    meetings, apart = (
        np.concatenate([dyads.statistics[row], np.full(k * k, dyads.baseline[row])])
        for row in (OFF_COUNT, OFF_TIME)
    )
    rates = divide(np.bincount(cells, copies * meetings), np.bincount(cells, copies * apart), empty=0.0)
    expected = rates[cells] * apart
    pearson = copies @ divide((meetings - expected) ** 2, expected, empty=0.0)
    freedom = copies[expected > 0].sum() - np.count_nonzero(rates)
    return max(float(pearson / freedom), 1.0) if freedom > 0 else 1.0
