"""A stored network in one of its weeks. One week's count may be one person's, so only the owner sees it."""

import pandas as pd

from pathloom.cypher.database import Row
from pathloom.cypher.views import read_week, read_weeks
from pathloom.service.http.responses import not_found
from pathloom.service.privacy.view import View

_WEIGHTS = {"relative": "probability", "frequency": "count"}
"""By a network's method, what its weight is in one week. No other method's weights follow from the counts."""


def weeks_of(view: View) -> list[str]:
    """The Mondays of the weeks that can be shown."""
    return read_weeks(view.database, view.stored_network) if view["method"] in _WEIGHTS else []


def week_of(view: View, monday: str) -> Row:
    """The `states` and the `edges` of one week, as frames, and its number of `events`."""
    weeks = weeks_of(view)
    if monday not in weeks:
        raise not_found("week", monday, weeks)
    found = read_week(view.database, view.stored_network, weeks.index(monday))
    states = pd.DataFrame(found["states"], columns=["state", "count", "count_out", "count_in_all_weeks"])
    edges = pd.DataFrame(found["edges"], columns=["source", "target", "probability", "count", "actors"])
    edges.insert(2, "weight", edges[_WEIGHTS[view["method"]]])
    return {
        "states": states,
        "edges": edges.drop(columns="probability"),
        "events": int(states["count"].sum()),
    }
