// Who has gone quiet?
// Days are counted back from the dataset's last event, so an old export gives the same answer on any day.
// $dataset dataset: The dataset.
// $days number = 14: The shortest silence to list.
// $limit count = 1000000: The most rows to return.
// Needs: times
// Names actors.
MATCH (:Dataset {name: $dataset})-[:HAS_ACTOR]->(a)-[:HAS_SESSION]->(s)
WITH a, max(s.end) AS last_seen
WITH collect({actor: a, last_seen: last_seen}) AS everyone, max(last_seen) AS latest
UNWIND everyone AS one
WITH one, (latest.epochMillis - one.last_seen.epochMillis) / 86400000.0 AS silent_days
WHERE silent_days >= $days
RETURN one.actor.id AS actor, one.last_seen AS last_seen, silent_days, one.actor.events AS events
ORDER BY silent_days DESC, actor LIMIT $limit
