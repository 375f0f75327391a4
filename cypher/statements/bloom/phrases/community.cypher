// Community $number of $network
// The states of one community, and the edges among them
MATCH (n:Network {dataset: $dataset, name: $network})-[:HAS_STATE]->(s {community: $number})
OPTIONAL MATCH path = (s)-[e]->(:State {community: $number}) WHERE type(e) = n.edge_type
RETURN s, path
