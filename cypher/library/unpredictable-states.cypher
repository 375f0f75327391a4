// After which states is the next step hardest to predict?
// `entropy_norm` runs from 0, where the next state is certain, to 1, where all are equally likely.
// $dataset dataset: The dataset.
// $network network = "default": The network.
// $limit count = 20: The most rows to return.
// Needs: entropy
MATCH (n:Network {dataset: $dataset, name: $network})-[:HAS_STATE]->(s)
WHERE s.entropy IS NOT NULL
RETURN s.name AS state, s.entropy AS entropy, s.entropy_norm AS entropy_norm, s.count AS count
ORDER BY entropy DESC, state LIMIT $limit
