// Create or update the alerts $alerts, which are maps of properties. `sent` is set only on a new one.
// `produced_by` has an alert swept with its course or its dataset.
MATCH (d:Dataset {name: $dataset})
UNWIND $alerts AS row
OPTIONAL MATCH (course:Course {dataset: $dataset, id: row.course})
WITH row, CASE WHEN row.course IS NULL THEN d ELSE course END AS owner
WHERE owner IS NOT NULL
MERGE (owner)-[:HAS_ALERT]->(alert:Alert {id: row.id})
ON CREATE SET alert.dataset = $dataset, alert.produced_by = 'alerts', alert.sent = false,
              alert.raised_at = datetime(), alert.revision = $revision
SET alert += row
