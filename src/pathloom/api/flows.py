"""Where sequences go, how far they get, and how long each step takes."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Literal

from pathloom.analyses.core.result import Grouped, for_each, warned
from pathloom.analyses.flows.flow import Flow, Flows, follow, together
from pathloom.analyses.flows.funnel import Funnel, run_funnel
from pathloom.analyses.flows.options import FlowOptions, FunnelOptions, TimesOptions
from pathloom.analyses.flows.times import EdgeTimes, time_edges
from pathloom.analyses.network.model import BaseNetwork
from pathloom.api.public import By, Cuts, across_groups, analysis, chosen, groups_in, networks_in, public


@across_groups(Flow, Flows)
@public(FlowOptions)
def flow(
    network: BaseNetwork | Mapping[str, BaseNetwork],
    /,
    anchor: str = "(start)",
    *,
    by: By = (),
    cuts: Cuts = (),
    before: int = 3,
    after: int = 3,
    occurrence: Literal["first", "last", "all"] = "first",
    unit: str = "actor",
    top: int = 6,
    min_actors: int = 1,
) -> Flow | Flows:
    """Follow the sequences before and after an anchor, or the actors from one period to the next.

    Parameters
    ----------
    network
        A network, or the groups that `build_network` gives with `by` or `split_at`.

    Returns
    -------
    Flow or Flows
        The states of each column, and the bands between the columns. Its plot is an alluvial diagram. Groups
        give `Flows`, whose `plot("difference")` compares two of them.

    Examples
    --------
    >>> import pathloom
    >>> net = pathloom.build_network([["Video", "Quiz", "Video"], ["Video", "Quiz"], ["Quiz", "Video"]])
    >>> pathloom.flow(net, "Quiz", before=1, after=1).to_frame()[["offset", "state", "count"]]
       offset               state  count
    0      -1               Video      2
    1      -1  (before the start)      1
    2       0                Quiz      3
    3       1               Video      2
    4       1             (ended)      1
    """
    options = chosen(FlowOptions, locals())
    given = groups_in("flow", network, options)
    if not isinstance(given, Mapping):
        return warned(follow(given, options))
    return warned(together(for_each(given, lambda member: follow(member, options))))


@across_groups(Funnel, Grouped[Funnel])
@public(FunnelOptions)
def funnel(
    network: BaseNetwork | Mapping[str, BaseNetwork],
    /,
    steps: str | Iterable[str | Iterable[str]] | None = None,
    *,
    by: By = (),
    cuts: Cuts = (),
    per: Literal["actor", "sequence"] = "actor",
    within: float | str | timedelta | None = None,
    direct: bool = False,
    alpha: float = 0.05,
) -> Funnel | Grouped[Funnel]:
    """Count how many actors or sequences take some steps in order, and where the others stop.

    A case reaches a step if any of its occurrences of the first step leads there in time. No event serves
    as two steps.

    Parameters
    ----------
    network
        A network, or the groups that `build_network` gives with `by` or `split_at`.

    Returns
    -------
    Funnel
        For each step: how many `reached` it, their shares of the first and of the previous step with
        intervals, and the median seconds since the first step. Groups give one for each group.

    Examples
    --------
    >>> import pathloom
    >>> net = pathloom.build_network([["Video", "Forum", "Quiz"], ["Reading", "Quiz"], ["Quiz", "Video"]])
    >>> pathloom.funnel(net, [["Video", "Reading"], "Quiz"]).to_frame()["reached"].tolist()
    [3, 2]
    """
    networks_in("funnel", network)  # the wrong input is named before a missing option
    options = chosen(FunnelOptions, locals())
    given = groups_in("funnel", network, options)
    if not isinstance(given, Mapping):
        return warned(run_funnel(given, options))
    return warned(for_each(given, lambda member: run_funnel(member, options)))


@analysis(TimesOptions)
def edge_times(network: BaseNetwork, /, *, by: By = (), cuts: Cuts = ()) -> EdgeTimes:
    """Describe the seconds between the two events of each edge, and from each state to the next event.

    A pause longer than the network's gap ends a sequence, and is no edge's time.

    Parameters
    ----------
    network
        A network of a log with times, or the groups that `build_network` gives with `by` or `split_at`.

    Returns
    -------
    EdgeTimes
        The median, the quartiles and the mean of each edge, and in `state_frame()` those of each state.
        Groups give one for each group.

    Examples
    --------
    >>> import pandas as pd
    >>> import pathloom
    >>> times = pd.to_datetime(["2026-09-01 10:00", "2026-09-01 10:04", "2026-09-01 10:05"] * 2)
    >>> log = pd.DataFrame({"actor": list("aaabbb"), "action": ["Video", "Quiz", "Video"] * 2, "time": times})
    >>> pathloom.edge_times(pathloom.build_network(log)).to_frame()[["source", "target", "median"]]
      source target  median
    0   Quiz  Video    60.0
    1  Video   Quiz   240.0
    """
    return time_edges(network)
