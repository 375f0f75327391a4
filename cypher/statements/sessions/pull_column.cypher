// One kept column of some actors' sessions.
UNWIND range(0, size($ids) - 1) AS i
MATCH (actor:Actor {dataset: $dataset, id: $ids[i]})-[:HAS_SESSION]->(s)
USING INDEX SEEK actor:Actor(dataset, id)
WITH i, s ORDER BY i, s.index
RETURN collect(coalesce(s[$name], [_ IN range(1, s.length) | ''])) AS values
