// What tells the dataset from an earlier one of its name, and when data last came.
MATCH (d:Dataset {name: $dataset})
OPTIONAL MATCH (d)-[:HAS_LOAD]->(load)
RETURN d.delivery_id AS id, max(load.revision) AS loaded
