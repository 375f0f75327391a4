// The pages of a job's editions that the service may show, the newest first. With $course, only that course's.
// With $number and $path, that one file and its data.
// Editions from before the gate's memory begins are left out: it no longer guards what differs from them.
MATCH (d:Dataset {name: $dataset})-[:HAS_SHOWN]->(memory {kind: 'history'})
MATCH (d)-[:HAS_EDITION]->(edition {job: $job})
WHERE edition.number >= memory.first_edition AND edition.min_actors >= $min_actors
MATCH (edition)-[:HAS_FILE]->(file)
WHERE ($course IS NULL OR file.course = $course)
  AND CASE WHEN $path IS NULL THEN file.path ENDS WITH '.html'
      ELSE file.path = $path AND edition.number = $number END
RETURN edition.number AS edition, toString(edition.day) AS day, file.course AS course, file.path AS path,
       CASE WHEN $path IS NOT NULL THEN file.data END AS data
ORDER BY edition DESC, course IS NOT NULL, course, size(path)
