// How long after a state does each next one come?
// Only pauses within a sequence count, so none is longer than the network's gap.
// $dataset dataset: The dataset.
// $network network = "default": The network.
// $state state: The state that is left.
// Needs: expansion, order, times
MATCH (n:Network {dataset: $dataset, name: $network, expanded: true})-[:USES]->(q)
WITH collect([q, q.offsets_us]) AS timed // Neo4j reads numbers slowly once it has read a long list of text
UNWIND timed AS pair
WITH pair[0].states AS states, pair[1] AS offsets
UNWIND [i IN range(1, size(states) - 1) WHERE states[i - 1] = $state AND states[i] <> ''] AS i
WITH states[i] AS target, (offsets[i] - offsets[i - 1]) / 1e6 AS seconds
RETURN target, count(*) AS times, percentileCont(seconds, 0.5) AS median_seconds, avg(seconds) AS mean_seconds
ORDER BY times DESC, target
