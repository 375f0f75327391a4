// $weeks: [[course, Monday]].
UNWIND $weeks AS week
MATCH (:Course {dataset: $dataset, id: week[0]})-[:HAS_PERIOD]->(period {first_day: week[1]})
RETURN week[0] AS course, week[1] AS monday, period.actor_ids AS actors, period.actor_events AS events
