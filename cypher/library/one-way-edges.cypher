// Which moves are made far more often than their reverse?
// The reverse is absent where nobody made it, or where the network's threshold removed it.
// $dataset dataset: The dataset.
// $network network = "default": The network.
// $limit count = 20: The most rows to return.
// Needs: transitions
MATCH (n:Network {dataset: $dataset, name: $network})-[:HAS_STATE]->(s)-[e:TRANSITION]->(t)
WHERE s <> t
// Pairing the edges by their ends is far quicker than looking for the reverse of each.
WITH CASE WHEN s.index < t.index THEN [s, t] ELSE [t, s] END AS ends, collect(e) AS both
UNWIND both AS e
WITH e, [other IN both WHERE other <> e | other.count][0] AS reverse
WITH e, reverse, e.count - coalesce(reverse, 0) AS surplus WHERE surplus > 0
RETURN startNode(e).name AS source, endNode(e).name AS target, e.count AS count, reverse, surplus
ORDER BY surplus DESC, source, target LIMIT $limit
