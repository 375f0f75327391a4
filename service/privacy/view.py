"""A stored network, comparison or model, as far as the gate's ruling lets it be shown."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Bools
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.conditions import condition_in
from pathloom.cypher.database import Database, Row
from pathloom.cypher.networks import StoredNetwork, list_stored_networks, named
from pathloom.cypher.privacy import read_rulings
from pathloom.cypher.views import Results, read_graph, read_graphs, read_results
from pathloom.errors import unknown
from pathloom.notes import Note, notes_of
from pathloom.service.privacy import nodes as node_rules
from pathloom.service.privacy import paths as path_rules
from pathloom.service.privacy import strengths
from pathloom.service.privacy.names import people_of, shown_course_names
from pathloom.service.privacy.properties import RECIPE, is_shown
from pathloom.service.privacy.rows import ACTOR_COUNTS, enough_actors
from pathloom.service.privacy.rulings import UNNAMED, Ruling
from pathloom.service.privacy.series import shown_points


@dataclass(frozen=True)
class View:
    """What may be shown of one stored result. Sections of reports, exports and the service read only this.

    `view[name]` is a property of the result itself. `states`, `edges`, `nodes` and `notes` leave out whatever
    the gate's ruling withholds.
    """

    database: Database
    stored_network: StoredNetwork
    min_actors: int
    given_ruling: Ruling | None = None
    """The gate's ruling, if the caller has read it already."""
    for_owner: bool = False
    """Whether it is for the owner of the data, to whom no ruling applies."""
    course_names: Mapping[str, str] | None = None
    """The dataset's `shown_course_names`, if the caller has read them already."""

    @cached_property
    def ruling(self) -> Ruling:
        if self.for_owner:
            return Ruling()
        if self.given_ruling:
            return self.given_ruling
        found = read_rulings(self.database, [self.stored_network], self.min_actors)
        return Ruling.of(found[self.stored_network.name]) if found else Ruling("unjudged")

    @property
    def withheld(self) -> bool:
        """Whether none of its numbers may be shown."""
        return self.ruling.reason is not None

    @property
    def unnamed(self) -> bool:
        """Whether not even its name may be shown. A small group's may be a person's."""
        return self.ruling.reason in UNNAMED

    @property
    def why_withheld(self) -> str:
        return self.ruling.why(self.min_actors)

    @property
    def emptied(self) -> bool:
        """Whether `forget` has emptied the result, leaving only its options."""
        counts = [self.stored_network.properties.get(name) for name in ACTOR_COUNTS]
        return self.stored_network.stale and not any(counts) and not self._stored_results.runs

    @cached_property
    def properties(self) -> Row:
        """The properties of the result's own node that may be shown."""
        stored = self.stored_network.properties
        if "course_name" in stored and not self.for_owner:
            names = self.course_names or shown_course_names(self.database, stored["dataset"])
            stored = stored | {"course_name": names.get(stored["course"], stored["course"])}
        if self.withheld:
            return {name: value for name, value in stored.items() if name in RECIPE}
        if self.min_actors > 1:
            stored = {
                name: value for name, value in stored.items() if is_shown(self.stored_network.kind, name)
            }
        if self.stored_network.kind == "Comparison":
            return stored
        if self.ruling.events is not None:
            return stored | {"events": self.ruling.events}
        if self.stored_network.derived and "order" in stored and self.ruling.states:
            # A network with memory has its parent's number of events, with those of the withheld states.
            return {name: value for name, value in stored.items() if name != "events"}
        return stored

    def __getitem__(self, name: str) -> Any:
        """A property of the network itself, or None."""
        return self.properties.get(name)

    @property
    def filter(self) -> list[str]:
        """The network's filter, with each value hidden unless all of the network's data share it.

        `course=Maths` and `grade>=50` are kept, while `student!=alice` becomes "chosen values of student".
        """
        if self.for_owner:
            return list(self["filter"] or ())
        conditions = {text: condition_in(text) for text in self["filter"] or ()}
        given = Counter(one.column.casefold() for one in conditions.values() if one and one.operator == "=")
        shown = []
        for text, condition in conditions.items():
            if condition is None:  # since or until
                shown.append(text)
                continue
            column = condition.column.casefold()
            shared = condition.compares or (condition.operator == "=" and given[column] == 1)
            personal = self.unnamed or column == "actor" or text in self.ruling.personal
            shown.append(
                str(condition) if shared and not personal else f"chosen values of {condition.column}"
            )
        return list(dict.fromkeys(shown))

    @cached_property
    def _graph(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        if self.withheld:
            return pd.DataFrame(columns=["state"]), pd.DataFrame(
                columns=["source", "target", "weight", "count"]
            )
        return read_graph(self.database, self.stored_network)

    @cached_property
    def _stored_results(self) -> Results:
        return read_results(self.database, self.stored_network, skipped=node_rules.OF_ONE_PERSON)

    @property
    def _results(self) -> Results:
        return Results({}, {}) if self.withheld else self._stored_results

    @cached_property
    def _named_states(self) -> pd.DataFrame:
        states = self._graph[0]
        return states[enough_actors(states, self.min_actors) & ~states["state"].isin(self.ruling.states)]

    @cached_property
    def states(self) -> pd.DataFrame:
        """The states that may be shown: `state`, and a column for each property."""
        states = self._named_states
        if self.stored_network.kind == "Comparison" and self.min_actors > 1:
            states = states.drop(columns="groups_g", errors="ignore")
        if self.min_actors > 1:  # less the shown edges' total times, it would give the withheld ones'
            states = states.drop(columns="time_mean", errors="ignore")
        if strengths.has_strengths(states) and self.sums_shown_edges:
            states = strengths.of_states(states, self.edges, self.runs)
        # Where no edge out of a state is shown, its departures are just those of the withheld edges.
        leaving = states["state"].isin(self.edges["source"])
        if self["directed"] is False:
            leaving |= states["state"].isin(self.edges["target"])
        departures = [name for name in states.columns if name.startswith(("count_out", "time_"))]
        return states.assign(
            **{name: states[name].where(leaving | (states[name] == 0)) for name in departures}
        )

    @cached_property
    def edges(self) -> pd.DataFrame:
        """The edges that may be shown: `source`, `target`, `directed`, and a column for each property."""
        edges = self._graph[1]
        shown = self._named_states["state"]
        keep = (
            enough_actors(edges, self.min_actors) & edges["source"].isin(shown) & edges["target"].isin(shown)
        )
        if self.ruling.sources:
            further = zip(self.ruling.sources, self.ruling.targets, strict=True)
            keep &= ~pd.MultiIndex.from_frame(edges[["source", "target"]]).isin(list(further))
        return edges[keep].assign(directed=self["directed"] is not False)

    @property
    def sums_shown_edges(self) -> bool:
        """Whether its strengths leave out some edges, as those are withheld."""
        return len(self.edges) < len(self._graph[1]) and not self["signed"]

    @cached_property
    def hidden_states(self) -> set[str]:
        return set(self._graph[0]["state"]) - set(self._named_states["state"])

    @cached_property
    def hidden(self) -> dict[str, pd.DataFrame]:
        """The states and edges that are not shown, to be counted. A state that no one used hides nothing."""
        states, edges = self._graph
        counts = states[[name for name in ACTOR_COUNTS if name in states]]
        unused = (counts == 0).all(axis=1) & bool(counts.shape[1])
        return {
            "states": states[~unused & states["state"].isin(self.hidden_states)],
            "edges": edges.drop(self.edges.index),
        }

    @property
    def left_out(self) -> dict[str, int]:
        """How many states and edges are not shown."""
        return {part: len(frame) for part, frame in self.hidden.items()}

    @property
    def runs(self) -> dict[str, Row]:
        """The current Run of each analysis."""
        return self._results.runs

    def nodes(self, label: str, analysis: str | None = None) -> pd.DataFrame:
        """The rows that may be shown of an analysis's own nodes. `nodes.py` and `paths.py` have the rules."""
        frame = self._results.nodes.get(label, pd.DataFrame())
        if analysis and not frame.empty:
            frame = frame[frame["produced_by"] == analysis]
        if frame.empty:
            return frame
        if label in path_rules.RULES:
            return path_rules.RULES[label](self, self._results.nodes)
        if "states" in frame:
            frame = frame[frame["states"].map(self.hidden_states.isdisjoint).astype(bool)]
        if "state" in frame:
            frame = frame[~frame["state"].isin(self.hidden_states) | (label == "Passage")]
        if (column := node_rules.LABELLED_BY.get(label, "")) in frame and not self.for_owner:
            people = people_of(self.database, self["dataset"])
            personal = [text for text in frame[column].dropna().unique() if people.named_in(str(text))]
            frame = frame[~frame[column].isin(personal)]
        if label == "Period" and self.left_out["states"]:
            frame = node_rules.periods(frame, self.states)
        if label in node_rules.OF_EDGES:
            frame = frame[self._shows_cells(frame)]
        if "other_network" in frame:
            frame = frame[self._peers_show(frame)]
        if label == "CentralityInterval" and self.sums_shown_edges:
            frame = strengths.of_intervals(frame, self.edges, self.runs["centrality-intervals"])
        if label == "Series":
            frame = shown_points(frame, self.min_actors)
        if "cluster" in frame:
            frame = node_rules.of_clusters(label, frame, self._clusters)
        return frame[node_rules.shown_rows(label, frame, self.min_actors)]

    def _shows_cells(self, frame: pd.DataFrame) -> Bools:
        """Whether each row's edge is shown, or its state if it names no edge."""
        cells = frame.reindex(columns=["state", "source", "target"])
        shown_edges = pd.MultiIndex.from_frame(self.edges[["source", "target"]])
        of_edges = pd.MultiIndex.from_frame(cells[["source", "target"]]).isin(shown_edges)
        return np.asarray(of_edges | cells["state"].isin(self.states["state"]))

    def _peers_show(self, frame: pd.DataFrame) -> Bools:
        """A difference from another network would give away whatever that one withholds."""
        shown = np.zeros(len(frame), dtype=bool)
        for name in frame["other_network"].unique():
            if other := self.peer(name):
                shown |= (frame["other_network"] == name).to_numpy() & other._shows_cells(frame)
        return shown

    @cached_property
    def _stored_networks(self) -> dict[str, StoredNetwork]:
        return {network.name: network for network in list_stored_networks(self.database, self["dataset"])}

    def peer(self, name: str) -> "View | None":
        """Another result of the dataset, or None if it is missing or withheld."""
        if name not in self._stored_networks:
            return None
        view = self.of_other(self._stored_networks[name])
        return None if view.withheld else view

    def of_other(self, stored_network: StoredNetwork) -> "View":
        """The view of another result, for the same reader."""
        return replace(self, stored_network=stored_network, given_ruling=None)

    @cached_property
    def _clusters(self) -> dict[tuple[str, int], set[str] | None]:
        """By analysis and number, the states that each cluster's own network withholds, or None for all."""
        clusters = self._results.nodes.get("Cluster", pd.DataFrame())
        clusters = clusters.reindex(columns=["produced_by", "cluster", "own_network"]).dropna()
        found: dict[tuple[str, int], set[str] | None] = {}
        for analysis, number, name in clusters.itertuples(index=False):
            view = self.peer(name)
            found[analysis, number] = None if view is None else set(view.hidden["states"]["state"])
        return found

    def hidden_nodes(self, label: str) -> int:
        """How many nodes with this label are not shown."""
        return len(self._results.nodes.get(label, ())) - len(self.nodes(label))

    def notes(self, analysis: str) -> list[str]:
        """The notes on an analysis's current Run, without the names that are withheld."""
        return self.shown_notes(notes_of(self.runs[analysis]))

    def shown_notes(self, notes: Iterable[str]) -> list[str]:
        """Each note with only the names that this view shows. One that is plain text is only counted."""
        notes = list(notes)
        if self.for_owner:
            return notes
        known = [note for note in notes if isinstance(note, Note)]
        names = self._shown_names if any(note.names for note in known) else set()
        shown = [note.redacted(names.__contains__) for note in known]
        if n_plain := len(notes) - len(known):
            shown.append(
                f"Withheld in case of names: {counted(n_plain, 'note')}. The dataset's owner can "
                "read any note in the graph, on its Run."
            )
        return shown

    @cached_property
    def _shown_names(self) -> set[str]:
        names = {*self.states["state"], *(self[key] for key in ("name", "group", "group_a", "group_b"))}
        for label in ("Coefficient", "PredictiveCheck"):
            names.update(self.nodes(label).get("network", ()))
        return names


def with_graphs(views: Sequence[View]) -> Sequence[View]:
    """The same views, with their states and edges read in one statement and not in one each."""
    unread = [view for view in views if not view.withheld and "_graph" not in vars(view)]
    if unread:
        graphs = read_graphs(unread[0].database, [view.stored_network for view in unread])
        for view, graph in zip(unread, graphs, strict=True):
            vars(view)["_graph"] = graph
    return views


def all_named(stored_networks: Sequence[StoredNetwork], names: Iterable[str]) -> list[StoredNetwork]:
    """The results that some names refer to, each once and in that order. A split's name means its groups."""
    found: dict[str, StoredNetwork] = {}
    for name in names:
        if not (matches := named(stored_networks, name)):
            raise unknown("network", name, [network.name for network in stored_networks])
        found |= {network.name: network for network in matches}
    return list(found.values())
