"""The ten dissimilarities, computed in batches so that no caller needs the whole matrix."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from rapidfuzz.distance import OSA, DamerauLevenshtein, Indel, Levenshtein
from rapidfuzz.process import cdist

from pathloom.analyses.clusters.matching import Matching
from pathloom.analyses.clusters.options import DissimilarityOptions, Measure
from pathloom.analyses.clusters.strings import Strings
from pathloom.analyses.core.arrays import Floats, Ints, offsets_of, positions_in_runs
from pathloom.analyses.core.parallel import spread
from pathloom.errors import InputError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Metric = Callable[[Ints, Ints], Floats]
"""The distances from some strings (rows) to others (columns), both given by number."""

MAX_STEPS = 3e11
"""The most steps that edit distances may take in all, which is some minutes of one core."""
_EDITS = {"lv": Levenshtein, "osa": OSA, "dl": DamerauLevenshtein, "lcs": Indel}
_CELLS_A_STEP = {"dl": 1, "om": 4}
"""How many cells of an alignment table one step fills. The other edit distances are bit-parallel: 64."""
_BATCH_ROWS = 128
_BATCH_VALUES = 1 << 18


def measure_for(strings: Strings, options: DissimilarityOptions) -> Measure:
    """The dissimilarity that auto stands for. Where lengths differ, Hamming's mostly measures length."""
    if options.dissimilarity != "auto":
        return options.dissimilarity
    lengths = strings.lengths[strings.lengths > 0]
    return "hamming" if np.ptp(lengths) == 0 and not strings.breaks.any() else "cosine"


def metric_of(strings: Strings, options: DissimilarityOptions, pairs: int) -> Metric:
    """The function that measures distances. It is refused if `pairs` distances would take too long."""
    measure = measure_for(strings, options)
    if measure in ("hamming", "jw"):
        return _Aligned(strings, options)
    if measure in ("qgram", "cosine", "jaccard"):
        return _Grams.of(strings, measure, options.q)
    length = float(strings.lengths.mean())
    if pairs * length**2 / _CELLS_A_STEP.get(measure, 64) > MAX_STEPS:
        raise InputError(
            f"{pairs:,} {measure} distances between strings of about {length:,.0f} events would take too "
            "long. Use the dissimilarity cosine, a smaller sample_size, or shorter sequences."
        )
    return Matching.of(strings, options) if measure == "om" else _Edits(strings.texts(), measure)


@dataclass(frozen=True, slots=True, eq=False)
class _Edits:
    """The edit distances lv, osa, dl and lcs, from RapidFuzz."""

    texts: list[str]
    measure: str

    def __call__(self, rows: Ints, columns: Ints) -> Floats:
        a, b = ([self.texts[i] for i in side.tolist()] for side in (rows, columns))
        return np.asarray(cdist(a, b, scorer=_EDITS[self.measure].distance, dtype=np.float64))


@dataclass(frozen=True, slots=True, eq=False)
class _Aligned:
    """The distances hamming and jw, which compare strings by position."""

    strings: Strings
    options: DissimilarityOptions

    def __call__(self, rows: Ints, columns: Ints) -> Floats:
        from pathloom.analyses.clusters import kernels  # numba takes half a second to import

        a = self.strings.take(rows)
        b = self.strings.take(columns)
        out = np.empty((len(rows), len(columns)))
        both = a.symbols, a.offsets, b.symbols, b.offsets, a.size
        if self.options.dissimilarity == "jw":
            kernels.jaro_winkler(*both, self.options.p, out)
        else:
            decay = self.options.lambda_ if self.options.weighted else 0.0
            kernels.hamming(*both, np.exp(-decay * np.arange(self.strings.lengths.max())), out)
        return out


