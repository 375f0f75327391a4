"""Named Cypher statements, the schema, GDS calls, and the one path that reads and writes the graph."""
