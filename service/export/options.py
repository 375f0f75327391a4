"""The options of an export."""

from typing import Annotated

from pydantic import Field

from pathloom.analyses.core.options import Options, Several
from pathloom.service.report.options import MIN_ACTORS, MinActors, StartOver

FILE_FORMATS = ("tables", "bloom", "graphml", "csv")
OBJECT_FORMATS = ("networkx", "py2neo")

_PLACE = ["network", "course", "period"]
_WEEK = ["course", "period", "monday"]
LONG_TABLES = {
    "courses": ["course", "name", "code", "term", "enrolled", "held_back"],
    "weeks": [*_WEEK, "missing", "active_min", "active_max", "events_each"],
    "weekly_states": [*_WEEK, "state", "percent", "step"],
    "weekly_edges": [*_WEEK, "source", "target", "percent", "step"],
    "alerts": [*_WEEK, "alert", "kind", "source", "target", "before", "after", "resolved", "text", "trust"],
    "findings": [*_WEEK, "edition", "day", "kind", "new", "text", "trust"],
    "networks": [
        *_PLACE,
        *("kind", "group", "method", "actors", "events", "sequences"),
        *("first_day", "last_day", "stale", "withheld"),
    ],
    "states": [*_PLACE, "state", "label", "count", "actors", "percent", "step"],
    "edges": [*_PLACE, "source", "target", "count", "actors", "percent", "step"],
    "measures": [*_PLACE, "source", "target", "measure", "value"],
}
"""The columns of each long table. People's dashboards depend on them, so a new column goes last."""


class ExportOptions(Options):
    network: Annotated[tuple[str, ...], Several] = Field(
        default=(), description="The networks or comparisons to export, by name. Default: all."
    )
    min_actors: MinActors = MIN_ACTORS
    start_over: StartOver = False
