"""A column of text held as integer codes into its distinct labels."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pathloom.analyses.core.arrays import Bools, Ints, gather, run_starts, tuple_codes

MISSING = -1
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)$"


@dataclass(frozen=True, slots=True, eq=False)
class Coded:
    """Text values. `codes[i]` indexes `labels`, an Arrow array of distinct strings, or is -1 if missing."""

    codes: Ints
    labels: pa.Array

    @staticmethod
    def of(values: pa.Array | pa.ChunkedArray | Sequence[str | None]) -> "Coded":
        """Encode text, plain or dictionary-encoded. Null and the empty string are missing."""
        if not isinstance(values, pa.Array | pa.ChunkedArray):
            values = pa.array(values, pa.large_string())
        codes, distinct = encode(values)
        coded = Coded(codes, distinct.cast(pa.large_string()))
        empty = pc.equal(coded.labels, "").fill_null(True)
        return coded.keep_labels(~empty.to_numpy(zero_copy_only=False))

    @staticmethod
    def each(labels: pa.Array) -> "Coded":
        """A column that holds each of these distinct labels once."""
        return Coded(np.arange(len(labels), dtype=np.int32), labels)

    @staticmethod
    def constant(label: str | None, length: int) -> "Coded":
        return Coded.of([label]).take(np.zeros(length, dtype=np.int32))

    @staticmethod
    def concat(parts: Sequence["Coded"]) -> "Coded":
        codes, labels = encode(pa.concat_arrays([part.labels for part in parts]))
        moves = np.split(codes, np.cumsum([len(part.labels) for part in parts[:-1]], dtype=np.int64))
        recoded = [part._recoded(own, labels).codes for part, own in zip(parts, moves, strict=True)]
        return Coded(np.concatenate(recoded), labels)

    @staticmethod
    def tuples(parts: Sequence["Coded"]) -> "Coded":
        """One column for several: each value is a JSON array, and missing if any of its parts is."""
        if len(parts) == 1:
            return parts[0]
        codes = tuple_codes(*(part.codes for part in parts))
        first = np.unique(codes, return_index=True)[1]
        rows = zip(*(part.take(first).to_list() for part in parts), strict=True)
        labels = [None if None in row else json.dumps(row, ensure_ascii=False) for row in rows]
        return Coded.of(labels).take(codes)

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def names(self) -> list[str]:
        """The labels as Python strings."""
        return list(self.labels.to_pylist())

    def take(self, index: Ints | Bools | slice) -> "Coded":
        return Coded(self.codes[index], self.labels)

    def lookup(self, by_label: NDArray[Any], missing: object) -> NDArray[Any]:
        """For each value, the entry of `by_label` for its label, or `missing`."""
        return gather(np.append(by_label, np.array([missing], dtype=by_label.dtype)), self.codes)

    def _recoded(self, codes: Ints, labels: pa.Array) -> "Coded":
        """The column in which each label has this code among these labels. It copies only if one moves."""
        unmoved = self.codes.dtype == codes.dtype and np.array_equal(codes, np.arange(len(codes)))
        return Coded(self.codes if unmoved else self.lookup(codes, MISSING), labels)

    def on(self, labels: pa.Array | Sequence[str]) -> "Coded":
        """The same values, coded into `labels`. A value that is not among them becomes missing."""
        target = pa.array(labels, pa.large_string())
        positions = pc.index_in(self.labels, value_set=target).fill_null(MISSING).to_numpy()
        return self._recoded(positions, target)

    def rename(self, names: pa.Array | Sequence[str | None]) -> "Coded":
        """Give each label a new name. Labels with the same name merge, and None makes one missing."""
        renamed = Coded.of(names)
        return Coded(self.lookup(renamed.codes, MISSING), renamed.labels)

    def keep_labels(self, keep: Bools) -> "Coded":
        """Make the values of the other labels missing."""
        return self if keep.all() else self.on(self.labels.filter(keep))

    def compact(self) -> "Coded":
        """The same column, without the labels that no value uses."""
        if 10 * len(self) < len(self.labels):
            distinct = np.unique(self.codes[self.codes >= 0])
            codes = np.where(self.codes >= 0, np.searchsorted(distinct, self.codes), MISSING)
            return Coded(codes.astype(np.int32), self.labels.take(distinct))
        used = np.zeros(len(self.labels) + 1, dtype=bool)
        start = 0
        while start < len(self) and not used[:-1].all():  # most often the first values use every label
            end = start + min(start + 20_000, 200_000)
            codes = self.codes[start:end]
            used[codes[run_starts(codes)]] = True
            start = end
        return self.keep_labels(used[:-1])

    def numbers(self) -> NDArray[np.float64] | None:
        """Each label as a number, or None unless all of them are numbers."""
        return _numbers(self.labels)

    def in_natural_order(self) -> "Coded":
        """The column with its used labels sorted: numbers as numbers, tuples by their last part first."""
        return self._sorted(lambda text: text)

    def in_reading_order(self) -> "Coded":
        """As `in_natural_order`, with "week 2" before "week 10". It is the order of groups and periods."""
        return self._sorted(_with_padded_numbers)

    def _sorted(self, text_key: Callable[[pa.Array], pa.Array]) -> "Coded":
        used = self.compact()
        keys: dict[str, Any] = {}
        for position, part in enumerate(reversed(_parts(used.labels))):
            if (numbers := _numbers(part)) is not None:
                keys[f"number{position}"] = numbers
            keys[f"text{position}"] = text_key(part)
        order = pc.sort_indices(pa.table(keys), [(key, "ascending") for key in keys]).to_numpy()
        ranks = np.empty(len(order), dtype=np.int32)
        ranks[order] = np.arange(len(order))
        return used._recoded(ranks, used.labels.take(order))

    def to_list(self, missing: str | None = None) -> list[Any]:
        if len(self.labels) > len(self.codes):
            taken = self.labels.take(pa.array(self.codes, mask=self.codes < 0))
            return list((taken if missing is None else taken.fill_null(missing)).to_pylist())
        return list(self.lookup(np.array(self.names, dtype=object), missing).tolist())

    def to_pandas(self) -> "pd.Categorical[str]":
        return pd.Categorical.from_codes(self.codes, pd.Index(self.names, dtype="str"))


def encode(values: pa.Array | pa.ChunkedArray) -> tuple[Ints, pa.Array]:
    """For values of any type, the distinct ones and each value's place among them, or -1 for null."""
    if isinstance(values, pa.ChunkedArray) and not pa.types.is_dictionary(values.type):
        # Each encoded chunk would carry every distinct value, which is quadratic to unify.
        whole = pa.large_string() if pa.types.is_string(values.type) else values.type
        values = values.cast(whole).combine_chunks()
    encoded = pc.dictionary_encode(values)
    if isinstance(encoded, pa.ChunkedArray):
        encoded = encoded.combine_chunks()
    codes = encoded.indices.cast(pa.int32())
    return (codes.fill_null(MISSING) if codes.null_count else codes).to_numpy(), encoded.dictionary


