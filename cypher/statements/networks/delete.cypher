// Delete networks that have been cleared.
UNWIND $handles AS handle
MATCH (n) WHERE elementId(n) = handle
CALL (n) {
  MATCH (n)-[:HAS_RUN]->(run)
  DETACH DELETE run
}
DETACH DELETE n
