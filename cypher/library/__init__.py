"""Named queries for analysts. Each is a `.cypher` file in this folder, whose header documents it.

`answers` runs them. It is not imported here, so that listing them does not load the driver.
"""

from pathloom.cypher.library.headers import Query, is_name, queries, query_named

__all__ = ["TIMEOUT", "Query", "is_name", "queries", "query_named"]

TIMEOUT = 300.0
"""Seconds that a query may take, unless its caller says otherwise."""
