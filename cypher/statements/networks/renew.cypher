// Give networks new properties, and leave their states, edges and results. The gate judges them afresh.
UNWIND $networks AS row
MATCH (n) WHERE elementId(n) = row.handle
SET n += row.properties, n.at = datetime()
WITH n
MATCH (n)-[:HAS_RULING]->(ruling)
DETACH DELETE ruling
