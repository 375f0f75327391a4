"""What changed between the latest period of a dataset and the one before."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from pathloom.analyses.comparison.options import PermutationOptions
from pathloom.analyses.comparison.result import Permutation
from pathloom.analyses.comparison.two_sides import compare_two
from pathloom.analyses.core.result import Result
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.columns import PERIODS
from pathloom.analyses.network.model import Network
from pathloom.analyses.network.options import SplitOptions
from pathloom.cypher.findings import Nodes
from pathloom.errors import InputError
from pathloom.service.engine.building import active_days, build_networks
from pathloom.service.engine.context import New, Outcome, Snapshot, findings_of
from pathloom.service.engine.sides import recipe_like
from pathloom.service.features.comparison.options import ChangeOptions
from pathloom.service.features.comparison.stored import comparison_graph, run_details
from pathloom.service.features.network.build import graph_of
from pathloom.service.features.network.jobs import BuildOptions
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Part, Section, Table

NAME = "changes"
_SIDES = ("the latest period", "the period before")


@dataclass(frozen=True, eq=False, repr=False)
class NoComparison(Result):
    """What `changes` gives where there are no two periods to compare, and why."""

    reason: str
    """Why there are no two periods."""

    def headline(self) -> str:
        return f"There are no periods to compare: {self.reason}."

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame()


def run(snapshot: Snapshot, options: ChangeOptions) -> Outcome[Permutation | NoComparison]:
    earlier = (
        [NAME]
        if NAME in snapshot.stored_networks and snapshot.stored_networks[NAME].kind == "Comparison"
        else []
    )
    starts = _starts(snapshot, options)
    if len(starts) < 2:
        reason = f"all events are of one {options.period}" if starts else "the dataset has no timed events"
        return Outcome(NoComparison(reason), dropped=earlier)
    like = _like(snapshot, options)
    since, cut = (start.isoformat() for start in starts)
    method = "frequency" if like.method == "mixed" else like.method
    split = like.but(split_at=(since, cut), method=method)
    periods = build_networks(snapshot.revision, split)
    assert not isinstance(periods, Network)
    networks = [periods.get(f"from {start}") for start in (cut, since)]
    if networks[0] is None or networks[1] is None:
        return Outcome(NoComparison("no event of one of them passes the network's filters"), dropped=earlier)
    asked = options.only(PermutationOptions)
    if asked.scheme == "auto" and not asked.shuffle:  # two periods also differ when only the people do
        asked = asked.but(scheme="within")
    try:
        test = compare_two(networks[0], networks[1], asked, _SIDES)
    except InputError as error:
        return Outcome(NoComparison(str(error).rstrip(".").lower()), dropped=earlier)

    sides = [graph_of(network, "", split, 0, expanded=False) for network in networks if network]
    now, before = (set(network.by_actor.active()) for network in networks if network)
    values = {
        "job": NAME,
        "options": options.model_dump_json(),
        "arrived": len(now - before),
        "went_quiet": len(before - now),
    }
    rows = pd.DataFrame([side.values for side in sides])[
        ["first_day", "last_day", "actors", "n_sequences", "events"]
    ]
    days = [(last - first).days + 1 for first, last in zip(rows["first_day"], rows["last_day"], strict=True)]
    rows = rows.rename(columns={"n_sequences": "sequences"}).assign(
        period=["latest", "previous"], events_per_day=(rows["events"] / days).round(1)
    )
    found = findings_of(NAME, test, options, nodes=[Nodes("Period", rows)], details=run_details(test))
    footprints = [footprint for side in sides for footprint in side.footprints]
    graph = replace(comparison_graph(NAME, test, sides, values), footprints=footprints)
    return Outcome(test, new=[New(graph, [found])])


def _like(snapshot: Snapshot, options: ChangeOptions) -> BuildOptions:
    """The options of the network, without its split."""
    return recipe_like(snapshot, options.network)[1].only(BuildOptions).but(**dict(SplitOptions()))


def _starts(snapshot: Snapshot, options: ChangeOptions) -> list[datetime]:
    """When the last two periods begin, or fewer if there are no two."""
    if not snapshot.dataset.get("timed") or not snapshot.dataset["events"]:
        return []
    if options.period == "export":
        # An export's period begins where the exports that end before it end, in whatever order they came.
        loads = [load for load in snapshot.loads if "last_event" in load]
        ends = sorted({load["last_event"] for load in loads})
        first = min(load["first_event"] for load in loads)
        return [first, *(end + timedelta(microseconds=1) for end in ends[:-1])][-2:]
    days = active_days(snapshot.revision, _like(snapshot, options)).astype("datetime64[D]")
    _, first_days = np.unique(pd.DatetimeIndex(days).strftime(PERIODS[options.period]), return_index=True)
    zone = ZoneInfo(snapshot.dataset["timezone"])
    return [datetime.combine(day, time.min, zone) for day in days[first_days[-2:]].tolist()]


def _activity(period: Mapping[Hashable, Any]) -> str:
    return f"{counted(period['actors'], 'actor')} made {counted(period['events'], 'event')}"


def section(view: View) -> Section:
    periods = view.nodes("Period")
    latest, before = periods.to_dict("records")
    text = (
        f"From {latest['first_day']} to {latest['last_day']}, {_activity(latest)}. In the period before, "
        f"from {before['first_day']} to {before['last_day']}, {_activity(before)}. Active only in the latest "
        f"period: {counted(view['arrived'], 'actor')}; only in the one before: {view['went_quiet']:,}."
    )
    states = pd.DataFrame({"state": view.states["state"]})
    for name, side, period in (("latest", "a", latest), ("previous", "b", before)):
        states[f"{name}_events"] = view.states[f"count_{side}"]
        states[f"{name}_percent"] = (100 * view.states[f"count_{side}"] / max(period["events"], 1)).round(1)
    states["change_in_points"] = (states["latest_percent"] - states["previous_percent"]).round(1)
    shown = ["period", "first_day", "last_day", "actors", "sequences", "events", "events_per_day"]
    parts: list[Part] = [
        text,
        Table("periods", periods[shown]),
        Table("states", states.sort_values("change_in_points", ascending=False, key=abs), shown=10),
    ]
    return Section("Activity", parts)
