"""Array types, and the few operations on runs, keys and matrices that every analysis needs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pathloom.analyses.core.parallel import cores, side_by_side

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]

PATH_TOLERANCE = 1e-10
"""Path lengths within this relative distance are equal."""

_BLOCK = 1 << 16
_LONG_SORT = 1 << 20


def gather(values: NDArray[Any], index: Ints) -> NDArray[Any]:
    """`values[index]` for a long index, on all cores.

    NumPy first copies an index to 64 bits. Block by block, that copy stays in the cache.
    """
    if len(index) <= _BLOCK or values.dtype == object:
        return np.asarray(values.take(index))
    gathered = np.empty(len(index), dtype=values.dtype)

    def fill(starts: Ints) -> None:
        for start in starts:
            gathered[start : start + _BLOCK] = values.take(index[start : start + _BLOCK])

    side_by_side(fill, _blocks_by_core(len(index)), len(index))
    return gathered


def _blocks_by_core(length: int) -> list[Ints]:
    """For each core, where the blocks begin that are its part of a long array."""
    starts = np.arange(0, length, _BLOCK)
    return np.array_split(starts, cores()) if len(starts) > 1 else [starts]


def run_starts(*keys: NDArray[Any]) -> Bools:
    """True wherever any key differs from the position before, and at the first position."""
    starts = np.zeros(len(keys[0]), dtype=bool)
    starts[:1] = True
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return starts


def to_offsets(starts: Bools) -> Ints:
    """Where each run begins, followed by the total length."""
    return np.append(np.flatnonzero(starts), len(starts))


def offsets_of(lengths: Ints) -> Ints:
    """The offsets of runs with these lengths."""
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))


def run_numbers(offsets: Ints) -> Ints:
    """For each position, the number of the run that holds it."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def ranks_in_runs(keys: Ints) -> Ints:
    """For each key, how many equal ones stand right before it: 0, 1, 0 for 5, 5, 7."""
    position = np.arange(len(keys))
    return position - np.maximum.accumulate(np.where(run_starts(keys), position, 0))


def stable_order(key: Ints) -> Ints:
    """A stable argsort of integers from -1 to 2**31."""
    packed = _sorted_with_positions(key)
    packed &= 0xFFFFFFFF
    return packed


def stable_runs(key: Ints) -> tuple[Ints, Bools]:
    """The `stable_order` of fewer than 2**31 keys, and where each run of equal keys then starts."""
    packed = _sorted_with_positions(key)
    order = packed.astype(np.int32)
    packed >>= 32
    return order, run_starts(packed)


def _sorted_with_positions(key: Ints) -> Ints:
    """Each key in the upper 32 bits and its position in the lower, in order.

    That lets NumPy use its SIMD sort, which is several times faster than `argsort`.
    """
    packed = np.empty(len(key), dtype=np.int64)

    def fill(starts: Ints) -> None:
        for start in starts:
            block = packed[start : start + _BLOCK]
            np.left_shift(key[start : start + _BLOCK], 32, out=block, dtype=np.int64)
            block |= np.arange(start, start + len(block))

    side_by_side(fill, _blocks_by_core(len(key)), len(key))
    halves = [packed]
    if len(key) >= _LONG_SORT:
        packed.partition(len(key) // 2)
        halves = np.split(packed, [len(key) // 2])
    side_by_side(np.ndarray.sort, halves, len(key))
    return packed


def tuple_codes(*keys: NDArray[Any]) -> Ints:
    """Number the distinct tuples of the keys from 0, in ascending order, the first key most significant."""
    order = np.lexsort(keys[::-1])
    codes = np.empty(len(order), dtype=np.int64)
    codes[order] = np.cumsum(run_starts(*(key[order] for key in keys))) - 1
    return codes


def divide(numerator: NDArray[Any] | float, denominator: NDArray[Any] | float, *, empty: float) -> Floats:
    """The quotient, with `empty` wherever the denominator is zero."""
    out = np.full(np.broadcast_shapes(np.shape(numerator), np.shape(denominator)), empty, dtype=np.float64)
    np.divide(numerator, denominator, out=out, where=np.not_equal(denominator, 0))
    return out


def rownorm(matrix: NDArray[Any]) -> Floats:
    """Each row divided by its sum. A zero row stays zero."""
    return divide(matrix, matrix.sum(axis=-1, keepdims=True), empty=0.0)


def positions_in_runs(starts: Ints, lengths: Ints) -> Ints:
    """Every position of the runs that begin at `starts`, one run after another."""
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)


def ranks(rows: Floats) -> Floats:
    """Ascending ranks from 1 within each row, ties averaged. NaN ranks last."""
    order = np.argsort(rows, axis=1)
    order += np.arange(len(rows))[:, None] * rows.shape[1]
    order = order.ravel()
    starts = run_starts(rows.ravel()[order])
    starts[:: max(rows.shape[1], 1)] = True
    offsets = to_offsets(starts)
    sizes = np.diff(offsets)
    ranked = np.empty(rows.size)
    ranked[order] = np.repeat(offsets[:-1] % max(rows.shape[1], 1) + (sizes + 1) / 2, sizes)
    return ranked.reshape(rows.shape)


def number_by_first_member(labels: Ints) -> Ints:
    """Renumber groups from 0, in the order of their first members."""
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


def reachable(weights: Floats | Bools) -> Bools:
    """Whether a path, perhaps an empty one, leads from the row's state to the column's."""
    reach = (weights > 0) | np.eye(weights.shape[-1], dtype=bool)
    while not reach.all():
        steps = reach.astype(np.float32)
        further: Bools = steps @ steps > 0
        if np.array_equal(further, reach):
            break
        reach = further
    return reach


def is_constant(values: Floats) -> Bools:
    """Whether the defined values along the last axis agree within a relative 1e-9, or there are none."""
    low = np.fmin.reduce(values, axis=-1)
    high = np.fmax.reduce(values, axis=-1)
    return np.asarray(~(high - low > 1e-9 * np.maximum(np.abs(low), np.abs(high))))


def count_distinct(values: Ints, bins: Ints, n_bins: int) -> Ints:
    """How many different values each bin holds, such as the actors behind each cell. All are 0 or more."""
    pairs = values.astype(np.int64) * n_bins + bins
    pairs.sort()
    return np.bincount(pairs[run_starts(pairs)] % max(n_bins, 1), minlength=n_bins)


def commonest_in(bins: Ints, values: Ints, n_values: int) -> tuple[Ints, Ints]:
    """The bins that occur, and the commonest value in each. Of values that tie, it is the lowest."""
    keys, counts = np.unique(bins.astype(np.int64, copy=False) * n_values + values, return_counts=True)
    if counts.max(initial=0) > 1:  # by bin, and there by falling count
        keys = keys[np.lexsort((-counts, keys // n_values))]
    return np.divmod(keys[run_starts(keys // n_values)], n_values)


def opens_pair(marked: Bools, offsets: Ints) -> Bools:
    """True at each marked position whose successor in its run is marked too, as where a transition begins."""
    opens = np.zeros(len(marked), dtype=bool)
    np.logical_and(marked[:-1], marked[1:], out=opens[:-1])
    opens[offsets[1:] - 1] = False
    return opens


def narrow(values: NDArray[Any]) -> NDArray[Any]:
    """Counts in the smallest type that holds them."""
    small = np.abs(values).astype(np.min_scalar_type(int(np.abs(values).max(initial=0))))
    return small if np.array_equal(small, values) else values
