// The weeks in which any of some actors was active. $actors maps their ids to true.
MATCH (:Dataset {name: $dataset})-[:HAS_COURSE]->(course)-[:HAS_PERIOD]->(period)
WHERE any(id IN period.actor_ids WHERE $actors[id])
RETURN course.id AS course, period.first_day AS monday
