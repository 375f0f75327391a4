// Who is in each cluster that $analysis found in a network. `indices` has -1 where the whole actor is.
MATCH (n)-[:HAS_CLUSTER]->(c {produced_by: $analysis}) WHERE elementId(n) = $handle
MATCH (a)-[m:MEMBER_OF]->(c)
RETURN c.cluster AS cluster, collect(a.id) AS actors, collect(coalesce(m.index, -1)) AS indices
