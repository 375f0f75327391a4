// End an analysis's current Run, and name the properties that it set.
MATCH (n) WHERE elementId(n) = $handle
MATCH (n)-[:HAS_RUN]->(run {analysis: $analysis, current: true})
SET run.current = false
RETURN run.own_properties AS own, run.state_properties AS states, run.edge_properties AS edges
