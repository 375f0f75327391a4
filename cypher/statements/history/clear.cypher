// Take the words and the files out of the editions, from $revision on, that rested on data which are now erased.
// $reach: [{course, since}]. What has no `courses` rests on the whole dataset.
MATCH (d:Dataset {name: $dataset})-[:HAS_EDITION]->(edition) WHERE edition.revision >= $revision
WITH d, edition, [one IN $reach WHERE coalesce(one.since <= edition.last_event, true) | one.course] AS courses
WHERE size(courses) > 0
SET edition.cleared = true
WITH d, edition, [course IN courses WHERE course IS NOT NULL] AS courses
MATCH (edition)-[link:SAID|HAS_FILE]->(part)
WHERE part.courses IS NULL OR d.course_column IS NULL OR any(course IN part.courses WHERE course IN courses)
FOREACH (_ IN CASE WHEN part:Finding THEN [1] ELSE [] END |
  SET part.text = $text, part.cleared = true
  REMOVE part.trust)
WITH link, part WHERE part:ReportFile
DELETE link
WITH DISTINCT part WHERE NOT EXISTS { ()-[:HAS_FILE]->(part) }
DELETE part
