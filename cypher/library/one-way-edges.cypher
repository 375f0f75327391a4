// Which moves are made far more often than their reverse?
// The reverse is absent where nobody made it, or where the network's threshold removed it.
// $dataset dataset: The dataset.
// $network network = "default": The network.
// $limit count = 20: The most rows to return.
// Needs: transitions
MATCH (n:Network {dataset: $dataset, name: $network})-[:HAS_STATE]->(s)-[e:TRANSITION]->(t)
WHERE s <> t
OPTIONAL MATCH (t)-[back:TRANSITION]->(s)
WITH s, t, e, back.count AS reverse, e.count - coalesce(back.count, 0) AS surplus WHERE surplus > 0
RETURN s.name AS source, t.name AS target, e.count AS count, reverse, surplus
ORDER BY surplus DESC, source, target LIMIT $limit
