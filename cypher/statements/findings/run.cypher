// $runs: [{handle, values, run}].
UNWIND $runs AS row
MATCH (n) WHERE elementId(n) = row.handle
SET n += row.values
CREATE (n)-[:HAS_RUN]->(run:Run {status: 'done', current: true, at: datetime()})
SET run += row.run
