// Project some networks side by side. Network i has the node ids from $first[i] on, in the order of its
// states, and the label $parts[i]. GDS reads a weight as a cost, hence `length`.
// With $merge, the two directions of a pair become one undirected relationship: their weights add, and it has
// the shorter length.
UNWIND range(0, size($handles) - 1) AS i
MATCH (n)-[:HAS_STATE]->(s) WHERE elementId(n) = $handles[i]
CALL (n, s) {
  OPTIONAL MATCH (s)-[edge]-(t:State)
  WHERE type(edge) = n.edge_type AND ($loops OR t <> s) AND ($negative OR edge.weight > 0)
    AND CASE WHEN $merge THEN s.index <= t.index ELSE NOT n.directed OR startNode(edge) = s END
  WITH t, abs(edge.weight) AS weight
  RETURN t, toFloat(sum(weight)) AS weight, min(CASE WHEN $invert THEN 1.0 / weight ELSE toFloat(weight) END) AS length
}
WITH $first[i] + s.index AS source, $first[i] + t.index AS target, $parts[i] AS part, weight, length
ORDER BY source, target
RETURN gds.graph.project($name, source, target,
  {sourceNodeLabels: part, targetNodeLabels: part, relationshipType: 'EDGE',
   relationshipProperties: {weight: weight, length: coalesce(length, 0.0)}},
  {readConcurrency: 1, undirectedRelationshipTypes: CASE WHEN $merge THEN ['*'] ELSE [] END})
