"""Answer the library's queries over HTTP, with only the rows that pass the privacy gate."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fastapi import HTTPException
from starlette.datastructures import QueryParams

from pathloom.cypher.database import Row
from pathloom.cypher.library import Query, queries
from pathloom.cypher.library.courses import with_course
from pathloom.cypher.networks import StoredNetwork
from pathloom.errors import InputError
from pathloom.service.http.responses import not_found
from pathloom.service.http.results import GatedDataset, view_named
from pathloom.service.http.tokens import Grant
from pathloom.service.privacy.activity import weekly_activity
from pathloom.service.privacy.alerts import answer_of_alerts
from pathloom.service.privacy.queries import Shown, may_be_served, shown_answer
from pathloom.service.privacy.view import View

TIMEOUT = 30.0
_OF_ONE_COURSE = (
    *("central-states", "clusters", "comes-next", "common-patterns", "communities", "edge-by-week"),
    *("funnel-by-course", "history-matters", "last-states", "leads-to", "likeliest-paths"),
    *("likeliest-routes", "markov-order", "one-way-edges", "paths-to-state", "stable-edges"),
    *("steps-to-state", "strongest-edges", "time-to-next", "unpredictable-states", "verdicts"),
    "alerts",
)
"""The queries that read nothing but one course's network or alerts. A course's token is refused any other."""


def served_queries(grant: Grant) -> dict[str, Query]:
    return {
        name: query
        for name, query in queries().items()
        if may_be_served(query) and (grant.course is None or name in _OF_ONE_COURSE)
    }


def answer_query(gated: GatedDataset, name: str, given: Mapping[str, Any]) -> Row:
    """The gated answer to a named query. `given` holds its parameters, as in an address."""
    name = name.replace("_", "-")
    served = served_queries(gated.grant)
    course = gated.grant.course
    if name not in (queries() if course is None else served):
        raise not_found("query", name, served)
    if name not in served:
        raise HTTPException(403, f"{name} could identify people, so it is not served. Use `pathloom query`.")
    query = queries()[name]
    values = query.values(_parameters(query, QueryParams(given))) | {"dataset": gated.dataset}
    if name == "alerts":
        gated.require_dataset()
        return answer_of_alerts(gated.database, gated.dataset, gated.min_actors, course)
    if name == "weekly-activity":
        gated.require_dataset()
        if values["course"]:
            raise HTTPException(
                403, "A course's weeks could be subtracted from the dataset's. Use `pathloom query`."
            )
        return weekly_activity(gated.database, gated.dataset, gated.min_actors, TIMEOUT)

    def read(views: Mapping[str, View]) -> Row:
        chosen = with_course(query, _for_course(values, course, views), _stored_networks(views))
        shown = _checked_subjects(query, chosen, views)
        if course is not None:  # what may be shown of one course depends on what is shown of the others
            shown = replace(shown, names=gated.named_views()[0])
        return shown_answer(gated.database, query, chosen, shown, gated.min_actors, TIMEOUT)

    return gated.read_consistently(read)


def _parameters(query: Query, given: QueryParams) -> Row:
    """The parameters as text. A list of states may be given by repeating its parameter, and no other may."""
    values: Row = dict(given)
    for name, parameter in query.parameters.items():
        if len(items := given.getlist(name)) > 1:
            if parameter.type != "states":
                raise InputError(f"The parameter {name} takes one value, and was given {len(items)}.")
            values[name] = items
    return values


def _stored_networks(views: Mapping[str, View]) -> list[StoredNetwork]:
    return [view.stored_network for view in views.values()]


def _for_course(values: Row, course: str | None, views: Mapping[str, View]) -> Row:
    """For a course's token, a query that names neither a course nor one of its networks is about its own."""
    network = values.get("network", "")
    if course is None or values["course"] or network in views or "/" in network.removesuffix("/*"):
        return values
    return values | {"course": course}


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
