// What is out of date, and by how many loads?
// A load of events marks every result stale, and one of courses or enrolments marks those that use them.
// $dataset dataset: The dataset.
MATCH (d:Dataset {name: $dataset})-[:HAS_NETWORK|HAS_COMPARISON|HAS_MODEL]->(n {stale: true})
OPTIONAL MATCH (n)-[:HAS_RUN]->(run {current: true})
WITH d, n, run ORDER BY run.analysis
WITH d, n, collect(run.analysis) AS analyses, min(run.revision) AS revision
CALL (d, revision) {
  MATCH (d)-[:HAS_LOAD]->(load) WHERE load.revision > revision
  RETURN count(load) AS loads_since, sum(load.added) AS rows_since
}
RETURN n.name AS name, labels(n)[0] AS kind, analyses, loads_since, rows_since, n.at AS computed_at
ORDER BY name
