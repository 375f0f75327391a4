"""Windows: stretches of neighbouring positions of one sequence, none of them missing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pathloom.analyses.comparison.scores import Sparse
from pathloom.analyses.core.arrays import Ints, offsets_of, run_numbers, run_starts, to_offsets
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.sequences import Sequences

_MOST_KEYS = 1 << 62
_FEW_KEYS = 1 << 16


@dataclass(frozen=True, eq=False)
class Windows:
    """The sequences of one network, or of several groups one after another, on one list of states."""

    states: tuple[str, ...]
    codes: Ints
    """Each event's index in `states`, or -1 where it is missing."""
    offsets: Ints
    group: Ints
    """Of each sequence."""
    actor: Ints
    """Of each sequence. An actor has the same number in every group."""

    @staticmethod
    def of(groups: Sequence[Sequences]) -> "Windows":
        action = groups[0].events.action
        if len(groups) > 1:
            action = Coded.concat([sequences.events.action for sequences in groups])
        return Windows(
            states=tuple(action.names),
            codes=action.codes,
            offsets=offsets_of(np.concatenate([sequences.lengths for sequences in groups])),
            group=np.repeat(np.arange(len(groups)), [len(sequences) for sequences in groups]),
            actor=Coded.concat([sequences.actor for sequences in groups]).compact().codes,
        )

    @cached_property
    def sequence(self) -> Ints:
        """Of each event."""
        return run_numbers(self.offsets)

    @cached_property
    def room(self) -> Ints:
        """For each event, the length of the longest window that begins at it."""
        position = np.arange(len(self.codes))
        stop = np.where(self.codes < 0, position, self.offsets[1:][self.sequence])
        return np.minimum.accumulate(stop[::-1])[::-1] - position

    def starts(self, length: int) -> Ints:
        """Where the windows of this length begin."""
        return np.flatnonzero(self.room >= length)

    def numbered(self, starts: Ints, places: Sequence[int]) -> tuple[Ints, int]:
        """A number for each window, which rises with its states at these places, and a bound on the numbers.

        The states are the digits of a number in base K. They are ranked again before that overflows.
        """
        keys = np.zeros(len(starts), dtype=np.int64)
        span = 1
        for place in places:
            if span * len(self.states) > _MOST_KEYS:
                keys, span = _ranked(keys)
            keys *= len(self.states)
            keys += self.codes[place:][starts]
            span *= len(self.states)
        return (keys, span) if span <= max(len(keys), _FEW_KEYS) else _ranked(keys)


def _ranked(keys: Ints) -> tuple[Ints, int]:
    distinct, ranks = np.unique(keys, return_inverse=True)
    return ranks, len(distinct)


def tallied(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Sparse:
    """How often each pair of a row and a column occurs."""
    bits = shape[1].bit_length()
    keys: Ints = rows.astype(np.int32) if shape[0] << bits < 2**31 else rows.astype(np.int64)
    keys <<= bits
    keys |= columns
    keys.sort()
    offsets = to_offsets(run_starts(keys))
    keys = keys[offsets[:-1]]
    row_offsets = offsets_of(np.bincount(keys >> bits, minlength=shape[0]))
    return Sparse((np.diff(offsets).astype(np.float64), keys & ((1 << bits) - 1), row_offsets), shape=shape)
