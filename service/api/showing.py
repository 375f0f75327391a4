"""What the graph holds, as a reader may see it: by the report's rule, with no actor named."""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import pandas as pd

from pathloom.cypher.database import Database, Row
from pathloom.cypher.datasets import find_dataset, list_datasets
from pathloom.cypher.networks import Owner, list_owners
from pathloom.cypher.values import records
from pathloom.service.api.refusals import busy, not_found
from pathloom.service.catalog import jobs
from pathloom.service.report.section import Figure, Section, Table
from pathloom.service.report.view import View

T = TypeVar("T")

_ATTEMPTS = 5
# Options are not here: a filter may name someone, and a state map lists rare events.
_TEXTS = {
    *("name", "job", "method", "edge_type", "derived_from", "at", "first_day", "last_day"),
    *("split", "group", "group_by", "group_a", "group_b", "community_method"),
    *("analysis", "version", "option_unit"),
}


@dataclass(frozen=True)
class Window:
    """One dataset, seen with the least number of actors that the service was started with."""

    database: Database
    dataset: str
    min_actors: int

    def views(self) -> tuple[dict[str, View], int]:
        """Those that may be shown, by name, and how many may not. A small group's name may be a person's."""
        if find_dataset(self.database, self.dataset) is None:
            raise not_found("dataset", self.dataset, [row["dataset"] for row in list_datasets(self.database)])
        owners = map(_without_filter_values, list_owners(self.database, self.dataset))
        views = [View(self.database, owner, self.min_actors) for owner in owners]
        shown = {view.owner.name: view for view in views if not view.too_small or _emptied(view)}
        return shown, len(views) - len(shown)

    def steadily(self, read: Callable[[Mapping[str, View]], T]) -> T:
        """A read sees each commit as it lands. So it is done again if a rebuild has overtaken it."""
        after = self.views()[0]
        for _ in range(_ATTEMPTS):
            before = after
            try:
                found = read(before)
            except Exception:
                if _stamps(before) == _stamps(after := self.views()[0]):
                    raise
            else:
                if _stamps(before) == _stamps(after := self.views()[0]):
                    return found
        raise busy(f"{self.dataset!r} kept changing while it was read. Ask again.", seconds=1)


def _emptied(view: View) -> bool:
    """By `forget`, so that it shows nothing but its name. A group's stays hidden, as its size is unknown."""
    return view.owner.stale and view["actors"] == 0 and view["group"] is None


def _without_filter_values(owner: Owner) -> Owner:
    """`student!=alice` names someone."""
    conditions = [
        f"chosen values of {one.partition('=')[0].rstrip('!')}" if "=" in one else one
        for one in owner.properties.get("filter", ())
    ]
    return replace(owner, properties=owner.properties | {"filter": list(dict.fromkeys(conditions))})


def _stamps(views: Mapping[str, View]) -> dict[str, str]:
    return {name: view["stamp"] for name, view in views.items()}


def chosen(views: Mapping[str, View], name: str) -> View:
    if name not in views:
        raise not_found("network", name, views)
    return views[name]


def _plain(properties: Row) -> Row:
    return {name: v for name, v in properties.items() if name in _TEXTS or isinstance(v, int | float)}


def summary(view: View) -> Row:
    return _plain(view.owner.properties) | {"kind": view.owner.kind, "filter": view["filter"] or []}


def _defined(frame: pd.DataFrame) -> list[Row]:
    return [{name: value for name, value in row.items() if value is not None} for row in records(frame)]


def graph(view: View) -> Row:
    return summary(view) | {
        "states": _defined(view.states),
        "edges": _defined(view.edges.drop(columns="directed")),
        "runs": {name: _plain(run) | {"notes": view.notes(name)} for name, run in view.runs.items()},
        "left_out": dict(zip(("states", "edges"), view.left_out, strict=True)),
        "min_actors": view.min_actors,
    }


def findings(view: View, *, figures: bool) -> Row:
    """The sections of the report. They alone know which of an analysis's own nodes are fit to show."""
    places = dict.fromkeys(place for job in jobs().values() for place in job.sections)
    made: list[Section | None] = [
        pkgutil.resolve_name(f"pathloom.service.report.sections.{place}")(view) for place in places
    ]
    sections = [
        {
            "title": section.title,
            "parts": [_part(part) for part in section.parts if figures or not isinstance(part, Figure)],
            "notes": section.notes,
            "method": section.method,
        }
        for section in made
        if section
    ]
    return {"name": view.owner.name, "stale": view.owner.stale, "sections": sections}


def _part(part: str | Figure | Table) -> dict[str, Any]:
    if isinstance(part, Table):
        return {"table": part.name, "rows": part.frame}
    return (
        {"caption": part.caption, "svg": part.drawing.svg()} if isinstance(part, Figure) else {"text": part}
    )
