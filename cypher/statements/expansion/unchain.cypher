MATCH (n)-[:HAS_STATE]->()<-[:IN_STATE]-(event) WHERE elementId(n) = $handle
DETACH DELETE event
