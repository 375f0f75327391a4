"""The privacy rules for the library's queries about courses and weeks, which judge an answer as a whole.

Their rows add up to numbers that are shown elsewhere, so a row that is left out alone could be worked out.
"""

from collections.abc import Callable, Sequence
from itertools import groupby, pairwise

import numpy as np

from pathloom.analyses.data.columns import PERIODS
from pathloom.cypher.database import Row
from pathloom.service.privacy.rows import safe_parts
from pathloom.service.privacy.view import View

Rule = Callable[[list[Row], Row, Sequence[View], int], list[Row]]
"""From the rows, the parameters, every result that the gate names, and `min_actors`, to what may be shown."""


def _courses(views: Sequence[View], split: str) -> dict[str, View]:
    """By course, the networks of a split whose numbers may be shown."""
    return {view["course"]: view for view in views if view["split"] == split and not view.withheld}


def _hides(view: View, source: str, target: str) -> bool:
    """Whether a network withholds this edge, one of its ends, or how many steps leave its source."""
    edges = view.hidden["edges"]
    hidden_targets = set(edges["target"][edges["source"] == source])
    if target in hidden_targets or not {source, target}.isdisjoint(view.hidden["states"]["state"]):
        return True
    return bool(hidden_targets) and source not in set(view.edges["source"])


def _stands_alone(subject: View, views: Sequence[View]) -> bool:
    """Whether no other result that is served in the same way counts some of this network's events."""
    others = [view for view in views if view["job"] == "network" and view is not subject]
    if subject["course"]:
        others = [view for view in others if view["course"] and view["split"] != subject["split"]]
    return not others and (bool(subject["split"]) or not subject["course"] or len(views) == 1)


def _counts_by_time(view: View) -> bool:
    """Whether a result may hold the counts of some period, from which those of weeks could be subtracted."""
    columns = (view["group_by"] or "").casefold().split(", ")
    filters = [text.casefold() for text in view["filter"] or ()]
    return (
        view.stored_network.kind == "Comparison"
        or any(name in (*PERIODS, "period") for name in columns)
        or any(text.startswith((*PERIODS, "since", "until")) for text in filters)
        or not {"trend", "change-points"}.isdisjoint(view.runs)
    )


def _weeks(rows: list[Row], values: Row, views: Sequence[View], min_actors: int) -> list[Row]:
    """An edge's weeks, which sum to its count. A probability would tell of the other edges, so it goes."""
    subject = next(view for view in views if view["name"] == values["network"])
    if (
        _hides(subject, values["source"], values["target"])
        or not _stands_alone(subject, views)
        or any(map(_counts_by_time, views))
    ):
        return []
    weeks = [{name: row[name] for name in ("week", "count", "actors")} for row in rows if row["count"]]
    actors = np.array([week["actors"] for week in weeks], dtype=np.int64)
    shown = safe_parts(actors, [np.zeros(len(weeks), dtype=np.int64)], min_actors, disjoint=False)
    return [week for week, kept in zip(weeks, shown, strict=True) if kept]


def _against_last_term(rows: list[Row], values: Row, views: Sequence[View], _: int) -> list[Row]:
    courses = _courses(views, values["split"])
    return [
        row
        for row in rows
        if all(
            course in courses and not _hides(courses[course], row["source"], row["target"])
            for course in (values["course"], row["last_term"])
        )
    ]


def _similar(rows: list[Row], values: Row, views: Sequence[View], _: int) -> list[Row]:
    """A similarity sums over withheld edges too. Rounded, it bounds their counts and does not give them."""
    courses = _courses(views, values["split"])
    return [
        row | {"similarity": round(row["similarity"], 2)}
        for row in rows
        if row["course"] in courses and row["other_course"] in courses
    ]


def _funnels(rows: list[Row], values: Row, views: Sequence[View], min_actors: int) -> list[Row]:
    """A course's funnel up to the first step at which only a few arrive, or only a few stop."""
    courses = _courses(views, values["split"])
    shown = []
    for course, steps in groupby(rows, key=lambda row: row["course"]):
        view = courses.get(course)
        if view is None or not _stands_alone(view, views):
            continue
        hidden = set(view.hidden["states"]["state"])
        for before, row in pairwise([{"actors": view["actors"]}, *steps]):
            counts = (row["actors"], before["actors"] - row["actors"])
            if row["state"] in hidden or any(0 < count < min_actors for count in counts):
                break
            shown.append(row)
    return shown


RULES: dict[str, Rule] = {
    "course-against-last-term": _against_last_term,
    "edge-by-week": _weeks,
    "funnel-by-course": _funnels,
    "similar-courses": _similar,
}
