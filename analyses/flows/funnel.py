"""Funnels: how many cases take some steps in order, and where the others stop."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import ndtri

from pathloom.analyses.comparison.scores import Sparse
from pathloom.analyses.comparison.shares import GroupShares, wilson
from pathloom.analyses.core.arrays import Bools, Floats, Ints, divide, run_starts, stable_runs
from pathloom.analyses.core.result import Result
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.columns import times_of
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.flows.options import FunnelOptions
from pathloom.analyses.flows.wording import outcome_sentence, step_name
from pathloom.analyses.network.model import BaseNetwork
from pathloom.analyses.network.plain import plain_sequences
from pathloom.analyses.network.splitting import learners_in_courses
from pathloom.errors import unknown
from pathloom.notes import Note

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Funnel(Result):
    """How many cases reach each step. `to_frame()` has a row for each step.

    `pending` counts those of `reached` who began too late to have had all the time allowed. They are outside
    `stopped`, the shares and the times.
    """

    network: BaseNetwork
    """The network that was analysed."""
    options: FunnelOptions
    """The options that were used, with each step's states as they were understood."""
    case: str
    """What goes through the funnel: an actor, an enrolment (an actor in a course), or a sequence."""
    n_cases: int
    """How many cases there are, with those that never take the first step."""
    table: pd.DataFrame

    def headline(self) -> str:
        first = self.table.iloc[0]
        entering = f"{first['reached']:,} of {counted(self.n_cases, self.case)} take the first step"
        pending = f", of which {first['pending']:,} began too late to count" if first["pending"] else ""
        return f"{entering}{pending}. {outcome_sentence(self.table)}".strip()

    def to_frame(self) -> pd.DataFrame:
        return self.table.copy()

    def preview(self) -> pd.DataFrame:
        hidden = ["actors", "stopped_actors", "previous_ci_lower", "previous_ci_upper"]
        frame = self.table.drop(columns=hidden if self.options.within else [*hidden, "pending"])
        return frame.assign(states=frame["states"].map(step_name))

    def drawing(self) -> "Drawing":
        from pathloom.analyses.flows.plots import draw_funnel

        return draw_funnel(self.table, self.case, self.options)


def run_funnel(network: BaseNetwork, options: FunnelOptions) -> Funnel:
    sequences = plain_sequences(network)
    options = options.but(steps=[_states_of(step, sequences.states) for step in options.steps])
    if options.within:
        times_of(sequences.events, "within")
    trail = _Trail.of(sequences, options.per)
    arrivals = _arrivals(trail, sequences.states, options)

    # The cases that take the first step, and the number of steps that each of them reaches.
    entries = arrivals[0].event
    depth = np.bincount(np.concatenate([trail.case[own.event] for own in arrivals]))[trail.case[entries]]
    pending = np.zeros(len(entries), dtype=bool)
    if options.within and trail.time is not None:
        pending = trail.time.max() - trail.time[entries] < round(options.within * 1e6)
    actor = trail.actor[entries][~pending]
    steps = np.arange(1, len(arrivals) + 1)
    reaching = depth[:, None] >= steps
    settled = reaching[~pending]
    stopping = (depth[~pending, None] == steps) & (steps < len(steps))

    table = pd.DataFrame(
        {
            "step": steps,
            "states": pd.Series(options.steps, dtype=object),
            "reached": reaching.sum(axis=0),
            "pending": reaching[pending].sum(axis=0),
            "stopped": stopping.sum(axis=0),
            **_shares(settled, actor, options.alpha),
            "median_seconds": [_median_time(trail, own, trail.case[entries][pending]) for own in arrivals],
            "actors": [len(np.unique(actor[marked])) for marked in settled.T],
            "stopped_actors": [len(np.unique(actor[marked])) for marked in stopping.T],
        }
    )
    n_cases = int(trail.case[-1]) + 1
    case: str = options.per
    if options.per == "actor" and n_cases > len(sequences.actor.compact().labels):
        case = "enrolment"
    notes = []
    if len(entries) and pending.all():
        notes.append(Note("All began less than within before the last event, so there are no shares yet."))
    return Funnel(
        network=network, options=options, case=case, n_cases=n_cases, table=table, notes=tuple(notes)
    )


def _states_of(step: tuple[str, ...], states: tuple[str, ...]) -> list[str]:
    """A step's states. A text that names no state may join several by bars."""
    names = [
        part for name in step for part in ([name] if name in states else map(str.strip, name.split("|")))
    ]
    for name in names:
        if name not in states:
            raise unknown("state", name, states)
    return list(dict.fromkeys(names))


