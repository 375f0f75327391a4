// Put the record of loads right after a trim. $removed: [[revision, digest]] of the Loads that are taken back.
// $trimmed: [{revision, digest, first_event, last_event}] of those that lost events, so that their files are
// no longer skipped. No Load's span then reaches beyond the events that are left.
MATCH (d:Dataset {name: $dataset})
CALL (d) {
  MATCH (d)-[:HAS_LOAD]->(load) WHERE [load.revision, load.digest] IN $removed
  DETACH DELETE load
}
CALL (d) {
  UNWIND $trimmed AS row
  MATCH (d)-[:HAS_LOAD]->(load {revision: row.revision, digest: row.digest})
  SET load.trimmed = true, load.first_event = row.first_event, load.last_event = row.last_event
}
CALL (d) {
  MATCH (d)-[:HAS_ACTOR]->()-[:HAS_SESSION]->(s)
  RETURN min(s.start) AS first, max(s.end) AS last
}
MATCH (d)-[:HAS_LOAD]->(load) WHERE d.timed AND load.format IN $formats AND load.first_event IS NOT NULL
WITH load, first, last, coalesce(load.last_event >= first AND load.first_event <= last, false) AS has_events
SET load.first_event = CASE WHEN NOT has_events THEN null WHEN load.first_event < first THEN first ELSE load.first_event END,
    load.last_event = CASE WHEN NOT has_events THEN null WHEN load.last_event > last THEN last ELSE load.last_event END