def _with_padded_numbers(texts: pa.Array) -> pa.Array:
    """Texts whose whole numbers have 18 digits or more, each followed by itself to settle any tie."""
    padded = pc.replace_substring_regex(texts, r"(^|[^\d.])(\d+)", r"\1" + "0" * 18 + r"\2")
    padded = pc.replace_substring_regex(padded, r"(^|[^\d.])0*(\d{18,})", r"\1\2")
    return pc.binary_join_element_wise(padded, texts, pa.scalar("\0", texts.type))


def _numbers(labels: pa.Array) -> NDArray[np.float64] | None:
    if not pc.all(pc.match_substring_regex(labels, _NUMBER)).as_py():
        return None
    return np.asarray(pc.utf8_ltrim(labels, "+").cast(pa.float64()))


def _parts(labels: pa.Array) -> list[pa.Array]:
    """The columns of labels that `Coded.tuples` made, or else the labels themselves."""
    if not pc.all(pc.starts_with(labels, '["')).as_py():
        return [labels]
    try:
        rows = json.loads(f"[{','.join(labels.to_pylist())}]")
        parts = [pa.array(part, pa.large_string()) for part in zip(*rows, strict=True)]
    except (ValueError, TypeError):
        return [labels]
    return parts if len(rows) == len(labels) else [labels]
