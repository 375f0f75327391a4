"""Give a stored network the values of its group as properties, and link it to its course."""

import csv
import json
import re
from collections.abc import Iterable

from pathloom.course_key import CourseKey, stored_value
from pathloom.cypher.database import Row, Transaction
from pathloom.cypher.networks import StoredNetwork


def group_values(properties: Row) -> dict[str, str]:
    """By column, the values that make up the name of a network's group. Empty if it is no group."""
    if not properties.get("group_by"):
        return {}
    options = json.loads(properties["options"])
    group = properties["group"]
    if options.get("method") == "mixed":
        group = group.rpartition("/")[0]
    by = options.get("by", [])
    further = properties["group_by"].removeprefix(", ".join(by)).split(", ")  # such as period
    columns = [re.sub(r":\d+$", "", column) for column in (*by, *further) if column]  # grade:3 makes 3 ranges
    values = [group] if len(columns) == 1 else next(csv.reader([" ".join(group.splitlines())]))
    return dict(zip(columns, values, strict=True)) if len(values) == len(columns) else {}


def _described(network: StoredNetwork, key: CourseKey) -> Row:
    values = group_values(network.properties)
    options = json.loads(network.properties["options"])
    courses = {value for column, value in values.items() if key.is_named(column)}
    if not courses:
        conditions = (condition.partition("=") for condition in options.get("where", ()))
        courses = {value.strip() for column, _, value in conditions if key.is_named(column.strip())}
    is_part = any(not key.is_named(column) for column in values) or options.get("method") == "mixed"
    return {
        "name": network.name,
        "values": {
            f"by_{column}": value if key.is_named(column) else stored_value(column, value)
            for column, value in values.items()
        },
        "course": courses.pop() if len(courses) == 1 else None,
        "whole": network.properties["job"] == "network" and not is_part,
    }


def describe_groups(tx: Transaction, dataset: str, networks: Iterable[StoredNetwork]) -> None:
    """Set `by_<column>` on these networks, and link each that is of one course to it. Safe to run twice."""
    if networks := [network for network in networks if network.kind == "Network"]:
        key = CourseKey.stored(tx.run("datasets/find", dataset=dataset)[0]["dataset"])
        tx.run("courses/link", dataset=dataset, networks=[_described(network, key) for network in networks])
