"""The alerts that a reader may see.

An alert shows no exact count, so nothing can be subtracted from it: shares are given to a whole percent, and
numbers of students to a multiple of `min_actors`.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

from pathloom.analyses.alerts.alert import Alert, Move
from pathloom.cypher.database import Database, Row
from pathloom.service.features.alerts.stored import read_alerts
from pathloom.service.privacy.names import people_of, shown_course_names

_QUERY_COLUMNS = ("course", "week", "kind", "source", "target", "before", "after", "p", "resolved")


def shown_alerts(database: Database, dataset: str, min_actors: int, course: str | None = None) -> list[Alert]:
    """A dataset's alerts as a reader may see them, newest first. With `course`, only that course's."""
    people = cache(lambda: people_of(database, dataset))
    names_someone = cache(lambda state: people().named_in(state))
    passed = [gated(alert, min_actors, names_someone) for alert in read_alerts(database, dataset)]
    names = shown_course_names(database, dataset) if passed else {}
    alerts = [
        replace(alert, course_name=names.get(alert.course or ""))
        for alert in passed
        if alert is not None and (alert.course is None or alert.course in names)
    ]
    return alerts if course is None else alerts_of_course(alerts, course, names.get(course))


def answer_of_alerts(database: Database, dataset: str, min_actors: int, course: str | None) -> Row:
    """What a reader gets of the library's query `alerts`. That an alert is withheld is withheld too."""
    alerts = [alert.as_dict() for alert in shown_alerts(database, dataset, min_actors, course)]
    alerts.sort(key=lambda alert: (alert["week"], alert["course"] or "", alert["kind"]))
    rows = [{name: alert[name] for name in _QUERY_COLUMNS} for alert in alerts]
    return {"rows": rows, "left_out": 0, "stale": False}


def alerts_of_course(alerts: Iterable[Alert], course: str, name: str | None = None) -> list[Alert]:
    """Those of one course. An alert of many courses comes as the course's own, with nothing of the others."""
    return [
        replace(
            alert,
            course=course,
            course_name=name,
            courses=(),
            before=None,
            after=None,
            actors=None,
            until=None,
        )
        if alert.courses
        else alert
        for alert in alerts
        if course == alert.course or course in alert.courses
    ]


def gated(alert: Alert, min_actors: int, names_someone: Callable[[str], bool]) -> Alert | None:
    """What may be shown of one alert, or None if it rests on few people."""
    if alert.cleared:  # nothing says any more how many people took its edge
        return replace(alert, source=None, target=None)
    if (alert.actors or 0) < min_actors:
        return None

    def about(count: float | None) -> int | None:
        if count is None or 0 < count < min_actors:
            return None
        return min_actors * int(count / min_actors + 0.5)

    alert = replace(alert, actors=about(alert.actors), rounded=min_actors > 1)
    if alert.kind == "new-state":
        return None if names_someone(str(alert.target)) else alert
    if alert.kind != "change":
        return replace(alert, before=about(alert.before), after=about(alert.after))
    moves = tuple(
        Move(move.source, move.target, round(move.before, 2), round(move.after, 2), about(move.actors) or 0)
        for move in alert.moves
        if move.actors >= min_actors and not (names_someone(move.source) or names_someone(move.target))
    )
    # A p-value's digits would be a function of the counts.
    return replace(alert, p=alert.p and float(f"{alert.p:.0e}")).explained_by(moves)
