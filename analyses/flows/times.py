"""The time that passes on each edge, and in each state."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import (
    Floats,
    Ints,
    count_distinct,
    opens_pair,
    stable_runs,
    to_offsets,
)
from pathloom.analyses.core.result import Result
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.columns import times_of
from pathloom.analyses.flows.wording import duration
from pathloom.analyses.network.model import BaseNetwork
from pathloom.analyses.network.plain import plain_sequences
from pathloom.errors import InputError

if TYPE_CHECKING:
    from pathloom.analyses.core.result import Kinds

MOST_ZEROS = 0.5
_QUANTILES = {"median": 0.5, "lower_quartile": 0.25, "upper_quartile": 0.75}
STATISTICS = (*_QUANTILES, "mean", "zero_share")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class EdgeTimes(Result):
    """The seconds between the two events of each edge. `to_frame()` has a row for each edge.

    `state_frame()` has the seconds from each state to the next event. A sequence's last event has none.
    """

    network: BaseNetwork
    """The network that was analysed."""
    states: tuple[str, ...]
    median: float
    """Of the seconds of all transitions."""
    zero_share: float
    """The share of all transitions whose two events have the same time."""
    edges: pd.DataFrame
    by_state: pd.DataFrame

    def headline(self) -> str:
        steps = counted(self.edges["count"].sum(), "transition")
        zeros = f" {self.zero_share:.1%} take no time, as their times tie." if self.zero_share else ""
        return f"The median of {steps} takes {duration(self.median)}.{zeros} The table is in seconds."

    def to_frame(self) -> pd.DataFrame:
        return self.edges.copy()

    def state_frame(self) -> pd.DataFrame:
        """The seconds from each state to the next event."""
        return self.by_state.copy()

    def preview(self) -> pd.DataFrame:
        return self.edges.sort_values("count", ascending=False, kind="stable")

    def facts(self) -> dict[str, Any]:
        return super().facts() | {"states": self.by_state}

    def plot_kinds(self) -> "Kinds":
        from pathloom.analyses.flows import plots

        return {
            "network": lambda: plots.draw_times(self.edges, self.states),
            "states": lambda: plots.draw_state_times(self.by_state),
        }


def time_edges(network: BaseNetwork) -> EdgeTimes:
    sequences = plain_sequences(network)
    times = times_of(sequences.events, "The time on an edge")
    codes = sequences.codes
    at = np.flatnonzero(opens_pair(codes >= 0, sequences.offsets))
    if not len(at):
        raise InputError("The network has no transitions, so there are no times between events.")
    seconds = (times[at + 1] - times[at]) / 1e6
    zero_share = float(np.mean(seconds == 0))
    if zero_share > MOST_ZEROS:
        raise InputError(
            f"In {zero_share:.0%} of the transitions both events have the same time, so the times are too "
            "coarse to say how long a step takes. That needs a log with times to the second or so."
        )
    rising = np.argsort(seconds)
    at = at[rising]
    seconds = seconds[rising]
    actor = sequences.events.actor.codes[at]
    names = pd.Index(sequences.states)
    cells, of_edges = _summaries(codes[at].astype(np.int64) * len(names) + codes[at + 1], seconds, actor)
    sources, of_states = _summaries(codes[at], seconds, actor)
    ends = {"source": names.take(cells // len(names)), "target": names.take(cells % len(names))}
    return EdgeTimes(
        network=network,
        states=sequences.states,
        median=float(np.median(seconds)),
        zero_share=zero_share,
        edges=pd.DataFrame(ends | of_edges),
        by_state=pd.DataFrame({"state": names.take(sources), **of_states}),
    )


def _summaries(keys: Ints, seconds: Floats, actor: Ints) -> tuple[Ints, dict[str, Any]]:
    """The keys that occur, and the columns that describe the seconds of each. `seconds` are ascending."""
    order, starts = stable_runs(keys)
    offsets = to_offsets(starts)
    firsts = offsets[:-1]
    counts = np.diff(offsets)
    distinct = keys[order[firsts]]
    seconds = seconds[order]
    columns: dict[str, Any] = {
        "count": counts,
        "actors": count_distinct(actor, keys, int(distinct[-1]) + 1)[distinct],
    }
    for name, share in _QUANTILES.items():
        below, beyond = np.divmod(share * (counts - 1), 1)
        lower = firsts + below.astype(np.int64)
        columns[name] = seconds[lower] + beyond * (seconds[lower + (beyond > 0)] - seconds[lower])
    columns["mean"] = np.add.reduceat(seconds, firsts) / counts
    columns["zero_share"] = np.add.reduceat(seconds == 0, firsts, dtype=np.int64) / counts
    return distinct, columns
