MATCH (:Dataset {name: $dataset})-[:HAS_COURSE]->(course)
RETURN count(course) AS courses, sum(COUNT { (course)<-[:ENROLLED]-() }) AS enrolments
