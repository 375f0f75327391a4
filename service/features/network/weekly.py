"""Store a network's counts week by week, as lists on its states and edges, for Cypher."""

from dataclasses import replace
from typing import Any

import numpy as np

from pathloom.analyses.core.arrays import Floats
from pathloom.analyses.network.model import Network
from pathloom.analyses.network.weeks import WeeklyCounts
from pathloom.cypher.networks import Graph

MOST_VALUES = 1_000_000
"""A network whose weeks × edges exceed this has no weekly lists, which would be far larger than itself."""


def with_weekly_lists(graph: Graph, network: Network) -> Graph:
    """The graph of a timed network with its `weeks`, and the lists of `WEEKLY_LISTS` aligned with them."""
    weekly = network.by_actor.weekly or WeeklyCounts.of(network.sequences, network.estimator).totals()
    if len(weekly.weeks) * len(weekly.steps.cells) > MOST_VALUES:
        return graph
    size = len(network.states)
    cells = np.ravel_multi_index(network.edges(), (size, size))
    states = np.arange(size)
    # Departures include the edges that a threshold has left out.
    departures = np.zeros((size, len(weekly.weeks)))
    np.add.at(departures, weekly.steps.cells // size, weekly.steps.at(weekly.steps.cells).T)
    whole = graph.edges["count"].dtype.kind == "i"

    def lists(by_week: Floats, *, whole: bool = True) -> list[Any]:
        return list((np.rint(by_week).astype(np.int64) if whole else by_week).tolist())

    return replace(
        graph,
        values={**graph.values, "weeks": weekly.weeks},
        states=graph.states.assign(
            weekly_count=lists(weekly.visits.at(states).T), weekly_count_out=lists(departures, whole=whole)
        ),
        edges=graph.edges.assign(
            weekly_count=lists(weekly.steps.at(cells).T, whole=whole),
            weekly_actors=lists(weekly.actors.at(cells).T),
        ),
    )
