"""Run a library query. Its parameters are checked first, so that an empty answer never hides a mistake."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pathloom.cypher.adhoc import read_only
from pathloom.cypher.courses import read_courses
from pathloom.cypher.database import Database, Row
from pathloom.cypher.datasets import require_dataset, unprefixed
from pathloom.cypher.library.courses import course_id, with_course
from pathloom.cypher.library.headers import Query, query_named
from pathloom.cypher.library.parameters import Parameter
from pathloom.cypher.networks import StoredNetwork, list_stored_networks
from pathloom.cypher.sessions import find_actors
from pathloom.errors import DatabaseError, InputError, listing, unknown

_ATTEMPTS = 3
_EDGES = {"transitions": "TRANSITION", "differences": "DIFFERS"}


class Answer(NamedTuple):
    columns: list[str]
    rows: list[list[Any]]
    notes: Sequence[str] = ()
    """That the rows come from a stale network."""


def ask(database: Database, name: str, parameters: Mapping[str, Any], timeout: float) -> Answer:
    """Run a library query by name. Its values may be text, as a command line or a URL gives them."""
    query = query_named(name)
    given = query.values(parameters)
    # A read sees each commit as it lands, so one that a rebuild has overtaken may have missed rows.
    for _ in range(_ATTEMPTS):
        dataset = require_dataset(database, given["dataset"])
        values = _with_course(database, query, given)
        stored_networks = _subjects(database, query, values)
        _check(database, query, values, dataset, stored_networks)
        columns, rows = read_only(database, query.text, values, timeout, from_library=True)
        if _stamps(stored_networks) == _stamps(_subjects(database, query, values)):
            return Answer(columns, rows, _staleness(stored_networks))
    raise DatabaseError(f"{values['dataset']!r} kept changing while {query.name} ran. Try again.")


def _with_course(database: Database, query: Query, values: Row) -> Row:
    """The values with the course as an id, and with its network if the query is about one."""
    if not values.get("course") and "courses" not in query.needs:
        return values
    if "network" in values or "split" in values:
        return with_course(query, values, list_stored_networks(database, values["dataset"]))
    names = {course["id"]: course["name"] for course in read_courses(database, values["dataset"])}
    return values | {"course": course_id(values["course"], names)}


def _stamps(stored_networks: list[StoredNetwork]) -> list[str]:
    return [network.properties["stamp"] for network in stored_networks]


def _staleness(stored_networks: list[StoredNetwork]) -> tuple[str, ...]:
    stale = [network for network in stored_networks if network.stale]
    if not stale:
        return ()
    names = listing(network.name for network in stale)
    return (
        f"Stale: the data have changed since {names} was computed. Run "
        f"`pathloom {stale[0].properties['job']}` again, with the same options, for current results.",
    )


def _subjects(database: Database, query: Query, values: Row) -> list[StoredNetwork]:
    """The network, comparison or model that the query is about, or the groups of its split."""
    for name, parameter in query.parameters.items():
        if parameter.type in ("network", "comparison", "model", "split"):
            return _named(list_stored_networks(database, values["dataset"]), parameter, values[name])
    return []


def _named(stored_networks: list[StoredNetwork], parameter: Parameter, name: str) -> list[StoredNetwork]:
    kind = parameter.type
    stored_networks = [
        network for network in stored_networks if network.kind.lower() == kind.replace("split", "network")
    ]
    key = "split" if kind == "split" else "name"
    if found := [network for network in stored_networks if network.properties.get(key) == name]:
        return found
    if parts := [
        network.name
        for network in stored_networks
        if network.properties.get("split") == name.removesuffix("/*")
    ]:
        if kind != "split":
            raise InputError(f"{name!r} is split into groups. Choose one of {listing(parts)}.")
        raise InputError(f"Give the split without /*, as {name.removesuffix('/*')!r}.")
    known = dict.fromkeys(network.properties[key] for network in stored_networks if key in network.properties)
    if "`pathloom" in parameter.description:
        raise unknown(kind, name, known, f"It must be {parameter.description.replace('A', 'a', 1)}")
    raise unknown(kind, name, known, "" if known else "Build one with `pathloom network`.")


def _check(
    database: Database, query: Query, values: Row, dataset: Row, stored_networks: list[StoredNetwork]
) -> None:
    """Refuse a query whose needs are not met, or that names an unknown state, measure or actor."""
    held = database.read("library/contents", handles=[network.handle for network in stored_networks])[0]
    chosen = [values[name] for name, parameter in query.parameters.items() if parameter.type == "clustering"]
    for need in (*query.needs, *chosen):
        if (lack := _unmet_need(need, dataset, stored_networks, held)) is not None:
            raise InputError(f"{query.name} {lack}")
    for name, parameter in query.parameters.items():
        value = values[name]
        if parameter.type in ("state", "states"):
            for state in value if parameter.type == "states" else [value]:
                if state not in held["states"]:
                    raise unknown("state", state, held["states"])
        elif parameter.type == "measure" and value not in held["measures"]:
            raise unknown("measure", value, sorted(held["measures"]), "`pathloom centrality` adds more.")
        elif parameter.type == "fact":
            [course] = [
                one for one in read_courses(database, dataset["name"]) if one["id"] == values["course"]
            ]
            if value not in (facts := unprefixed("attr_", course)):
                raise unknown("fact of this course", value, facts, "`pathloom load-courses` adds facts.")
        elif parameter.type == "actor" and not find_actors(database, dataset["name"], [value]):
            raise InputError(f"{dataset['name']!r} has no actor {value!r}. Give the id as it is stored.")


def _unmet_need(need: str, dataset: Row, stored_networks: list[StoredNetwork], held: Row) -> str | None:
    """Why a need is not met, as the end of a sentence."""
    if need == "times":
        return (
            None if dataset.get("timed") else f"needs times, and the events of {dataset['name']!r} have none."
        )
    if need == "order":
        one_hot = f"follows one state at a time, and {dataset['name']!r} is one-hot: it has several at once."
        return one_hot if dataset.get("indicators") else None
    if need == "courses":  # choosing the split has checked it
        return None
    name = stored_networks[0].name if len(stored_networks) == 1 else f"{stored_networks[0].family}/*"
    properties = stored_networks[0].properties
    if need == "weeks":
        fix = "Ask about one that `pathloom network` has built from a log with times, not split by period."
        return None if held["weekly"] else f"needs counts by week, and {name!r} has none. {fix}"
    if need in _EDGES:
        fits = properties["edge_type"] == _EDGES[need]
        return None if fits else f"needs {_EDGES[need]} edges, and {name!r} has none."

    def run(command: str) -> str:
        job, *flags = command.split()
        where = ["--network", name] * (stored_networks[0].kind == "Network")
        return f"Run `{shlex.join(['pathloom', job, dataset['name'], *where, *flags])}`."

    if need == "expansion":
        if properties["job"] != "network":
            return f"needs sequences, and {name!r} has none. Ask about one that `pathloom network` built."
        return (
            None
            if all(network.properties.get("expanded") for network in stored_networks)
            else f"needs sequences, and {name!r} is not expanded. {run('expand')}"
        )
    either = need.split(" or ")
    if not set(either).isdisjoint(held["analyses"]):
        return None
    if need == "events":
        return f"reads chains of events, and {name!r} has none. {run('expand --events')}"
    return f"reads the results of {need}, and {name!r} has none. {run(either[0])}"