@dataclass(frozen=True, slots=True, eq=False)
class _Grams:
    """The distances qgram, cosine and jaccard. All follow from inner products of whole counts."""

    features: "csr_array"
    squares: Floats
    measure: str

    @staticmethod
    def of(strings: Strings, measure: str, q: int) -> "_Grams":
        from scipy.sparse import csr_array

        string_of_gram, gram = _find_grams(strings, q)
        if measure != "qgram":
            # A string too short for a gram is its own feature: at 0 from its like, and at 1 from the rest.
            bare = np.flatnonzero(np.bincount(string_of_gram, minlength=len(strings)) == 0)
            text_numbers = pd.factorize(np.array(strings.take(bare).texts(), dtype=object))[0].astype(
                np.int32
            )
            string_of_gram = np.append(string_of_gram, bare)
            gram = np.append(gram, text_numbers + gram.max(initial=-1) + 1)
        width = int(gram.max(initial=0)) + 1
        features = csr_array((np.ones(len(gram)), (string_of_gram, gram)), shape=(len(strings), width))
        if measure == "jaccard":
            features.data[:] = 1
        elif measure == "qgram":
            # With a feature for the n-th occurrence of each gram, a product is the sum of the lesser counts.
            counts = features.data.astype(np.int64)
            most = np.zeros(width, dtype=np.int64)
            np.maximum.at(most, features.indices, counts)
            columns = positions_in_runs(offsets_of(most)[features.indices], counts)
            rows = offsets_of(counts)[features.indptr]
            features = csr_array((np.ones(len(columns)), columns, rows), shape=(len(strings), most.sum() + 1))
        return _Grams(features, np.asarray(features.power(2).sum(axis=1), dtype=np.float64), measure)

    def __call__(self, rows: Ints, columns: Ints) -> Floats:
        few = self.features[rows]
        used = np.unique(few.indices)
        shared = np.asarray(self.features[columns][:, used] @ few[:, used].T.toarray(order="C"))
        a = self.squares[rows]
        b = self.squares[columns, None]
        if self.measure == "qgram":
            return np.asarray(a + b - 2 * shared).T
        shared /= np.sqrt(a * b) if self.measure == "cosine" else a + b - shared
        return np.asarray(np.subtract(1, shared, out=shared)).T


def _find_grams(strings: Strings, q: int) -> tuple[Ints, Ints]:
    """The string and the number of every gram. None reaches from one sequence into the next."""
    count = max(len(strings.symbols) - q + 1, 0)
    whole = strings.string_of_symbol[:count] == strings.string_of_symbol[q - 1 :]
    gram = np.zeros(count, dtype=np.int64)
    for step in range(q):
        whole &= ~strings.breaks[step : step + count]
        gram *= strings.size + 2
        gram += strings.symbols[step : step + count]
        gram = pd.factorize(gram, size_hint=1024)[0]
    return strings.string_of_symbol[:count][whole], gram.astype(np.int32)[whole]


def _measure_batch(metric: Metric, batch: tuple[Ints, Ints]) -> Floats:
    return metric(*batch)


def square_matrix(metric: Metric, among: Ints) -> Floats:
    """The matrix among some strings. Each pair is computed once."""
    matrix = np.empty((len(among), len(among)))
    starts = range(0, len(among), _BATCH_ROWS)
    batches = [(among[at : at + _BATCH_ROWS], among[at:]) for at in starts]
    for at, batch in zip(starts, spread(_measure_batch, metric, batches, "Measuring distances"), strict=True):
        matrix[at : at + _BATCH_ROWS, at:] = batch
        matrix[at:, at : at + _BATCH_ROWS] = batch.T
    return matrix


def distances_to_all(metric: Metric, rows: Ints, count: int) -> Iterator[tuple[Ints, Floats]]:
    """The distances from a few strings to all `count` of them, some columns at a time."""
    parts = np.array_split(np.arange(count), -(-count * len(rows) // _BATCH_VALUES))
    return zip(
        parts, spread(_measure_batch, metric, [(rows, part) for part in parts], "Assigning"), strict=True
    )
