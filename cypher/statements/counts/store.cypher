// Store the counts of the sessions that began in some weeks. `produced_by` has them deleted with the dataset.
// $parts: [{week, data, actions}].
MATCH (d:Dataset {name: $dataset})
UNWIND $parts AS row
MERGE (d)-[:HAS_COUNTS]->(part:PathloomCounts {grain: $grain, week: row.week})
SET part += row, part += {dataset: $dataset, produced_by: 'counts', revision: $revision}
