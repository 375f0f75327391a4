"""What is clustered: one string of symbols for each unit."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from pathloom.analyses.core.arrays import (
    Bools,
    Ints,
    offsets_of,
    positions_in_runs,
    run_numbers,
    run_starts,
    stable_order,
)
from pathloom.analyses.network.tally import Tally


@dataclass(frozen=True, eq=False)
class Strings:
    """String i is `symbols[offsets[i]:offsets[i + 1]]`, and may be empty.

    Symbols below `size` are states. `size` is a missing state, and `size + 1` parts two sequences of a unit.
    """

    symbols: Ints
    offsets: Ints
    size: int
    states: tuple[str, ...] = ()
    """The names of the states, where the symbols stand for states."""

    @staticmethod
    def of(codes: Ints, sequence_of_code: Ints, units: Ints, size: int) -> "Strings":
        """Join the sequences of each unit, without the missing states (-1) at their ends.

        `sequence_of_code` gives the sequence of each code, and `units` the unit of each sequence.
        """
        present = np.flatnonzero(codes >= 0)
        last = present[np.roll(run_starts(sequence_of_code[present]), -1)]
        last = last[stable_order(units[sequence_of_code[last]])]
        starts = np.searchsorted(sequence_of_code, sequence_of_code[last])
        unit = units[sequence_of_code[last]]
        lengths = last + 1 - starts
        symbols = np.where(codes < 0, size, codes).astype(np.int32)[positions_in_runs(starts, lengths)]
        follows = ~run_starts(unit)
        totals = np.bincount(unit, lengths + follows, int(units.max()) + 1).astype(np.int64)
        return Strings(
            np.insert(symbols, offsets_of(lengths)[:-1][follows], size + 1), offsets_of(totals), size
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @cached_property
    def string_of_symbol(self) -> Ints:
        """For each symbol, the number of the string that holds it."""
        return run_numbers(self.offsets)

    @property
    def positions(self) -> Ints:
        """Each symbol's place in its string, from 0."""
        return np.arange(len(self.symbols)) - self.offsets[self.string_of_symbol]

    @property
    def breaks(self) -> Bools:
        """Which symbols part two sequences of a unit."""
        return np.asarray(self.symbols > self.size)

    def count(self, among: Bools) -> Ints:
        """How many of each string's symbols are `among` the marked ones."""
        return np.bincount(self.string_of_symbol[among], minlength=len(self))

    def take(self, index: Ints) -> "Strings":
        lengths = self.lengths[index]
        symbols = self.symbols[positions_in_runs(self.offsets[index], lengths)]
        return replace(self, symbols=symbols, offsets=offsets_of(lengths))

    def texts(self) -> list[str]:
        """Each string as text, with one character for each symbol."""
        whole = (self.symbols + 1).astype("<u4").tobytes().decode("utf-32-le")
        return [whole[start:end] for start, end in pairwise(self.offsets.tolist())]

    def second_half(self) -> Bools:
        """The symbols of every other sequence of a string, or of the latter half of a lone one."""
        breaks = self.count(self.breaks)
        sequence = np.cumsum(self.breaks) - offsets_of(breaks)[self.string_of_symbol]
        late = 2 * self.positions >= self.lengths[self.string_of_symbol]
        return np.where(breaks[self.string_of_symbol] > 0, sequence % 2 == 1, late)

    def only(self, keep: Bools) -> "Strings":
        """The strings with only the marked symbols."""
        return replace(self, symbols=self.symbols[keep], offsets=offsets_of(self.count(keep)))

    def transitions(self) -> Tally:
        """Each string's counts of transitions."""
        at = self._steps()
        flat = self.symbols[at] * self.size + self.symbols[at + 1]
        return Tally.of_terms(self.size, len(self), self.string_of_symbol[at], flat, None)

    def transitions_and_starts(self, phases: int = 1) -> Tally:
        """Each string's counts of transitions and of first states.

        A first state counts as a step from an added state, which is the last row. With several `phases`, the
        positions are cut into so many stretches, and each stretch has its own rows.
        """
        at = self._steps()
        source = self.symbols[at]
        if phases > 1:
            source = source + self.size * (self.positions[at] * phases // self.lengths.max())
        present = np.flatnonzero(self.symbols < self.size)
        first = present[
            run_starts(self.string_of_symbol[present], np.cumsum(self.breaks, dtype=np.int32)[present])
        ]
        side = phases * self.size + 1
        flat = np.concatenate((source * side + self.symbols[at + 1], (side - 1) * side + self.symbols[first]))
        return Tally.of_terms(side, len(self), self.string_of_symbol[np.concatenate((at, first))], flat, None)

    def _steps(self) -> Ints:
        """Where each transition begins."""
        state = self.symbols < self.size
        return np.flatnonzero(
            state[:-1] & state[1:] & (self.string_of_symbol[:-1] == self.string_of_symbol[1:])
        )
