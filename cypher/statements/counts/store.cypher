// Store the counts of the sessions that began in one week. `produced_by` has them deleted with the dataset.
MATCH (d:Dataset {name: $dataset})
MERGE (d)-[:HAS_COUNTS]->(part:PathloomCounts {grain: $grain, week: $week})
SET part += {dataset: $dataset, produced_by: 'counts', revision: $revision, data: $data, actions: $actions}
