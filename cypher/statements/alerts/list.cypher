// Every alert of a dataset and of its courses, newest first.
MATCH (:Dataset {name: $dataset})-[:HAS_COURSE*0..1]->(owner)-[:HAS_ALERT]->(alert)
RETURN properties(alert) AS alert, CASE WHEN alert.course IS NOT NULL THEN owner.name END AS course_name
ORDER BY alert.seen DESC, alert.week DESC, alert.course, alert.kind, alert.id
