// The distinct values of one property, a text or a list of them, in up to $limit sessions.
MATCH (:Dataset {name: $dataset})-[:HAS_ACTOR]->()-[:HAS_SESSION]->(s)
WITH s LIMIT $limit
UNWIND s[$name] AS label
RETURN collect(DISTINCT label) AS labels
