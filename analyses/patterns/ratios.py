"""How much more often a run occurs than the network's edges alone would make it."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pathloom.analyses.comparison.scores import Sparse
from pathloom.analyses.core.arrays import Floats, Ints, divide
from pathloom.analyses.core.parallel import spread
from pathloom.analyses.patterns.counting import Occurrences
from pathloom.analyses.patterns.options import PatternOptions
from pathloom.analyses.patterns.windows import tallied
from pathloom.analyses.resampling.engine import Batch, batches_of
from pathloom.analyses.validation.intervals import tail_share
from pathloom.analyses.validation.options import BootstrapOptions

MOST_RESAMPLES = 2000
_BATCH_VALUES = 1 << 22


def ratio_columns(found: Occurrences, units: Ints, options: PatternOptions) -> dict[str, Floats]:
    """Each run's `expected` times, its `ratio`, and the ratio's interval from resampling the units."""
    terms = _Terms.of(found, units)
    totals = terms.by_unit.sum(axis=0)[:, None]
    n_units = terms.by_unit.shape[0]
    ends = np.full((2, len(found)), np.nan)
    if n_units > 1 and len(found):
        width = int(np.clip(_BATCH_VALUES // max(terms.by_unit.shape), 16, 256))
        batches = batches_of(options.seed, min(options.iterations, MOST_RESAMPLES), width)
        draws = np.hstack(list(spread(_resampled, terms, batches, "Resampling")))
        draws.sort(axis=1)  # several times faster than the partitions that quantile would make
        tail = tail_share(BootstrapOptions(alpha=options.alpha), n_units)
        outside = int(tail * (draws.shape[1] - 1))
        ends = draws[:, [outside, -1 - outside]].T
    return {
        "expected": terms.expected(totals)[:, 0],
        "ratio": terms.ratios(totals)[:, 0],
        "ratio_ci_lower": ends[0],
        "ratio_ci_upper": ends[1],
    }


@dataclass(frozen=True, slots=True, eq=False)
class _Terms:
    """The counts that the ratios are made of. The other fields name columns of `by_unit`."""

    by_unit: Sparse
    """Units × counts. The patterns' own come first."""
    openings: Ints
    """For each pattern, the windows of its length that begin with its first state."""
    edges: Ints
    """Patterns × steps: the transitions of each step's edge."""
    departures: Ints
    """Patterns × steps: the transitions out of each step's source."""
    steps: Ints
    """How many steps each pattern has. Its further entries mean nothing."""

    @staticmethod
    def of(found: Occurrences, units: Ints) -> "_Terms":
        windows = found.windows
        size = len(windows.states)
        n_units = int(units.max()) + 1
        unit = units[windows.sequence]

        def by_first_state(length: int) -> Sparse:
            starts = windows.starts(length)
            return tallied(unit[starts], windows.codes[starts], (n_units, size))

        pairs = windows.starts(2)
        edge, n_edges = windows.numbered(pairs, (0, 1))
        steps = found.lengths - 1
        at = found.example[:, None] + np.minimum(np.arange(found.shapes[-1].length - 1), steps[:, None] - 1)
        counts = [tallied(unit[pairs], edge, (n_units, n_edges)), by_first_state(2)]
        counts += [by_first_state(shape.length) for shape in found.shapes]
        openings = n_edges + size * (1 + found.family) + windows.codes[found.example]
        wanted = np.column_stack([openings, edge[np.searchsorted(pairs, at)], n_edges + windows.codes[at]])
        used, columns = np.unique(wanted, return_inverse=True)
        columns = columns.reshape(wanted.shape) + len(found)
        others = sparse.hstack(counts, format="csr")[:, used]
        by_unit = sparse.hstack([found.hits(units, n_units), others], format="csr")
        edges, departures = np.hsplit(columns[:, 1:], 2)
        return _Terms(by_unit, columns[:, 0], edges, departures, steps)

    def expected(self, sums: Floats) -> Floats:
        """Patterns × replicates, from counts × replicates."""
        expected = sums[self.openings]
        for step in range(self.edges.shape[1]):
            going = np.flatnonzero(self.steps > step)
            expected[going] *= sums[self.edges[going, step]]
            expected[going] /= np.maximum(sums[self.departures[going, step]], 1)
        return expected

    def ratios(self, sums: Floats) -> Floats:
        """The same for times / expected. A resample that lacks one of a pattern's edges gives it 0."""
        return divide(sums[: len(self.steps)], self.expected(sums), empty=0.0)


def _resampled(terms: _Terms, batch: Batch) -> Floats:
    from pathloom.analyses.resampling.kernels import multiplicities, weighted_sums

    counts = terms.by_unit
    n_units, n_columns = counts.shape
    values = counts.data.astype(np.int32) if 255 * counts.sum(axis=0).max() < 2**31 else counts.data
    offsets = counts.indptr.astype(np.int64)  # the types that the kernel is compiled for already
    columns = counts.indices.astype(np.int32)
    sums = weighted_sums(multiplicities(batch.bits(n_units)), offsets, columns, values, n_columns)
    return terms.ratios(sums.astype(np.float64))
