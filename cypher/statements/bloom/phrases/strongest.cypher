// Top $count edges of $network
// The strongest edges
MATCH (n:Network {dataset: $dataset, name: $network})-[:HAS_STATE]->(s)
MATCH path = (s)-[e]->(:State) WHERE type(e) = n.edge_type
RETURN path ORDER BY abs(e.weight) DESC LIMIT toInteger($count)
