"""Markov chains with habits: each unit draws its own rows from a Dirichlet distribution around its kind's.

Row i of a unit of kind m is Dirichlet(κ_i · mean_mi), so its counts are Dirichlet-multinomial. However long
a unit is watched, a row tells no more about its kind than 1 + κ_i independent steps would.

The likelihood of a cell depends only on its count. Each pair of a cell and a count that occurs is a
*term*, the gamma functions are evaluated once for each term, and a unit is the sum of its terms.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.special import chdtrc, gammaln, psi

from pathloom.analyses.core.arrays import (
    Bools,
    Floats,
    Ints,
    divide,
    offsets_of,
    run_numbers,
    run_starts,
    to_offsets,
)
from pathloom.analyses.network.tally import Tally

LEAST_KAPPA = 0.1
MOST_KAPPA = 1e4
"""At this concentration, units do not measurably differ."""
_NUDGE = 0.01
"""The step in ln κ over which the curvature of the likelihood is measured."""
_MOST_ROUNDS = 100
_SETTLED = 1e-3
"""A fit to given shares ends when no probability moves by this much, nor any ln κ."""


@dataclass(frozen=True, slots=True, eq=False)
class Habits:
    """The parameters of a mixture with habits."""

    means: Floats
    """Cells × kinds: the probabilities of each kind's typical unit."""
    kappa: Floats
    """The concentration of each row, which the kinds share."""
    mixing: Floats


@dataclass(frozen=True, slots=True, eq=False)
class _Terms:
    """The distinct pairs of a key and a count, sorted, and which of them each entry is."""

    keys: Ints
    counts: Floats
    of_entry: Ints

    @staticmethod
    def of(keys: Ints, counts: Floats) -> "_Terms":
        whole = counts.astype(np.int64)
        most = np.zeros(int(keys.max()) + 1, dtype=np.int64)
        np.maximum.at(most, keys, whole)
        offsets = offsets_of(most)
        slots = offsets[keys] + whole - 1
        used = np.zeros(offsets[-1], dtype=bool)
        used[slots] = True
        found = np.flatnonzero(used)
        found_keys = np.searchsorted(offsets, found, side="right") - 1
        of_entry = (np.cumsum(used, dtype=np.int32) - 1)[slots]
        return _Terms(found_keys, found - offsets[found_keys] + 1.0, of_entry)

    def log_rising(self, alpha: Floats) -> Floats:
        """ln Γ(α + count) - ln Γ(α) for each term. `alpha` has a row for each key."""
        return np.asarray(gammaln(alpha[self.keys] + self.counts[:, None]) - gammaln(alpha)[self.keys])

    def draws(self, alpha: Floats) -> Floats:
        """The slope of `log_rising` in ln α: how many independent draws each count is worth."""
        alpha_of_term = alpha[self.keys]
        return np.asarray(alpha_of_term * (psi(alpha_of_term + self.counts[:, None]) - psi(alpha)[self.keys]))


