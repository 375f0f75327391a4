"""One compiled pass over the sequences, which gathers what their indices are made of."""

import numpy as np

from pathloom.analyses.core.arrays import Bools, Floats, Ints
from pathloom.analyses.core.compilation import njit

SUMS = (
    "length", "states", "commonest", "entropy", "squared_shares",
    "spells", "squared_spells", "longest_spell", "log2_subsequences", "favourable_positions",
)  # fmt: skip
"""The rows that `sequence_sums` gives."""
_RESCALE_BITS = 512


@njit(cache=True, nogil=True)
def sequence_sums(codes: Ints, offsets: Ints, favourable: Bools) -> Floats:
    """A row for each of `SUMS`, and a column for each sequence. A missing state only ends a spell.

    The distinct subsequences of the spells' states double at each spell, less those that the same state's
    previous spell has made already. `before` holds that number for each state, and is rescaled with the total
    so that neither overflows. `counts` and `before` are zero between sequences.
    """
    sums = np.zeros((10, len(offsets) - 1))
    counts = np.zeros(len(favourable), np.int64)
    before = np.zeros(len(favourable))
    met = np.empty(len(favourable), np.int64)
    for sequence in range(len(offsets) - 1):
        length = n_met = spells = spell = squared_spells = longest = favoured = bits = 0
        subsequences = 1.0
        previous = -1
        for state in codes[offsets[sequence] : offsets[sequence + 1]]:
            if state >= 0:
                length += 1
                favoured += length * favourable[state]
                if counts[state] == 0:
                    met[n_met] = state
                    n_met += 1
                counts[state] += 1
                if state != previous:
                    spells += 1
                    spell = 0
                    doubled = 2 * subsequences - before[state]
                    before[state] = subsequences
                    subsequences = doubled
                    if subsequences > 2.0**_RESCALE_BITS:
                        bits += _RESCALE_BITS
                        subsequences /= 2.0**_RESCALE_BITS
                        for at in range(n_met):
                            before[met[at]] /= 2.0**_RESCALE_BITS
                squared_spells += 2 * spell + 1  # (spell + 1)² less spell²
                spell += 1
                longest = max(longest, spell)
            previous = state

        entropy = squared_shares = 0.0
        commonest = most = 0
        for at in range(n_met):
            seen = met[at]
            share = counts[seen] / length
            entropy -= share * np.log(share)
            squared_shares += share * share
            if counts[seen] > most or (counts[seen] == most and seen < commonest):
                commonest = seen
                most = counts[seen]
            counts[seen] = 0
            before[seen] = 0.0
        sums[0, sequence] = length
        sums[1, sequence] = n_met
        sums[2, sequence] = commonest
        sums[3, sequence] = entropy
        sums[4, sequence] = squared_shares
        sums[5, sequence] = spells
        sums[6, sequence] = squared_spells
        sums[7, sequence] = longest
        sums[8, sequence] = bits + np.log2(subsequences)
        sums[9, sequence] = favoured
    return sums
