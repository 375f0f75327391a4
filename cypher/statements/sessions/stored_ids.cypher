// Those of the $ids that events of these $actors have.
UNWIND $actors AS actor
MATCH (a:Actor {dataset: $dataset, id: actor})-[:HAS_SESSION]->(s)
USING INDEX SEEK a:Actor(dataset, id)
UNWIND [id IN s.ids WHERE id IN $ids] AS id
RETURN collect(DISTINCT id) AS ids
