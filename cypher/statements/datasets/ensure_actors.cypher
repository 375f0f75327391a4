// $actors: [{id, attributes}], where attributes maps attr_ names to values.
MATCH (d:Dataset {name: $dataset})
UNWIND $actors AS row
MERGE (a:Actor {dataset: $dataset, id: row.id})
ON CREATE SET a.new = true
SET a += row.attributes
WITH d, a WHERE a.new
CREATE (d)-[:HAS_ACTOR]->(a)
REMOVE a.new
