// Delete what editions hold about the courses that are gone, or have no event left.
MATCH (d:Dataset {name: $dataset})
WITH d, COLLECT {
  MATCH (d)-[:HAS_COURSE]->(course) WHERE course.first_day IS NOT NULL OR NOT course.id IN $ended RETURN course.id
} AS left
MATCH (d)-[:HAS_EDITION]->(edition)-[:SAID|HAS_FILE]->(part)
WHERE part.course IS NOT NULL AND NOT part.course IN left
SET edition.cleared = true
WITH DISTINCT part
DETACH DELETE part
