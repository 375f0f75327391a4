// In each of $networks, `rows` maps a source's name, then a target's, to the edge's values. The sources in
// `elsewhere` are left to other statements.
UNWIND range(0, size($networks) - 1) AS k
MATCH (n)-[:HAS_STATE]->(s) WHERE elementId(n) = $networks[k].handle
  AND $networks[k].elsewhere[s.name] IS NULL
WITH s, n.edge_type AS edge_type, $networks[k].cleared AS cleared, $networks[k].rows[s.name] AS by_target
MATCH (s)-[edge]->(t) WHERE type(edge) = edge_type
WITH edge, cleared, by_target[t.name] AS row
SET edge += cleared, edge += coalesce(row, {})
RETURN count(row) AS written
