"""What the holder of one course's token may see: its own networks, without what came from other courses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from pathloom.cypher.database import Row
from pathloom.cypher.networks import StoredNetwork
from pathloom.cypher.views import Results
from pathloom.service.engine.job import NetworkJob
from pathloom.service.features.catalog import jobs
from pathloom.service.privacy.rulings import Ruling
from pathloom.service.privacy.view import View

_OF_THE_SPLIT = ("network", "trend")
"""These run on all courses at once. Their numbers for a course are its own, but their notes may be of all."""


def _is_own(analysis: str) -> bool:
    """Whether an analysis is given one network at a time, so that it can hold nothing of another."""
    named = (jobs().get(name) for name in (analysis, analysis.removesuffix("-network")))
    return analysis in _OF_THE_SPLIT or any(isinstance(job, NetworkJob) for job in named)


@dataclass(frozen=True)
class CourseView(View):
    """A view without the results of analyses that saw other courses too, such as a typical course's value."""

    own_networks: frozenset[str] = frozenset()

    def _foreign(self, part: str) -> set[str]:
        """The properties of the network ("own"), a "state" or an "edge" that such analyses wrote."""
        runs = self._stored_results.runs
        return {name for job, run in runs.items() if not _is_own(job) for name in run[f"{part}_properties"]}

    @cached_property
    def properties(self) -> Row:
        left_out = self._foreign("own") | {"position"}
        shown = {name: value for name, value in super().properties.items() if name not in left_out}
        if "n_states" in shown:
            shown["n_states"] = len(self._graph[0])
        return shown

    @cached_property
    def _graph(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        states, edges = super()._graph
        if "actors" in states:  # the groups of a split have each other's states
            states = states[states["actors"] != 0]
        return (
            states.drop(columns=list(self._foreign("state")), errors="ignore"),
            edges.drop(columns=list(self._foreign("edge")), errors="ignore"),
        )

    @cached_property
    def _results(self) -> Results:
        stored = super()._results
        runs = {analysis: run for analysis, run in stored.runs.items() if _is_own(analysis)}
        nodes = {label: frame[frame["produced_by"].isin(runs)] for label, frame in stored.nodes.items()}
        return Results(runs, {label: frame for label, frame in nodes.items() if len(frame)})

    def of_other(self, stored_network: StoredNetwork) -> View:
        """Another of the course's networks. Of any other result it gives a view that shows nothing."""
        is_own = stored_network.kind == "Network" and stored_network.name in self.own_networks
        return replace(
            self, stored_network=stored_network, given_ruling=None if is_own else Ruling("unjudged")
        )

    def notes(self, analysis: str) -> list[str]:
        return [] if analysis in _OF_THE_SPLIT else super().notes(analysis)


def views_of_course(views: Sequence[View], course: str) -> list[View]:
    """Of the gate's views of a dataset, a course's whole networks and those that were derived from them."""
    networks = [view.stored_network for view in views if view.stored_network.kind == "Network"]
    own = {network.name for network in networks if network.properties.get("course") == course}
    own |= {
        network.name
        for network in networks
        if network.properties.get("derived_from") in own and _is_own(network.properties["job"])
    }
    return [
        CourseView(
            view.database, view.stored_network, view.min_actors, view.ruling, own_networks=frozenset(own)
        )
        for view in views
        if view.stored_network.kind == "Network" and view.stored_network.name in own
    ]
