// The actors who have an event with one of these ids.
MATCH (:Dataset {name: $dataset})-[:HAS_ACTOR]->(a)-[:HAS_SESSION]->(s)
WHERE any(id IN s.ids WHERE $wanted[id])
RETURN collect(DISTINCT a.id) AS ids
