"""The rows of the long tables. They are written anew each week, so none holds an exact count.

One edition less the one before would otherwise give the steps of whoever alone took an edge in that week.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Floats
from pathloom.cypher.database import Row
from pathloom.cypher.views import read_weekly_counts
from pathloom.service.privacy.course_pages import ShownCourse
from pathloom.service.privacy.course_shares import shares_of
from pathloom.service.privacy.view import View

_COUNTED = ("count", "actors", "n_", "time_n")
_OWN_COLUMNS = {
    "state",
    "source",
    "target",
    "directed",
    "count",
    "count_out",
    "actors",
    "distance",
    "initial",
}


def about(counts: "pd.Series[float]", min_actors: int) -> "pd.Series[Any]":
    """Counts to the nearest multiple of `min_actors`, or as they are if that is 1."""
    counts = counts.astype(float)
    rounded = counts if min_actors == 1 else (counts / min_actors + 0.5).floordiv(1) * min_actors
    return rounded.astype("Int64") if (rounded.dropna() % 1 == 0).all() else rounded


def _stacked(frames: Mapping[str, pd.DataFrame], columns: Sequence[str] = ()) -> pd.DataFrame:
    """Some or all columns of many networks' frames, one below the other, with the column `network`."""
    if not frames:
        return pd.DataFrame(columns=["network", *columns])
    stacked = pd.concat(frames.values(), ignore_index=True)
    if columns:
        stacked = stacked.reindex(columns=list(columns))
    return stacked.assign(network=np.repeat(list(frames), [len(frame) for frame in frames.values()]))


def _with_shares(frame: pd.DataFrame, totals: "pd.Series[float]", min_actors: int) -> pd.DataFrame:
    percent, step = shares_of(frame["count"].to_numpy(float), np.asarray(totals, np.float64), min_actors)
    known = step > 0
    return frame.assign(
        percent=pd.arrays.IntegerArray(percent, ~known), step=pd.arrays.IntegerArray(step, ~known)
    )


def states_and_edges(views: Sequence[View], min_actors: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The shown states with their shares of events, and the edges with theirs of their source's steps."""
    by_name = {view["name"]: view for view in views}
    states = _stacked(
        {name: view.states for name, view in by_name.items()}, ["state", "count", "count_out", "actors"]
    )
    edges = _stacked(
        {name: view.edges for name, view in by_name.items()},
        ["source", "target", "directed", "count", "actors"],
    )
    leaving = states.set_index(["network", "state"])["count_out"].astype(float)
    leaving = leaving.reindex(pd.MultiIndex.from_frame(edges[["network", "source"]]))
    edges = _with_shares(edges, leaving.where(edges["directed"].to_numpy(bool)), min_actors)
    events = states["network"].map({name: view["events"] for name, view in by_name.items()})
    states = _with_shares(states, events.astype(float), min_actors)
    for frame in (states, edges):
        for name in ("count", "actors"):
            frame[name] = about(frame[name], min_actors)
    return states, edges


def measures(views: Sequence[View], min_actors: int) -> pd.DataFrame:
    """Every further number that is shown of a state or an edge. A state is a `source` without a `target`."""
    alike = defaultdict(list)
    for view in views:
        alike[view.stored_network.kind, view["method"]].append(view)
    parts = [part for some in alike.values() for part in _measures(some, min_actors)]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=["network"])


def _measures(views: Sequence[View], min_actors: int) -> Iterator[pd.DataFrame]:
    """Those of some results of one kind and method, a measure at a time."""
    method = views[0]["method"]
    repeats_count = views[0].stored_network.kind == "Network" and method in ("relative", "frequency")
    states = _stacked({view["name"]: view.states for view in views}).rename(columns={"state": "source"})
    for frame in (states, _stacked({view["name"]: view.edges for view in views})):
        ends = frame.reindex(columns=["network", "source", "target"]).astype("str")
        numbers = frame.drop(columns=[*_OWN_COLUMNS, *["weight"] * repeats_count], errors="ignore")
        numbers = numbers.convert_dtypes().select_dtypes(["number", "boolean"]).astype(float)
        for name in sorted(numbers.columns):
            values = numbers[name].dropna()
            if name.startswith(_COUNTED) or (name.startswith("weight") and method == "frequency"):
                values = about(values, min_actors).astype(float)
            elif name != "community" and min_actors > 1:
                values[:] = _to_two_digits(values.to_numpy())
            yield ends.loc[values.index].assign(measure=name, value=values)


