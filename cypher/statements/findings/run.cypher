MATCH (n) WHERE elementId(n) = $handle
MATCH (d:Dataset {name: n.dataset})
SET n += $values
CREATE (n)-[:HAS_RUN]->(run:Run {revision: d.revision, status: 'done', current: true, at: datetime()})
SET run += $run
