// Whole network $network
// Every state and edge of a network
MATCH (n:Network {dataset: $dataset, name: $network})-[:HAS_STATE]->(s)
OPTIONAL MATCH path = (s)-[e]->(:State) WHERE type(e) = n.edge_type
RETURN s, path
