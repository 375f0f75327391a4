"""Alerts as the graph holds them."""

from collections.abc import Iterable
from dataclasses import fields

from pathloom.analyses.alerts.alert import Alert, Move
from pathloom.cypher.database import Database, Row, Transaction
from pathloom.cypher.datasets import reader

_LISTS = {
    "sources": "source",
    "targets": "target",
    "befores": "before",
    "afters": "after",
    "edge_actors": "actors",
}
"""The aligned lists of an Alert node, and the field of a `Move` that each holds."""
_FIELDS = [field.name for field in fields(Alert)]
_NOT_WRITTEN = ("course_name", "moves", "rounded", "sent", "raised_at")


def read_alerts(source: Database | Transaction, dataset: str) -> list[Alert]:
    """Every alert so far, newest first, as the owner sees it. A reader gets them from `shown_alerts`."""
    return [
        _alert(row["alert"], row["course_name"]) for row in reader(source)("alerts/list", dataset=dataset)
    ]


def _alert(node: Row, course_name: str | None) -> Alert:
    values = {
        name: value.to_native() if hasattr(value, "to_native") else value
        for name, value in node.items()
        if name in _FIELDS
    }
    lists = [node.get(name, ()) for name in _LISTS]
    values["moves"] = tuple(Move(*move) for move in zip(*lists, strict=True))
    values["courses"] = tuple(node.get("courses", ()))
    values["sent"] = bool(node.get("sent"))
    return Alert(**values, course_name=course_name)


def store_alerts(tx: Transaction, dataset: str, revision: int, alerts: Iterable[Alert]) -> None:
    """Create or update alerts. Whether one was sent stays as it is."""
    tx.run("alerts/store", dataset=dataset, revision=revision, alerts=[_node(alert) for alert in alerts])


def _node(alert: Alert) -> Row:
    values = {name: getattr(alert, name) for name in _FIELDS if name not in _NOT_WRITTEN}
    lists = {name: [getattr(move, field) for move in alert.moves] or None for name, field in _LISTS.items()}
    return values | lists | {"courses": list(alert.courses) or None}
