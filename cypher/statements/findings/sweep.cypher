// Remove one batch of the values that an interrupted job wrote onto edges ahead of their Runs.
MATCH (:PathloomStaged {dataset: $dataset})-[link:FILLS]->(n)-[:HAS_STATE]->()-[edge]->()
WHERE type(edge) = n.edge_type AND any(name IN link.properties WHERE edge[name] IS NOT NULL)
WITH edge, link LIMIT $batch
FOREACH (name IN link.properties | SET edge[name] = null)
RETURN count(*) AS deleted
