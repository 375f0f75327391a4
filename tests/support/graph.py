"""Read what the graph holds, by Cypher."""

import numpy as np

_SESSIONS = """
MATCH (:Dataset {name: $dataset})-[:HAS_ACTOR]->(a:Actor)
RETURN a {.*, dataset: null, changed_in: null} AS actor,
  COLLECT { MATCH (a)-[:HAS_SESSION]->(s) RETURN properties(s) ORDER BY s.index } AS sessions
ORDER BY a.id
"""


def stored_log(db, dataset):
    """Every property of every actor and session."""
    return db.rows(_SESSIONS, {"dataset": dataset})[1]


def stored_actions(db, dataset):
    """{actor: ["ABC", …]}"""
    return {
        actor["id"]: ["".join(a or "-" for a in s["actions"]) for s in sessions]
        for actor, sessions in stored_log(db, dataset)
    }


def one(db, cypher, **parameters):
    [[value]] = db.rows(cypher, parameters)[1]
    return value


def by_state(db, dataset, name, network="default"):
    """A property of each state in order, with NaN where it is absent."""
    found = db.query(
        "MATCH (s:State {dataset: $dataset, network: $network}) RETURN s[$name] AS value ORDER BY s.index",
        dataset=dataset,
        network=network,
        name=name,
    )
    return found["value"].to_numpy(dtype=float, na_value=np.nan)


def by_edge(db, dataset, name, network="default", absent=0.0):
    """A property of the edges, as a matrix."""
    size = len(by_state(db, dataset, "index", network))
    cypher = (
        "MATCH (s:State {dataset: $dataset, network: $network})-[e]->(t:State) RETURN s.index, t.index, "
        "e[$name]"
    )
    matrix = np.full((size, size), absent)
    for row, column, value in db.rows(cypher, {"dataset": dataset, "network": network, "name": name})[1]:
        matrix[row, column] = np.nan if value is None else value
    return matrix


def weeks(db, dataset):
    """{(course, Monday): (actors, events)}"""
    cypher = """MATCH (:Dataset {name: $dataset})-[:HAS_COURSE]->(c)-[:HAS_PERIOD]->(p)
        RETURN c.id, p.first_day, p.actors, p.events"""
    return {(course, day): tuple(counts) for course, day, *counts in db.rows(cypher, {"dataset": dataset})[1]}