def _to_two_digits(values: Floats) -> Floats:
    """Each value to two significant digits, as near as a float comes to that decimal."""
    sizable = np.isfinite(values) & (np.abs(values) > 1e-300)
    decimals = 1 - np.floor(np.log10(np.abs(values), out=np.zeros(len(values)), where=sizable))
    up, down = 10 ** np.maximum(decimals, 0), 10 ** np.maximum(-decimals, 0)
    return np.asarray(np.rint(values * up / down) * down / up)


def weekly_shares(
    courses: Sequence[ShownCourse], views: Mapping[str, View], min_actors: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The shares of states and of edges in each course's complete weeks, where enough students took them.

    There is no count among them, as the term less its shown weeks would be the other weeks.
    """
    shown = [(course, views[course.id]) for course in courses if course.id in views]
    shown = [(course, view) for course, view in shown if not view.withheld]
    handles = [view.stored_network.handle for _, view in shown]
    found = read_weekly_counts(shown[0][1].database, handles, min_actors) if shown else {}
    states: list[Row] = []
    edges: list[Row] = []
    for course, view in shown:
        if row := found.get(view.stored_network.handle):
            of_states, of_edges = _weekly_counts(course, view, row)
            states.append(of_states)
            edges.append(of_edges)
    return _joined(states, ["state"], min_actors), _joined(edges, ["source", "target"], min_actors)


def _weekly_counts(course: ShownCourse, view: View, row: Row) -> tuple[Row, Row]:
    """The columns of a course's weekly states and edges that the view shows, with their counts and totals."""
    mondays = np.array(row["mondays"], dtype=object)
    is_shown = np.isin(mondays, [str(week.monday) for week in course.weeks if week.fewest])
    names = np.array([state[0] for state in row["states"]], dtype=object)
    place = {name: at for at, name in enumerate(names)}
    visits, leaving = (np.array([state[at] for state in row["states"]], dtype=float) for at in (1, 2))
    week, source, target = (np.array(row[name], dtype=np.int64) for name in ("week", "source", "target"))

    # Everyone who took an edge visited its ends.
    visited = np.zeros(visits.shape, dtype=bool)
    visited[source, week] = visited[target, week] = True
    visited &= (
        is_shown & np.isin(np.arange(len(names)), [place[name] for name in view.states["state"]])[:, None]
    )
    state_week, state = np.nonzero(visited.T)
    of_states = {
        "course": np.full(len(state), course.id, dtype=object),
        "monday": mondays[state_week],
        "state": names[state],
        "count": visits[state, state_week],
        "total": visits.sum(axis=0)[state_week],
    }

    pairs = zip(view.edges["source"].tolist(), view.edges["target"].tolist(), strict=True)
    cells = [place[start] * len(names) + place[end] for start, end in pairs]
    kept = np.flatnonzero(is_shown[week] & np.isin(source * len(names) + target, cells))
    kept = kept[np.lexsort((target[kept], source[kept], week[kept]))]
    of_edges = {
        "course": np.full(len(kept), course.id, dtype=object),
        "monday": mondays[week[kept]],
        "source": names[source[kept]],
        "target": names[target[kept]],
        "count": np.array(row["count"], dtype=float)[kept],
        "total": leaving[source[kept], week[kept]],
    }
    return of_states, of_edges


def _joined(parts: Sequence[Row], labels: Sequence[str], min_actors: int) -> pd.DataFrame:
    def column(name: str) -> np.ndarray:
        return np.concatenate([part[name] for part in parts]) if parts else np.empty(0)

    frame = pd.DataFrame({name: pd.Categorical(column(name)) for name in ("course", "monday", *labels)})
    frame = _with_shares(frame.assign(count=column("count")), pd.Series(column("total")), min_actors)
    return frame.drop(columns="count").dropna(subset="step")
