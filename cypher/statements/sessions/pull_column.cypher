// One kept column of some actors' sessions. $course is as in `sessions/pull`.
UNWIND range(0, size($ids) - 1) AS i
MATCH (actor:Actor {dataset: $dataset, id: $ids[i]})-[:HAS_SESSION]->(s)
USING INDEX SEEK actor:Actor(dataset, id)
WHERE $course IS NULL OR s[$course[0]] IN $course[1]
WITH i, s ORDER BY i, s.index
RETURN collect(coalesce(s[$name], [_ IN range(1, s.length) | ''])) AS values
