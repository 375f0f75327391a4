// The sessions of some actors, in order, as one record of lists: a record for each is a hundred times slower.
// With $since_us, an actor's sessions begin at the first that ends at or after that actor's time.
// With $spans, which are [from, until] in seconds, only the sessions that begin within one are read.
// With $course, which is [property, values], only those that have one of the values.
// Times leave as integers, which the driver decodes far faster than datetimes.
UNWIND range(0, size($ids) - 1) AS i
MATCH (a:Actor {dataset: $dataset, id: $ids[i]})
USING INDEX SEEK a:Actor(dataset, id)
CALL (a, i) {
  WITH a, $since_us[i] AS since WHERE since IS NOT NULL
  WITH a, $epoch + duration({microseconds: since}) AS since
  MATCH (a)-[:HAS_SESSION]->(s) WHERE s.end >= since
  RETURN min(s.index) AS lowest
}
WITH i, a, CASE WHEN $since_us[i] IS NULL THEN 0 ELSE lowest END AS lowest WHERE lowest IS NOT NULL
MATCH (a)-[:HAS_SESSION]->(s) WHERE (lowest = 0 OR s.index >= lowest)
  AND ($spans IS NULL OR any(span IN $spans WHERE span[0] <= s.start.epochSeconds < span[1]))
  AND ($course IS NULL OR s[$course[0]] IN $course[1])
// Neo4j decodes a list of numbers in time proportional to the largest list that the query has read so far.
// So these are read before any text, and the shortest first.
WITH i, s ORDER BY s.length
WITH collect([i, s, s.offsets_us, s.orders]) AS rows
UNWIND rows AS row
WITH row[0] AS i, row[1] AS s, row[1].start AS start, row[2] AS offsets_us, row[3] AS orders ORDER BY i, s.index
RETURN collect(i) AS actor, collect(s.index) AS index, collect(CASE WHEN $handles THEN elementId(s) END) AS handle,
       collect(start.epochSeconds * 1000000 + start.microsecond) AS start_us,
       collect(offsets_us) AS offsets_us, collect(orders) AS orders, collect(s.actions) AS actions,
       collect([name IN $columns | s[name]]) AS columns
