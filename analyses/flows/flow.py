"""Flows: the states around an anchor, or period by period, and the bands between neighbouring columns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Bools, Ints, commonest_in, count_distinct, run_starts
from pathloom.analyses.core.result import ROWS_SHOWN, Grouped, Result
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.flows.options import END, START, FlowOptions
from pathloom.analyses.flows.wording import (
    ENDED,
    INACTIVE,
    MISSING,
    NO_STATES,
    NOT_BEGUN,
    OTHER,
    commonest_sentence,
    flow_sentence,
)
from pathloom.analyses.network.model import BaseNetwork
from pathloom.analyses.network.plain import plain_sequences
from pathloom.analyses.trends.periods import periods_of
from pathloom.errors import InputError, unknown

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing
    from pathloom.analyses.core.result import Kinds

MOST_PERIODS = 60


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Flow(Result):
    """Where cases are in each column, and how they move between neighbouring columns.

    `to_frame()` has every state of every column. `node_frame()` and `band_frame()` are the diagram, in which
    the rarer states are pooled as "(other)". Every column has the same total.
    """

    network: BaseNetwork
    """The network that was analysed."""
    options: FlowOptions
    """The options that were used, with the anchor as it was understood."""
    states: tuple[str, ...]
    n_cases: int
    """How many sequences, occurrences of the anchor or units are followed."""
    table: pd.DataFrame
    nodes: pd.DataFrame
    bands: pd.DataFrame

    def headline(self) -> str:
        return f"{flow_sentence(self.options, self.n_cases)} {commonest_sentence(self.table, self.options)}"

    def to_frame(self) -> pd.DataFrame:
        return self.table.copy()

    def node_frame(self) -> pd.DataFrame:
        """The diagram's boxes: each column's commonest states, and the rest as one."""
        return self.nodes.copy()

    def band_frame(self) -> pd.DataFrame:
        """The diagram's bands, from a `source` at `offset` to a `target` in the next column."""
        return self.bands.copy()

    def preview(self) -> pd.DataFrame:
        return self.nodes.groupby("offset").head(max(ROWS_SHOWN // self.nodes["offset"].nunique(), 1))

    def facts(self) -> dict[str, Any]:
        return super().facts() | {"nodes": self.nodes, "bands": self.bands}

    def plot_kinds(self) -> "Kinds":
        from pathloom.analyses.flows import alluvial, plots

        return {
            "alluvial": lambda: alluvial.draw_alluvial(self.nodes, self.bands, self.states, self.options),
            "heatmap": lambda: plots.draw_shares(self.table, self.options),
        }


@dataclass(frozen=True, eq=False, repr=False)
class Flows(Grouped[Flow]):
    """A `Flow` for each group, by name. Two groups also have a difference."""

    def difference(self) -> pd.DataFrame:
        """Each state's share of each column in the first group, less that in the second. It is no test."""
        if len(self) != 2:
            raise InputError(f"A difference takes two groups, and there are {len(self):,}.")
        column = "period" if next(iter(self.values())).options.period else "offset"
        first, second = (member.table[[column, "state", "share"]] for member in self.values())
        both = first.merge(second, "outer", [column, "state"], suffixes=("_a", "_b")).fillna(0.0)
        both = both[both[column].isin(first[column]) & both[column].isin(second[column])]
        if column == "period":
            both.insert(0, "offset", pd.factorize(both["period"], sort=True)[0])
        return both.assign(diff=both["share_a"] - both["share_b"]).reset_index(drop=True)

    def plot_kinds(self) -> "Kinds":
        kinds = super().plot_kinds()
        if len(self) == 2:
            kinds["difference"] = self._difference
        return kinds

    def _difference(self) -> "Drawing":
        from pathloom.analyses.flows.plots import draw_difference

        titles = [self.title_of(group) for group in self]
        return draw_difference(self.difference(), next(iter(self.values())).options, titles)


def together(groups: Grouped[Flow]) -> Flows:
    """The flows of the groups, of which two have a difference."""
    return Flows(groups.members, titles=groups.titles, notes=groups.notes)


@dataclass(frozen=True, slots=True, eq=False)
class _Cases:
    """What is followed through the columns."""

    labels: Ints
    """Columns × cases: an index in the states, which `NO_STATES` follow."""
    columns: pd.DataFrame
    """Each column's `offset`, and its `period` if it is one."""
    case: Ints
    """With `actor`: the pairs of a case and someone behind it."""
    actor: Ints

    def tally(self, keys: Ints, n_keys: int) -> tuple[Ints, Ints, Ints]:
        """From a key for each case, the keys that occur, their numbers of cases, and of actors."""
        counts = np.bincount(keys, minlength=n_keys)
        found = np.flatnonzero(counts)
        return found, counts[found], count_distinct(self.actor, keys[self.case], n_keys)[found]


def follow(network: BaseNetwork, options: FlowOptions) -> Flow:
    sequences = plain_sequences(network)
    names = list(dict.fromkeys([*sequences.states, *NO_STATES]))
    if not options.period:
        options = options.but(anchor=_anchor(options.anchor, sequences.states))
        cases = _around_anchor(sequences, options, names)
    else:
        cases = _by_period(sequences, options, names)

    table = _nodes(cases, cases.labels, names)
    kept = table[table["actors"] >= options.min_actors]
    is_state = ~kept["state"].isin(NO_STATES)
    kept = kept[~is_state | (is_state.groupby(kept["offset"]).cumsum() <= options.top)]
    pooling = np.full((len(cases.columns), len(names)), names.index(OTHER))
    label = pd.Index(names).get_indexer(pd.Index(kept["state"]))
    pooling[kept["offset"] - cases.columns["offset"][0], label] = label
    pooled = np.take_along_axis(pooling, cases.labels, axis=1)
    return Flow(
        network=network,
        options=options,
        states=sequences.states,
        n_cases=cases.labels.shape[1],
        table=table,
        nodes=_nodes(cases, pooled, names),
        bands=_bands(cases, pooled, names),
    )


def _anchor(given: str, states: tuple[str, ...]) -> str:
    if given in states:
        return given
    if (end := f"({given.strip('() ').lower()})") in (START, END):
        return end
    raise unknown("state", given, states, "The anchor may also be start or end.")


def _around_anchor(sequences: Sequences, options: FlowOptions, names: list[str]) -> _Cases:
    before = 0 if options.anchor == START else options.before
    after = 0 if options.anchor == END else options.after
    if not before + after:
        raise InputError("The flow would have one column. Set before or after to 1 or more.")
    if options.anchor in (START, END):
        anchors = sequences.offsets[:-1] if options.anchor == START else sequences.offsets[1:] - 1
    else:
        anchors = np.flatnonzero(sequences.codes == names.index(options.anchor))
        if not len(anchors):
            raise InputError(f"No sequence has the anchor {options.anchor!r}.")
        anchors = anchors[_chosen(sequences.sequence_of_event[anchors], options.occurrence)]

    sequence = sequences.sequence_of_event[anchors]
    offsets = np.arange(-before, after + 1)
    at = anchors + offsets[:, None]
    labels = sequences.codes.take(at, mode="clip").astype(np.int32)
    labels[labels < 0] = names.index(MISSING)
    labels[at < sequences.offsets[sequence]] = names.index(NOT_BEGUN)
    labels[at >= sequences.offsets[sequence + 1]] = names.index(ENDED)
    actor = sequences.events.actor.codes[anchors]
    return _Cases(labels, pd.DataFrame({"offset": offsets}), np.arange(len(anchors)), actor)


def _chosen(sequence: Ints, occurrence: str) -> Bools:
    firsts = run_starts(sequence)
    return {"first": firsts, "last": np.roll(firsts, -1), "all": np.ones_like(firsts)}[occurrence]


def _by_period(sequences: Sequences, options: FlowOptions, names: list[str]) -> _Cases:
    name = str(options.period)
    present = np.flatnonzero(sequences.codes >= 0)
    if sequences.events.time_us is None or not len(present):
        raise InputError(f"A flow by {name} needs events with times. Leave by out to follow positions.")
    periods, (period,) = periods_of([sequences.events.take(present)], name)
    if not 2 <= len(periods) <= MOST_PERIODS:
        raise InputError(
            f"A flow has 2 to {MOST_PERIODS} periods, and the events lie in "
            f"{counted(len(periods), name)}. Choose another of day, week and month, or build the "
            "network with since and until."
        )
    units = sequences.units(options.unit)
    n_units = int(units.max()) + 1
    timed = period >= 0
    spot = (period.astype(np.int64) * n_units + units[sequences.sequence_of_event[present]])[timed]
    spots, states = commonest_in(spot, sequences.codes[present][timed], len(names))
    labels = np.full(len(periods) * n_units, names.index(INACTIVE), dtype=np.int32)
    labels[spots] = states

    columns = pd.DataFrame({"offset": np.arange(len(periods)), "period": periods.labels})
    case, actor = np.unique([units, sequences.actor.codes], axis=1)
    return _Cases(labels.reshape(-1, n_units), columns, case, actor)


def _nodes(cases: _Cases, labels: Ints, names: list[str]) -> pd.DataFrame:
    """A row for each state of each column, the commonest first."""
    found = [cases.tally(column, len(names)) for column in labels]
    state, counts, actors = map(np.concatenate, zip(*found, strict=True))
    column = np.repeat(np.arange(len(found)), [len(own[0]) for own in found])
    order = np.lexsort((-counts, column))
    columns = {str(name): values.to_numpy()[column[order]] for name, values in cases.columns.items()}
    own = {"count": counts[order], "share": counts[order] / labels.shape[1], "actors": actors[order]}
    return pd.DataFrame({**columns, "state": pd.Index(names).take(state[order]), **own})


def _bands(cases: _Cases, labels: Ints, names: list[str]) -> pd.DataFrame:
    size = len(names)
    found = [cases.tally(pairs, size * size) for pairs in labels[:-1] * size + labels[1:]]
    pair, counts, actors = map(np.concatenate, zip(*found, strict=True))
    return pd.DataFrame(
        {
            "offset": np.repeat(cases.columns["offset"].to_numpy()[:-1], [len(own[0]) for own in found]),
            "source": pd.Index(names).take(pair // size),
            "target": pd.Index(names).take(pair % size),
            "count": counts,
            "actors": actors,
        }
    )
