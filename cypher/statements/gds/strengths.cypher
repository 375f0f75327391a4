// An edge of an undirected network is stored once, and leads both ways.
MATCH (n)-[:HAS_STATE]->(s) WHERE elementId(n) = $handle
CALL (n, s) {
  MATCH (s)-[edge]-(other:State) WHERE type(edge) = n.edge_type AND ($loops OR other <> s)
  RETURN sum(CASE WHEN NOT n.directed OR startNode(edge) = s THEN abs(edge.weight) ELSE 0.0 END) AS leaving,
         sum(CASE WHEN NOT n.directed OR endNode(edge) = s THEN abs(edge.weight) ELSE 0.0 END) AS arriving
}
RETURN toFloat(leaving) AS out_strength, toFloat(arriving) AS in_strength ORDER BY s.index
