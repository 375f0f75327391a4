// Every course with its number of enrolled students, its weeks, and who was active in it without an enrolment.
// $nobody: the ids that are no people.
MATCH (:Dataset {name: $dataset})-[:HAS_COURSE]->(course)
CALL (course) {
  MATCH (course)<-[enrolment:ENROLLED]-(actor) WHERE 'Actor' IN labels(actor)
  RETURN collect(actor.id) + $nobody AS known,
         count(CASE WHEN NOT coalesce(enrolment.staff, false) THEN 1 END) AS enrolled
}
CALL (course, known) {
  MATCH (course)-[:HAS_PERIOD]->(period) WHERE period.unenrolled > 0
  UNWIND period.actor_ids AS id
  WITH DISTINCT id WHERE NOT id IN known
  RETURN collect(id) AS unenrolled
}
RETURN properties(course) AS course, enrolled, unenrolled,
       COLLECT {
         MATCH (course)-[:HAS_PERIOD]->(period)
         RETURN [toString(period.first_day), coalesce(period.complete, false), period.actors,
                 coalesce(period.unenrolled, 0), period.events, period.staff_events]
         ORDER BY period.first_day
       } AS weeks
ORDER BY course.id
