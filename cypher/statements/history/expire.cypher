// Delete the editions whose data all lie before $until, and what later ones said about the weeks before it.
// With $courses, only what is about those courses goes.
MATCH (:Dataset {name: $dataset})-[:HAS_EDITION]->(edition)
WITH edition, coalesce(edition.last_event < $until, edition.day < date($until)) AS is_old
CALL (edition, is_old) {
  MATCH (edition)-[link:SAID|HAS_FILE]->(part)
  WHERE (is_old OR part.week + duration({days: 7}) <= date($until))
    AND ($courses IS NULL OR any(course IN coalesce(part.courses, $courses) WHERE course IN $courses))
  SET edition.cleared = true
  DELETE link
  WITH part WHERE NOT EXISTS { (:Edition)-[:HAS_FILE]->(part) }
  DETACH DELETE part
}
WITH edition WHERE is_old AND $courses IS NULL
DETACH DELETE edition
