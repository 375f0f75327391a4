"""The patterns of one network."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import count_distinct
from pathloom.analyses.core.result import Result
from pathloom.analyses.core.wording import counted
from pathloom.analyses.network.model import BaseNetwork
from pathloom.analyses.network.plain import plain_sequences
from pathloom.analyses.patterns.counting import Occurrences, find_patterns, pattern_text
from pathloom.analyses.patterns.options import PatternChoice, PatternOptions
from pathloom.analyses.patterns.ratios import ratio_columns
from pathloom.notes import Note

if TYPE_CHECKING:
    from pathloom.analyses.core.result import Kinds


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Patterns(Result):
    """The patterns that enough actors have. `to_frame()` has a row for each, with the pattern as a tuple.

    `share` is of the windows of the pattern's length, and `support` of the sequences. A run's `ratio` says
    how much more often it occurs than the network's edges alone would make it.
    """

    options: PatternOptions
    """The options that were used, with the seed."""
    occurrences: Occurrences
    """Where each pattern occurs. The index of `table` numbers the patterns as this does."""
    table: pd.DataFrame

    def headline(self) -> str:
        found = how_many(self.occurrences, self.options)
        if self.table.empty:
            return found
        top = self.table.iloc[0]
        if self.options.rank == "ratio":
            lead = f"occurs {top['ratio']:.2f} times as often as its edges alone would make it"
        else:
            lead = f"is the commonest, {counted(top['times'], 'time')} in {counted(top['actors'], 'actor')}"
        return f"{found} {pattern_text(top['pattern'])} {lead}."

    def to_frame(self) -> pd.DataFrame:
        return self.table.reset_index(drop=True)

    def preview(self) -> pd.DataFrame:
        return written_out(self.to_frame().drop(columns=["length", "sequences", "lift"]))

    def plot_kinds(self) -> "Kinds":
        from pathloom.analyses.patterns import plots

        kinds = {"times": lambda: plots.draw_patterns(self.to_frame(), "times")}
        if "ratio" not in self.table:
            return kinds
        ratios = {"ratio": lambda: plots.draw_ratios(self.to_frame(), self.options.alpha)}
        return ratios | kinds if self.options.rank == "ratio" else kinds | ratios


def discover(network: BaseNetwork, options: PatternOptions) -> Patterns:
    sequences = plain_sequences(network)
    units = sequences.units(options.unit)
    found = find_patterns([sequences], options)
    windows = found.windows
    times = np.bincount(found.pattern, minlength=len(found))
    n_windows = np.array([np.count_nonzero(windows.room >= shape.length) for shape in found.shapes])
    having = count_distinct(windows.sequence[found.start], found.pattern, len(found))
    present = windows.starts(1)
    having_state = count_distinct(windows.sequence[present], windows.codes[present], len(windows.states))
    state_support = np.append(having_state / len(sequences), 1.0)  # a wildcard counts as 1
    table = pattern_frame(found).assign(
        times=times,
        share=times / n_windows[found.family],
        sequences=having,
        support=having / len(sequences),
        actors=found.actors,
        lift=having / len(sequences) / state_support[found.codes].prod(axis=1),
    )
    if options.kind != "gapped":
        table = table.assign(**ratio_columns(found, units, options))
    table = table.sort_values(options.rank, ascending=False, kind="stable")
    return Patterns(options=options, occurrences=found, table=table, notes=choice_notes(found, options))


def pattern_frame(found: Occurrences) -> pd.DataFrame:
    return pd.DataFrame({"pattern": pd.Series(found.patterns, dtype=object), "length": found.lengths})


def written_out(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with each pattern as text, for people to read."""
    return frame.assign(pattern=[pattern_text(pattern) for pattern in frame["pattern"]])


def how_many(found: Occurrences, choice: PatternChoice) -> str:
    actors = counted(choice.min_actors, "actor")
    if found.n_passing > len(found):
        kept = f"The {len(found):,} most frequent are kept."
        return f"{found.n_passing:,} patterns are found in at least {actors}. {kept}"
    return f"{counted(len(found), 'pattern is', 'patterns are')} found in at least {actors}."


def choice_notes(found: Occurrences, choice: PatternChoice) -> tuple[str, ...]:
    n_actors = int(found.windows.actor.max()) + 1
    if n_actors >= choice.min_actors:
        return ()
    note = Note(
        "The data have {actors}, and a pattern needs {needed:,}. Lower min_actors to see any.",
        actors=counted(n_actors, "actor"),
        needed=choice.min_actors,
    )
    return (note,)
