// Hide, for the sweep, the courses that no table lists and that have lost their last event and enrolment.
MATCH (d:Dataset {name: $dataset})-[link:HAS_COURSE]->(course {listed: false})
WHERE NOT EXISTS { (course)-[:HAS_PERIOD]->() }
  AND NOT EXISTS { (course)<-[:ENROLLED]-(actor) WHERE 'Actor' IN labels(actor) }
  AND (d.timed OR NOT EXISTS {
    (d)-[:HAS_ACTOR]->()-[:HAS_SESSION]->(s) WHERE s['key_' + d.course_column] = course.id })
DELETE link
REMOVE course:Course
SET course:PathloomStaged
