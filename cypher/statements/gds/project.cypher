// Project a network, with each state's index as its node id. GDS reads a weight as a cost, hence `length`.
// With $merge, the two directions of a pair become one undirected relationship: their weights add, and it has
// the shorter length.
MATCH (n)-[:HAS_STATE]->(s) WHERE elementId(n) = $handle
CALL (n, s) {
  OPTIONAL MATCH (s)-[edge]-(t:State)
  WHERE type(edge) = n.edge_type AND ($loops OR t <> s) AND ($negative OR edge.weight > 0)
    AND CASE WHEN $merge THEN s.index <= t.index ELSE NOT n.directed OR startNode(edge) = s END
  WITH t, abs(edge.weight) AS weight
  RETURN t, toFloat(sum(weight)) AS weight, min(CASE WHEN $invert THEN 1.0 / weight ELSE toFloat(weight) END) AS length
}
WITH s, t, weight, length ORDER BY s.index, t.index
RETURN gds.graph.project($name, s.index, t.index,
  {relationshipType: 'EDGE', relationshipProperties: {weight: weight, length: coalesce(length, 0.0)}},
  {readConcurrency: 1, undirectedRelationshipTypes: CASE WHEN $merge THEN ['*'] ELSE [] END})
