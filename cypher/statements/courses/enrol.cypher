// $enrolments: [[actor, course, properties]] to create or replace. $removed: [[actor, course]] to delete.
CALL () {
  UNWIND $removed AS row
  MATCH (actor:Actor {dataset: $dataset, id: row[0]})
  USING INDEX SEEK actor:Actor(dataset, id)
  MATCH (actor)-[enrolment:ENROLLED]->(:Course {dataset: $dataset, id: row[1]})
  DELETE enrolment
}
UNWIND $enrolments AS row
MATCH (actor:Actor {dataset: $dataset, id: row[0]})
USING INDEX SEEK actor:Actor(dataset, id)
MATCH (course:Course {dataset: $dataset, id: row[1]})
MERGE (actor)-[enrolment:ENROLLED]->(course)
SET enrolment = row[2]
