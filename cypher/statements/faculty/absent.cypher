// For each course: how many of its enrolled students were active since one week, but not since a later one.
// $courses: [{id, since, not_since}], with Mondays.
UNWIND $courses AS wanted
MATCH (course:Course {dataset: $dataset, id: wanted.id})
CALL (course, wanted) {
  CALL (course, wanted) {
    MATCH (course)-[:HAS_PERIOD]->(period) WHERE period.first_day >= wanted.since
    WITH period.actor_ids AS ids, CASE WHEN period.first_day >= wanted.not_since THEN 2 ELSE 1 END AS seen
    UNWIND ids AS id
    RETURN id, seen, false AS student
    UNION ALL
    MATCH (course)<-[enrolment:ENROLLED]-(actor)
    WHERE 'Actor' IN labels(actor) AND NOT coalesce(enrolment.staff, false)
    RETURN actor.id AS id, 0 AS seen, true AS student
  }
  WITH id, max(seen) AS seen, max(student) AS student WHERE student AND seen = 1
  RETURN count(id) AS absent
}
RETURN wanted.id AS course, absent
