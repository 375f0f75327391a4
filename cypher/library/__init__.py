"""Named queries for analysts. Each is a `.cypher` file in this folder, whose header documents it."""

from pathloom.cypher.library.answers import Answer, ask, run_query
from pathloom.cypher.library.headers import Query, is_name, queries, query_named
from pathloom.cypher.library.parameters import Parameter

__all__ = ["Answer", "Parameter", "Query", "ask", "is_name", "queries", "query_named", "run_query"]
