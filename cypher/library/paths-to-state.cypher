// Which paths did people really take into a state?
// Arrivals with fewer steps before them in their sequence are not counted.
// $dataset dataset: The dataset.
// $network network = "default": The network.
// $state state: The state that is reached.
// $steps steps = 2: How many steps back to look.
// $limit count = 20: The most rows to return.
// Needs: expansion, order
MATCH (n:Network {dataset: $dataset, name: $network, expanded: true})-[:USES]->(q)<-[:HAS_SEQUENCE]-(a)
WITH a, q.states AS states
UNWIND [i IN range($steps, size(states) - 1) WHERE states[i] = $state] AS i
WITH a, states[i - $steps..i + 1] AS path WHERE NOT '' IN path
RETURN path, count(*) AS times, count(DISTINCT a) AS actors
ORDER BY times DESC, path LIMIT $limit
