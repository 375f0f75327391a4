// Remove one batch of the values that an interrupted job wrote onto edges ahead of their Runs.
MATCH (:PathloomStaged {dataset: $dataset})-[link:FILLS]->(n)
WITH link, n, COLLECT { MATCH (n)-[:HAS_STATE]->(s) RETURN s } AS states
UNWIND states AS s
MATCH (s)-[edge]->()
WHERE type(edge) = n.edge_type AND any(name IN link.properties WHERE edge[name] IS NOT NULL)
WITH edge, link LIMIT $batch
FOREACH (name IN link.properties | SET edge[name] = null)
RETURN count(*) AS deleted
