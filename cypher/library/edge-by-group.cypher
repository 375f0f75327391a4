// How does one edge vary over groups or periods?
// Every group of the split gets a row, with 0 where it lacks the edge.
// $dataset dataset: The dataset.
// $split split = "default": The name of a network that was built with by or split_at.
// $source state: Where the edge begins.
// $target state: Where it ends.
MATCH (n:Network {dataset: $dataset, split: $split})
OPTIONAL MATCH (n)-[:HAS_STATE]->(s {name: $source})-[e]-(:State {name: $target})
WHERE type(e) = n.edge_type AND (startNode(e) = s OR NOT n.directed)
WITH DISTINCT n, e
RETURN n.group AS group, coalesce(e.weight, 0.0) AS weight, coalesce(e.count, 0) AS count,
       coalesce(e.actors, 0) AS actors, n.actors AS group_actors
ORDER BY n.position
