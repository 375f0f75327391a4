// Who follows a pattern?
// The states must come straight after each other in one sequence. Matches may overlap.
// $dataset dataset: The dataset.
// $network network = "default": The network.
// $pattern states: The states in order.
// $limit count = 1000000: The most rows to return.
// Needs: expansion, order
// Names actors.
MATCH (n:Network {dataset: $dataset, name: $network, expanded: true})-[:USES]->(q)
WITH q, q.states AS states, size($pattern) AS width
WITH q, size([i IN range(0, size(states) - width)
              WHERE states[i] = $pattern[0] AND states[i..i + width] = $pattern]) AS matches
WHERE matches > 0
MATCH (a:Actor)-[:HAS_SEQUENCE]->(q)
RETURN a.id AS actor, sum(matches) AS times, count(q) AS sequences
ORDER BY times DESC, actor LIMIT $limit
