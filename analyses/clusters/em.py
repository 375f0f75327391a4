"""EM for a mixture of Markov chains, with many starts advancing side by side.

Counts come from `Strings.transitions_and_starts`, so the initial distribution is one more row.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from pathloom.analyses.arrays import Floats, Ints, run_starts, to_offsets
from pathloom.analyses.clusters.strings import Strings
from pathloom.analyses.network.tally import Tally
from pathloom.analyses.options.clusters import MixtureOptions
from pathloom.analyses.parallel import generator, spread

SCREENED_UNITS = 10_000
"""With more units than this, the starts are compared on a random sample and finished on all."""
_SCREENING_ROUNDS = 25
_BLOCK_STARTS = 13


@dataclass(frozen=True, slots=True, eq=False)
class Fit:
    """Expected counts, from which the parameters follow: cells × components, and the units of each."""

    sums: Floats
    mass: Floats
    log_likelihood: float = -np.inf
    n_iter: int = 0
    converged: bool = False


@dataclass(frozen=True, eq=False)
class Chains:
    tally: Tally
    options: MixtureOptions

    @staticmethod
    def of(strings: Strings, options: MixtureOptions) -> "Chains":
        return Chains(strings.transitions_and_starts(), options)

    @cached_property
    def counts(self) -> csr_array:
        tally = self.tally
        return csr_array((tally.values, tally.columns, tally.offsets), (tally.n_units, len(tally.cells)))

    @cached_property
    def _rows(self) -> Ints:
        return to_offsets(run_starts(self.tally.cells // self.tally.size))

    def fit(self, k: int) -> Fit:
        """The best of the starts."""
        options, n = self.options, self.tally.n_units
        if k == 1:
            only = Fit(self.tally.total()[:, None], np.array([float(n)]))
            return replace(_advance((self, 1), [only])[0], converged=True)
        screened = self._sample() if n > SCREENED_UNITS else self
        starts = range(options.n_starts)
        blocks = [starts[at : at + _BLOCK_STARTS] for at in starts[::_BLOCK_STARTS]]
        fits = [fit for block in spread(_start, (screened, k), blocks, f"Starting k = {k}") for fit in block]
        best = sorted(fits, key=lambda fit: -fit.log_likelihood)[: max(3, options.n_starts // 10)]
        if screened is not self:
            best = [Fit(fit.sums, fit.mass) for fit in best]
        parts = [best[at : at + 3] for at in range(0, len(best), 3)]
        finished = spread(_advance, (self, options.max_iter), parts, f"Finishing k = {k}")
        return max((fit for part in finished for fit in part), key=lambda fit: fit.log_likelihood)

    def _sample(self) -> "Chains":
        drawn = generator(self.options.seed).choice(self.tally.n_units, SCREENED_UNITS, replace=False)
        rows = self.counts[np.sort(drawn)]
        offsets, columns = rows.indptr.astype(np.int64), rows.indices.astype(np.int32)
        return Chains(replace(self.tally, offsets=offsets, columns=columns, values=rows.data), self.options)

    def logs(self, sums: Floats, mass: Floats) -> tuple[Floats, Floats]:
        """The M step: the logarithms of each cell's probability, and of the mixing weights."""
        smooth, states = self.options.smooth, self.tally.size - 1
        totals = np.add.reduceat(sums, self._rows[:-1]) + states * smooth
        with np.errstate(divide="ignore"):
            mixing = np.log(mass / mass.sum(axis=0))
        return np.log((sums + smooth) / np.repeat(totals, np.diff(self._rows), axis=0)), mixing

    def posterior(self, fit: Fit) -> Floats:
        cells, mixing = self.logs(fit.sums, fit.mass)
        joint = self.counts @ cells + mixing
        joint = np.exp(joint - joint.max(axis=1, keepdims=True))
        return np.asarray(joint / joint.sum(axis=1, keepdims=True))


