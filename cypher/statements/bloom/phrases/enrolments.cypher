// Courses of $actor
// The courses in which an actor is enrolled, with the role in each
MATCH path = (:Actor {dataset: $dataset, id: $actor})-[:ENROLLED]->(:Course)
RETURN path
