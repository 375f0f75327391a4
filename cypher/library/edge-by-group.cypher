// How does one edge vary over groups or periods?
// Every group of the split gets a row, with 0 where it lacks the edge.
// $dataset dataset: The dataset.
// $split split = "default": A network made by `pathloom network` with --by or --split-at.
// $source state: Where the edge begins.
// $target state: Where it ends.
MATCH (n:Network {dataset: $dataset, split: $split})
OPTIONAL MATCH (n)-[:HAS_STATE]->(s {name: $source})-[e:TRANSITION|CO_OCCURS|ASSOCIATED]-(:State {name: $target})
WHERE startNode(e) = s OR NOT n.directed
WITH DISTINCT n, e
RETURN n.group AS group, coalesce(e.weight, 0.0) AS weight, coalesce(e.count, 0) AS count,
       coalesce(e.actors, 0) AS actors, n.actors AS group_actors
ORDER BY n.position
