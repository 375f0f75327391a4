// Who has gone quiet?
// Days are counted back from the dataset's last event, so an old export gives the same answer on any day.
// $dataset dataset: The dataset.
// $days number = 14: The shortest silence to list.
// $limit count = 1000000: The most rows to return.
// Needs: times
// Names actors.
MATCH (d:Dataset {name: $dataset})-[:HAS_ACTOR]->()-[:HAS_SESSION]->(s)
WITH d, max(s.end) AS latest
MATCH (d)-[:HAS_ACTOR]->(a)-[:HAS_SESSION]->(s)
WITH a, latest, max(s.end) AS last_seen
WITH a, last_seen, (latest.epochMillis - last_seen.epochMillis) / 86400000.0 AS silent_days
WHERE silent_days >= $days
RETURN a.id AS actor, last_seen, silent_days, a.events AS events
ORDER BY silent_days DESC, actor LIMIT $limit
