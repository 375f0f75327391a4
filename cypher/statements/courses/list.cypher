MATCH (:Dataset {name: $dataset})-[:HAS_COURSE]->(course)
WITH course ORDER BY course.id
RETURN collect(properties(course)) AS courses
