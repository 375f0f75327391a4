"""The privacy rules for the library's queries. A row is shown if the report would show all that it rests
on.

A query is served only if it has a rule in `_RULES`, and never if it names actors.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import pandas as pd

from pathloom.cypher.database import Database, Row
from pathloom.cypher.library import Query
from pathloom.cypher.library.answers import ask
from pathloom.cypher.values import records
from pathloom.service.privacy import course_queries
from pathloom.service.privacy.rows import enough_actors
from pathloom.service.privacy.view import View

_PERSONAL_COLUMNS = ("file", "filter")
_OF_SEQUENCES = ("common-patterns", "paths-to-state")
"""They count runs of states afresh, which the gate has not judged against the same runs in other networks."""
_OF_STORED_ROWS = (
    *("central-states", "comes-next", "group-differences", "history-matters", "leads-to", "one-way-edges"),
    *("stable-edges", "steps-to-state", "strongest-edges", "unpredictable-states"),
    *("course-against-last-term", "similar-courses"),
)
"""These have at most one row for each stored state or edge, so all their rows can be read."""
_NO_CUTOFFS = {"limit": 1_000_000, "min_count": 1}
_OVERLAPPING = (
    "This network is a part of another, or holds one, so its runs of states could be subtracted from the "
    "other's. Ask about the whole."
)


@dataclass(frozen=True)
class Shown:
    """What the gate shows of a dataset, against which a query's rows are checked."""

    names: Mapping[str, View]
    subjects: Sequence[View]
    """What the query is about: a network or comparison, or the groups of a split."""

    @property
    def withheld(self) -> str:
        """Why there is nothing to show of its subjects, or ""."""
        named = [view for view in self.subjects if not view.unnamed]
        return named[0].why_withheld if named and all(view.withheld for view in named) else ""

    @cached_property
    def states(self) -> set[str]:
        return {state for view in self.subjects for state in view.states["state"]}

    @cached_property
    def _edges(self) -> set[tuple[str, str]]:
        return {edge for view in self.subjects for edge in _pairs(view.edges, "target")}

    @cached_property
    def histories(self) -> set[tuple[str, str]]:
        return {step for view in self.subjects for step in _pairs(view.edges, "next_state")}

    def path(self, *states: str) -> bool:
        """Whether these states, and the edge from each to the next, are all shown."""
        return self.states.issuperset(states) and self._edges.issuperset(pairwise(states))


def _pairs(edges: pd.DataFrame, end: str) -> set[tuple[str, str]]:
    return set(zip(edges["source"], edges[end], strict=True))


Rule = Callable[[Row, Row, Shown], Row | None]
"""From a row and the query's parameters to what may be shown of it. Its `actors` are checked besides."""


def _whole_row_if(test: Callable[[Row, Shown], bool], *names: str) -> dict[str, Rule]:
    """Rules for the named queries that show a row whole if it passes `test`, and else not at all.

    The test sees the query's parameters as further columns of the row.
    """
    return dict.fromkeys(names, lambda row, values, shown: row if test(values | row, shown) else None)


def _central_state(row: Row, values: Row, shown: Shown) -> Row | None:
    states = shown.subjects[0].states
    matching = states[states["state"] == row["state"]]
    return row if len(matching) and matching[values["measure"]].notna().all() else None


def _cluster(row: Row, values: Row, shown: Shown) -> Row | None:
    for cluster in records(shown.subjects[0].nodes("Cluster", values["analysis"])):
        if cluster["cluster"] == row["cluster"]:
            return {column: cluster.get(column, value) for column, value in row.items()}
    return None


def _coefficient(row: Row, _: Row, shown: Shown) -> Row | None:
    return row if row["parameter"] in set(shown.subjects[0].nodes("Coefficient").get("name", ())) else None


def _community(row: Row, _: Row, shown: Shown) -> Row | None:
    states = shown.subjects[0].states
    members = states[states["state"].isin(row["states"])]
    return (
        row | {"states": sorted(members["state"]), "events": members["count"].sum().item()}
        if len(members)
        else None
    )


def _edge_of_group(row: Row, values: Row, shown: Shown) -> Row | None:
    view = next((view for view in shown.subjects if view["group"] == row["group"]), None)
    if view is None or view.withheld:
        return None
    edge = values["source"], values["target"]
    either = {edge, edge[::-1]} if view["directed"] is False else {edge}
    return None if either & _pairs(view.hidden["edges"], "target") else row


