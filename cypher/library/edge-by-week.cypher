// How does one edge vary from week to week?
// `probability` is the edge's share of all that left its source in that week, and is absent if nothing did.
// $dataset dataset: The dataset.
// $network network = "default": The network.
// $source state: Where the edge begins.
// $target state: Where it ends.
// Needs: transitions, weeks
MATCH (n:Network {dataset: $dataset, name: $network})-[:HAS_STATE]->(s {name: $source})
OPTIONAL MATCH (s)-[e:TRANSITION]->({name: $target})
UNWIND range(0, size(n.weeks) - 1) AS i
WITH n.weeks[i] AS week, coalesce(e.weekly_count[i], 0) AS count, s.weekly_count_out[i] AS leaving,
     CASE WHEN e IS NULL THEN 0 ELSE e.weekly_actors[i] END AS actors
RETURN week, count, CASE WHEN leaving > 0 THEN toFloat(count) / leaving END AS probability, actors
ORDER BY week
