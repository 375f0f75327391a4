"""The library's queries over HTTP.

A query that names actors is never offered, whatever the token. Of the others, only those are offered for
which `_RULES` says what a row rests on. A row is shown if the report would show all of that.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import pandas as pd
from fastapi import HTTPException

from pathloom.cypher.database import Row
from pathloom.cypher.library import Query, queries
from pathloom.cypher.library.answers import ask
from pathloom.service.api.refusals import not_found
from pathloom.service.api.showing import Window, chosen
from pathloom.service.report.view import View, enough_actors

TIMEOUT = 30.0
_WITHHELD = ("file", "filter")
"""Columns that may name someone."""


@dataclass(frozen=True)
class _Shown:
    names: Mapping[str, View]
    subjects: Sequence[View]
    """What the query is about: a network or comparison, or the groups of a split."""

    @cached_property
    def states(self) -> set[str]:
        return {state for view in self.subjects for state in view.states["state"]}

    @cached_property
    def _edges(self) -> set[tuple[str, str]]:
        return {
            edge for v in self.subjects for edge in zip(v.edges["source"], v.edges["target"], strict=True)
        }

    def path(self, *states: str) -> bool:
        return self._edges.issuperset(pairwise(states))

    def group(self, name: str) -> bool:
        return any(view["group"] == name for view in self.subjects)


Rule = Callable[[Row, _Shown], bool]
"""Is given a row together with the query's parameters. Its `actors`, if it has any, are checked besides."""


def _each(rule: Rule, *names: str) -> dict[str, Rule]:
    return dict.fromkeys(names, rule)


_RULES: dict[str, Rule] = {
    **_each(lambda *_: True, "clusters", "coefficients", "communities", "loads", "markov-order"),
    **_each(lambda *_: True, "runs", "verdicts", "weekly-activity"),
    **_each(lambda row, shown: row["name"] in shown.names, "networks", "stale"),
    **_each(
        lambda row, shown: row["state"] in shown.states,
        "central-states",
        "last-states",
        "unpredictable-states",
    ),
    **_each(
        lambda row, shown: shown.path(row["source"], row["target"]),
        *("group-differences", "stable-edges", "strongest-edges"),
    ),
    **_each(lambda row, shown: shown.path(*row["path"]), "likeliest-paths", "likeliest-routes"),
    "comes-next": lambda row, shown: shown.path(row["state"], row["target"]),
    "common-patterns": lambda row, shown: shown.states.issuperset(row["pattern"]),
    "edge-by-group": lambda row, shown: shown.group(row["group"]),
    "history-matters": lambda row, shown: row["history"] in shown.states,
    "leads-to": lambda row, shown: shown.path(row["source"], row["state"]),
    "one-way-edges": lambda row, shown: (
        shown.path(row["source"], row["target"])
        and (not row["reverse"] or shown.path(row["target"], row["source"]))
    ),
    "paths-to-state": lambda row, shown: shown.states.issuperset(row["path"]),
    "steps-to-state": lambda row, shown: row["source"] in shown.states,
    "time-to-next": lambda row, shown: shown.path(row["state"], row["target"]),
}


def offered() -> dict[str, Query]:
    return {name: query for name, query in queries().items() if name in _RULES and not query.names_actors}


def answered(window: Window, name: str, given: Mapping[str, str]) -> Row:
    name = name.replace("_", "-")
    if name not in queries():
        raise not_found("query", name, offered())
    if name not in offered():
        raise HTTPException(403, f"{name} could identify people, so it is not served. Use `pathloom query`.")
    query = queries()[name]
    values = query.values(given)

    def read(views: Mapping[str, View]) -> Row:
        shown = _checked(query, values, views)
        found = ask(window.database, name, values, TIMEOUT)
        rows = [dict(zip(found.columns, row, strict=True)) for row in found.rows]
        # A row in which nobody takes part hides nothing.
        enough = enough_actors(pd.DataFrame(rows), window.min_actors)
        kept = [
            _screened(row, shown)
            for row, counted in zip(rows, enough, strict=True)
            if (counted or row.get("actors") == 0) and _RULES[name](values | row, shown)
        ]
        return {
            "rows": kept,
            "left_out": len(rows) - len(kept),
            "stale": any(v.owner.stale for v in shown.subjects),
        }

    return window.steadily(read)


def _checked(query: Query, values: Row, views: Mapping[str, View]) -> _Shown:
    """The library answers a wrong name with all the right ones. This lists only those that may be shown."""
    subjects: list[View] = []
    for name, parameter in query.parameters.items():
        if parameter.type in ("network", "comparison", "model"):
            subjects = [chosen(views, values[name])]
            if subjects[0].owner.kind.lower() != parameter.type:
                fitting = [own for own, view in views.items() if view.owner.kind.lower() == parameter.type]
                raise not_found(parameter.type, values[name], fitting)
        elif parameter.type == "split":
            groups = [view for view in views.values() if view["split"] and view.owner.kind == "Network"]
            if not (subjects := [view for view in groups if view["split"] == values[name]]):
                raise not_found("split", values[name], {view["split"] for view in groups})
    shown = _Shown(views, subjects)
    for name, parameter in query.parameters.items():
        if parameter.type == "state" and values[name] not in shown.states:
            raise not_found("state", values[name], sorted(shown.states))
    return shown


def _screened(row: Row, shown: _Shown) -> Row:
    if isinstance(row.get("states"), list):
        row = row | {"states": [state for state in row["states"] if state in shown.states]}
    return {column: value for column, value in row.items() if column not in _WITHHELD}
