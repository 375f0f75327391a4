// For each of some networks, what it takes to have it in memory. Lists of numbers decode fastest.
UNWIND $handles AS handle
MATCH (n) WHERE elementId(n) = handle
CALL (n) {
  MATCH (n)-[:HAS_STATE]->(s)-[edge]->(t:State) WHERE type(edge) = n.edge_type
  RETURN collect(s.index) AS source, collect(t.index) AS target, collect(edge.weight) AS weight,
         collect(coalesce(edge.count, 0)) AS count
}
RETURN handle, source, target, weight, count,
       COLLECT { MATCH (n)-[:HAS_STATE]->(s) RETURN [s.name, s.initial, s.type] ORDER BY s.index } AS states