def _start(plan: tuple[Chains, int], numbers: range) -> list[Fit]:
    chains, k = plan
    fits = []
    for number in numbers:
        shares = generator(chains.options.seed, k, number).random((k, chains.tally.n_units))
        shares /= shares.sum(axis=0)
        fits.append(Fit(chains.counts.T @ shares.T, shares.sum(axis=1)))
    return _advance((chains, min(_SCREENING_ROUNDS, chains.options.max_iter)), fits)


def _advance(plan: tuple[Chains, int], fits: list[Fit]) -> list[Fit]:
    """Run each fit until it converges or has had so many rounds in all."""
    chains, rounds = plan
    tally, fits = chains.tally, list(fits)
    while running := [i for i, fit in enumerate(fits) if not fit.converged and fit.n_iter < rounds]:
        sums = np.stack([fits[i].sums for i in running], axis=-1)
        mass = np.stack([fits[i].mass for i in running], axis=-1)
        before, n_iter = np.array([fits[i].log_likelihood for i in running]), fits[running[0]].n_iter
        while True:
            cells, mixing = chains.logs(sums, mass)
            new_sums, new_mass, after = np.zeros(sums.shape), np.zeros(mass.shape), np.zeros(len(running))
            flat = cells.reshape(len(cells), -1), mixing.ravel(), new_sums.reshape(len(cells), -1)
            _expect(tally.offsets, tally.columns, tally.values, *flat, new_mass.reshape(-1), after)
            n_iter += 1
            still = np.abs(after - before) <= chains.options.tol
            if still.any() or n_iter == rounds:
                break
            sums, mass, before = new_sums, new_mass, after
        for lane, i in enumerate(running):
            # A fit that ends keeps the counts behind its log-likelihood; one that goes on takes the new ones.
            ends = still[lane] or n_iter == chains.options.max_iter
            own = (sums, mass) if ends else (new_sums, new_mass)
            fits[i] = Fit(own[0][..., lane], own[1][:, lane], float(after[lane]), n_iter, bool(still[lane]))
    return fits


@njit(cache=True, nogil=True)  # type: ignore[untyped-decorator]
def _expect(
    offsets: Ints,
    columns: Ints,
    values: Floats,
    log_cells: Floats,
    log_mixing: Floats,
    sums: Floats,
    mass: Floats,
    log_likelihood: Floats,
) -> None:
    """The E step, added to the last three. Lane `m * starts + s` is component m of start s."""
    lanes, starts = len(log_mixing), len(log_likelihood)
    share, product = np.empty(lanes), np.ones(starts)
    for unit in range(len(offsets) - 1):
        first, last = np.uint64(offsets[unit]), np.uint64(offsets[unit + 1])
        for lane in range(lanes):
            share[lane] = log_mixing[lane]
        for entry in range(first, last):
            cell, count = np.uint32(columns[entry]), values[entry]
            for lane in range(lanes):
                share[lane] += count * log_cells[cell, lane]
        for start in range(np.uint64(starts)):
            top, total = -np.inf, 0.0
            for at in range(start, np.uint64(lanes), np.uint64(starts)):
                top = max(top, share[at])
            for at in range(start, np.uint64(lanes), np.uint64(starts)):
                share[at] = np.exp(share[at] - top)
                total += share[at]
            for at in range(start, np.uint64(lanes), np.uint64(starts)):
                share[at] /= total
            # Totals lie between 1 and k, so one logarithm serves the product of many.
            log_likelihood[start] += top
            product[start] *= total
            if product[start] > 1e290:
                log_likelihood[start] += np.log(product[start])
                product[start] = 1.0
        for lane in range(lanes):
            mass[lane] += share[lane]
        for entry in range(first, last):
            cell, count = np.uint32(columns[entry]), values[entry]
            for lane in range(lanes):
                sums[cell, lane] += count * share[lane]
    for start in range(starts):
        log_likelihood[start] += np.log(product[start])
