"""What pairs of states would occur by chance, if each piece of a sequence were shuffled.

A piece is a stretch of a sequence with no missing state. Nothing is shuffled: the moments have closed forms.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.special import betainc

from pathloom.analyses.comparison.scores import Sparse
from pathloom.analyses.core.arrays import Floats, Ints, divide, offsets_of, run_numbers, stable_order
from pathloom.analyses.patterns.windows import Windows, tallied

_TERMS_AT_ONCE = 1 << 22
_ROUNDING = 1e-9
_MOST_SHARE = 0.05
_MOST_TIMES_MEAN = 3


@dataclass(frozen=True, slots=True, eq=False)
class Chance:
    """For one lag. Each array is states × states, with the source in the row."""

    expected: Floats
    variance: Floats
    """Of the number of pairs, over all shuffles."""
    surplus: Floats
    """The sum over the units of their observed less expected pairs, each times the unit's weight."""
    squares: Floats
    """The sum of the squares of the same."""
    units: Ints
    """How many units' pairs differ from those that they expect."""


@dataclass(frozen=True, eq=False)
class Pieces:
    """The pieces of some sequences, and how many events of each state each piece has."""

    windows: Windows
    unit_of_sequence: Ints

    @cached_property
    def _firsts(self) -> Ints:
        room = self.windows.room
        return np.flatnonzero((room > 0) & (np.append(0, room[:-1]) <= 1))

    @cached_property
    def _lengths(self) -> Floats:
        return self.windows.room[self._firsts].astype(np.float64)

    @cached_property
    def _counts(self) -> Sparse:
        """Pieces × states."""
        codes = self.windows.codes
        piece = run_numbers(offsets_of(self.windows.room[self._firsts]))
        return tallied(piece, codes[codes >= 0], (len(self._firsts), len(self.windows.states)))

    @cached_property
    def _sources(self) -> tuple[Ints, Sparse]:
        """Each pair of a unit and a state that it has, as one number, and those pairs × pieces of counts."""
        counts = self._counts
        piece = run_numbers(counts.indptr)
        unit = self.unit_of_sequence[self.windows.sequence[self._firsts]].astype(np.int64)
        keys, row = np.unique(unit[piece] * counts.shape[1] + counts.indices, return_inverse=True)
        order = stable_order(row)
        rows = (counts.data[order], piece[order], offsets_of(np.bincount(row)))
        return keys, Sparse(rows, shape=(len(keys), counts.shape[0]))

    @cached_property
    def _weights(self) -> Floats:
        """Of each unit. One with very many of the events counts as if it had fewer, and the others in full.

        Its square would otherwise fill the denominator, and keep z near 2 however alike the others are.
        """
        events = np.bincount(self.unit_of_sequence[self.windows.sequence[self._firsts]], self._lengths)
        most = max(_MOST_SHARE * events.sum(), _MOST_TIMES_MEAN * events[events > 0].mean())
        return np.asarray(most / np.maximum(events, most))

    def _per_arrangement(self, ways: Floats, events: int) -> Floats:
        """For each piece, `ways` over the number of ordered choices of so many of its events."""
        return divide(ways, np.prod([self._lengths - taken for taken in range(events)], axis=0), empty=0.0)

    def chance(self, lag: int) -> Chance:
        """A piece of L events, m_i of state i, expects (L - lag)·m_i·(m_j - [i = j]) / (L·(L - 1))."""
        rate = self._per_arrangement(np.maximum(self._lengths - lag, 0), 2)
        counts = self._counts
        expected = _products(counts, counts.data, rate)
        np.fill_diagonal(expected, _sums(counts, counts.data * (counts.data - 1), rate))
        return Chance(expected, expected + self._excess_variance(lag, rate), *self._by_unit(lag, rate))

    def _excess_variance(self, lag: int, rate: Floats) -> Floats:
        """The sum over pieces of E[O·(O - 1)] - E[O]², which counts the ways for two pairs to occur at once.

        Two pairs take four events, unless one begins where the other ends. Only a repeat can do that.
        """
        pairs = np.maximum(self._lengths - lag, 0)
        chained = 2 * np.maximum(self._lengths - 2 * lag, 0)
        apart = self._per_arrangement(pairs * (pairs - 1) - chained, 4)
        counts = self._counts
        m = counts.data
        two = m * (m - 1)
        excess = _products(counts, two, apart) - _products(counts, m**2, rate**2)
        repeats = _sums(counts, two * (m - 2) * (m - 3), apart) - _sums(counts, two**2, rate**2)
        np.fill_diagonal(excess, repeats + _sums(counts, two * (m - 2), self._per_arrangement(chained, 3)))
        return excess

    def _by_unit(self, lag: int, rate: Floats) -> tuple[Floats, Floats, Ints]:
        """`Chance.surplus`, `squares` and `units`, from a sparse row for each unit and source."""
        windows = self.windows
        counts = self._counts
        size = counts.shape[1]
        keys, sources = self._sources
        state = keys % size
        starts = windows.starts(lag + 1)
        unit = self.unit_of_sequence[windows.sequence[starts]].astype(np.int64)
        row = np.searchsorted(keys, unit * size + windows.codes[starts])
        observed = tallied(row, windows.codes[starts + lag], (len(keys), size))
        # The product below also pairs each event with itself, which this makes up for.
        with_itself = Sparse((sources @ rate, state, np.arange(len(keys) + 1)), shape=observed.shape)
        observed = observed + with_itself
        targets = Sparse(sparse.diags_array(rate) @ counts)

        weights = self._weights[keys // size]
        sums, squares = np.zeros((2, size * size))
        units = np.zeros(size * size, dtype=np.int64)
        terms = np.cumsum(np.minimum(sources.sign() @ np.diff(counts.indptr), size))
        firsts = np.flatnonzero(np.diff(terms // _TERMS_AT_ONCE, prepend=-1)).tolist()
        for first, last in pairwise([*firsts, len(keys)]):
            surplus = observed[first:last] - sources[first:last] @ targets
            differs = np.abs(surplus.data) > _ROUNDING
            cells = (np.repeat(state[first:last] * size, np.diff(surplus.indptr)) + surplus.indices)[differs]
            weighted = (surplus.data * np.repeat(weights[first:last], np.diff(surplus.indptr)))[differs]
            sums += np.bincount(cells, weighted, size * size)
            squares += np.bincount(cells, weighted**2, size * size)
            units += np.bincount(cells, minlength=size * size)
        return sums.reshape(size, size), squares.reshape(size, size), units.reshape(size, size)


def _products(counts: Sparse, values: Floats, weights: Floats) -> Floats:
    """States × states: the weighted sum over pieces of value_i·value_j, with `values` in place of counts."""
    plain = Sparse((values, counts.indices, counts.indptr), shape=counts.shape)
    weighted = values * np.repeat(weights, np.diff(counts.indptr))
    return np.asarray((plain.T @ Sparse((weighted, counts.indices, counts.indptr), counts.shape)).toarray())


def _sums(counts: Sparse, values: Floats, weights: Floats) -> Floats:
    """For each state, the weighted sum of its `values` over the pieces."""
    weighted = values * np.repeat(weights, np.diff(counts.indptr))
    return np.bincount(counts.indices, weighted, counts.shape[1]).astype(np.float64)


def p_by_event(observed: Floats, expected: Floats, variance: Floats) -> Floats:
    """Twice the smaller mid-tail of the counts, in binomial distributions with these means and variances.

    A rare pair's units nearly all fall a little short of what they expect, which looks certain to the test by
    unit. This test knows how few pairs were to be expected at all.
    """
    chance = np.clip(1 - variance / expected, 1e-6, 1 - 1e-6)
    trials = expected / chance

    def at_least(count: Floats) -> Floats:
        tail = betainc(np.maximum(count, 1), np.maximum(trials - count + 1, 1e-12), chance)
        return np.where(count < 1, 1.0, tail)

    upper = (at_least(observed) + at_least(observed + 1)) / 2
    return np.asarray(2 * np.minimum(upper, 1 - upper))
