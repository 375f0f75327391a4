// The states and edges of some networks, as lists. Their counts week by week are left out, as the gate has not
// judged those.
UNWIND $handles AS handle
MATCH (n) WHERE elementId(n) = handle
RETURN handle,
       COLLECT {
         MATCH (n)-[:HAS_STATE]->(s) RETURN s {.*, weekly_count: null, weekly_count_out: null} ORDER BY s.index
       } AS states,
       COLLECT {
         MATCH (n)-[:HAS_STATE]->(s)-[edge]->(t:State) WHERE type(edge) = n.edge_type
         RETURN [s.index, t.index, edge {.*, weekly_count: null, weekly_actors: null}] ORDER BY s.index, t.index
       } AS edges
