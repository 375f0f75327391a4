// Which runs of states really occur most?
// Counted in the sequences, so unlike likeliest-paths it assumes nothing about memory.
// $dataset dataset: The dataset.
// $network network = "default": The network.
// $length steps = 3: How many states a run has.
// $limit count = 20: The most rows to return.
// Needs: expansion, order
MATCH (n:Network {dataset: $dataset, name: $network, expanded: true})-[:USES]->(q)<-[:HAS_SEQUENCE]-(a)
WITH a, q.states AS states
UNWIND range(0, size(states) - $length) AS i
WITH a, states[i..i + $length] AS pattern WHERE NOT '' IN pattern
RETURN pattern, count(*) AS times, count(DISTINCT a) AS actors
ORDER BY times DESC, pattern LIMIT $limit
