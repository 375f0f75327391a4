"""The first table of a paper: how many actors, sequences and events there are, and how they spread."""

import html
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Floats, Ints, opens_pair
from pathloom.analyses.core.result import Result
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.days import local_days
from pathloom.analyses.data.numerals import label_numbers, with_values
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.descriptions.groups import WHOLE, Groups, ends_of
from pathloom.analyses.descriptions.options import DescribeOptions
from pathloom.errors import InputError

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing

ALL = "All"
SPREAD = ("mean", "sd", "median", "q1", "q3", "min", "max")
MOST_LEVELS = 30
_OF_TIMES = ("active days per actor", "minutes per sequence")
"""The measures that a log without times lacks."""

Statistics = dict[tuple[str, str], float]
"""Values by their measure and statistic."""


@dataclass(frozen=True, eq=False, repr=False)
class Description(Result):
    """The size of a log and its spread over actors and sequences, for the whole and for each group."""

    whole: Mapping[tuple[str, str], float]
    """The values of all the data, by measure and statistic, such as ("events per actor", "median")."""
    groups: Mapping[str, Mapping[tuple[str, str], float]]
    """The same for each group. An actor or a sequence that is in several groups counts in each."""

    def headline(self) -> str:
        actors, sequences, events = (self.whole[name, "count"] for name in ("actors", "sequences", "events"))
        split = f", in {counted(len(self.groups), 'group')}" if self.groups else ""
        sizes = f"{counted(actors, 'actor')}, {counted(sequences, 'sequence')} and {counted(events, 'event')}"
        return f"{sizes}{split}."

    def to_frame(self) -> pd.DataFrame:
        """A row for each `measure` and `statistic`, with a column for all the data and one for each group."""
        reserved = ("measure", "statistic", ALL)
        named = {f"group {name}" if name in reserved else name: own for name, own in self.groups.items()}
        return side_by_side({ALL: self.whole, **named})

    def _printed_table(self) -> pd.DataFrame:
        return self.preview()

    def preview(self) -> pd.DataFrame:
        return as_printed(self.to_frame())

    def summary(self) -> str:
        return f"{self.headline()}\n{self.preview().to_string(index=False)}"

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(self.headline())}</p>{self.preview().to_html(index=False)}"

    def drawing(self) -> "Drawing":
        from pathloom.analyses.descriptions.summary_plots import draw_spreads

        return draw_spreads(self.to_frame())


def side_by_side(columns: Mapping[str, Mapping[tuple[str, str], float]]) -> pd.DataFrame:
    """`measure`, `statistic`, and a column for each set of values."""
    keys = list(dict.fromkeys(key for own in columns.values() for key in own))
    values = {name: [own.get(key, np.nan) for key in keys] for name, own in columns.items()}
    return pd.DataFrame(keys, columns=["measure", "statistic"]).join(pd.DataFrame(values))


def as_printed(table: pd.DataFrame) -> pd.DataFrame:
    """The table as a paper prints it, with "mean (SD)" and "median [Q1, Q3]" each in one cell."""
    lines = []
    for measure, rows in table.groupby("measure", sort=False):
        values = rows.drop(columns="measure").set_index("statistic")
        templates = {"": "{count:,.0f}"}
        if "percent" in values.index:
            templates = {", n (%)": "{count:,.0f} ({percent:.0f}%)"}
        elif "mean" in values.index:
            templates = {
                ", mean (SD)": "{mean:,.1f} ({sd:,.1f})",
                ", median [Q1, Q3]": "{median:,.1f} [{q1:,.1f}, {q3:,.1f}]",
            }
        for ending, template in templates.items():
            cells = [template.format(**own).replace("nan", "–") for own in values.to_dict().values()]
            lines.append([f"{measure}{ending}", *cells])
    return pd.DataFrame(lines, columns=["measure", *table.columns[2:]])


@dataclass(frozen=True, slots=True, eq=False)
class _Part:
    """What the table needs of one group."""

    sequences: pd.DataFrame
    """A row for each sequence that has a state, indexed by a number that it has in every group."""
    states: Ints
    days: Ints
    """A key for each actor's day with events: the actor above the day's number."""
    facts: Mapping[str, Coded]
    """Each row's value."""


def describe_groups(groups: Groups, options: DescribeOptions) -> Description:
    """Describe all the data, and each group."""
    numbered = zip(groups.sequences, groups.units("sequence"), groups.units("actor"), strict=True)
    parts = [_part(*own, options.facts, timed=groups.timed) for own in numbered]
    # The whole decides whether a fact is a number, and which values it has.
    levels = {
        name: Coded.concat([part.facts[name] for part in parts]).in_reading_order() for name in options.facts
    }
    by_group = {
        name: _statistics([part], levels)
        for name, part in zip(groups.names, parts, strict=True)
        if name != WHOLE
    }
    return Description(_statistics(parts, levels), by_group)


