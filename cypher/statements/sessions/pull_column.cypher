// One kept column of some actors' sessions.
UNWIND range(0, size($ids) - 1) AS i
MATCH (:Actor {dataset: $dataset, id: $ids[i]})-[:HAS_SESSION]->(s)
WITH i, s ORDER BY i, s.index
RETURN collect(coalesce(s[$name], [_ IN range(1, s.length) | ''])) AS values
