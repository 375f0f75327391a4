// Add an edition with its $findings and new $files. It shares the paths of $unchanged with the job's last one.
// Nothing is stored if data were erased since the report read them. `produced_by` has a drop sweep the files.
MATCH (d:Dataset {name: $dataset}) WHERE coalesce(d.lineage, '') = $lineage
OPTIONAL MATCH (d)-[:HAS_EDITION]->(last {job: $edition.job})
WITH d, last ORDER BY last.number DESC LIMIT 1
SET d.editions = coalesce(d.editions, 0) + 1
CREATE (d)-[:HAS_EDITION]->(edition:Edition {dataset: $dataset, number: d.editions, at: datetime(), cleared: false})
SET edition += $edition
// This goes with the gate's other records, so it tells from which edition on the gate remembers what it showed.
MERGE (d)-[:HAS_SHOWN]->(memory:PathloomShown {kind: 'history'})
  ON CREATE SET memory.dataset = $dataset, memory.produced_by = 'privacy', memory.first_edition = edition.number
FOREACH (row IN $findings |
  CREATE (edition)-[:SAID]->(finding:Finding {cleared: false})
  SET finding += row)
FOREACH (row IN $files |
  CREATE (edition)-[:HAS_FILE]->(file:ReportFile {produced_by: 'history'})
  SET file += row)
WITH edition, last
CALL (edition, last) {
  MATCH (last)-[:HAS_FILE]->(file) WHERE $unchanged[file.path]
  CREATE (edition)-[:HAS_FILE]->(file)
}
RETURN edition.number AS number
