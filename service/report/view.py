"""A stored network as it may be shown: without what rests on only a few people."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pathloom.analyses.arrays import Bools
from pathloom.cypher.database import Database, Row
from pathloom.cypher.networks import Owner, named
from pathloom.cypher.views import Results, read_graph, read_results
from pathloom.errors import unknown

_ACTOR_COUNTS = ("actors", "actors_a", "actors_b")


def enough_actors(frame: pd.DataFrame, least: int) -> Bools:
    """Which rows may be shown. Each side of a comparison must rest on enough actors, or on none."""
    counts = frame[[name for name in _ACTOR_COUNTS if name in frame]].fillna(0).to_numpy()
    if not counts.shape[1]:
        return np.ones(len(frame), dtype=bool)
    return np.asarray(((counts == 0) | (counts >= least)).all(axis=1) & (counts.any(axis=1) | (least == 1)))


@dataclass(frozen=True)
class View:
    database: Database
    owner: Owner
    min_actors: int

    def __getitem__(self, name: str) -> Any:
        """A property of the network itself, or None."""
        return self.owner.properties.get(name)

    @property
    def withheld(self) -> bool:
        """Whether not even its name may be shown. A group by actor is named by an id, so none ever is."""
        by = json.loads(self["options"]).get("by") or ()
        few = any(self[name] is not None and self[name] < self.min_actors for name in _ACTOR_COUNTS)
        return few or "actor" in map(str.casefold, by)

    @property
    def emptied(self) -> bool:
        """By `forget`, which leaves only how it is made."""
        return self.owner.stale and not any(self[name] for name in _ACTOR_COUNTS) and not self.runs

    @property
    def filter(self) -> list[str]:
        """`student!=alice` names someone, so a condition keeps its value only if all its data share that."""
        conditions = [[part.strip() for part in one.partition("=")] for one in self["filter"] or ()]
        given = Counter(column.casefold() for column, _, _ in conditions)
        shown = []
        for column, equals, value in conditions:
            shared = given[column.casefold()] == 1 and not column.endswith("!") and not self.withheld
            plain = not equals or (shared and column.casefold() != "actor")
            shown.append(column + equals + value if plain else f"chosen values of {column.rstrip('! ')}")
        return list(dict.fromkeys(shown))

    @cached_property
    def _graph(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        return read_graph(self.database, self.owner)

    @cached_property
    def _results(self) -> Results:
        return read_results(self.database, self.owner)

    @cached_property
    def states(self) -> pd.DataFrame:
        states = self._graph[0]
        return states[enough_actors(states, self.min_actors)]

    @cached_property
    def edges(self) -> pd.DataFrame:
        """With `directed`, as the plots want it."""
        edges, shown = self._graph[1], self.states["state"]
        keep = (
            enough_actors(edges, self.min_actors) & edges["source"].isin(shown) & edges["target"].isin(shown)
        )
        return edges[keep].assign(directed=self["directed"] is not False)

    @cached_property
    def hidden_states(self) -> set[str]:
        return set(self._graph[0]["state"]) - set(self.states["state"])

    @property
    def left_out(self) -> dict[str, int]:
        """How many states and edges are not shown. A state that no one of a group used hides nothing."""
        states = self._graph[0]
        used = states[[name for name in _ACTOR_COUNTS if name in states]].fillna(0).any(axis=1)
        hidden = used & states["state"].isin(self.hidden_states)
        return {"states": int(hidden.sum()), "edges": len(self._graph[1]) - len(self.edges)}

    @property
    def runs(self) -> dict[str, Row]:
        """The current Run of each analysis."""
        return self._results.runs

    def nodes(self, label: str, analysis: str | None = None) -> pd.DataFrame:
        """An analysis's own nodes, unless their `actors` are few or their `states` hold a hidden one."""
        frame = self._results.nodes.get(label, pd.DataFrame())
        if analysis and not frame.empty:
            frame = frame[frame["produced_by"] == analysis]
        if "states" in frame:
            frame = frame[frame["states"].map(self.hidden_states.isdisjoint).astype(bool)]
        return frame[enough_actors(frame, self.min_actors)]

    def hidden_nodes(self, label: str) -> int:
        return len(self._results.nodes.get(label, ())) - len(self.nodes(label))

    def notes(self, analysis: str) -> list[str]:
        return self.screened(self.runs[analysis]["notes"])

    def screened(self, notes: Iterable[str]) -> list[str]:
        """Notes without their lists of names, unless all are shown: a rare event can identify someone."""
        shown = [repr(state) for state in self.states["state"]]
        kept = []
        for note in notes:
            rest = note
            for name in shown:
                rest = rest.replace(name, "")
            if not any(mark in rest for mark in (" '", ' "')):
                kept.append(note)
            elif ": " in note and not any(mark in note.partition(": ")[0] for mark in (" '", ' "')):
                kept.append(note.partition(": ")[0] + ".")
        return kept


def left_out_of(views: Sequence[View]) -> dict[str, int]:
    return {part: sum(view.left_out[part] for view in views) for part in ("states", "edges")}


def all_named(owners: Sequence[Owner], names: Iterable[str]) -> list[Owner]:
    """Those that the names mean, each once, in that order."""
    found: dict[str, Owner] = {}
    for name in names:
        if not (own := named(owners, name)):
            raise unknown("network", name, [owner.name for owner in owners])
        found |= {owner.name: owner for owner in own}
    return list(found.values())
