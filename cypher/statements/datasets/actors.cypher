MATCH (:Dataset {name: $dataset})-[:HAS_ACTOR]->(a:Actor)
WITH a ORDER BY a.id
RETURN collect(properties(a)) AS actors
