// Who has gone quiet?
// Days are counted back from the dataset's last event, so an old export gives the same answer on any day.
// $dataset dataset: The dataset.
// $course course = "": Only the learners of this course, by its id or name, and their sessions in it.
// $days number = 14: The shortest silence to list.
// $limit count = 1000000: The most rows to return.
// Needs: times
// Names actors.
MATCH (d:Dataset {name: $dataset})-[:HAS_ACTOR]->()-[:HAS_SESSION]->(s)
WITH d, max(s.end) AS latest
MATCH (d)-[:HAS_ACTOR]->(a)-[:HAS_SESSION]->(s)
WHERE $course = '' OR s['key_' + d.course_column] = $course
  AND NOT EXISTS { (a)-[:ENROLLED {staff: true}]->({id: $course}) }
WITH a, latest, max(s.end) AS last_seen, sum(s.length) AS events
WITH a, events, last_seen, (latest.epochMillis - last_seen.epochMillis) / 86400000.0 AS silent_days
WHERE silent_days >= $days
RETURN a.id AS actor, last_seen, silent_days, events
ORDER BY silent_days DESC, actor LIMIT $limit