@dataclass(frozen=True, slots=True, eq=False)
class _Trail:
    """The events case by case, and in order within each case. Cases are numbered from 0."""

    case: Ints
    codes: Ints
    actor: Ints
    time: Ints | None

    @staticmethod
    def of(sequences: Sequences, per: str) -> "_Trail":
        events = sequences.events
        time = events.time_us
        if per == "sequence":
            return _Trail(sequences.sequence_of_event, sequences.codes, events.actor.codes, time)
        learner = learners_in_courses(events)
        order, starts = stable_runs(learner)
        if time is not None and ((np.diff(time[order]) < 0) & ~starts[1:]).any():
            order = np.lexsort((time, learner))  # named sessions may overlap, or be listed out of order
        ordered_time = None if time is None else time[order]
        return _Trail(np.cumsum(starts) - 1, sequences.codes[order], events.actor.codes[order], ordered_time)


@dataclass(frozen=True, slots=True, eq=False)
class _Arrivals:
    """For each case that reaches a step: the first event at which it does, and the start that led there."""

    event: Ints
    start: Ints


def _arrivals(trail: _Trail, states: tuple[str, ...], options: FunnelOptions) -> list[_Arrivals]:
    """Follow every occurrence of the first step at once.

    `events` are all those that complete the steps so far, and `starts` the latest first step that leads to
    each. Both rise, so the best way to an event of the next step is through the last of them before it.
    """
    candidates = [np.flatnonzero(np.isin(trail.codes, [*map(states.index, step)])) for step in options.steps]
    events = starts = candidates[0]
    found = []
    for step, later in enumerate(candidates):
        if step and len(events):
            previous = np.searchsorted(events, later) - 1
            goes_on = (previous >= 0) & (trail.case[events[previous]] == trail.case[later])
            if options.direct:
                goes_on &= events[previous] == later - 1
            if options.within and trail.time is not None:
                goes_on &= trail.time[later] - trail.time[starts[previous]] <= round(options.within * 1e6)
            events = later[goes_on]
            starts = starts[previous[goes_on]]
        first = run_starts(trail.case[events])
        found.append(_Arrivals(events[first], starts[first]))
    return found


def _median_time(trail: _Trail, arrivals: _Arrivals, pending_cases: Ints) -> float:
    settled = ~np.isin(trail.case[arrivals.event], pending_cases)
    if trail.time is None or not settled.any():
        return np.nan
    return float(np.median((trail.time[arrivals.event] - trail.time[arrivals.start])[settled])) / 1e6


def _shares(reaching: Bools, actor: Ints, alpha: float) -> dict[str, Floats]:
    """Each step's share of the first and of the previous step, from cases × steps.

    Intervals are Wilson's. Where an actor has several cases, they count for as many as they are worth.
    """
    n_steps = reaching.shape[1]
    # Both kinds of share at once: each later step as a hit, among the first and then among the previous step.
    hit = np.tile(np.arange(1, n_steps), 2)
    among = np.append(np.zeros(n_steps - 1, dtype=np.int64), np.arange(n_steps - 1))
    counts = reaching.sum(axis=0)
    share = divide(counts[hit], counts[among], empty=np.nan)
    actors, row = np.unique(actor, return_inverse=True)
    if len(actors) == len(actor):
        lower, upper = wilson(share, counts[among].astype(np.float64), -ndtri(alpha / 2))
    else:
        by_actor = np.column_stack([np.bincount(row, step) for step in reaching.T])
        one_group = np.zeros(len(actors), dtype=np.int64)
        shares = GroupShares(Sparse(by_actor[:, hit]), Sparse(by_actor), among, one_group, 1)
        lower, upper = (end[0] for end in shares.interval(alpha))
    of_first, of_previous = np.hsplit(np.array([share, lower, upper]), 2)
    whole = 1.0 if counts[0] else np.nan
    return {
        "share_of_first": np.append(whole, of_first[0]),
        "ci_lower": np.append(np.nan, of_first[1]),
        "ci_upper": np.append(np.nan, of_first[2]),
        "share_of_previous": np.append(np.nan, of_previous[0]),
        "previous_ci_lower": np.append(np.nan, of_previous[1]),
        "previous_ci_upper": np.append(np.nan, of_previous[2]),
    }
