// Which networks, comparisons and models does a dataset have?
// $dataset dataset: The dataset.
MATCH (:Dataset {name: $dataset})-[:HAS_NETWORK|HAS_COMPARISON|HAS_MODEL]->(n)
RETURN n.name AS name, labels(n)[0] AS kind, n.method AS method, n.gap AS gap, n.filter AS filter,
       n.n_states AS states, n.events AS events, n.actors AS actors, n.expanded AS expanded, n.stale AS stale
ORDER BY name
