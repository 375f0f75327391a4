// End an analysis's current Run, delete the nodes that it made, and name the properties that it set.
MATCH (n) WHERE elementId(n) = $handle
CALL (n) {
  MATCH (n)-[link]->(part {produced_by: $analysis}) WHERE type(link) STARTS WITH 'HAS_'
  DETACH DELETE part
}
MATCH (n)-[:HAS_RUN]->(run {analysis: $analysis, current: true})
SET run.current = false
RETURN run.own_properties AS own, run.state_properties AS states, run.edge_properties AS edges
