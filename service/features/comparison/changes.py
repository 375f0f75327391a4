"""What changed between the latest period of a dataset and the one before."""

import csv
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from pathloom.analyses.comparison.options import PermutationOptions
from pathloom.analyses.comparison.result import Permutation
from pathloom.analyses.comparison.two_sides import compare_two
from pathloom.analyses.core.result import Grouped, Result, grouped
from pathloom.analyses.core.wording import counted
from pathloom.analyses.network.model import Network
from pathloom.analyses.network.options import SplitOptions
from pathloom.cypher.database import Row
from pathloom.cypher.findings import Nodes
from pathloom.errors import InputError, listing
from pathloom.service.engine.building import build_networks
from pathloom.service.engine.context import New, Outcome, Snapshot, findings_of
from pathloom.service.engine.job import DEFAULT_NETWORK
from pathloom.service.engine.sides import obsolete_comparisons, recipe_like
from pathloom.service.engine.targets import networks_named
from pathloom.service.features.comparison.last_periods import last_periods
from pathloom.service.features.comparison.options import ChangeOptions
from pathloom.service.features.comparison.stored import comparison_graph, run_details
from pathloom.service.features.courses.titles import OUTSIDE, is_outside
from pathloom.service.features.network.build import graph_of, split_values
from pathloom.service.features.network.jobs import BuildOptions
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Part, Section, Table

NAME = "changes"
_SIDES = ("the latest period", "the period before")
_FILTERED_OUT = "no event of one of them passes the network's filters"


@dataclass(frozen=True, eq=False, repr=False)
class NoComparison(Result):
    """What `changes` gives where there are no two periods to compare, and why."""

    reason: str
    """Why there are no two periods."""

    def headline(self) -> str:
        return f"There are no periods to compare: {self.reason}."

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame()


def run(
    snapshot: Snapshot, options: ChangeOptions
) -> Outcome[Permutation | Grouped[Permutation] | NoComparison]:
    like = recipe_like(snapshot, options.network)[1].only(BuildOptions)
    each_group = bool(like.by) and options.network != DEFAULT_NETWORK
    pooled = like.but(**dict(SplitOptions()))
    last = last_periods(snapshot.revision, options.period, pooled)
    earlier = obsolete_comparisons(snapshot, NAME, [])
    if len(last.starts) < 2:
        reason = f"all events are of one {last.period}" if last.starts else "the dataset has no timed events"
        return Outcome(NoComparison(reason), dropped=earlier)
    since, cut = (start.isoformat() for start in last.starts)
    split = pooled.but(
        split_at=(since, cut, last.end.isoformat()) if last.end else (since, cut),
        method="frequency" if like.method == "mixed" else like.method,
        **({"by": like.by, "cuts": like.cuts} if each_group else {}),
    )
    periods = build_networks(snapshot.revision, split)
    assert not isinstance(periods, Network)
    stored = {
        one.properties.get("group"): one.properties for one in networks_named(snapshot, options.network)
    }

    tests: dict[str, Permutation] = {}
    titles: dict[str, str] = {}
    reasons: dict[str, str] = {}
    new: list[New] = []
    for group, sides in sorted(_sides_by_group(periods, cut, since).items()):
        own = stored.get(group, {})
        titles[group] = OUTSIDE if is_outside(snapshot.dataset, own) else own.get("course_name") or group
        try:
            tests[group] = test = _tested(sides, options, unfinished=last.unfinished)
        except InputError as error:
            if titles[group] != OUTSIDE:
                reasons[titles[group]] = str(error).rstrip(".").lower()
            continue
        if each_group:
            values = {key: own.get(key) for key in ("course", "course_name")}
            values |= split_values(NAME, group, like.by, len(new))
        else:
            values = {}
            tests[group] = test = replace(test, notes=(*last.notes, *test.notes))
        name = f"{NAME}/{group}" if each_group else NAME
        new.append(_as_stored(name, test, sides, split, options, values))
    if not tests:
        return Outcome(NoComparison(next(iter(reasons.values()), _FILTERED_OUT)), dropped=earlier)
    dropped = obsolete_comparisons(snapshot, NAME, new)
    if not each_group:
        return Outcome(tests[""], new=new, dropped=dropped)
    result = grouped(tests)
    skipped = (
        [f"Not compared, for too few events in one of the periods: {listing(reasons)}."] if reasons else []
    )
    result = replace(result, titles=titles, notes=(*last.notes, *skipped, *result.notes))
    return Outcome(result, new=new, dropped=dropped)


def _sides_by_group(periods: Mapping[str, Network], *starts: str) -> dict[str, list[Network]]:
    """Each group's networks of the periods with these starts. Without groups, the only one is ""."""
    sides: defaultdict[str, list[Network]] = defaultdict(list)
    for start in starts:
        for name, network in periods.items():
            *values, period = next(csv.reader([name]))
            if period == f"from {start}":
                group = values[0] if len(values) == 1 else name.removesuffix(period).removesuffix(",")
                sides[group].append(network)
    return sides


def _tested(sides: Sequence[Network], options: ChangeOptions, *, unfinished: bool) -> Permutation:
    if len(sides) < 2:
        raise InputError(_FILTERED_OUT)
    latest, before = sides
    if unfinished and 2 * len(latest.by_actor.active()) < len(before.by_actor.active()):
        raise InputError("the latest has only just begun")
    asked = options.only(PermutationOptions)
    if asked.scheme == "auto" and not asked.shuffle:  # two periods also differ when only the people do
        asked = asked.but(scheme="within")
    return compare_two(latest, before, asked, _SIDES)


def _as_stored(
    name: str,
    test: Permutation,
    networks: Sequence[Network],
    split: BuildOptions,
    options: ChangeOptions,
    of_group: Row,
) -> New:
    sides = [graph_of(network, "", split, 0, expanded=False) for network in networks]
    now, before = (set(network.by_actor.active()) for network in networks)
    values = of_group | {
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
    return New(replace(comparison_graph(name, test, sides, values), footprints=footprints), [found])


def _activity(period: Mapping[Hashable, Any]) -> str:
    return f"{counted(period['actors'], 'actor')} made {counted(period['events'], 'event')}"


def section(view: View) -> Section:
    periods = view.nodes("Period")
    latest, before = periods.to_dict("records")
    group = view["course_name"] or view["group"]
    text = (
        f"This is about {group or 'all the data together'}. "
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
        Table("periods", periods[shown], title="The two periods"),
        Table(
            "states",
            states.sort_values("change_in_points", ascending=False, key=abs),
            shown=10,
            title="Each activity in the two periods",
        ),
    ]
    return Section("Activity", parts)
