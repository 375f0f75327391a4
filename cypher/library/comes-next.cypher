// What comes after a state?
// A probability is the edge's share of all that leaves its source, whatever the scaling or the threshold.
// $dataset dataset: The dataset.
// $network network = "default": The network.
// $state state: The state that is left.
// $limit count = 20: The most rows to return.
// Needs: transitions
MATCH (s:State {dataset: $dataset, network: $network, name: $state})-[e:TRANSITION]->(t)
USING INDEX SEEK s:State(dataset, network, name)
RETURN t.name AS target, e.count AS count, coalesce(toFloat(e.count) / s.count_out, e.weight) AS probability,
       e.actors AS actors
ORDER BY coalesce(count, probability) DESC, target LIMIT $limit
