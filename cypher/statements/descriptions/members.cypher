// Who is in which cluster of a network. A membership without an index holds for all of the actor's sequences.
MATCH (n) WHERE elementId(n) = $handle
MATCH (n)-[:HAS_CLUSTER]->(c:Cluster)<-[m:MEMBER_OF]-(a:Actor)
RETURN c.produced_by AS analysis, collect([a.id, coalesce(m.index, -1), c.cluster]) AS members
ORDER BY analysis
