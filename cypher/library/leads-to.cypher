// What leads to a state?
// A probability is the edge's share of all that leaves its source, whatever the scaling or the threshold.
// $dataset dataset: The dataset.
// $network network = "default": The network.
// $state state: The state that is reached.
// $limit count = 20: The most rows to return.
// Needs: transitions
MATCH (s)-[e:TRANSITION]->(state:State {dataset: $dataset, network: $network, name: $state})
USING INDEX SEEK state:State(dataset, network, name)
RETURN s.name AS source, e.count AS count, coalesce(toFloat(e.count) / s.count_out, e.weight) AS probability,
       e.actors AS actors
ORDER BY coalesce(count, probability) DESC, source LIMIT $limit
