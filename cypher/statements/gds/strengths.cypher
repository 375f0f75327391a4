// A row for each of some networks. An edge of an undirected network is stored once, and leads both ways.
UNWIND range(0, size($handles) - 1) AS i
MATCH (n)-[:HAS_STATE]->(s) WHERE elementId(n) = $handles[i]
CALL (n, s) {
  MATCH (s)-[edge]-(other:State) WHERE type(edge) = n.edge_type AND ($loops OR other <> s)
  RETURN sum(CASE WHEN NOT n.directed OR startNode(edge) = s THEN abs(edge.weight) ELSE 0.0 END) AS leaving,
         sum(CASE WHEN NOT n.directed OR endNode(edge) = s THEN abs(edge.weight) ELSE 0.0 END) AS arriving
}
WITH i, leaving, arriving ORDER BY i, s.index
WITH i, collect(toFloat(leaving)) AS out_strength, collect(toFloat(arriving)) AS in_strength
RETURN out_strength, in_strength ORDER BY i
