// One table of counts now covers $revision, and has just these $weeks. Only the $most latest tables stay.
MATCH (d:Dataset {name: $dataset})
CALL (d) {
  MATCH (d)-[:HAS_COUNTS]->(part:PathloomCounts {grain: $grain})
  SET part.revision = $revision, part.at = datetime()
  WITH part WHERE NOT part.week IN $weeks
  DETACH DELETE part
}
MATCH (d)-[:HAS_COUNTS]->(part:PathloomCounts)
WITH part.grain AS grain, max(part.at) AS at, collect(part) AS parts
ORDER BY at IS NULL, at DESC SKIP $most
FOREACH (part IN parts | DETACH DELETE part)
