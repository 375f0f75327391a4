// Labels that a dataset's sessions are known to have, from its kept counts and its periods. Either may lack some.
MATCH (d:Dataset {name: $dataset})
RETURN COLLECT { MATCH (d)-[:HAS_COUNTS]->(part) UNWIND part.actions AS action RETURN DISTINCT action } AS actions,
       COLLECT { MATCH (d)-[:HAS_COURSE]->(c) WHERE EXISTS { (c)-[:HAS_PERIOD]->() } RETURN c.id } AS courses
