// Delete the periods $weeks: [[course, Monday]]. Then give the courses $courses the span of those that remain.
CALL () {
  UNWIND $weeks AS week
  MATCH (:Course {dataset: $dataset, id: week[0]})-[:HAS_PERIOD]->(period {first_day: week[1]})
  DETACH DELETE period
}
UNWIND $courses AS id
MATCH (course:Course {dataset: $dataset, id: id})
OPTIONAL MATCH (course)-[:HAS_PERIOD]->(period)
WITH course, min(period.first_day) AS first_day, max(period.last_day) AS last_day
SET course.first_day = first_day, course.last_day = last_day
