// Mark a network as fully expanded.
MATCH (marker:PathloomStaged)-[:EXPANDS]->(n) WHERE elementId(n) = $handle
DETACH DELETE marker
SET n.expanded = true
