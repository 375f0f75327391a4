// The events of each course in each week. A dataset without courses has those of the sessions that began in it.
MATCH (d:Dataset {name: $dataset})
CALL (d) {
  MATCH (d)-[:HAS_COURSE]->(course)-[:HAS_PERIOD]->(period)
  RETURN course.id AS course, period.first_day AS monday, period.events AS events, period.staff_events AS staff_events
  UNION ALL
  WITH d WHERE $by_session
  MATCH (d)-[:HAS_ACTOR]->(actor:Actor)-[:HAS_SESSION]->(s) WHERE s.start IS NOT NULL
  RETURN null AS course, date.truncate('week', s.start) AS monday, sum(s.length) AS events, 0 AS staff_events
}
RETURN course, monday, events, staff_events
