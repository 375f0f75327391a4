"""Compiled distances: optimal matching, and two that string libraries define differently from R."""

import numpy as np

from pathloom.analyses.core.arrays import Floats, Ints
from pathloom.analyses.core.compilation import njit

_LANES = 16
"""How many strings optimal matching aligns at once, side by side in the processor's vector registers."""


@njit(cache=True, nogil=True)
def hamming(
    a: Ints, a_offsets: Ints, b: Ints, b_offsets: Ints, missing: int, weights: Floats, out: Floats
) -> None:
    """The weight of the positions that differ, once the shorter string is padded with `missing`."""
    for i in range(len(a_offsets) - 1):
        x = a[a_offsets[i] : a_offsets[i + 1]]
        for j in range(len(b_offsets) - 1):
            y = b[b_offsets[j] : b_offsets[j + 1]]
            total = 0.0
            for t in range(max(len(x), len(y))):
                total += weights[t] * ((x[t] if t < len(x) else missing) != (y[t] if t < len(y) else missing))
            out[i, j] = total


@njit(cache=True, nogil=True)
def jaro_winkler(
    a: Ints, a_offsets: Ints, b: Ints, b_offsets: Ints, missing: int, bonus: float, out: Floats
) -> None:
    """The Jaro-Winkler distances, with half transpositions kept, and the prefix bonus at any similarity.

    The matching window only moves right, so each symbol keeps a pointer to its next unused position in x.
    A pair therefore costs its length, and not the square of it. `used` is all false between two pairs.
    """
    unused = np.empty(missing + 2, np.int64)
    first = np.empty(missing + 2, np.int64)
    following = np.empty(len(a), np.int64)
    used = np.zeros(len(a), np.bool_)
    matched = np.empty(len(a), np.int64)
    for i in range(len(a_offsets) - 1):
        x = a[a_offsets[i] : a_offsets[i + 1]]
        # Link the positions of each symbol in x: its first, and for each position the following one.
        first[:] = len(x)
        for t in range(len(x) - 1, -1, -1):
            following[t] = first[x[t]]
            first[x[t]] = t
        for j in range(len(b_offsets) - 1):
            y = b[b_offsets[j] : b_offsets[j + 1]]
            reach = max(max(len(x), len(y)) // 2 - 1, 0)
            matches = 0
            for t in range(len(y)):
                unused[y[t]] = first[y[t]]
            # Match each symbol of y to its first unused position in x that is within reach.
            for t in range(len(y)):
                at = unused[y[t]]
                while at < len(x) and at < t - reach:
                    at = following[at]
                if at < len(x) and at <= t + reach:
                    used[at] = True
                    matched[matches] = y[t]
                    matches += 1
                    at = following[at]
                unused[y[t]] = at
            # Count the matches that come in another order in x than in y.
            transposed = 0
            seen = 0
            for t in range(len(x)):
                if used[t]:
                    transposed += x[t] != matched[seen]
                    seen += 1
                    used[t] = False
            prefix = 0
            while prefix < min(len(x), len(y), 4) and x[prefix] == y[prefix]:
                prefix += 1
            if matches:
                jaro = (matches / len(x) + matches / len(y) + (matches - transposed / 2) / matches) / 3
            else:
                jaro = 1.0 if len(x) + len(y) == 0 else 0.0
            out[i, j] = (1 - jaro) * (1 - prefix * bonus)


@njit(cache=True, nogil=True, fastmath={"nnan", "nsz"})
def best_alignments(
    a: Ints, a_offsets: Ints, b: Ints, b_offsets: Ints, savings: Floats, places: Ints, out: Floats
) -> None:
    """The most that an alignment of each two strings saves (Needleman-Wunsch), in the columns `places`.

    The strings of b come shortest first, and are taken `_LANES` at a time with their positions interleaved.
    `profile` has what each symbol saves against each of those positions. Past a string's end that is 0, which
    changes no total, so the last position holds the answer of every lane.
    """
    count = len(b_offsets) - 1
    for first in range(0, count, _LANES):
        lanes = min(_LANES, count - first)
        width = _LANES * (b_offsets[first + lanes] - b_offsets[first + lanes - 1])
        profile = np.zeros((len(savings), width))
        for lane in range(lanes):
            y = b[b_offsets[first + lane] : b_offsets[first + lane + 1]]
            for symbol in range(len(savings)):
                for t in range(len(y)):
                    profile[symbol, t * _LANES + lane] = savings[symbol, y[t]]
        rows = np.zeros((2, width + _LANES))
        for i in range(len(a_offsets) - 1):
            rows[0] = 0.0
            last = 0
            for at in range(a_offsets[i], a_offsets[i + 1]):
                _align_next(rows[last], profile[a[at]], rows[1 - last])
                last = 1 - last
            for lane in range(lanes):
                out[i, places[first + lane]] = rows[last, width + lane]


@njit(inline="always")
def _align_next(above: Floats, saved: Floats, row: Floats) -> None:
    """One row of the table: align the two symbols, or pass over either."""
    for t in range(len(saved)):
        row[t + _LANES] = max(above[t] + saved[t], above[t + _LANES], row[t])
