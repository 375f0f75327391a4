// Delete the enrolments in $courses, with their grades. Returns the actors of whom nothing else is left.
UNWIND $courses AS id
MATCH (:Course {dataset: $dataset, id: id})<-[enrolment:ENROLLED]-(actor) WHERE 'Actor' IN labels(actor)
DELETE enrolment
WITH DISTINCT actor
WHERE NOT EXISTS { (actor)-[:HAS_SESSION|HAS_RESPONSE|CONTACT|TIE|IN_NETWORK|ENROLLED]-() }
  AND NOT (actor.id IN $named OR coalesce(actor.plain_id, actor.id) IN $named)
RETURN collect(actor.id) AS ids