def _network(row: Row, _: Row, shown: Shown) -> Row | None:
    if (view := shown.names.get(row["name"])) is None:
        return None
    sizes = {"states": view["n_states"], "events": view["events"], "actors": view["actors"]}
    return {
        column: value for column, value in (row | sizes).items() if column not in sizes or value is not None
    }


_RULES: dict[str, Rule] = {
    **_whole_row_if(lambda *_: True, "loads", "markov-order", "runs", "verdicts"),
    **_whole_row_if(lambda row, shown: row["name"] in shown.names, "stale"),
    **_whole_row_if(lambda row, shown: row["state"] in shown.states, "last-states", "unpredictable-states"),
    **_whole_row_if(lambda row, shown: row["source"] in shown.states, "steps-to-state"),
    **_whole_row_if(
        lambda row, shown: shown.path(row["source"], row["target"]),
        *("group-differences", "stable-edges", "strongest-edges"),
    ),
    **_whole_row_if(
        lambda row, shown: shown.path(*row["path"]), "likeliest-paths", "likeliest-routes", "paths-to-state"
    ),
    **_whole_row_if(lambda row, shown: shown.path(*row["pattern"]), "common-patterns"),
    **_whole_row_if(lambda row, shown: shown.path(row["state"], row["target"]), "comes-next", "time-to-next"),
    **_whole_row_if(lambda row, shown: shown.path(row["source"], row["state"]), "leads-to"),
    **_whole_row_if(
        lambda row, shown: (row["history"], row["next_state"]) in shown.histories, "history-matters"
    ),
    **_whole_row_if(
        lambda row, shown: (
            shown.path(row["source"], row["target"])
            and (not row["reverse"] or shown.path(row["target"], row["source"]))
        ),
        "one-way-edges",
    ),
    "central-states": _central_state,
    "clusters": _cluster,
    "coefficients": _coefficient,
    "communities": _community,
    "edge-by-group": _edge_of_group,
    "networks": _network,
    **_whole_row_if(lambda *_: True, *course_queries.RULES),  # their rows are first judged together
}


def may_be_served(query: Query) -> bool:
    """Whether the service offers a query. `weekly-activity` and `alerts` have modules of their own."""
    return query.name in (*_RULES, "weekly-activity", "alerts") and not query.names_actors


def shown_answer(
    database: Database, query: Query, values: Row, shown: Shown, min_actors: int, timeout: float
) -> Row:
    """The `rows` that may be shown, how many are `left_out`, and if all are `withheld`, why."""
    stale = any(view.stored_network.stale for view in shown.subjects)
    withheld = shown.withheld
    if query.name in _OF_SEQUENCES and shown.subjects[0].ruling.overlapping:
        withheld = _OVERLAPPING
    if withheld:
        return {"rows": [], "left_out": 0, "stale": stale, "withheld": withheld}
    # Were the cutoffs applied before the gate, a reader could vary them, watch `left_out`, and so find the
    # rank or the very count of each withheld row.
    lifted: Row = {}
    if query.name in _OF_STORED_ROWS:
        lifted = {name: value for name, value in _NO_CUTOFFS.items() if name in values}
    found = ask(database, query.name, values | lifted, timeout)
    rows = [dict(zip(found.columns, row, strict=True)) for row in found.rows]
    kept = []
    candidates = rows
    if min_actors > 1 and (together := course_queries.RULES.get(query.name)):
        candidates = together(rows, values, [*shown.names.values()], min_actors)
    for row, counted in zip(candidates, enough_actors(pd.DataFrame(candidates), min_actors), strict=True):
        # A row in which nobody takes part hides nothing. One with no count is judged by its rule alone.
        if row.get("actors") and not counted:
            continue
        if safe := _RULES[query.name](row, values, shown):
            kept.append({column: value for column, value in safe.items() if column not in _PERSONAL_COLUMNS})
    left_out = len(rows) - len(kept)
    if "min_count" in lifted:
        kept = [row for row in kept if row["count"] >= values["min_count"]]
    if "limit" in lifted:
        kept = kept[: values["limit"]]
    return {"rows": kept, "left_out": left_out, "stale": stale}
