// For each course of these actors, the time of their first event in it. It is null for an enrolment and for data
// without times, which any edition may have counted. The course is null for data outside any.
MATCH (d:Dataset {name: $dataset}) WHERE d.editions IS NOT NULL
UNWIND $ids AS id
MATCH (actor:Actor {dataset: $dataset, id: id}) USING INDEX SEEK actor:Actor(dataset, id)
CALL (d, actor) {
  MATCH (actor)-[:HAS_SESSION]->(s)
  RETURN s['key_' + coalesce(d.course_column, '')] AS course, s.start AS since
  UNION ALL
  MATCH (actor)-[:ENROLLED]->(course)
  RETURN course.id AS course, null AS since
  UNION ALL
  WITH actor WHERE EXISTS { (actor)-[:HAS_RESPONSE|CONTACT|TIE|IN_NETWORK]-() }
    OR NOT EXISTS { (actor)-[:HAS_SESSION|ENROLLED]->() }
  RETURN null AS course, null AS since
}
RETURN course, CASE WHEN count(since) = count(*) THEN min(since) END AS since
