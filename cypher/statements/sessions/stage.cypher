// Stage sessions under actors that no query of the dataset reaches.
// Actor i has the sessions from $first[i] up to $first[i + 1]; the other lists have an entry for each session.
// $columns: [{name, values}] for every further property. An actor may already be staged by the batch before.
UNWIND range(0, size($actors) - 1) AS i
CALL (i) {
  WITH i WHERE i > 0 OR $continued IS NULL
  CREATE (a:PathloomStaged {dataset: $dataset, id: $actors[i]})
  RETURN a
  UNION ALL
  WITH i WHERE i = 0 AND $continued IS NOT NULL
  MATCH (a:PathloomStaged) WHERE elementId(a) = $continued
  RETURN a
}
CALL (i, a) {
  UNWIND range($first[i], $first[i + 1] - 1) AS j
  WITH a, j, CASE WHEN $start_us IS NOT NULL THEN $epoch + duration({microseconds: $start_us[j]}) END AS start
  CREATE (a)-[:HAS_SESSION]->(s:Session {
    index: $index[j], length: size($actions[j]), actions: $actions[j], offsets_us: $offsets_us[j],
    start: start, end: start + duration({microseconds: coalesce($offsets_us[j][-1], 0)})})
  FOREACH (column IN $columns | SET s[column.name] = column.values[j])
}
RETURN collect(elementId(a)) AS staged
