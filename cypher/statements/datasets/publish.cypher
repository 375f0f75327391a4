// Make a change visible: raise the revision, mark what it outdates, and record its loads.
MERGE (d:Dataset {name: $dataset})
ON CREATE SET d.format_version = $format_version, d.revision = 0
SET d += $settings, d.revision = d.revision + 1, d.stamp = randomUUID()
// A job keeps what it read while loads land. A change that is no load, such as `forget`, starts a new lineage.
SET d.lineage = CASE WHEN d.revision = 1 OR size($loads) = 0 THEN randomUUID() ELSE d.lineage END
FOREACH (load IN $loads |
  CREATE (d)-[:HAS_LOAD]->(record:Load {at: datetime(), revision: d.revision})
  SET record += load)
WITH d
CALL (d) {
  MATCH (d)-[:HAS_NETWORK|HAS_COMPARISON|HAS_MODEL]->(result)
  WHERE $outdated IS NULL OR result.name IN $outdated
  SET result.stale = true
}
// Kept counts follow loads alone. After any other change they would still hold what was taken out.
CALL (d) {
  MATCH (d)-[:HAS_COUNTS]->(counts) WHERE size($loads) = 0
  DETACH DELETE counts
}
RETURN d.revision AS revision
