// Delete a network that has been cleared.
MATCH (n) WHERE elementId(n) = $handle
CALL (n) {
  MATCH (n)-[:HAS_RUN]->(run)
  DETACH DELETE run
}
DETACH DELETE n
