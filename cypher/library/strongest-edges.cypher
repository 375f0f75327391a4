// Which edges are the strongest?
// $dataset dataset: The dataset.
// $network network = "default": The network.
// $limit count = 20: The most rows to return.
MATCH (n:Network {dataset: $dataset, name: $network})-[:HAS_STATE]->(s)-[e]->(t:State)
WHERE type(e) = n.edge_type
RETURN s.name AS source, t.name AS target, e.weight AS weight, e.count AS count, e.actors AS actors
ORDER BY abs(weight) DESC, source, target LIMIT $limit
