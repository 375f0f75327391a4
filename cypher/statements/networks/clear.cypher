// Delete what a network holds and what was computed from it. Its Runs stay as history.
MATCH (n) WHERE elementId(n) = $handle
CALL (n) {
  MATCH (n)-[link]->(part)
  WHERE type(link) = 'HAS_STATE' OR (type(link) STARTS WITH 'HAS_' AND part.produced_by IS NOT NULL)
  DETACH DELETE part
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
  SET comparison.stale = true
}
RETURN COLLECT { MATCH (n)<-[:DERIVED_FROM]-(derived) RETURN elementId(derived) } AS derived
