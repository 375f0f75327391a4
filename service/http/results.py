"""A dataset's stored results as JSON, with only what passes the privacy gate."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from pathloom.analyses.core.naming import short_names
from pathloom.cypher.database import Database, Row
from pathloom.cypher.datasets import find_dataset, list_datasets
from pathloom.cypher.values import defined
from pathloom.service.http.responses import busy, not_found
from pathloom.service.http.tokens import Grant
from pathloom.service.privacy.explanations import what_is_left_out
from pathloom.service.privacy.gate import look, owners_views
from pathloom.service.privacy.names import people_of
from pathloom.service.privacy.one_course import views_of_course
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Figure, Part, Table, sections_of

T = TypeVar("T")

_ATTEMPTS = 5
_UNLIMITED = Grant("read")
# The text properties that are served. Options are not: a filter may name someone, and a map a rare event.
_TEXTS = {
    *("name", "job", "method", "edge_type", "derived_from", "at", "first_day", "last_day"),
    *("split", "group", "group_by", "group_a", "group_b", "community_method", "course", "course_name"),
    *("analysis", "version", "option_unit"),
}


@dataclass(frozen=True)
class GatedDataset:
    """One dataset, read through the privacy gate with the service's `min_actors`."""

    database: Database
    dataset: str
    min_actors: int
    owner: bool = False
    """Whether it is read for its owner, from whom the gate withholds nothing."""
    grant: Grant = _UNLIMITED
    """The reader's token. One for a course sees only that course's networks."""

    def require_dataset(self) -> None:
        if find_dataset(self.database, self.dataset) is None:
            known = [row["dataset"] for row in datasets_for(self.grant, self.database)]
            raise not_found("dataset", self.dataset, known)

    def views(self) -> tuple[dict[str, View], int]:
        """The views whose names may be shown, by name, and the number of other results.

        A small group's name may be a person's, so such a result is only counted.
        """
        views, n_others = self.named_views()
        if self.grant.course is None:
            return views, n_others
        own = views_of_course([*views.values()], self.grant.course)
        return {view.stored_network.name: view for view in own}, 0

    def named_views(self) -> tuple[dict[str, View], int]:
        """As `views`, but of all courses. It is for the rules that weigh one result against the others."""
        self.require_dataset()
        if self.owner:
            views = owners_views(self.database, self.dataset)
        else:
            views = look(self.database, self.dataset, self.min_actors)
        shown = {
            view.stored_network.name: view for view in views if not view.unnamed or _is_emptied_network(view)
        }
        return shown, len(views) - len(shown)

    def read_consistently(self, read: Callable[[Mapping[str, View]], T]) -> T:
        """Call `read` on the views, and call it again if a network was rebuilt meanwhile.

        Neo4j has no snapshots, so a read could otherwise mix two builds.
        """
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


def datasets_for(grant: Grant, database: Database) -> list[Row]:
    """The datasets that a token covers, with their sizes. Those are totals, so a course's token gets none."""
    rows = [row for row in list_datasets(database) if grant.covers(row["dataset"], grant.course)]
    return rows if grant.course is None else [{"dataset": row["dataset"]} for row in rows]


def _is_emptied_network(view: View) -> bool:
    """Whether this is a network that `forget` emptied, and whose name may still be listed.

    It is listed so that it can be built again. A group or a comparison may bear a person's name.
    """
    if view.stored_network.properties.get("actors") != 0 or view["group"] is not None or not view.emptied:
        return False
    return not people_of(view.database, view["dataset"]).named_in(view.stored_network.name)


def _stamps(views: Mapping[str, View]) -> dict[str, str]:
    return {name: view["stamp"] for name, view in views.items()}


def view_named(views: Mapping[str, View], name: str) -> View:
    if name not in views:
        raise not_found("network", name, views)
    return views[name]


def _servable(properties: Row) -> Row:
    """The properties that are numbers, or texts that are known to name no one."""
    return {
        name: value for name, value in properties.items() if name in _TEXTS or isinstance(value, int | float)
    }


def summary_of(view: View) -> Row:
    """A result's name, kind and sizes. A withheld result has the reason in place of numbers."""
    summary = _servable(view.properties) | {"kind": view.stored_network.kind, "filter": view.filter}
    if view.unnamed:  # so it is here only because it was emptied
        return summary | dict.fromkeys(("n_states", "n_sequences", "events", "actors"), 0)
    if view.withheld:
        return summary | {"withheld": view.why_withheld}
    return summary


def graph_of(view: View) -> Row:
    """A result's summary, with its states, edges and runs."""
    from pathloom.analyses.core.palette import state_colors  # which imports matplotlib

    return summary_of(view) | {
        "states": defined(view.states),
        "short_names": short_names(view.states["state"]),
        "colors": state_colors(view.states["state"]),
        "edges": defined(view.edges.drop(columns="directed")),
        "runs": {name: _servable(run) | {"notes": view.notes(name)} for name, run in view.runs.items()},
        "left_out": view.left_out,
        "why_left_out": what_is_left_out(view),
        "min_actors": view.min_actors,
    }


def findings_of(view: View, *, figures: bool) -> Row:
    """A result's sections of the report, as paragraphs, tables and optionally figures."""
    sections = [
        {
            "title": section.title,
            "jobs": section.jobs,
            "parts": [_part(part) for part in section.parts if figures or not isinstance(part, Figure)],
            "findings": [{"text": found.text, "trust": found.trust} for found in section.findings],
            "notes": section.notes,
            "method": section.method,
        }
        for section in sections_of(view)
    ]
    withheld = {"withheld": view.why_withheld} if view.withheld and not view.unnamed else {}
    return {
        "name": view.stored_network.name,
        "stale": view.stored_network.stale,
        "sections": sections,
        **withheld,
    }


def _part(part: Part) -> dict[str, Any]:
    if isinstance(part, Table):
        return {"table": part.name, "title": part.title, "rows": part.frame}
    if isinstance(part, Figure):
        return {"caption": part.caption, "svg": part.drawing.svg()}
    return {"text": part}
