// Which edges hold up when the data are resampled?
// $dataset dataset: The dataset.
// $network network = "default": The network.
// $limit count = 1000000: The most rows to return.
// Needs: bootstrap
MATCH (n:Network {dataset: $dataset, name: $network})-[:HAS_STATE]->(s)-[e {stable: true}]->(t:State)
RETURN s.name AS source, t.name AS target, e.weight AS weight, e.ci_lower AS ci_lower, e.ci_upper AS ci_upper,
       e.actors AS actors
ORDER BY abs(weight) DESC, source, target LIMIT $limit