class DirichletRows:
    """The units' counts, from `Strings.transitions_and_starts`, as Dirichlet-multinomial rows."""

    def __init__(self, tally: Tally, smooth: float = 0.01) -> None:
        self.tally = tally
        self.smooth = smooth
        row_offsets = to_offsets(run_starts(tally.cells // tally.size))
        self.first_cells = row_offsets[:-1]
        self.row_of_cell = run_numbers(row_offsets)
        self.terms = _Terms.of(tally.columns, tally.values)
        self._first_terms = np.flatnonzero(run_starts(self.terms.keys))

        # A unit's entries are sorted by cell, so those of one row lie together.
        row_of_entry = self.row_of_cell[tally.columns]
        self._runs = to_offsets(run_starts(run_numbers(tally.offsets), row_of_entry))
        self._departures = _Terms.of(
            row_of_entry[self._runs[:-1]], np.add.reduceat(tally.values, self._runs[:-1])
        )
        self._departure_units = np.bincount(self._departures.of_entry)

    @cached_property
    def _unit_terms(self) -> csr_array:
        entries = (np.ones(len(self.tally.values)), self.terms.of_entry, self.tally.offsets)
        return csr_array(entries, (self.tally.n_units, len(self.terms.keys)))

    @cached_property
    def variable(self) -> Bools:
        """The rows in which habits could show: they have two targets, and two units leave them twice."""
        twice = self._sum_departures(self._departures.counts > 1)
        return np.asarray((np.bincount(self.row_of_cell) > 1) & (twice > 1))

    def n_params(self, k: int) -> int:
        """The free parameters of k components. Transitions that nobody makes are not counted."""
        return k * (len(self.row_of_cell) - len(self.first_cells)) + k - 1 + int(self.variable.sum())

    def row_totals(self, by_cell: Floats) -> Floats:
        """For each cell, along the first axis, the sum over its row."""
        return np.add.reduceat(by_cell, self.first_cells)[self.row_of_cell]

    def _sum_departures(self, by_term: Floats | Bools) -> Floats:
        """For each row, the sum over the units that leave it."""
        return np.bincount(self._departures.keys, by_term * self._departure_units).astype(np.float64)

    @cached_property
    def one_kind(self) -> Habits:
        """The fit in which all units are of one kind."""
        return self.of_shares(np.ones((self.tally.n_units, 1)), self._moment_kappa())

    def _moment_kappa(self) -> Floats:
        """A start for κ. Two steps of a unit from one state agree more often than two of different units."""
        rows = len(self.first_cells)
        totals = self.tally.total()
        by_chance = np.bincount(self.row_of_cell, (totals / self.row_totals(totals)) ** 2)
        values = self.tally.values
        agreeing = np.bincount(self.row_of_cell[self.tally.columns], values * (values - 1), rows)
        pairs = self._sum_departures(self._departures.counts * (self._departures.counts - 1))
        correlation = divide(agreeing - pairs * by_chance, pairs * (1 - by_chance), empty=0.0)
        return np.asarray(1 / np.clip(correlation, 1 / MOST_KAPPA, 0.5))

    @cached_property
    def one_kind_log_likelihood(self) -> float:
        return self.expect(self.one_kind)[1]

    def discounted(self, kappa: Floats) -> Tally:
        """The counts, each divided by its row's design effect, so that no busy unit outweighs the rest."""
        departures = self._departures
        effects = 1 + (departures.counts - 1) / (1 + kappa[departures.keys])
        by_entry = np.repeat(effects[departures.of_entry], np.diff(self._runs))
        return replace(self.tally, values=self.tally.values / by_entry)

    @cached_property
    def have_habits(self) -> bool:
        """Whether the units differ by more than one chain would make them: a likelihood ratio test at 1%."""
        if not self.variable.any():
            return False
        totals = self.tally.total()
        one_chain = float(totals @ np.log(self._shares_of_row(totals[:, None])[:, 0]))
        gain = self.one_kind_log_likelihood - one_chain
        return bool(chdtrc(self.variable.sum(), max(2 * gain, 0.0)) < 0.01)

    def _shares_of_row(self, by_cell: Floats) -> Floats:
        return (by_cell + self.smooth) / (self.row_totals(by_cell) + (self.tally.size - 1) * self.smooth)

    def of_shares(self, shares: Floats, kappa: Floats, settled: float = _SETTLED) -> Habits:
        """The best parameters where each unit belongs to the kinds by these shares (units × kinds)."""
        sums = self._unit_terms.T @ shares
        mass = shares.sum(axis=0)
        means = self._shares_of_row(np.add.reduceat(sums * self.terms.counts[:, None], self._first_terms))
        habits = Habits(means, np.where(self.variable, kappa, MOST_KAPPA), mass / mass.sum())
        for _ in range(_MOST_ROUNDS):
            before = habits
            habits = self.improve(before, sums, mass)
            moved = np.abs(np.log(habits.kappa / before.kappa)).max()
            if max(moved, np.abs(habits.means - before.means).max()) < settled:
                break
        return habits

    def improve(self, habits: Habits, sums: Floats, mass: Floats) -> Habits:
        """An M step, from the expected units of each term and kind (`sums`) and of each kind (`mass`).

        The means take Minka's fixed-point step. Each ln κ takes a Newton step of at most 1, or where the
        likelihood is not concave, a step of 1 uphill.
        """
        draws, slope = self._draws_and_slope(habits.means, habits.kappa, sums)
        nudged = self._draws_and_slope(habits.means, habits.kappa * np.exp(_NUDGE), sums)[1]
        curvature = np.maximum((slope - nudged) / _NUDGE, np.abs(slope) + 1e-12)
        kappa = np.clip(habits.kappa * np.exp(slope / curvature), LEAST_KAPPA, MOST_KAPPA)
        kappa[~self.variable] = MOST_KAPPA
        return Habits(self._shares_of_row(draws), kappa, np.maximum(mass / mass.sum(), 1e-300))

    def _draws_and_slope(self, means: Floats, kappa: Floats, sums: Floats) -> tuple[Floats, Floats]:
        """The independent draws of each cell and kind, and the slope of the likelihood in each ln κ."""
        alpha = means * kappa[self.row_of_cell, None]
        draws = np.add.reduceat(sums * self.terms.draws(alpha), self._first_terms)
        expected = self._sum_departures(self._departures.draws(kappa[:, None])[:, 0])
        return draws, np.add.reduceat(draws.sum(axis=1), self.first_cells) - expected

    def logs(self, habits: Habits) -> tuple[Floats, float]:
        """What each term adds to a unit's log-likelihood in each kind, and the total that no kind changes."""
        by_term = self.terms.log_rising(habits.means * habits.kappa[self.row_of_cell, None])
        shared = self._departure_units @ self._departures.log_rising(habits.kappa[:, None])[:, 0]
        return by_term, -float(shared)

    def expect(self, habits: Habits) -> tuple[Floats, float]:
        """The posterior (units × kinds), and the log-likelihood."""
        by_term, shared = self.logs(habits)
        joint = self._unit_terms @ by_term + np.log(habits.mixing)
        top = joint.max(axis=1, keepdims=True)
        joint = np.exp(joint - top)
        total = joint.sum(axis=1, keepdims=True)
        return joint / total, float((top + np.log(total)).sum()) + shared

    def dense_means(self, habits: Habits) -> Floats:
        """Kinds × from × to, where the last row is the start. Unseen cells share what smoothing leaves."""
        means = self.tally.dense(habits.means.T, fill=np.nan)[:, :, :-1]
        unseen = np.isnan(means)
        left = np.maximum(1 - np.nansum(means, axis=2, keepdims=True), 0)
        return np.where(unseen, left / np.maximum(unseen.sum(axis=2, keepdims=True), 1), means)

    def kappa_by_state(self, habits: Habits) -> Floats:
        """The κ of each state, and last that of the start. NaN for a row that cannot show habits."""
        kappa = np.full(self.tally.size, np.nan)
        sources = self.tally.cells[self.first_cells] // self.tally.size
        kappa[sources[self.variable]] = habits.kappa[self.variable]
        return kappa
