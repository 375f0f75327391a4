// The course of each network that has one, and the two sides of each comparison.
MATCH (:Dataset {name: $dataset})-[:HAS_NETWORK|HAS_COMPARISON|HAS_MODEL]->(n)
OPTIONAL MATCH (n)-[:OF_COURSE]->(course)
RETURN n.name AS name, course.id AS course, course.name AS course_name,
       COLLECT { MATCH (n)-[link:COMPARES]->(side) RETURN side.name ORDER BY link.side } AS sides