def _part(sequences: Sequences, numbers: Ints, actors: Ints, facts: Sequence[str], *, timed: bool) -> _Part:
    filled, first, last = ends_of(sequences)
    present = sequences.codes >= 0
    columns = {
        "actor": actors[filled],
        "events": sequences.count(present)[filled],
        "transitions": sequences.count(opens_pair(present, sequences.offsets))[filled],
    }
    days = np.zeros(0, dtype=np.int64)
    if timed and (times := sequences.events.time_us) is not None:
        columns |= {"start": times[first], "end": times[last]}
        day = local_days(sequences.events)
        days = pd.unique(
            ((np.repeat(actors, sequences.lengths).astype(np.int64) << 32) + day + 2**31)[present]
        )
    return _Part(
        pd.DataFrame(columns, index=numbers[filled]),
        np.flatnonzero(np.bincount(sequences.codes[present])),
        days,
        {name: with_values(sequences.attribute(name).take(filled)) for name in facts},
    )


def _statistics(parts: Sequence[_Part], levels: Mapping[str, Coded]) -> Statistics:
    """Of some groups together. The pieces of a sequence that lies in several are joined again."""
    pieces = pd.concat([part.sequences for part in parts])
    sequences = pieces
    if not pieces.index.is_unique:
        joining = {"actor": "first", "events": "sum", "transitions": "sum", "start": "min", "end": "max"}
        sequences = pieces.groupby(level=0).agg({name: joining[name] for name in pieces.columns})
    events_of_actor = sequences.groupby("actor")["events"]
    counts = {
        "actors": events_of_actor.ngroups,
        "sequences": len(sequences),
        "events": sequences["events"].sum(),
        "transitions": sequences["transitions"].sum(),
        "states": len(np.unique(np.concatenate([part.states for part in parts]))),
    }
    spreads = {
        "sequences per actor": events_of_actor.size().to_numpy(),
        "events per actor": events_of_actor.sum().to_numpy(),
    }
    if "start" in sequences:
        days = pd.unique(np.concatenate([part.days for part in parts]))
        spreads["active days per actor"] = np.unique(days >> 32, return_counts=True)[1]
    spreads["events per sequence"] = sequences["events"].to_numpy()
    if "start" in sequences:
        spreads["minutes per sequence"] = (sequences["end"] - sequences["start"]).to_numpy() / 60e6

    statistics = {(name, "count"): float(count) for name, count in counts.items()}
    for name, values in spreads.items():
        statistics |= _spread(name, values)
    for name, whole in levels.items():
        fact = Coded.concat([part.facts[name].on(whole.labels) for part in parts]).on(whole.labels)
        found = _fact(name, fact, pieces["actor"].to_numpy(), lacking=bool((whole.codes < 0).any()))
        # A fact must not take the place of a measure of the log, which reports show.
        prefix = "fact " if name in counts or name in _OF_TIMES or name in spreads else ""
        statistics |= {(prefix + measure, statistic): value for (measure, statistic), value in found}
    return statistics


def _spread(measure: str, values: Floats) -> Statistics:
    if not len(values):
        return {(measure, name): np.nan for name in SPREAD}
    sd = values.std(ddof=1) if len(values) > 1 else np.nan
    found = [values.mean(), sd, *np.quantile(values, [0.5, 0.25, 0.75, 0, 1])]
    return {(measure, name): float(value) for name, value in zip(SPREAD, found, strict=True)}


def _fact(name: str, fact: Coded, actors: Ints, *, lacking: bool) -> Iterator[tuple[tuple[str, str], float]]:
    """The statistics of a fact, which has a value for each of `actors`. An actor may come many times.

    `lacking` says whether anyone in any group has no value.
    """
    pairs = pd.DataFrame({"actor": actors, "code": fact.codes}).query("code >= 0").drop_duplicates()
    if not pairs["actor"].is_unique:
        raise InputError(
            f"{name!r} is no fact about actors: one of them has several values. To describe its groups, "
            "give it as by."
        )
    codes = pairs["code"].to_numpy()
    n_actors = len(np.unique(actors))
    numbers = label_numbers(fact, name)
    if len(numbers) > 2 and not np.isnan(numbers).any():  # two numbers are a no and a yes
        yield from _spread(name, numbers[codes]).items()
        counts = {}
    elif len(fact.labels) > MOST_LEVELS:
        raise InputError(
            f"{name!r} has {len(fact.labels):,} values that are not all numbers, and the table lists at most "
            f"{MOST_LEVELS}."
        )
    else:
        counts = dict(zip(fact.names, np.bincount(codes, minlength=len(fact.labels)).tolist(), strict=True))
    if lacking:
        counts["(no value)"] = n_actors - len(codes)
    for level, count in counts.items():
        yield (f"{name}: {level}", "count"), float(count)
        yield (f"{name}: {level}", "percent"), 100 * count / max(n_actors, 1)
