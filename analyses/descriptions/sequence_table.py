"""A table of the sequences, with their times, indices and clusters, and the indices' means by group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pathloom.analyses.comparison.scores import Sparse
from pathloom.analyses.core.arrays import Floats, Ints, divide, offsets_of, positions_in_runs
from pathloom.analyses.core.result import Result
from pathloom.analyses.core.wording import counted, units_of
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.descriptions.against_rest import AgainstRest, UnitRows, against_rest
from pathloom.analyses.descriptions.distribution import StateDistribution, distribute
from pathloom.analyses.descriptions.groups import Groups, ends_of
from pathloom.analyses.descriptions.indices import indices_of
from pathloom.analyses.descriptions.options import DistributionOptions, SequenceTableOptions
from pathloom.analyses.network.numbering import name_sequences
from pathloom.analyses.validation.agreement import correlate
from pathloom.notes import Note

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing
    from pathloom.analyses.core.result import Kinds

_WHOLE_NUMBERS = ("length", "states", "longest_spell")
_PREVIEWED = ("index", "mean", "sd", "unit_mean", "length_correlation", "diff", "p_adjusted", "significant")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SequenceIndices(Result):
    """Each sequence with its times and indices. It describes single people, so no report shows it."""

    described: Groups
    """The networks that were described."""
    options: SequenceTableOptions
    """The options that were used, with the seed."""
    values: tuple[Mapping[str, Floats], ...]
    """For each group, each index of each sequence that has any state."""
    commonest: tuple[Ints, ...]
    """For each group, the number of each such sequence's commonest state."""
    unit_means: tuple[Floats, ...]
    """For each group, units × indices: the mean over each unit's sequences."""
    clusters: Mapping[str, Sequence[Ints]]
    """By the name of its column, for each group, the cluster of each sequence, or 0 for none."""
    test: AgainstRest | None
    """Each group's mean indices against those of the others, by learner. None if there is no test."""

    @property
    def indices(self) -> tuple[str, ...]:
        """The names of the indices."""
        return tuple(self.values[0])

    @cached_property
    def distribution(self) -> StateDistribution:
        """The states by position or by period, which the plots show."""
        return distribute(self.described, self.options.only(DistributionOptions))

    def headline(self) -> str:
        lengths = np.concatenate([own["length"] for own in self.values])
        text = f"{counted(len(lengths), 'sequence')}, with a median length of {np.median(lengths):g}."
        if self.test is None:
            return text
        differing = int(self.test.significant.any(axis=0).sum())
        return (
            f"{text} Of {len(self.indices)} indices, {counted(differing, 'differs', 'differ')} between the "
            f"groups. Test by learner, adjusted p < {self.options.alpha:g} ({self.options.adjust}), seed "
            f"{self.options.seed}."
        )

    def facts(self) -> dict[str, Any]:
        return {"indices": self.index_frame()}

    def to_frame(self) -> pd.DataFrame:
        """A row for each sequence, or with `per` for each unit, with the means over its sequences."""
        rows = self.sequence_rows if self.options.per == "sequence" else self._unit_rows
        return self.described.stacked([rows(group) for group in range(len(self.described))])

    def sequence_rows(self, group: int) -> pd.DataFrame:
        """One group's sequences. `index` numbers each actor's in order of time, from 0."""
        sequences = self.described.sequences[group]
        network = list(self.described.networks.values())[group]
        filled, first, last = ends_of(sequences)
        names = name_sequences(network, sequences)
        columns: dict[str, Any] = {name: names[name].array.take(filled) for name in names.columns}
        events = sequences.events
        if events.time_us is not None:
            columns["start"] = events.take(first).local_times()
            columns["end"] = events.take(last).local_times()
            columns["seconds"] = (events.time_us[last] - events.time_us[first]) / 1e6
        for name, clusters in self.clusters.items():
            own = clusters[group][filled].astype(np.int64)
            columns[name] = pd.arrays.IntegerArray(own, own == 0)
        for name, values in self.values[group].items():
            columns[name] = values.astype(np.int64) if name in _WHOLE_NUMBERS else values
        states = pd.Index(sequences.states)
        columns["first"] = states.take(sequences.codes[first])
        columns["last"] = states.take(sequences.codes[last])
        columns["commonest"] = states.take(self.commonest[group])
        columns["sequence"] = _spelled_out(sequences, first, last)
        facts = {name: fact.take(events.actor.codes[first]) for name, fact in events.attributes.items()}
        for name, fact in ({name: key.take(first) for name, key in events.keys.items()} | facts).items():
            columns[f"{name}_" if name in columns or name == "group" else name] = fact.to_pandas()
        return pd.DataFrame(columns)

    def _unit_rows(self, group: int) -> pd.DataFrame:
        sequences = self.described.sequences[group]
        per = self.options.per
        labels = sequences.unit_labels(per)
        assert labels is not None
        unit = pd.Series(labels.take(ends_of(sequences)[0]).to_pandas())
        by_unit = self.sequence_rows(group).groupby(unit, observed=True)
        summaries = {"sequences": ("index", "size")}
        if sequences.events.time_us is not None:
            summaries |= {"start": ("start", "min"), "end": ("end", "max"), "seconds": ("seconds", "mean")}
        frame = by_unit.agg(**summaries, **{name: (name, "mean") for name in self.indices})
        for name in self.clusters:  # a unit has a cluster only if all of its sequences are in it
            frame[name] = by_unit[name].first().where(by_unit[name].nunique() == 1)
        frame.insert(0, "actor" if per == "actor" else "unit", frame.index.astype(str))
        return frame.reset_index(drop=True)

    def index_rows(self, group: int) -> pd.DataFrame:
        """One group's part of `index_frame`."""
        means = pd.DataFrame(self.unit_means[group])
        values = self.values[group]
        of_sequences = pd.DataFrame(dict(values))
        columns = {
            "index": self.indices,
            "units": means.count().to_numpy(),
            "mean": of_sequences.mean().to_numpy(),
            "sd": of_sequences.std().to_numpy(),
            "unit_mean": means.mean().to_numpy(),
            "length_correlation": [_rank_correlation(own, values["length"]) for own in values.values()],
        }
        return pd.DataFrame(columns | (self.test.columns(group) if self.test else {}))

    def index_frame(self) -> pd.DataFrame:
        """A row for each index in each group: its `mean` and `sd` over the sequences, and any test.

        `unit_mean` is the mean of the units' own means, and `length_correlation` is Spearman's. `diff` is the
        group's mean less that of the others.
        """
        return self._index_frame.copy()

    @cached_property
    def _index_frame(self) -> pd.DataFrame:
        return self.described.stacked([self.index_rows(group) for group in range(len(self.described))])

    def preview(self) -> pd.DataFrame:
        frame = self.index_frame()
        if self.test is not None:
            frame = frame.sort_values(["p_adjusted", "index"], kind="stable")
        return frame[[name for name in ("group", *_PREVIEWED) if name in frame]]

    def plotted_network(self) -> Result:
        return self.described.first

    def plot_kinds(self) -> "Kinds":
        from pathloom.analyses.descriptions.summary_plots import draw_indices

        def of_states(kind: str) -> "Drawing":
            return self.distribution.plot_kinds()[kind]()

        return {
            "sequences": lambda: of_states("sequences"),
            "index": lambda: of_states("index"),
            "distribution": lambda: of_states("distribution"),
            "indices": lambda: draw_indices(self.index_frame()),
        }


