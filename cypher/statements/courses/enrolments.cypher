// The enrolments in the courses $courses, or in all if that is null, as one record for each course.
MATCH (:Dataset {name: $dataset})-[:HAS_COURSE]->(course)
WHERE $courses IS NULL OR course.id IN $courses
MATCH (course)<-[enrolment:ENROLLED]-(actor) WHERE 'Actor' IN labels(actor)
RETURN course.id AS course, collect(actor.id) AS actors, collect(properties(enrolment)) AS enrolments
