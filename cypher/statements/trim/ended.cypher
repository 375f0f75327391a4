// The courses, among $courses or all, that have had events and keep none from $until on, and their enrolments.
// A log that names no courses is of one, which ends with its last event.
MATCH (d:Dataset {name: $dataset})
WITH d, COLLECT {
  MATCH (d)-[:HAS_COURSE]->(course)
  WHERE ($courses IS NULL OR course.id IN $courses) AND CASE
    WHEN course.first_day IS NOT NULL THEN course.last_day < date($until) + duration({days: 7})
    ELSE course.id IN coalesce(d.expired_courses, []) OR (d.course_column IS NULL AND d.events > 0) END
  RETURN course
} AS old
WITH d, old, COLLECT {
  WITH d, old WHERE any(course IN old WHERE course.first_day IS NOT NULL OR d.course_column IS NULL)
  MATCH (d)-[:HAS_ACTOR]->()-[:HAS_SESSION]->(s) WHERE s.end >= $until
  RETURN DISTINCT coalesce(s['key_' + coalesce(d.course_column, '')], '')
} AS going_on
UNWIND old AS course
WITH d, course, going_on WHERE NOT course.id IN going_on AND (d.course_column IS NOT NULL OR going_on = [])
RETURN course.id AS course, COUNT { (course)<-[:ENROLLED]-(:Actor) } AS enrolments
