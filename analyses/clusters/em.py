"""EM for a mixture of Markov chains, with many starts advancing side by side.

Counts come from `Strings.transitions_and_starts`, so the initial distribution is one more row.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from pathloom.analyses.clusters.habits import DirichletRows, Habits
from pathloom.analyses.clusters.options import MixtureOptions
from pathloom.analyses.core.arrays import Floats, Ints, rownorm, run_numbers, run_starts, to_offsets
from pathloom.analyses.core.compilation import njit
from pathloom.analyses.core.parallel import generator, spread
from pathloom.analyses.core.simd import exp
from pathloom.analyses.network.tally import Tally

SCREENED_UNITS = 10_000
"""With more units than this, the starts are compared on a random sample and finished on all."""
_SCREENING_ROUNDS = 25
_BATCH_STARTS = 13
_BATCH_UNITS = 128
"""Each unit's total lies between 1 and k, so the product of so many stays finite and takes one logarithm."""
_STRIDE_GROWTH = 1.5
_LONGEST_STRIDE = 30.0
_FAST = {"reassoc", "contract", "arcp"}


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
    """The plain mixture of Markov chains, without habits, on the units' counts."""

    tally: Tally
    options: MixtureOptions

    @cached_property
    def counts(self) -> csr_array:
        return self.tally.matrix()

    @cached_property
    def _rows(self) -> Ints:
        return to_offsets(run_starts(self.tally.cells // self.tally.size))

    def fit(self, k: int) -> Fit:
        """The best of the starts."""
        options = self.options
        n = self.tally.n_units
        if k == 1:
            only = Fit(self.tally.total()[:, None], np.array([float(n)]))
            return replace(_advance((self, 1), [only])[0], converged=True)
        best = self.screen(k)[: max(3, options.n_starts // 10)]
        if n > SCREENED_UNITS:
            best = [Fit(fit.sums, fit.mass) for fit in best]
        parts = [best[at : at + 3] for at in range(0, len(best), 3)]
        finished = spread(_advance, (self, options.max_iter), parts, f"Finishing k = {k}")
        return max((fit for part in finished for fit in part), key=lambda fit: fit.log_likelihood)

    def screen(self, k: int) -> list[Fit]:
        """Every start after its first rounds, the best first."""
        screened = self._sample() if self.tally.n_units > SCREENED_UNITS else self
        starts = range(self.options.n_starts)
        batches = [starts[at : at + _BATCH_STARTS] for at in starts[::_BATCH_STARTS]]
        fits = [fit for batch in spread(_start, (screened, k), batches, f"Starting k = {k}") for fit in batch]
        return sorted(fits, key=lambda fit: -fit.log_likelihood)

    def _sample(self) -> "Chains":
        drawn = generator(self.options.seed).choice(self.tally.n_units, SCREENED_UNITS, replace=False)
        rows = self.counts[np.sort(drawn)]
        offsets = rows.indptr.astype(np.int64)
        columns = rows.indices.astype(np.int32)
        return Chains(replace(self.tally, offsets=offsets, columns=columns, values=rows.data), self.options)

    @cached_property
    def _row_of_cell(self) -> Ints:
        return run_numbers(self._rows)

    def logs(self, sums: Floats, mass: Floats) -> tuple[Floats, Floats]:
        """The M step: the logarithms of each cell's probability, and of the mixing weights."""
        smooth = self.options.smooth
        states = self.tally.size - 1
        totals = np.add.reduceat(sums, self._rows[:-1]) + states * smooth
        return np.log((sums + smooth) / totals[self._row_of_cell]), np.log(mass / mass.sum(axis=0))

    def posterior(self, fit: Fit) -> Floats:
        cells, mixing = self.logs(fit.sums, fit.mass)
        joint = self.counts @ cells + mixing
        joint = np.exp(joint - joint.max(axis=1, keepdims=True))
        return np.asarray(joint / joint.sum(axis=1, keepdims=True))


def fit_habits(rows: DirichletRows, shares: Floats, options: MixtureOptions) -> tuple[Habits, int, bool]:
    """EM with habits, from each unit's share in each kind: the fit, its rounds, and whether it converged.

    EM crawls where components overlap, so its steps are overrelaxed (Salakhutdinov and Roweis): each goes
    further than the last while the likelihood rises, and one that lowers it gives way to the plain step.
    """
    habits = plain = rows.of_shares(shares + 1e-12, rows.one_kind.kappa)
    entries = (rows.tally.offsets, rows.terms.of_entry, np.ones(len(rows.terms.of_entry)))
    before = -np.inf
    stride = 1.0
    for n_iter in range(1, options.max_iter + 1):
        by_term, shared = rows.logs(habits)
        sums = np.zeros(by_term.shape)
        mass = np.zeros(len(habits.mixing))
        after = np.array([shared])
        _expect(*entries, by_term, np.log(habits.mixing), sums, mass, after)
        if after[0] < before and habits is not plain:
            habits = plain
            stride = 1.0
            continue
        if abs(after[0] - before) <= options.tol * rows.tally.n_units:
            return habits, n_iter, True
        before = after[0]
        plain = rows.improve(habits, sums, mass)
        habits = plain if stride == 1 else _beyond(rows, habits, plain, stride)
        stride = min(stride * _STRIDE_GROWTH, _LONGEST_STRIDE)
    return plain, options.max_iter, False


def _beyond(rows: DirichletRows, start: Habits, step: Habits, stride: float) -> Habits:
    """`stride` times the step, in the logarithms of the probabilities. The extra is held to a factor of e."""

    def extended(old: Floats, new: Floats) -> Floats:
        return np.asarray(new * np.exp(np.clip((stride - 1) * np.log(new / old), -1, 1)))

    means = extended(start.means, step.means)
    means *= rows.row_totals(step.means) / rows.row_totals(means)
    return Habits(means, step.kappa, rownorm(extended(start.mixing, step.mixing)))


def _start(plan: tuple[Chains, int], numbers: range) -> list[Fit]:
    """The fits from some numbered random starts, after the rounds on which starts are compared."""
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
    tally = chains.tally
    fits = list(fits)
    while running := [i for i, fit in enumerate(fits) if not fit.converged and fit.n_iter < rounds]:
        sums = np.stack([fits[i].sums for i in running], axis=-1)
        mass = np.stack([fits[i].mass for i in running], axis=-1)
        before = np.array([fits[i].log_likelihood for i in running])
        n_iter = fits[running[0]].n_iter
        while True:
            cells, mixing = chains.logs(sums, mass)
            new_sums = np.zeros(sums.shape)
            new_mass = np.zeros(mass.shape)
            after = np.zeros(len(running))
            flat = cells.reshape(len(cells), -1), mixing.ravel(), new_sums.reshape(len(cells), -1)
            _expect(tally.offsets, tally.columns, tally.values, *flat, new_mass.reshape(-1), after)
            n_iter += 1
            settled = np.abs(after - before) <= chains.options.tol
            if settled.any() or n_iter == rounds:
                break
            sums = new_sums
            mass = new_mass
            before = after
        for lane, i in enumerate(running):
            # A fit that ends keeps the counts behind its log-likelihood; one that goes on takes the new ones.
            ends = settled[lane] or n_iter == chains.options.max_iter
            kept_sums = sums if ends else new_sums
            kept_mass = mass if ends else new_mass
            fits[i] = Fit(
                kept_sums[..., lane], kept_mass[:, lane], float(after[lane]), n_iter, bool(settled[lane])
            )
    return fits


@njit(cache=True, nogil=True, fastmath=_FAST, error_model="numpy")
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
    """The E step of several starts at once. It adds to `sums`, `mass` and `log_likelihood`.

    Lane `m * starts + s` is component m of start s, so that the inner loops are contiguous and vectorised.
    For each batch of units, `shares` first holds their log-likelihoods, and then their posteriors.
    """
    lanes = len(log_mixing)
    units = len(offsets) - 1
    by_lane = np.empty(lanes)
    shares = np.empty((lanes, _BATCH_UNITS))
    for head in range(0, units, _BATCH_UNITS):
        size = min(_BATCH_UNITS, units - head)
        for unit in range(size):
            for lane in range(lanes):
                by_lane[lane] = log_mixing[lane]
            for entry in range(np.uint64(offsets[head + unit]), np.uint64(offsets[head + unit + 1])):
                cell = np.uint32(columns[entry])
                count = values[entry]
                for lane in range(lanes):
                    by_lane[lane] += count * log_cells[cell, lane]
            for lane in range(lanes):
                shares[lane, unit] = by_lane[lane]
        _normalise(shares, size, mass, log_likelihood)
        for unit in range(size):
            for lane in range(lanes):
                by_lane[lane] = shares[lane, unit]
            for entry in range(np.uint64(offsets[head + unit]), np.uint64(offsets[head + unit + 1])):
                cell = np.uint32(columns[entry])
                count = values[entry]
                for lane in range(lanes):
                    sums[cell, lane] += count * by_lane[lane]


@njit(nogil=True, fastmath=_FAST, error_model="numpy")
def _normalise(shares: Floats, size: int, mass: Floats, log_likelihood: Floats) -> None:
    """Turn the log-likelihoods of the first `size` units into posteriors, by log-sum-exp for each start.

    The posteriors are added to `mass`, and each start's total to `log_likelihood`.
    """
    lanes = len(shares)
    starts = len(log_likelihood)
    top = np.empty(size)
    total = np.empty(size)
    for start in range(starts):
        top[:] = -np.inf
        total[:] = 0.0
        for lane in range(start, lanes, starts):
            row = shares[lane]
            for unit in range(size):
                top[unit] = max(top[unit], row[unit])
        for lane in range(start, lanes, starts):
            row = shares[lane]
            for unit in range(size):
                row[unit] = exp(row[unit] - top[unit])
                total[unit] += row[unit]
        for lane in range(start, lanes, starts):
            row = shares[lane]
            added = 0.0
            for unit in range(size):
                row[unit] /= total[unit]
                added += row[unit]
            mass[lane] += added
        log_likelihood[start] += top.sum() + np.log(total.prod())
