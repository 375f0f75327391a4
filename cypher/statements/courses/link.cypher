// $networks: [{name, values, course, whole}]. A filter may spell its course in another letter case.
MATCH (d:Dataset {name: $dataset})
UNWIND $networks AS row
MATCH (n:Network {dataset: $dataset, name: row.name})
CALL (n) {
  MATCH (n)-[old:OF_COURSE]->()
  DELETE old
}
SET n += row.values
WITH d, n, row WHERE row.course IS NOT NULL
OPTIONAL MATCH (exact:Course {dataset: $dataset, id: row.course})
WITH n, row, CASE WHEN exact IS NOT NULL THEN exact
  ELSE COLLECT { MATCH (d)-[:HAS_COURSE]->(c) WHERE toLower(c.id) = toLower(row.course) RETURN c }[0] END AS course
WHERE course IS NOT NULL
CREATE (n)-[:OF_COURSE {whole: row.whole}]->(course)
SET n.course = CASE WHEN row.whole THEN course.id END, n.course_name = CASE WHEN row.whole THEN course.name END
