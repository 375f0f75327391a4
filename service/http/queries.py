"""Answer the library's queries over HTTP, with only the rows that pass the privacy gate."""

from collections.abc import Mapping

from fastapi import HTTPException

from pathloom.cypher.database import Row
from pathloom.cypher.library import Query, queries
from pathloom.cypher.library.courses import with_course
from pathloom.service.http.responses import not_found
from pathloom.service.http.results import GatedDataset, view_named
from pathloom.service.privacy.activity import weekly_activity
from pathloom.service.privacy.queries import Shown, may_be_served, shown_answer
from pathloom.service.privacy.view import View

TIMEOUT = 30.0


def served_queries() -> dict[str, Query]:
    return {name: query for name, query in queries().items() if may_be_served(query)}


def answer_query(gated: GatedDataset, name: str, given: Mapping[str, str]) -> Row:
    """The gated answer to a named query. `given` holds its parameters as text."""
    name = name.replace("_", "-")
    if name not in queries():
        raise not_found("query", name, served_queries())
    if name not in served_queries():
        raise HTTPException(403, f"{name} could identify people, so it is not served. Use `pathloom query`.")
    query = queries()[name]
    values = query.values(given)
    if name == "weekly-activity":
        gated.require_dataset()
        if values["course"]:
            raise HTTPException(
                403, "A course's weeks could be subtracted from the dataset's. Use `pathloom query`."
            )
        return weekly_activity(gated.database, gated.dataset, gated.min_actors, TIMEOUT)

    def read(views: Mapping[str, View]) -> Row:
        chosen = with_course(query, values, [view.stored_network for view in views.values()])
        shown = _checked_subjects(query, chosen, views)
        return shown_answer(gated.database, query, chosen, shown, gated.min_actors, TIMEOUT)

    return gated.read_consistently(read)


def _checked_subjects(query: Query, values: Row, views: Mapping[str, View]) -> Shown:
    """The views that a query is about, after checking the names in its parameters.

    The library's own check would answer a wrong name by listing the withheld names too.
    """
    subjects: list[View] = []
    for name, parameter in query.parameters.items():
        if parameter.type in ("network", "comparison", "model"):
            subjects = [view_named(views, values[name])]
            if subjects[0].stored_network.kind.lower() != parameter.type:
                fitting = [
                    other
                    for other, view in views.items()
                    if view.stored_network.kind.lower() == parameter.type
                ]
                raise not_found(parameter.type, values[name], fitting)
        elif parameter.type == "split":
            groups = [
                view for view in views.values() if view["split"] and view.stored_network.kind == "Network"
            ]
            if not (subjects := [view for view in groups if view["split"] == values[name]]):
                raise not_found("split", values[name], {view["split"] for view in groups})
    shown = Shown(views, subjects)
    for name, parameter in query.parameters.items():
        if parameter.type in ("state", "states") and not shown.withheld:
            for state in values[name] if parameter.type == "states" else [values[name]]:
                if state not in shown.states:
                    raise not_found("state", state, sorted(shown.states))
    return shown
