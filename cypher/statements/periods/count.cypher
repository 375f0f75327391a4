// The events of the actors $ids by course and week. $key: the property of a session that holds its course.
// Sessions are on the dataset's clock. Only a session that runs into the next week is counted event by event.
UNWIND $ids AS id
MATCH (actor:Actor {dataset: $dataset, id: id})
USING INDEX SEEK actor:Actor(dataset, id)
MATCH (actor)-[:HAS_SESSION]->(s)
WITH id, s, s.start AS start
WITH id, s, start, CASE WHEN start IS NOT NULL THEN date.truncate('week', start) END AS monday
UNWIND CASE
  WHEN start IS NULL THEN [[null, s.length]]
  WHEN date.truncate('week', s.end) = monday THEN [[monday, s.length]]
  ELSE [offset IN s.offsets_us | [date.truncate('week', start + duration({microseconds: offset})), 1]] END AS part
WITH s[$key] AS course, part[0] AS monday, id, sum(part[1]) AS events
RETURN course, monday, collect(id) AS actors, collect(events) AS events
