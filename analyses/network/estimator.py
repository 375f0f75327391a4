"""The estimators. Each tallies sufficient statistics for every unit, and finishes their sum into weights.

Resamplers see only those two steps, so they serve every estimator and forget none of its options.
"""

import math
from dataclasses import dataclass

import numpy as np

from pathloom.analyses.core.arrays import (
    PATH_TOLERANCE,
    Bools,
    Floats,
    Ints,
    divide,
    offsets_of,
    opens_pair,
    ranks,
    run_numbers,
    run_starts,
    stable_order,
    to_offsets,
)
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.network.options import EstimatorOptions
from pathloom.analyses.network.tally import Tally

_DENSE_VALUES = 1 << 21


@dataclass(frozen=True, slots=True, eq=False)
class Estimator:
    """The rule by which sequences become weights, in two steps: `tally` and `finish`."""

    options: EstimatorOptions
    kept: Bools | None = None
    """In a pruned network, the K × K edges that remain."""

    @property
    def directed(self) -> bool:
        return self.options.method != "co_occurrence" or "normalize" in self.options.scaling

    @property
    def stochastic(self) -> bool:
        """Whether each row was made to sum to 1."""
        by_row = self.options.method == "relative" or "normalize" in self.options.scaling
        return by_row and "betweenness" not in self.options.scaling

    def tally(self, sequences: Sequences, units: Ints) -> Tally:
        """The statistics of each unit, where `units` numbers the unit of each sequence from 0."""
        if self._counts_pairs:
            return _tally_pairs(sequences, units, self.options)
        return self.tally_by_event(sequences, np.repeat(units, sequences.lengths))

    def tally_by_event(self, sequences: Sequences, units: Ints) -> Tally:
        """As `tally`, where `units` numbers the unit of each event, so that a sequence may span several.

        A transition goes to the unit of its second event, and any other pair to that of its sequence's first.
        """
        n_units = int(units.max()) + 1
        if self._counts_pairs:
            return _tally_pairs(sequences, units[sequences.offsets[:-1]], self.options, n_units)
        codes = sequences.codes
        size = len(sequences.states)
        joined = opens_pair(codes >= 0, sequences.offsets)[:-1]
        flat = (codes[:-1] * size + codes[1:])[joined]
        values = None
        if self.options.weighted:
            values = 1 / sequences.count(codes >= 0)[sequences.sequence_of_event[1:][joined]]
        return Tally.of_terms(size, n_units, units[1:][joined], flat, values)

    @property
    def _counts_pairs(self) -> bool:
        return bool(self.options.window) or self.options.method in ("attention", "co_occurrence")

    def finish(self, sums: Floats, tally: Tally) -> Floats:
        """Weights from summed statistics. Both have a row for each replicate and a column for each cell."""
        if not sums.size:
            return sums
        weights = _rownorm(sums, tally) if self.options.method == "relative" else sums
        for scaling in self.options.scaling:
            if scaling != "betweenness":
                weights = _SCALINGS[scaling](weights, tally)
        if self.options.threshold:
            weights = np.where(weights < self.options.threshold * (1 - 1e-12), 0.0, weights)
        if "betweenness" in self.options.scaling:
            weights = _betweenness(weights, tally, directed=self.directed)
        return weights if self.kept is None else weights * self.kept.ravel()[tally.cells]


def _tally_pairs(sequences: Sequences, units: Ints, options: EstimatorOptions, n_units: int = 0) -> Tally:
    """The tally of attention, co-occurrence or windows, which count more than neighbouring events."""
    from pathloom.analyses.network import pairs  # numba takes half a second to import

    starts, ends, first_steps = _windows(sequences, options.window or 1, options.mode == "overlapping")
    decay = 0.0
    scale = 1.0
    within = False
    direction = pairs.FORWARD
    if options.method == "attention":
        decay = scale = math.exp(-1 / options.lambda_)
        direction = ("forward", "backward", "both").index(options.direction)
    elif options.method == "co_occurrence" and options.window:
        within = True
    elif options.method == "co_occurrence":
        decay = 1.0
        direction = pairs.UNORDERED
    size = len(sequences.states)
    by_unit = (stable_order(units), offsets_of(np.bincount(units, minlength=n_units)))
    arguments = (
        np.array(sequences.codes, np.int32),
        starts,
        ends,
        first_steps,
        *by_unit,
        size,
        decay,
        within,
    )

    def run(entries: int) -> tuple[Ints, Ints, Floats]:
        flat = np.empty(entries, dtype=np.int32)
        values = np.empty(entries)
        return pairs.pair_sums(*arguments, direction, flat, values), flat, values

    n_entries = int(run(0)[0][-1])  # a first pass only measures the rows
    offsets, flat, values = run(n_entries)
    values *= scale
    return Tally.of_rows(size, offsets, flat, values)


def _windows(sequences: Sequences, width: int, overlapping: bool) -> tuple[Ints, Ints, Ints]:
    """The first and past-the-last event of every window, and the first window of every sequence."""
    opens = sequences.steps()
    step_offsets = to_offsets(opens)
    n_steps = sequences.count(opens)
    first_step = offsets_of(n_steps)
    stride = 1 if overlapping else width
    n_windows = np.maximum(n_steps - width + 1, 0) if overlapping else (n_steps + width - 1) // width
    first_window = offsets_of(n_windows)
    sequence = run_numbers(first_window)
    begins = first_step[sequence] + (np.arange(len(sequence)) - first_window[sequence]) * stride
    ends = np.minimum(begins + width, first_step[sequence + 1])
    return step_offsets[begins], step_offsets[ends], first_window


def _rownorm(weights: Floats, tally: Tally) -> Floats:
    offsets = to_offsets(run_starts(tally.cells // tally.size))
    totals = np.add.reduceat(weights, offsets[:-1], axis=1)
    totals[totals == 0] = 1
    return np.asarray(weights / np.repeat(totals, np.diff(offsets), axis=1))


def _minmax(weights: Floats, tally: Tally) -> Floats:
    every_cell = len(tally.cells) == tally.size**2
    low = weights.min(axis=1, keepdims=True) if every_cell else 0.0
    span = weights.max(axis=1, keepdims=True) - low
    return np.where(span > 0, divide(weights - low, span, empty=0.0), weights)


def _max(weights: Floats, _: Tally) -> Floats:
    return divide(weights, weights.max(axis=1, keepdims=True), empty=0.0)


def _rank(weights: Floats, _: Tally) -> Floats:
    zero = weights == 0
    return np.where(zero, 0.0, ranks(weights) - zero.sum(axis=1, keepdims=True))


def _betweenness(weights: Floats, tally: Tally, *, directed: bool) -> Floats:
    from pathloom.analyses.core.shortest_paths import edge_betweenness  # numba takes half a second to import

    at_once = max(_DENSE_VALUES // tally.size**2, 1)
    parts = []
    for start in range(0, len(weights), at_once):
        lengths = divide(1.0, tally.dense(weights[start : start + at_once]), empty=np.inf)
        scores = edge_betweenness(lengths, PATH_TOLERANCE, directed=directed)
        parts.append(scores.reshape(-1, tally.size**2)[:, tally.cells])
    return np.concatenate(parts)


_SCALINGS = {"normalize": _rownorm, "minmax": _minmax, "max": _max, "rank": _rank}
