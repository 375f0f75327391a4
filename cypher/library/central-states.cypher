// Which states matter most?
// $dataset dataset: The dataset.
// $network network = "default": The network.
// $measure measure = "betweenness": Any number stored on the states, such as pagerank or count.
// $limit count = 20: The most rows to return.
MATCH (n:Network {dataset: $dataset, name: $network})-[:HAS_STATE]->(s)
WHERE s[$measure] IS NOT NULL
RETURN s.name AS state, s[$measure] AS value, s.count AS count, s.actors AS actors
ORDER BY value DESC, state LIMIT $limit
