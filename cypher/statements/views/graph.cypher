// The states and edges of one network, as lists.
MATCH (n) WHERE elementId(n) = $handle
RETURN COLLECT { MATCH (n)-[:HAS_STATE]->(s) RETURN properties(s) ORDER BY s.index } AS states,
       COLLECT {
         MATCH (n)-[:HAS_STATE]->(s)-[edge]->(t:State) WHERE type(edge) = n.edge_type
         RETURN [s.index, t.index, properties(edge)] ORDER BY s.index, t.index
       } AS edges
