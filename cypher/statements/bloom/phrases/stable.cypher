// Stable edges of $network
// The edges that the bootstrap found stable
MATCH (n:Network {dataset: $dataset, name: $network})-[:HAS_STATE]->(s)
MATCH path = (s)-[{stable: true}]->(:State)
RETURN path
