"""The times of a stored network's edges and states: how they are stored, and how a report shows them."""

import pandas as pd

from pathloom.analyses.alerts.phrases import activity_name
from pathloom.analyses.flows.options import TimesOptions
from pathloom.analyses.flows.times import STATISTICS, EdgeTimes, time_edges
from pathloom.analyses.flows.wording import duration
from pathloom.errors import InputError
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.privacy.view import View
from pathloom.service.report.findings import Candidate, Rank
from pathloom.service.report.section import Figure, Part, Section, Table, columns
from pathloom.service.report.wording import only_counted, students

_STORED = {name: f"time_{name}" for name in STATISTICS}


def run(target: Target, options: TimesOptions) -> Outcome[EdgeTimes]:
    network = target.network()
    estimator = network.estimator.options
    if estimator.method not in ("relative", "frequency") or estimator.window:
        raise InputError(
            f"The edges of {target.stored_network.name!r} are not single transitions, so they have no times. "
            "Use a network of the method relative or frequency, without windows."
        )
    result = time_edges(network)
    ends = ["source", "target"]
    edges = network.edge_frame()[ends].merge(result.edges[[*ends, *_STORED]]).rename(columns=_STORED)
    states = result.by_state[["state", *_STORED]].rename(columns=_STORED)
    return Outcome(result, [findings_of("times", result, options, states=states, edges=edges)])


def _timed(frame: pd.DataFrame, *names: str) -> pd.DataFrame:
    """The rows that have times, under the analysis's own names."""
    frame = columns(frame, *names, *_STORED.values()).rename(columns=lambda name: name.removeprefix("time_"))
    return frame.dropna(subset="median")


def section(view: View) -> Section | None:
    if "times" not in view.runs:
        return None
    from pathloom.analyses.flows.plots import draw_state_times, draw_times

    edges = _timed(view.edges, "source", "target", "count", "weight").sort_values("count", ascending=False)
    states = _timed(view.states, "state", "count")
    parts: list[Part] = ["No edge that has a time rests on enough actors to be shown."]
    found = []
    if len(edges) and len(states):
        slowest = states.nlargest(1, "median").iloc[0]
        text = (
            f"The longest wait for the next event is after {activity_name(slowest['state'])}: typically "
            f"{duration(slowest['median'])}."
        )
        trust = f"{only_counted(students(view['actors']))} A wait is not all time on task."
        found = [Candidate(Rank.DESCRIPTION, "times", text, trust)]
        parts = [
            "The typical time is the median. The tables are in seconds.",
            Figure(draw_times(edges, list(view.states["state"])), "The median time on each edge."),
            Figure(draw_state_times(states), "The time from each state to the next event."),
            Table(
                "edge-times", edges.drop(columns="weight"), shown=10, title="Seconds on the commonest steps"
            ),
            Table(
                "state-times",
                states.drop(columns="count").dropna(axis=1, how="all"),
                title="Seconds from each activity to the next",
            ),
        ]
    method = "An edge's time ran between its two events, so the last event of a sequence had none."
    return Section("Time between events", parts, view.notes("times"), method, found)
