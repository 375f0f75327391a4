// Delete an analysis's current Run.
MATCH (n)-[:HAS_RUN]->(run {analysis: $analysis, current: true}) WHERE elementId(n) = $handle
DETACH DELETE run
