// $rows maps a source's name, then a target's, to the edge's values.
MATCH (n)-[:HAS_STATE]->(s) WHERE elementId(n) = $handle
WITH s, $rows[s.name] AS by_target
MATCH (s)-[edge:$($edge_type)]->(t)
WITH edge, by_target[t.name] AS row
SET edge += $cleared, edge += coalesce(row, {})
RETURN count(row) AS written
