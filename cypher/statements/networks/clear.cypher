// Delete some networks' states, and find what derives from them. Their Runs stay as history.
UNWIND $handles AS handle
MATCH (n) WHERE elementId(n) = handle
CALL (n) {
  MATCH (n)-[:HAS_STATE]->(s)
  DETACH DELETE s
}
CALL (n) {
  MATCH (n)-[link:COMPARES|DERIVED_FROM]->()
  DELETE link
}
CALL (n) {
  MATCH (n)-[:HAS_RUN]->(run)
  SET run.current = false
}
CALL (n) {
  MATCH (n)<-[:COMPARES]-(comparison)
  SET comparison.stale = true, comparison.stamp = randomUUID()
}
RETURN COLLECT { MATCH (n)<-[:DERIVED_FROM]-(derived) RETURN elementId(derived) } AS derived