def _rank_correlation(values: Floats, lengths: Floats) -> float:
    defined = ~np.isnan(values)
    if defined.sum() < 2:
        return np.nan
    return float(correlate(values[defined][None], lengths[defined][None], "spearman")[0])


def _spelled_out(sequences: Sequences, first: Ints, last: Ints) -> "pd.Series[str]":
    """Each sequence as text, with a question mark for a missing state."""
    lengths = last + 1 - first
    names = pa.array(["?", *sequences.states], pa.large_string())
    states = names.take(sequences.codes[positions_in_runs(first, lengths)] + 1)
    lists = pa.LargeListArray.from_arrays(offsets_of(lengths), states)
    return pd.Series(pc.binary_join(lists, pa.scalar(" → ", pa.large_string())), dtype="str")


def tabulate(
    groups: Groups, options: SequenceTableOptions, clusters: Mapping[str, Sequence[Ints]]
) -> SequenceIndices:
    """The indices of every sequence, and the test of their means between the groups if there are several."""
    values, commonest = zip(*(indices_of(own, options.favourable) for own in groups.sequences), strict=True)
    # A unit's sequences are its trials, so the slope is a difference of means over sequences. The mean of the
    # units' own means would not do: a quieter group loses just those units that have few sequences.
    sums = []
    counts = []
    units = []
    for sequences, numbers, indices in zip(groups.sequences, groups.units(options.unit), values, strict=True):
        sequences.unit_labels(options.per)  # a wrong name is refused now, and not once the table is wanted
        distinct, row = np.unique(numbers[ends_of(sequences)[0]], return_inverse=True)
        sums.append(np.column_stack([np.bincount(row, np.nan_to_num(own)) for own in indices.values()]))
        counts.append(np.column_stack([np.bincount(row, ~np.isnan(own)) for own in indices.values()]))
        units.append(distinct)
    means = [divide(*own, empty=np.nan) for own in zip(sums, counts, strict=True)]
    hits = [Sparse(own) for own in sums]
    trials = [Sparse(own) for own in counts]
    rows = UnitRows.of(hits, trials, np.arange(len(values[0])), units)
    test, notes = against_rest(groups, rows, options, events=False)
    if test is not None and test.significant[:, 0].any() and test.significant[:, 1:].any():
        notes.append(
            Note(
                "The groups' sequences differ in length, and most indices grow with it. Their differences "
                "may say no more than that: see length_correlation."
            )
        )
    if empty := sum(len(own) - len(found) for own, found in zip(groups.sequences, commonest, strict=True)):
        notes.append(Note("Left out for having no state: {count}.", count=units_of(empty, "sequence")))
    return SequenceIndices(
        described=groups,
        options=options,
        values=values,
        commonest=commonest,
        unit_means=tuple(means),
        clusters=clusters,
        test=test,
        notes=tuple(notes),
    )


def clusters_by_group(groups: Groups, numbers: Ints, clusters: Ints) -> list[Ints]:
    """For each group, the cluster of each sequence, from those of the sequences with these `numbers`."""
    known = pd.Index(numbers)
    return [np.append(clusters, 0)[known.get_indexer(pd.Index(own.numbers))] for own in groups.sequences]
