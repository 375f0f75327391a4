// Delete the recipes $removed, each a [job, request], and create those in $recipes.
// `produced_by` has them swept with a dropped dataset.
MATCH (d:Dataset {name: $dataset})
CALL (d) {
  MATCH (d)-[:HAS_RECIPE]->(old) WHERE [old.job, old.request] IN $removed
  DETACH DELETE old
}
UNWIND $recipes AS row
CREATE (d)-[:HAS_RECIPE]->(recipe:Recipe {dataset: $dataset, produced_by: 'refresh'})
SET recipe += row
