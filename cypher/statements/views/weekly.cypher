// The counts of many networks week by week: those of each state, and of each edge in the weeks in which at least
// $least actors took it. Weeks and states are given by position.
UNWIND $handles AS handle
MATCH (n) WHERE elementId(n) = handle AND n.weeks IS NOT NULL
CALL (n) {
  MATCH (n)-[:HAS_STATE]->(s)-[e:TRANSITION]->(t) WHERE e.actors >= $least
  WITH s.index AS source, t.index AS target, e.weekly_actors AS actors, e.weekly_count AS counts
  UNWIND [week IN range(0, size(actors) - 1) WHERE actors[week] >= $least] AS week
  RETURN collect(week) AS week, collect(source) AS source, collect(target) AS target, collect(counts[week]) AS count
}
RETURN handle, week, source, target, count, [monday IN n.weeks | toString(monday)] AS mondays,
       COLLECT {
         MATCH (n)-[:HAS_STATE]->(s) RETURN [s.name, s.weekly_count, s.weekly_count_out] ORDER BY s.index
       } AS states
